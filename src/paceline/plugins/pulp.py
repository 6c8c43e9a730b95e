"""A solver for PuLP: ``problem.solve(Paceline())``."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from paceline.answer import Answer
from paceline.errors import PacelineError, UsageError, not_installed
from paceline.plugins.shared import Outcome, StreamChoice, race
from paceline.problems.mip.model import Mip, unsupported
from paceline.problems.mip.native import compress_rows
from paceline.records import Sense, Status

try:
    import pulp
except ModuleNotFoundError as cause:
    raise not_installed("PuLP", "pulp") from cause

# As with PuLP's own solvers, only the second status tells a feasible solution from an optimal one.
_STATUSES = {
    Status.OPTIMAL: (pulp.LpStatusOptimal, pulp.LpSolutionOptimal),
    Status.FEASIBLE: (pulp.LpStatusOptimal, pulp.LpSolutionIntegerFeasible),
    Status.INFEASIBLE: (pulp.LpStatusInfeasible, pulp.LpSolutionInfeasible),
    Status.UNBOUNDED: (pulp.LpStatusUnbounded, pulp.LpSolutionUnbounded),
    Status.TIMEOUT: (pulp.LpStatusNotSolved, pulp.LpSolutionNoSolutionFound),
}
_HIGHS_NAMES = {"gapRel": "mip_rel_gap", "gapAbs": "mip_abs_gap", "maxNodes": "mip_max_nodes"}


class Paceline(pulp.LpSolver):  # type: ignore[misc]
    """Takes `gapRel`, `gapAbs`, `maxNodes`, `threads`, `warmStart` and any option of HiGHS.

    `stream` is a `Stream` or the name of one. After a solve, `answer` holds the `Answer`.
    """

    name = "Paceline"

    def __init__(
        self,
        mip: bool = True,
        msg: bool = True,
        timeLimit: float | None = None,
        stream: StreamChoice = None,
        **options: Any,
    ) -> None:
        super().__init__(mip=mip, msg=msg, timeLimit=timeLimit, stream=stream, **options)

    def available(self) -> bool:
        return True

    def copy(self) -> "Paceline":
        return Paceline(
            self.mip, self.msg, self.timeLimit, options=self.options, **self.optionsDict
        )

    def actualSolve(self, lp: Any, **options: Any) -> int:
        variables, constraints = lp.variables(), lp.constraints()
        try:
            mip = _as_mip(lp, variables, constraints, relax=not self.mip)
            outcome = self._race(mip, variables, self.optionsDict | options)
        except PacelineError as error:
            raise pulp.PulpSolverError(str(error)) from error
        self.answer = outcome.answer
        if self.answer.error is not None:
            raise pulp.PulpSolverError(self.answer.error)
        if self.msg:
            print(outcome.summary())
        _assign(mip, self.answer, variables, constraints)
        lp.assignStatus(*_STATUSES[self.answer.status])
        return int(lp.status)

    def actualResolve(self, lp: Any, **options: Any) -> int:
        return self.actualSolve(lp, **options)

    def _race(self, mip: Mip, variables: Sequence[Any], given: dict[str, Any]) -> Outcome:
        options: dict[str, Any] = {"time_limit": self.timeLimit}
        options |= {_HIGHS_NAMES.get(name, name): value for name, value in given.items()}
        words = " ".join(map(str, self.options)).replace("=", " ").split()  # as for HiGHS_CMD
        if len(words) % 2:
            raise UsageError(f"each option needs a name and a value: {self.options}")
        options |= zip(words[::2], words[1::2], strict=True)
        stream, warm = options.pop("stream", None), options.pop("warmStart", False)
        start = [variable.varValue for variable in variables] if warm else None
        return race(mip, stream, options, start)


def _as_mip(lp: Any, variables: Sequence[Any], constraints: Sequence[Any], relax: bool) -> Mip:
    if lp.sos1 or lp.sos2:
        raise unsupported("SOS constraints")
    key = attrgetter("hash")  # several times quicker than hashing the variable itself
    position = {key(variable): column for column, variable in enumerate(variables)}.__getitem__
    cost = np.zeros(len(variables))
    cost[list(map(position, map(key, lp.objective)))] = list(lp.objective.values())
    senses = np.array([row.sense for row in constraints])
    sides = np.array([-row.constant for row in constraints], dtype=np.float64)
    return Mip.build(
        sense=Sense(lp.sense),
        offset=lp.objective.constant,
        cost=cost,
        lower=[-np.inf if column.lowBound is None else column.lowBound for column in variables],
        upper=[np.inf if column.upBound is None else column.upBound for column in variables],
        integrality=[column.cat == pulp.LpInteger and not relax for column in variables],
        row_lower=np.where(senses == pulp.LpConstraintLE, -np.inf, sides),
        row_upper=np.where(senses == pulp.LpConstraintGE, np.inf, sides),
        **compress_rows(
            [map(position, map(key, row.keys())) for row in constraints],
            [row.values() for row in constraints],
        ),
        column_names=[column.name for column in variables],
    )


def _assign(mip: Mip, answer: Answer, variables: Sequence[Any], constraints: Sequence[Any]) -> None:
    """With the signs of CBC, PuLP's default solver. What is unknown is None, and never stale."""
    solution, duals = answer.solution, answer.dual_solution
    sides = -np.array([row.constant for row in constraints], dtype=np.float64)
    _set_each(variables, "varValue", solution)
    _set_each(variables, "dj", None if duals is None else mip.reduced_costs(duals))
    _set_each(constraints, "slack", None if solution is None else sides - mip.activities(solution))
    _set_each(constraints, "pi", duals)


def _set_each(items: Sequence[Any], attribute: str, numbers: Any) -> None:
    values = [None] * len(items) if numbers is None else (numbers + 0.0).tolist()
    for item, value in zip(items, values, strict=True):
        setattr(item, attribute, value)


pulp.apis._all_solvers.append(Paceline)  # for pulp.getSolver("Paceline")
