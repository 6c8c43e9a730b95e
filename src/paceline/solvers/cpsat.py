"""CP-SAT, for its own models and for MIPs in integers."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from paceline.errors import InstanceError, UsageError
from paceline.problems.cp import CpProblem, CpReader
from paceline.problems.cp.reader import blank_proto
from paceline.problems.mip import Mip
from paceline.problems.mip.integers import in_integers
from paceline.records import Claim, Config, Sense, Status
from paceline.solvers.base import Installation, Job, Report
from paceline.solvers.embedded import as_text
from paceline.solvers.mip_solver import MipSolver, finite
from paceline.textfiles import read_text

_SKIPPED = r"(?:[\s,;]|#.*)*+"
_FIELD = re.compile(r"""(\w+)\s*:\s*(\[[^]]*\]|"[^"\n]*"|'[^'\n]*'|[-+.\w]+)""" + _SKIPPED)
_INT64 = np.iinfo(np.int64)


class CpSat(MipSolver):
    name = "cpsat"
    # The layer beneath `cp_model`, which would import pandas too.
    module = "ortools.sat.python.cp_model_helper"
    assignment = ": "
    reader = CpReader()

    def warm(self, settings: Config) -> Installation:
        parameters = self._parameters(settings)
        blank_proto()  # the import that a run needs to unpickle a CpProblem
        from ortools import __version__

        return Installation(
            version=__version__,
            missing=tuple(name for name in self.space.parameters if not hasattr(parameters, name)),
            gap=parameters.relative_gap_limit,
        )

    def solve(self, instance: Mip | CpProblem, job: Job, folder: Path, report: Report) -> Claim:
        if isinstance(instance, Mip):
            return super().solve(instance, job, folder, report)
        model = self.library().CpModelProto()
        if not model.parse_text_format(str(instance.proto)):
            raise InstanceError("CP-SAT cannot read this model")
        return self._search(model, job, report, np.int64)

    def optimise(self, mip: Mip, job: Job, report: Report) -> Claim:
        try:
            mip = in_integers(mip)
        except InstanceError as cause:
            raise InstanceError(
                f"CP-SAT cannot solve this model exactly, because {cause}; choose another solver"
            ) from None
        if (mip.row_lower > mip.row_upper).any() or ((mip.lower > mip.upper) & ~mip.is_semi).any():
            return Claim(Status.INFEASIBLE)  # no integer lies between the bounds
        model = self.library().CpModelProto()
        _load(model, mip)
        return self._search(model, job, report, np.float64)

    def read_settings(self, path: Path) -> Config:
        """SatParameters as text. A field that is given twice becomes a list."""
        text, position = read_text(path), 0
        fields: dict[str, list[str]] = {}
        if skipped := re.match(_SKIPPED, text):
            position = skipped.end()
        while field := _FIELD.match(text, position):
            fields.setdefault(field[1], []).append(field[2])
            position = field.end()
        if position < len(text):
            line = text.count("\n", 0, position) + 1
            raise UsageError(f"{path}:{line}: expected a setting as 'name: value', without braces")
        return {n: v[0] if len(v) == 1 else f"[{', '.join(v)}]" for n, v in fields.items()}

    def _parameters(self, options: Config) -> Any:
        parameters = self.library().SatParameters()
        for name, value in options.items():
            if not hasattr(parameters, name):
                raise UsageError(f"CP-SAT has no parameter '{name}'")
            if not parameters.merge_text_format(f"{name}: {as_text(value)}"):
                raise UsageError(f"CP-SAT does not take '{value}' for its parameter '{name}'")
        return parameters

    def _options(self, job: Job) -> Config:
        options: Config = {"random_seed": job.seed, "catch_sigint_signal": False}
        # By default CP-SAT stops within 1e-4, which is a wide gap for a small objective.
        options["absolute_gap_limit"] = 0
        if job.time_limit is not None:
            options["max_time_in_seconds"] = job.time_limit
        options |= self.changes(job.config)
        return options | {"num_workers": job.threads, "relative_gap_limit": job.gap}

    def _search(self, model: Any, job: Job, report: Report, dtype: type) -> Claim:
        helper = self.library()
        has_objective = model.has_objective() or model.has_floating_point_objective()

        def claim(status: Status, response: Any) -> Claim:
            solution: Any = np.fromiter(response.solution, dtype)
            if not has_objective:
                return Claim(status, solution)
            bound = finite(response.best_objective_bound)
            return Claim(
                status, solution, response.objective_value, bound, nodes=response.num_branches
            )

        class Incumbents(helper.SolutionCallback):  # type: ignore[name-defined, misc]
            def OnSolutionCallback(self) -> None:  # noqa: N802
                report(claim(Status.FEASIBLE, self.Response()))

        if job.start is not None:
            model.clear_solution_hint()
            model.solution_hint.vars.extend(list(range(len(job.start))))
            model.solution_hint.values.extend([round(value) for value in job.start.tolist()])
        search, incumbents = helper.SolveWrapper(), Incumbents()
        search.set_parameters(self._parameters(self._options(job)))
        if has_objective:
            search.add_solution_callback(incumbents)
        response = search.solve(model)
        print(helper.CpSatHelper.solver_response_stats(response))
        match response.status.name:
            case "MODEL_INVALID":
                raise InstanceError(f"CP-SAT refuses this model: {response.solution_info[:300]}")
            case "INFEASIBLE":
                return Claim(Status.INFEASIBLE)
            case "UNKNOWN":
                return Claim(Status.TIMEOUT)
            case "OPTIMAL" if _stopped_short(response, job.gap):
                left = job.time_limit and max(job.time_limit - response.wall_time, 1e-3)
                rest = replace(job, gap=0.0, time_limit=left, start=np.array(response.solution))
                return self._search(model, rest, report, dtype)
        return claim(Status[response.status.name], response)


def _stopped_short(response: Any, gap: float) -> bool:
    """CP-SAT divides its gap by at least 1, which makes it an absolute one for small objectives."""
    size = abs(response.objective_value)
    distance = abs(response.objective_value - response.best_objective_bound)
    return bool(gap and size < 1 and distance > gap * size)


def _whole(numbers: Any) -> list[int]:
    return [int(min(max(number, _INT64.min), _INT64.max)) for number in numbers.tolist()]


def _domain(lower: int, upper: int, is_semi: bool) -> list[int]:
    if not is_semi:
        return [lower, upper]
    if lower > upper:
        return [0, 0]
    if lower > 1:
        return [0, 0, lower, upper]
    return [lower, upper, 0, 0] if upper < -1 else [min(lower, 0), max(upper, 0)]


def _load(model: Any, mip: Mip) -> None:
    for domain in map(_domain, _whole(mip.lower), _whole(mip.upper), mip.is_semi.tolist()):
        model.variables.add().domain.extend(domain)
    starts, columns = mip.row_start.tolist(), mip.column_index.tolist()
    coefficients = mip.coefficients.astype(np.int64).tolist()
    entries = map(slice, starts, starts[1:])
    for row, *sides in zip(entries, _whole(mip.row_lower), _whole(mip.row_upper), strict=True):
        linear = model.constraints.add().linear
        linear.vars.extend(columns[row])
        linear.coeffs.extend(coefficients[row])
        linear.domain.extend(sides)
    objective = model.floating_point_objective
    objective.vars.extend(np.flatnonzero(mip.cost).tolist())
    objective.coeffs.extend(mip.cost[mip.cost != 0].tolist())
    objective.offset = mip.offset
    objective.maximize = mip.sense is Sense.MAX
