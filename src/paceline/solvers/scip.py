"""SCIP, through PySCIPOpt."""

import math
import re
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from paceline.errors import UsageError
from paceline.problems.mip import Mip
from paceline.records import Claim, Config, Sense, Status, Value
from paceline.solvers.base import Installation, Job, Report
from paceline.solvers.embedded import as_text, as_type_of
from paceline.solvers.mip_solver import MipSolver, finite
from paceline.textfiles import read_text

# Parameters of our space that stand for several of SCIP's. A single parameter overrides them.
_BUNDLES = ("emphasis", "presolving", "heuristics", "separating")
_PRIORITIES = {
    "branching": ("branching/{}/priority", 2**29 - 1),
    "nodeselection": ("nodeselection/{}/stdpriority", 2**30 - 1),
}
_BUNDLE_LINE = re.compile(r"^[ \t]*emphasis:[ \t]*(?:(\w+)[: \t]+(?=\w))?", re.MULTILINE)

# SCIP has duals only for rows that reach its LP solver unchanged.
_FOR_DUALS: Config = {
    "presolving/maxrounds": 0,
    "propagating/maxrounds": 0,
    "propagating/maxroundsroot": 0,
    "misc/usesymmetry": 0,
    "lp/solvefreq": 1,
    "lp/disablecutoff": 1,
    "heuristics": "off",
}


class Scip(MipSolver):
    name = "scip"
    module = "pyscipopt"
    parallel = False  # its concurrent mode is a race of its own, which reports no incumbents

    def __init__(self) -> None:
        self._blank_models: list[Any] = []

    def warm(self, settings: Config) -> Installation:
        model = self.library().Model()
        known = {*model.getParams(), *_BUNDLES, *_PRIORITIES}
        self._configure(model, settings)
        self._blank_models = [self.library().Model()]  # so that no run has to load the plug-ins
        return Installation(
            version=f"{model.getMajorVersion()}.{model.getMinorVersion()}.{model.getTechVersion()}",
            missing=tuple(name for name in self.space.parameters if name not in known),
            gap=model.getParam("limits/gap"),
            tolerance=model.getParam("numerics/feastol"),
        )

    def optimise(self, mip: Mip, job: Job, report: Report) -> Claim:
        model = self._blank_models.pop() if self._blank_models else self.library().Model()
        self._configure(model, self._options(mip, job))
        columns = _add_columns(model, mip)
        rows = self._add_rows(model, mip, columns)
        if job.start is not None and not mip.is_lp:
            _add_start(model, mip, columns, job.start)
        model.attachEventHandlerCallback(
            lambda *_: _report_incumbent(model, columns, report),
            [self.library().SCIP_EVENTTYPE.BESTSOLFOUND],
        )
        model.optimize()
        return _claim(model, mip, columns, rows)

    def read_settings(self, path: Path) -> Config:
        text = _BUNDLE_LINE.sub(lambda line: f"{line[1] or 'emphasis'} = ", read_text(path))
        return self.parse_settings(text, path)

    def write_settings(self, config: Config) -> str:
        """SCIP expands the ``emphasis:`` lines as it reads them, so they suit any release."""
        bundles, singles = _split(self.changes(config))
        lines = [
            f"emphasis: {level}" if name == "emphasis" else f"emphasis: {name} {level}"
            for name, level in bundles.items()
        ]
        lines += [f"{name} = {_spell(value)}" for name, value in sorted(singles.items())]
        return "".join(f"{line}\n" for line in lines)

    def _options(self, mip: Mip, job: Job) -> Config:
        options: Config = {"randomization/randomseedshift": job.seed, "misc/catchctrlc": False}
        if job.time_limit is not None:
            options["limits/time"] = job.time_limit
        options |= self.changes(job.config) | {"limits/gap": job.gap}
        if mip.is_lp:
            return {n: v for n, v in options.items() if not n.startswith("heur")} | _FOR_DUALS
        return options

    def _configure(self, model: Any, options: Config) -> None:
        scip = self.library()
        bundles, singles = _split(options)
        for name, level in bundles.items():
            levels, apply = {
                "emphasis": (scip.SCIP_PARAMEMPHASIS, model.setEmphasis),
                "presolving": (scip.SCIP_PARAMSETTING, model.setPresolve),
                "heuristics": (scip.SCIP_PARAMSETTING, model.setHeuristics),
                "separating": (scip.SCIP_PARAMSETTING, model.setSeparating),
            }[name]
            if not hasattr(levels, str(level).upper()):
                raise UsageError(f"SCIP has no setting '{level}' for '{name}'")
            apply(getattr(levels, str(level).upper()))
        for name, value in singles.items():
            _set_parameter(model, name, value)

    def _add_rows(self, model: Any, mip: Mip, columns: list[Any]) -> list[Any]:
        scip = self.library()
        entries = [columns[index] for index in mip.column_index.tolist()]
        coefficients = mip.coefficients.tolist()
        sides = zip(_clip(model, mip.row_lower), _clip(model, mip.row_upper), strict=True)
        # SCIP turns a row with one entry into a bound, and its dual would be lost.
        padding = model.addVar(lb=0, ub=0) if mip.is_lp else None
        rows, add_entry = [], model.addCoefLinear
        for (first, end), (lower, upper) in zip(
            pairwise(mip.row_start.tolist()), sides, strict=True
        ):
            row = model.addCons(scip.ExprCons(scip.Expr(), lower, upper))
            for position in range(first, end):
                add_entry(row, entries[position], coefficients[position])
            if padding is not None and end - first == 1:
                add_entry(row, padding, 1.0)
            rows.append(row)
        return rows


def _split(options: Config) -> tuple[Config, Config]:
    """The bundles, in the order to apply them, and SCIP's own parameters."""
    singles = {name: value for name, value in options.items() if name not in _BUNDLES}
    for name, (pattern, highest) in _PRIORITIES.items():
        if name in singles:
            singles[pattern.format(singles.pop(name))] = highest
    return {name: options[name] for name in _BUNDLES if name in options}, singles


def _spell(value: Value) -> str:
    """Numbers, truth values and single characters stand bare. Other text is quoted."""
    text = as_text(value)
    is_bare = re.fullmatch(r"\w|true|false|[-+]?[\d.]+(e[-+]?\d+)?", text, re.IGNORECASE)
    return text if is_bare else f'"{text}"'


def _set_parameter(model: Any, name: str, value: Value) -> None:
    try:
        current = model.getParam(name)
        model.setParam(name, as_type_of(current, value))
    except KeyError:
        raise UsageError(f"SCIP {model.version()} has no parameter '{name}'") from None
    except (ValueError, TypeError, OverflowError):
        raise UsageError(
            f"SCIP does not take '{value}' for its parameter '{name}', whose default is '{current}'"
        ) from None


def _clip(model: Any, bounds: Any) -> list[float]:
    return list(np.clip(bounds, -model.infinity(), model.infinity()).tolist())


def _add_columns(model: Any, mip: Mip) -> list[Any]:
    lower = np.where(mip.is_semi, np.minimum(mip.lower, 0), mip.lower)
    upper = np.where(mip.is_semi, np.maximum(mip.upper, 0), mip.upper)
    kinds = np.where(mip.is_integer, np.where((lower == 0) & (upper == 1), "B", "I"), "C")
    arguments = kinds.tolist(), _clip(model, lower), _clip(model, upper), mip.cost.tolist()
    columns = [model.addVar("", *column) for column in zip(*arguments, strict=True)]
    for index in np.flatnonzero(mip.is_semi):
        _make_semi(model, columns[index], float(mip.lower[index]), float(mip.upper[index]))
    model.addObjoffset(mip.offset)
    if mip.sense is Sense.MAX:
        model.setMaximize()
    return columns


def _make_semi(model: Any, column: Any, lower: float, upper: float) -> None:
    """The rows give a tight relaxation, and the indicators hold however large the bounds are."""
    is_on = model.addVar(vtype="B")
    for sign, bound in (1, upper), (-1, lower):
        model.addConsIndicator(sign * column <= 0, is_on, activeone=False)
        if math.isfinite(bound):
            model.addCons(sign * (column - bound * is_on) <= 0)


def _add_start(model: Any, mip: Mip, columns: list[Any], start: Any) -> None:
    # SCIP itself completes the variables that `_make_semi` adds.
    solution = model.createPartialSol() if mip.is_semi.any() else model.createSol()
    for column, value in zip(columns, start.tolist(), strict=True):
        model.setSolVal(solution, column, value)
    model.addSol(solution)


def _best(model: Any, columns: list[Any], status: Status, duals: Any = None) -> Claim:
    best = model.getBestSol()
    values = np.array([best[column] for column in columns])
    objective, bound = model.getSolObjVal(best), finite(model.getDualbound())
    return Claim(status, values, objective, bound, duals, nodes=model.getNTotalNodes())


def _report_incumbent(model: Any, columns: list[Any], report: Report) -> None:
    # SCIP also counts the far end of an unbounded ray as a solution.
    if finite(model.getSolObjVal(model.getBestSol())) is not None:
        report(_best(model, columns, Status.FEASIBLE))


def _claim(model: Any, mip: Mip, columns: list[Any], rows: list[Any]) -> Claim:
    ending = model.getStatus()
    if ending == "infeasible":
        return Claim(Status.INFEASIBLE)
    if ending in ("unbounded", "inforunbd"):
        return Claim(Status.UNBOUNDED)
    if ending == "optimal" and mip.is_lp:
        duals = mip.sense * np.array([model.getDualsolLinear(row) for row in rows])
        return _best(model, columns, Status.OPTIMAL, duals)
    if ending in ("optimal", "gaplimit"):
        return _best(model, columns, Status.OPTIMAL)
    if model.getNSols():
        return _best(model, columns, Status.FEASIBLE)
    return Claim(Status.TIMEOUT, bound=finite(model.getDualbound()))
