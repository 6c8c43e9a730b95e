"""CPLEX, through its Python API."""

import re
from functools import cache, reduce
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from paceline.errors import UsageError
from paceline.problems.mip import Mip
from paceline.problems.mip.model import INFINITE_BOUND
from paceline.records import Claim, Config, Sense, Status, Value
from paceline.solvers.base import Installation, Job, Report
from paceline.solvers.embedded import as_text, as_type_of
from paceline.solvers.mip_solver import MipSolver, finite
from paceline.textfiles import read_text

_HEADER = "CPLEX Parameter File Version"
_SIZE_LIMIT = 1016
# "Optimal infeasible" means slightly so after unscaling, which is the referee's to judge.
_OPTIMAL = {"optimal", "optimal_tolerance", "optimal_infeasible"}
_LIMIT = re.compile(r"(?!mem_).*_limit.*")


class Cplex(MipSolver):
    name = "cplex"
    module = "cplex"
    interior_point: ClassVar[Config] = {"lpmethod": "4"}
    assignment = " "

    def __init__(self) -> None:
        self._blank_models: list[Any] = []

    def warm(self, settings: Config) -> Installation:
        model = self.library().Cplex()
        for name, value in settings.items():
            _set_parameter(model, name, value)
        self._blank_models = [self.library().Cplex()]
        tolerances = model.parameters.mip.tolerances
        feasibility = model.parameters.simplex.tolerances.feasibility
        return Installation(
            version=model.get_version(),
            missing=tuple(n for n in self.space.parameters if _parameter(model, n) is None),
            gap=tolerances.mipgap.get(),
            tolerance=max(tolerances.integrality.get(), feasibility.get()),
        )

    def optimise(self, mip: Mip, job: Job, report: Report) -> Claim:
        cplex = self.library()
        model = self._blank_models.pop() if self._blank_models else cplex.Cplex()
        for name, value in self._options(job).items():
            _set_parameter(model, name, value)
        try:
            _load(model, mip)
            if not mip.is_lp:
                # Unlike the older control callbacks, this kind leaves dynamic search on.
                when = cplex.callbacks.Context.id.global_progress
                model.set_callback(_Incumbents(report), when)
            if job.start is not None and not mip.is_lp:
                model.MIP_starts.add([list(range(mip.columns)), job.start.tolist()], 0)
            model.solve()
        except cplex.exceptions.CplexSolverError as cause:
            if cause.args[2] == _SIZE_LIMIT:
                raise self.too_large(mip) from cause
            raise
        return _claim(model.solution, mip)

    def read_settings(self, path: Path) -> Config:
        text = re.sub(rf"(?im)^[ \t]*{_HEADER}.*", "", read_text(path))
        return {_python_name(n): value for n, value in self.parse_settings(text, path).items()}

    def write_settings(self, config: Config) -> str:
        lines = [f"{_HEADER} 22.1.0.0"]
        for name, value in sorted(self.changes(config).items()):
            if _python_name(name) not in _file_names():
                raise UsageError(f"cannot tell how CPLEX's files spell the parameter '{name}'")
            text = as_text(value)
            text = text if re.fullmatch(r"[-+\d.eE]+", text) else f'"{text}"'
            lines.append(f"{_file_names()[_python_name(name)][0]} {text}")
        return "".join(f"{line}\n" for line in lines)

    def _options(self, job: Job) -> Config:
        options: Config = {"randomseed": job.seed, "read.datacheck": 0}
        if job.time_limit is not None:
            options["timelimit"] = job.time_limit
        options |= self.changes(job.config)
        return options | {"threads": job.threads, "mip.tolerances.mipgap": min(job.gap, 1.0)}


class _Incumbents:
    """A generic callback that reports each new incumbent."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._objective: float | None = None

    def invoke(self, context: Any) -> None:
        objective = finite(context.get_double_info(context.info.best_solution))
        if objective is not None and objective != self._objective:
            self._objective = objective
            bound = finite(context.get_double_info(context.info.best_bound))
            solution = np.array(context.get_incumbent())
            nodes = context.get_long_info(context.info.node_count)
            self._report(Claim(Status.FEASIBLE, solution, objective, bound, nodes=nodes))


@cache
def _file_names() -> dict[str, list[str]]:
    """For each name in the Python API, its spellings in parameter files, the current one first."""
    lines = read_text(Path(__file__).parent / "spaces" / "cplex.names").splitlines()
    table = [line.split() for line in lines if not line.startswith("#")]
    return {row[0].removeprefix("CPXPARAM_").replace("_", ".").lower(): row for row in table}


def _python_name(name: str) -> str:
    for python_name, spellings in _file_names().items():
        if name.upper() in map(str.upper, spellings):
            return python_name
    return name


def _parameter(model: Any, name: str) -> Any:
    """The parameter of that name, or None if this release has none."""
    found = reduce(
        lambda group, word: getattr(group, word, None), name.split("."), model.parameters
    )
    return found if hasattr(found, "default") else None


def _set_parameter(model: Any, name: str, value: Value) -> None:
    from cplex.exceptions import CplexError

    if (parameter := _parameter(model, name)) is None:
        raise UsageError(
            f"CPLEX {model.get_version()} has no parameter '{name}'; "
            "names are those of its Python API, such as 'mip.cuts.gomory'"
        )
    try:
        parameter.set(as_type_of(parameter.default(), value))
    except (CplexError, ValueError, TypeError, OverflowError):
        raise UsageError(
            f"CPLEX does not take '{value}' for its parameter '{name}', "
            f"whose default is '{parameter.default()}'"
        ) from None


def _clip(numbers: Any) -> list[float]:
    return list(np.clip(numbers, -INFINITE_BOUND, INFINITE_BOUND).tolist())


def _load(model: Any, mip: Mip) -> None:
    objective = model.objective
    objective.set_sense(
        objective.sense.maximize if mip.sense is Sense.MAX else objective.sense.minimize
    )
    objective.set_offset(mip.offset)
    # Any types at all, even if continuous, would make the model a MIP, which has no duals.
    types = "" if mip.is_lp else "".join(np.array(list("CISN"))[mip.integrality])
    model.variables.add(mip.cost.tolist(), _clip(mip.lower), _clip(mip.upper), types)

    has_lower, has_upper = np.isfinite(mip.row_lower), np.isfinite(mip.row_upper)
    is_equation = mip.row_lower >= mip.row_upper
    senses = np.select([is_equation, has_lower & has_upper, has_lower], ["E", "R", "G"], "L")
    starts, columns = mip.row_start.tolist(), mip.column_index.tolist()
    coefficients = mip.coefficients.tolist()
    model.linear_constraints.add(
        [[columns[row], coefficients[row]] for row in map(slice, starts, starts[1:])],
        senses="".join(senses),
        rhs=_clip(np.where(has_lower, mip.row_lower, mip.row_upper)),
        range_values=np.where(senses == "R", mip.row_upper - mip.row_lower, 0).tolist(),
    )


def _claim(solution: Any, mip: Mip) -> Claim:
    ending = solution.status[solution.get_status()].removeprefix("MIP_")
    if ending == "infeasible":
        return Claim(Status.INFEASIBLE)
    if ending in ("unbounded", "infeasible_or_unbounded"):
        return Claim(Status.UNBOUNDED)
    if ending not in _OPTIMAL and not _LIMIT.fullmatch(ending):
        raise RuntimeError(f"CPLEX ended with the status '{solution.get_status_string()}'")
    bound = None if mip.is_lp else finite(solution.MIP.get_best_objective())
    if ending not in _OPTIMAL and not solution.is_primal_feasible():
        return Claim(Status.TIMEOUT, bound=bound)
    values, objective = np.array(solution.get_values()), solution.get_objective_value()
    if ending in _OPTIMAL and mip.is_lp:
        duals = np.array(solution.get_dual_values())
        return Claim(Status.OPTIMAL, values, objective, objective, duals)
    status = Status.OPTIMAL if ending in _OPTIMAL else Status.FEASIBLE
    nodes = None if mip.is_lp else solution.progress.get_num_nodes_processed()
    return Claim(status, values, objective, bound, nodes=nodes)
