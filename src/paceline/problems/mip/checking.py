"""Checking a solution against a MIP, with none of any solver's code."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from paceline.errors import SolutionError
from paceline.problems.base import Checked
from paceline.problems.mip.names import Names

if TYPE_CHECKING:
    from paceline.problems.mip.model import Floats, Indices, Mip


def check(mip: Mip, solution: Any, tolerance: float) -> Checked:
    """Verify a solution, or raise SolutionError naming the first thing that it breaks."""
    point = _as_point(mip, solution)
    _check_bounds(mip, point, tolerance)
    _check_integrality(mip, point, tolerance)
    _check_rows(mip, point, tolerance)
    parts = ("rows", "bounds") if mip.is_lp else ("rows", "bounds", "integrality")
    return Checked(mip.objective(point), (*parts, "objective"))


def reduce_rows(operation: np.ufunc, entries: Floats, row_start: Indices) -> Floats:
    """Fold each row's entries into one number. An empty row gives zero."""
    filled = row_start[:-1] < row_start[1:]
    folded = np.zeros(len(filled))
    folded[filled] = operation.reduceat(entries, row_start[:-1][filled])
    return folded


def _as_point(mip: Mip, solution: Any) -> Floats:
    try:
        point = np.asarray(solution, dtype=np.float64)
    except (TypeError, ValueError) as cause:
        raise SolutionError("the solution is not a list of numbers") from cause
    if point.shape != (mip.columns,):
        raise SolutionError(f"the solution has {point.size} values for {mip.columns} variables")
    if not (finite := np.isfinite(point)).all():
        column = int(finite.argmin())
        raise SolutionError(f"variable '{mip.column_names.at(column)}' is {point[column]}")
    return point


def _check_bounds(mip: Mip, point: Floats, tolerance: float) -> None:
    slack = tolerance * np.maximum(1.0, np.abs(point))
    slack[mip.is_semi & (np.abs(point) <= tolerance)] = np.inf
    _check_range("variable", mip.column_names, point, mip.lower, mip.upper, slack)


def _check_integrality(mip: Mip, point: Floats, tolerance: float) -> None:
    fractional = mip.is_integer & (np.abs(point - np.rint(point)) > tolerance)
    if fractional.any():
        column = int(fractional.argmax())
        name = mip.column_names.at(column)
        raise SolutionError(f"variable '{name}' is {point[column]:.12g}, which is not an integer")


def _check_rows(mip: Mip, point: Floats, tolerance: float) -> None:
    # A row is scaled by its terms and not by its coefficients, or a big M that is switched
    # off would excuse any violation.
    terms = mip.coefficients * point.take(mip.column_index)
    activities = reduce_rows(np.add, terms, mip.row_start)
    largest = reduce_rows(np.maximum, np.abs(terms, out=terms), mip.row_start)
    slack = tolerance * np.maximum(1.0, np.maximum(largest, np.abs(activities)))
    _check_range("row", mip.row_names, activities, mip.row_lower, mip.row_upper, slack)


def _check_range(
    kind: str, names: Names, values: Floats, lower: Floats, upper: Floats, slack: Floats
) -> None:
    inside = np.isfinite(values) & (np.maximum(lower - values, values - upper) <= slack)
    if not inside.all():
        first = int(inside.argmin())
        raise SolutionError(
            f"{kind} '{names.at(first)}' is {values[first]:.12g}, "
            f"outside [{lower[first]:.12g}, {upper[first]:.12g}]"
        )
