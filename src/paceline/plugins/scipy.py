"""`paceline.milp`"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import OptimizeResult

# SciPy's own check of the arguments, so that the same calls fail, with the same messages.
from scipy.optimize._milp import _milp_iv
from scipy.sparse import csc_array

from paceline.plugins.shared import Outcome, StreamChoice, race
from paceline.problems.mip import Mip
from paceline.records import Status

# SciPy words its messages in HiGHS's status codes, and callers match on them.
_ENDINGS = {
    Status.OPTIMAL: (0, "Optimization terminated successfully. (HiGHS Status 7: Optimal)"),
    Status.INFEASIBLE: (2, "The problem is infeasible. (HiGHS Status 8: Infeasible)"),
    Status.UNBOUNDED: (3, "The problem is unbounded. (HiGHS Status 10: Unbounded)"),
}
_OUT_OF_TIME = 1, "Time limit reached. (HiGHS Status 13: Time limit reached)"
_OTHER_LIMIT = 1, "Iteration limit reached. (HiGHS Status 14: Iteration limit reached)"
_FAILED = 4


def milp(
    c: ArrayLike,
    *,
    integrality: ArrayLike | None = None,
    bounds: Any = None,
    constraints: Any = None,
    options: Mapping[str, Any] | None = None,
    x0: ArrayLike | None = None,
    stream: StreamChoice = None,
) -> Any:
    """Minimise ``c @ x``, with the arguments and the result of `scipy.optimize.milp`.

    Two arguments are ours: `x0` is a solution to start from, and `stream` is a `Stream` or the
    name of one.
    """
    mip = _as_mip(c, integrality, bounds, constraints)
    options = dict(options or {})
    display = options.pop("disp", False)
    options.setdefault("mip_max_nodes", options.pop("node_limit", None))
    if not isinstance(presolve := options.get("presolve"), str | None):
        options["presolve"] = None if presolve else "off"
    outcome = race(mip, stream, options, x0)
    if display:
        print(outcome.summary())
    return _as_result(mip, outcome)


def _as_mip(c: Any, integrality: Any, bounds: Any, constraints: Any) -> Mip:
    cost, types, lower, upper, starts, rows, entries, row_lower, row_upper, _ = _milp_iv(
        c, integrality, bounds, constraints, None
    )
    matrix = csc_array((entries, rows, starts), shape=(len(row_lower), len(cost))).tocsr()
    matrix.sum_duplicates()
    return Mip.build(
        cost=cost,
        lower=lower,
        upper=upper,
        integrality=types,
        row_lower=row_lower,
        row_upper=row_upper,
        row_start=matrix.indptr,
        column_index=matrix.indices,
        coefficients=matrix.data,
    )


def _as_result(mip: Mip, outcome: Outcome) -> Any:
    answer = outcome.answer
    if answer.error is not None:
        status, message = _FAILED, answer.error
    else:
        limit = _OUT_OF_TIME if outcome.out_of_time else _OTHER_LIMIT
        status, message = _ENDINGS.get(answer.status, limit)
    result = OptimizeResult(
        status=status, message=message, success=status == 0, fun=answer.objective
    )
    result.x = None if answer.solution is None else np.array(answer.solution)
    result.update(mip_node_count=None, mip_dual_bound=None, mip_gap=None)
    if answer.solution is not None and not mip.is_lp:
        result.mip_node_count = answer.nodes
        result.mip_dual_bound = -np.inf if answer.bound is None else answer.bound
        result.mip_gap = np.inf if answer.gap is None else answer.gap
    return result
