"""HiGHS, for MIPs and LPs."""

from typing import Any, ClassVar

import numpy as np

from paceline.errors import InstanceError, UsageError
from paceline.problems.mip import Mip
from paceline.records import Claim, Config, Status, Value
from paceline.solvers.base import Installation, Job, Report
from paceline.solvers.embedded import as_type_of
from paceline.solvers.mip_solver import MipSolver, finite

# HiGHS stops early only at a limit that the job or the user has set.
_LIMITS = {
    "kTimeLimit",
    "kIterationLimit",
    "kSolutionLimit",
    "kObjectiveBound",
    "kObjectiveTarget",
}


class Highs(MipSolver):
    name = "highs"
    module = "highspy"
    interior_point: ClassVar[Config] = {"solver": "ipm"}

    def warm(self, settings: Config) -> Installation:
        highs = self.library().Highs()
        highs.silent()
        _pass_model(highs, Mip.build(cost=[0]))  # the first array is slow, and no run should wait
        for name, value in settings.items():
            _set_option(highs, name, value)
        return Installation(
            version=highs.version(),
            missing=tuple(name for name in self.space.parameters if _option(highs, name) is None),
            gap=_option(highs, "mip_rel_gap"),
            tolerance=max(
                _option(highs, "mip_feasibility_tolerance"),
                _option(highs, "primal_feasibility_tolerance"),
            ),
        )

    def optimise(self, mip: Mip, job: Job, report: Report) -> Claim:
        highs = self.library().Highs()
        for name, value in self._options(mip, job).items():
            _set_option(highs, name, value)
        if _pass_model(highs, mip).name == "kError":
            raise InstanceError("HiGHS takes no coefficient of 1e15 or more; rescale the model")
        if job.start is not None:
            highs.setSolution(mip.columns, np.arange(mip.columns), job.start)
        highs.cbMipImprovingSolution += lambda event: report(_incumbent(event.data_out))
        highs.run()
        return _claim(highs, mip)

    def _options(self, mip: Mip, job: Job) -> Config:
        options: Config = {"random_seed": job.seed}
        if job.threads > 1:
            options["parallel"] = "on"
        if job.time_limit is not None:
            options["time_limit"] = job.time_limit
        options |= self.changes(job.config)
        if not mip.is_lp:
            options.pop("solver", None)  # some releases would solve only the relaxation
        return options | {"threads": job.threads, "mip_rel_gap": job.gap}


def _option(highs: Any, name: str) -> Any:
    """An option's value, or None if this release has no such option."""
    status, value = highs.getOptionValue(name)
    return value if status.name == "kOk" else None


def _set_option(highs: Any, name: str, value: Value) -> None:
    if (current := _option(highs, name)) is None:
        raise UsageError(f"HiGHS {highs.version()} has no option '{name}'")
    try:
        refused = highs.setOptionValue(name, as_type_of(current, value)).name == "kError"
    except (TypeError, ValueError):
        refused = True
    if refused:
        raise UsageError(
            f"HiGHS does not take '{value}' for its option '{name}', whose default is '{current}'"
        )


def _pass_model(highs: Any, mip: Mip) -> Any:
    rowwise = 2
    sizes = mip.columns, mip.rows, len(mip.coefficients)
    objective = mip.sense.value, mip.offset, mip.cost
    bounds = mip.lower, mip.upper, mip.row_lower, mip.row_upper
    matrix = mip.row_start, mip.column_index, mip.coefficients
    return highs.passModel(*sizes, rowwise, *objective, *bounds, *matrix, mip.integrality)


def _incumbent(progress: Any) -> Claim:
    solution, objective = np.array(progress.mip_solution), progress.objective_function_value
    bound = finite(progress.mip_dual_bound)
    return Claim(Status.FEASIBLE, solution, objective, bound, nodes=progress.mip_node_count)


def _claim(highs: Any, mip: Mip) -> Claim:
    ending = highs.getModelStatus()
    if ending.name == "kInfeasible":
        return Claim(Status.INFEASIBLE)
    if ending.name in ("kUnbounded", "kUnboundedOrInfeasible"):
        return Claim(Status.UNBOUNDED)
    if ending.name != "kOptimal" and ending.name not in _LIMITS:
        raise RuntimeError(f"HiGHS ended with the status '{highs.modelStatusToString(ending)}'")
    info, solution = highs.getInfo(), highs.getSolution()
    values, objective = np.array(solution.col_value), info.objective_function_value
    bound, nodes = (None, None) if mip.is_lp else (finite(info.mip_dual_bound), info.mip_node_count)
    if ending.name == "kOptimal" and mip.is_lp:
        return Claim(Status.OPTIMAL, values, objective, objective, np.array(solution.row_dual))
    if ending.name == "kOptimal":
        return Claim(Status.OPTIMAL, values, objective, bound, nodes=nodes)
    if highs.solutionStatusToString(info.primal_solution_status) == "Feasible":
        return Claim(Status.FEASIBLE, values, objective, bound, nodes=nodes)
    return Claim(Status.TIMEOUT, bound=bound)
