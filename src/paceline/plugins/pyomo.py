"""A solver for Pyomo: import this module, then ask for ``SolverFactory("paceline")``."""

import math
from collections.abc import Sequence
from importlib import metadata
from typing import Any

from paceline.answer import Answer
from paceline.errors import InstanceError, not_installed
from paceline.plugins.shared import Outcome, StreamChoice, race
from paceline.records import Status

try:
    from pyomo.common.collections import ComponentMap
    from pyomo.common.config import ConfigValue
    from pyomo.contrib.solver.common import util
    from pyomo.contrib.solver.common.base import Availability, LegacySolverWrapper, SolverBase
    from pyomo.contrib.solver.common.config import BranchAndBoundConfig
    from pyomo.contrib.solver.common.factory import SolverFactory
    from pyomo.contrib.solver.common.results import Results, SolutionStatus, TerminationCondition
    from pyomo.contrib.solver.common.solution_loader import SolutionLoader
    from pyomo.core.staleflag import StaleFlagManager

    from paceline.plugins.pyomo_model import Translation, translate
except ModuleNotFoundError as cause:
    raise not_installed("Pyomo", "pyomo") from cause

_TERMINATIONS = {
    Status.OPTIMAL: TerminationCondition.convergenceCriteriaSatisfied,
    Status.INFEASIBLE: TerminationCondition.provenInfeasible,
    Status.UNBOUNDED: TerminationCondition.unbounded,
}
_SOLUTIONS = {Status.OPTIMAL: SolutionStatus.optimal, Status.FEASIBLE: SolutionStatus.feasible}


class Paceline(SolverBase):  # type: ignore[misc]
    """`stream` is a `Stream` or the name of one. After a solve, `answer` holds the `Answer`."""

    CONFIG = BranchAndBoundConfig()
    CONFIG.declare("warmstart", ConfigValue(False, bool, "Start from the variables' values."))

    def __init__(self, stream: StreamChoice = None, **config: Any) -> None:
        super().__init__(**config)
        self._stream = stream

    def available(self) -> Any:
        return Availability.FullLicense

    def version(self) -> tuple[int, ...]:
        return tuple(map(int, metadata.version("paceline").split(".")[:3]))

    def solve(self, model: Any, **given: Any) -> Any:
        config = self.config(value=given, preserve_implicit=True)
        options = {
            "time_limit": config.time_limit,
            "mip_rel_gap": config.rel_gap,
            "mip_abs_gap": config.abs_gap,
            "threads": config.threads,
            **config.solver_options.value(),
        }
        translation = translate(model)
        start = [variable.value for variable in translation.variables] if config.warmstart else None
        outcome = race(translation.mip, self._stream, options, start)
        self.answer = outcome.answer
        if self.answer.error is not None:
            raise InstanceError(self.answer.error)
        StaleFlagManager.mark_all_as_stale()
        for log in config.tee:
            log.write(f"{outcome.summary()}\n")
        if config.raise_exception_on_nonoptimal_result and self.answer.status != Status.OPTIMAL:
            raise util.NoOptimalSolutionError
        results = _as_results(model, translation, outcome)
        results.solver_name, results.solver_config = self.name, config
        if config.load_solutions:
            if self.answer.solution is None:
                raise util.NoFeasibleSolutionError
            results.solution_loader.load_solution()
        return results


class LegacyPaceline(LegacySolverWrapper, Paceline):  # type: ignore[misc]
    """What `pyomo.environ.SolverFactory` hands out. Pyomo's wrapper passes on no warm start."""

    def warm_start_capable(self) -> bool:
        return True

    def solve(self, model: Any, *arguments: Any, warmstart: bool = False, **given: Any) -> Any:
        self.config.warmstart = warmstart
        return super().solve(model, *arguments, **given)


class _Loader(SolutionLoader):  # type: ignore[misc]
    def __init__(self, model: Any, translation: Translation, answer: Answer) -> None:
        self._pyomo_model = model
        self._translation = translation
        self._solution, self._duals = answer.solution, answer.dual_solution

    def get_number_of_solutions(self) -> int:
        return int(self._solution is not None)

    def get_vars(self, vars_to_load: Sequence[Any] | None = None) -> Any:
        if self._solution is None:
            raise util.NoSolutionError
        return _select(self._translation.variables, self._solution, vars_to_load)

    def get_duals(self, cons_to_load: Sequence[Any] | None = None) -> Any:
        if self._duals is None:
            raise util.NoDualsError
        return dict(_select(self._translation.constraints, self._duals, cons_to_load).items())

    def get_reduced_costs(self, vars_to_load: Sequence[Any] | None = None) -> Any:
        if self._duals is None:
            raise util.NoReducedCostsError
        costs = self._translation.mip.reduced_costs(self._duals)
        return _select(self._translation.variables, costs, vars_to_load)


def _select(components: list[Any], numbers: Any, wanted: Sequence[Any] | None) -> Any:
    found = ComponentMap(zip(components, (numbers + 0.0).tolist(), strict=True))
    if wanted is None:
        return found
    return ComponentMap((component, found[component]) for component in wanted if component in found)


def _as_results(model: Any, translation: Translation, outcome: Outcome) -> Any:
    answer, results = outcome.answer, Results()
    limit = "maxTimeLimit" if outcome.out_of_time else "iterationLimit"
    results.termination_condition = _TERMINATIONS.get(answer.status, TerminationCondition[limit])
    results.solution_status = _SOLUTIONS.get(answer.status, SolutionStatus.noSolution)
    results.solution_loader = _Loader(model, translation, answer)
    results.timing_info.wall_time = answer.seconds
    if translation.has_objective:
        no_bound = -math.inf * translation.mip.sense
        results.incumbent_objective = answer.objective
        results.objective_bound = no_bound if answer.bound is None else answer.bound
    return results


SolverFactory.register("paceline", doc="Races solver configurations")(Paceline, LegacyPaceline)
