"""Statistics of a MIP's structure that mean the same in every family and at every size."""

from __future__ import annotations

from math import log
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from paceline.problems.mip.checking import reduce_rows
from paceline.records import Features

if TYPE_CHECKING:
    from paceline.problems.mip.model import Floats, Mip

SAMPLE = 1000  # rows, and columns
ENTRIES_PER_ROW = 64  # that are read to tell a row's type
_GOLDEN_RATIO = (5**0.5 - 1) / 2


def describe(mip: Mip) -> Features:
    """Sizes, whose names start with ``log_``, and statistics between 0 and 1."""
    rows, columns, nonzeros = (max(n, 1) for n in (mip.rows, mip.columns, len(mip.coefficients)))
    return {
        "log_rows": log(rows),
        "log_columns": log(columns),
        "log_nonzeros": log(nonzeros),
        "row_share": rows / (rows + columns),
        "density": nonzeros / (rows * columns),
        "row_length": _saturate(nonzeros / rows, half=10),
        "column_length": _saturate(nonzeros / columns, half=5),
        **_describe_columns(mip),
        **_describe_rows(mip),
    }


def _describe_columns(mip: Mip) -> Features:
    columns = _sample(mip.columns)
    continuous, binary = _column_types(mip, columns)
    cost = mip.cost[columns] * mip.sense.value
    return {
        "binary_columns": _share(binary),
        "integer_columns": _share(~binary & ~continuous),
        "continuous_columns": _share(continuous),
        "unbounded_columns": _share(np.isinf(mip.lower[columns]) | np.isinf(mip.upper[columns])),
        "costly_columns": _share(cost > 0),
        "profitable_columns": _share(cost < 0),
        "integral_costs": _share(cost == np.rint(cost)),
        "cost_spread": _spread(cost),
    }


def _describe_rows(mip: Mip) -> Features:
    rows = _sample(mip.rows)
    lengths = mip.row_start[rows + 1] - mip.row_start[rows]
    read = np.minimum(lengths, ENTRIES_PER_ROW)
    start = np.concatenate(([0], np.cumsum(read)))
    # Entries are spread over the whole of a long row, from its first to its last.
    steps = np.repeat((lengths - 1) / np.maximum(read - 1, 1), read)
    places = np.rint((np.arange(start[-1]) - np.repeat(start[:-1], read)) * steps).astype(np.intp)
    entries = np.repeat(mip.row_start[rows], read) + places
    coefficients = mip.coefficients[entries]
    continuous, binary = _column_types(mip, mip.column_index[entries])

    def count(flags: NDArray[Any]) -> Floats:
        return reduce_rows(np.add, flags.astype(float), start)

    lower, upper = mip.row_lower[rows], mip.row_upper[rows]
    equality = lower == upper
    all_binary, continuous_count = count(binary) == read, count(continuous)
    ones, minus_ones = count(coefficients == 1) == read, count(coefficients == -1) == read
    unit = all_binary & (ones | minus_ones)
    packing = unit & ~equality & np.where(ones, np.isfinite(upper), np.isfinite(lower))
    variable_bound = (lengths == 2) & ~equality & ~unit & (continuous_count < 2)
    return {
        "equality_rows": _share(equality),
        "partitioning_rows": _share(unit & equality),
        "packing_rows": _share(packing),
        "covering_rows": _share(unit & ~equality & ~packing),
        "knapsack_rows": _share((continuous_count == 0) & ~unit & ~variable_bound),
        "variable_bound_rows": _share(variable_bound),
        "mixed_rows": _share((continuous_count > 0) & (continuous_count < read) & ~variable_bound),
        "continuous_rows": _share(continuous_count == read),
        "row_length_spread": _spread(lengths),
        "unit_coefficients": _share(np.abs(coefficients) == 1),
        "coefficient_spread": _spread(coefficients),
    }


def _sample(count: int) -> NDArray[np.intp]:
    """Positions spread evenly but with no fixed step, which a periodic model could match."""
    if count <= SAMPLE:
        return np.arange(count)
    return (np.arange(SAMPLE) * _GOLDEN_RATIO % 1 * count).astype(np.intp)


def _column_types(mip: Mip, columns: NDArray[Any]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which of these columns are continuous, and which are binary."""
    continuous = (mip.integrality[columns] & 1) == 0
    return continuous, ~continuous & (mip.lower[columns] >= 0) & (mip.upper[columns] <= 1)


def _share(flags: NDArray[Any]) -> float:
    return int(np.count_nonzero(flags)) / max(len(flags), 1)


def _spread(numbers: NDArray[Any]) -> float:
    """How much the magnitudes differ, whatever their unit."""
    magnitudes = np.abs(numbers[numbers != 0])
    return _saturate(float(np.log(magnitudes).std()), half=1) if len(magnitudes) else 0.0


def _saturate(number: float, half: float) -> float:
    return number / (number + half)
