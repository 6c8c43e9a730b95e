"""Taking the in-memory models of solver libraries. Columns and rows keep their order."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from paceline.problems.mip.model import Mip, VariableType, unsupported
from paceline.records import Sense

_ENTRIES_AT_ONCE = 10_000
_TYPE_LETTERS = {  # of Gurobi and CPLEX alike
    "C": VariableType.CONTINUOUS,
    "B": VariableType.INTEGER,
    "I": VariableType.INTEGER,
    "S": VariableType.SEMI_CONTINUOUS,
    "N": VariableType.SEMI_INTEGER,
}


def from_highs(highs: Any) -> Mip:
    _refuse(
        {
            "a quadratic objective": highs.getHessianNumNz(),
            "several objectives": highs.getNumLinearObjectives(),
        }
    )
    lp = highs.getLp()
    return Mip.build(
        sense=Sense(lp.sense_.value),
        offset=lp.offset_,
        cost=lp.col_cost_,
        lower=lp.col_lower_,
        upper=lp.col_upper_,
        integrality=list(map(int, lp.integrality_)) or VariableType.CONTINUOUS,
        row_lower=lp.row_lower_,
        row_upper=lp.row_upper_,
        **_highs_matrix(highs, is_by_rows=lp.a_matrix_.format_.name == "kRowwise"),
        column_names=lp.col_names_,
        row_names=lp.row_names_,
    )


def _highs_matrix(highs: Any, is_by_rows: bool) -> dict[str, Any]:
    """highspy makes a Python object of each entry on the way, so small parts are far quicker.

    A matrix that is held by columns comes in one part, as HiGHS would search all of it for each.
    """
    parts = 1 + is_by_rows * highs.getNumNz() // _ENTRIES_AT_ONCE
    lengths, indices, values = [np.zeros(1, np.int32)], [], []
    for rows in np.array_split(np.arange(highs.getNumRow(), dtype=np.int32), parts):
        # An array that should be empty has one item.
        count = highs.getRows(len(rows), rows)[-1]
        _, start, index, value = highs.getRowsEntries(len(rows), rows)
        lengths.append(np.diff(np.append(start[: len(rows)], count)))
        indices.append(index[:count])
        values.append(value[:count])
    return {
        "row_start": np.concatenate(lengths).cumsum(),
        "column_index": np.concatenate(indices),
        "coefficients": np.concatenate(values),
    }


def from_gurobi(model: Any) -> Mip:
    model.update()
    _refuse(
        {
            "SOS constraints": model.NumSOS,
            "quadratic constraints": model.NumQConstrs,
            "indicator or other general constraints": model.NumGenConstrs,
            "a quadratic objective": model.NumQNZs,
            "a piecewise-linear objective": model.NumPWLObjVars,
            "several objectives": model.IsMultiObj,
            "several scenarios": model.NumScenarios,
            "a callback for lazy constraints": model.Params.LazyConstraints,
        }
    )
    columns, rows, matrix = model.getVars(), model.getConstrs(), model.getA()
    senses, sides = np.array(model.getAttr("Sense", rows), dtype=str), model.getAttr("RHS", rows)
    return Mip.build(
        sense=Sense(model.ModelSense),
        offset=model.ObjCon,
        cost=model.getAttr("Obj", columns),
        **_typed_bounds(*(model.getAttr(name, columns) for name in ("VType", "LB", "UB"))),
        row_lower=np.where(senses == "<", -np.inf, sides),
        row_upper=np.where(senses == ">", np.inf, sides),
        row_start=matrix.indptr,
        column_index=matrix.indices,
        coefficients=matrix.data,
        column_names=model.getAttr("VarName", columns),
        row_names=model.getAttr("ConstrName", rows),
    )


def from_cplex(model: Any) -> Mip:
    columns, rows, objective = model.variables, model.linear_constraints, model.objective
    _refuse(
        {
            "SOS constraints": model.SOS.get_num(),
            "quadratic constraints": model.quadratic_constraints.get_num(),
            "indicator constraints": model.indicator_constraints.get_num(),
            "piecewise-linear constraints": model.pwl_constraints.get_num(),
            "lazy constraints": rows.advanced.get_num_lazy_constraints(),
            "a quadratic objective": objective.get_num_quadratic_nonzeros(),
            "several objectives": model.multiobj.get_num() > 1,
            "a callback": model._env._callbacks or getattr(model, "_genericcallback", None),
        }
    )
    is_lp = model.get_problem_type() == model.problem_type.LP
    types = "C" * columns.get_num() if is_lp else columns.get_types()
    senses, sides = np.array(rows.get_senses(), dtype=str), np.array(rows.get_rhs())
    ranges = np.where(senses == "R", rows.get_range_values(), 0.0)
    entries = rows.get_rows() if rows.get_num() else []
    return Mip.build(
        sense=Sense(objective.get_sense()),
        offset=objective.get_offset(),
        cost=objective.get_linear(),
        **_typed_bounds(types, columns.get_lower_bounds(), columns.get_upper_bounds()),
        row_lower=np.where(senses == "L", -np.inf, sides + np.minimum(ranges, 0)),
        row_upper=np.where(senses == "G", np.inf, sides + np.maximum(ranges, 0)),
        **compress_rows([row.ind for row in entries], [row.val for row in entries]),
        column_names=_cplex_names(columns),
        row_names=_cplex_names(rows),
    )


def from_scip(model: Any) -> Mip:
    columns, rows = model.getVars(transformed=False), model.getConss(transformed=False)
    columns.sort(key=lambda column: column.getIndex())  # SCIP keeps them sorted by type
    handlers = {row.getConshdlrName() for row in rows} - {"linear"}
    added = _scip_plugins(model) - _scip_own_plugins()
    _refuse({f"{handler} constraints": 1 for handler in sorted(handlers)})
    _refuse({f"the plug-in {plugin}": 1 for plugin in sorted(added)})
    positions = {column.ptr(): position for position, column in enumerate(columns)}
    indices = [[positions[column.ptr()] for column in model.getConsVars(row)] for row in rows]
    matrix = compress_rows(indices, [model.getConsVals(row) for row in rows])
    return Mip.build(
        sense=Sense.MAX if model.getObjectiveSense() == "maximize" else Sense.MIN,
        offset=model.getObjoffset(original=True),
        cost=[column.getObj() for column in columns],
        lower=[column.getLbOriginal() for column in columns],
        upper=[column.getUbOriginal() for column in columns],
        integrality=[column.vtype() in ("BINARY", "INTEGER") for column in columns],
        row_lower=[model.getLhs(row) for row in rows],
        row_upper=[model.getRhs(row) for row in rows],
        **_sum_repeats(**matrix, columns=len(columns)),
        column_names=[column.name for column in columns],
        row_names=[row.name for row in rows],
    )


CONVERTERS: dict[tuple[str, str], Callable[[Any], Mip]] = {
    ("highspy", "Highs"): from_highs,
    ("pyscipopt", "Model"): from_scip,
    ("gurobipy", "Model"): from_gurobi,
    ("cplex", "Cplex"): from_cplex,
}


def compress_rows(indices: Sequence[Any], coefficients: Sequence[Any]) -> dict[str, Any]:
    """The matrix arguments of `Mip.build`, from each row's columns and its coefficients."""
    return {
        "row_start": np.cumsum([0, *map(len, coefficients)]),
        "column_index": np.fromiter(chain.from_iterable(indices), dtype=np.int32),
        "coefficients": np.fromiter(chain.from_iterable(coefficients), dtype=np.float64),
    }


def _sum_repeats(
    row_start: Any, column_index: Any, coefficients: Any, columns: int
) -> dict[str, Any]:
    """SCIP lets a row name a variable twice."""
    rows = np.arange(len(row_start), dtype=np.int64) * columns
    cells, cell = np.unique(
        np.repeat(rows[:-1], np.diff(row_start)) + column_index, return_inverse=True
    )
    return {
        "row_start": np.searchsorted(cells, rows),
        "column_index": cells % max(columns, 1),
        "coefficients": np.bincount(cell, coefficients),
    }


def _refuse(found: Mapping[str, object]) -> None:
    for part, present in found.items():
        if present:
            raise unsupported(part)


def _typed_bounds(letters: Sequence[str], lower: Any, upper: Any) -> dict[str, Any]:
    binary = np.array([letter == "B" for letter in letters], dtype=bool)
    return {
        "integrality": [_TYPE_LETTERS[letter] for letter in letters],
        "lower": np.where(binary, np.maximum(lower, 0), lower),
        "upper": np.where(binary, np.minimum(upper, 1), upper),
    }


def _cplex_names(items: Any) -> Sequence[str]:
    from cplex.exceptions import CplexSolverError

    try:
        return list(items.get_names())
    except CplexSolverError:  # none has a name
        return ()


def _scip_plugins(model: Any) -> set[str]:
    """The plug-ins that can add rows or columns. Only their parameters give them away."""
    kinds = ("constraints/", "pricers/", "benders/")
    return {name.rpartition("/")[0] for name in model.getParams() if name.startswith(kinds)}


@cache
def _scip_own_plugins() -> set[str]:
    from pyscipopt import Model

    return _scip_plugins(Model())
