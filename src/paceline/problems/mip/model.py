"""A mixed-integer linear program, as NumPy arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from paceline.errors import InstanceError
from paceline.problems.base import Checked
from paceline.problems.mip import checking, features, solution_files
from paceline.problems.mip.names import ByName, Names
from paceline.records import Features, Sense

Floats = NDArray[np.float64]
Indices = NDArray[np.int32]

INFINITE_BOUND = 1e20  # where HiGHS, SCIP, CPLEX and Gurobi all stop counting


class VariableType(IntEnum):
    """The codes of SciPy and HiGHS. A semi-variable is zero or within its bounds."""

    CONTINUOUS = 0
    INTEGER = 1
    SEMI_CONTINUOUS = 2
    SEMI_INTEGER = 3


@dataclass(frozen=True, eq=False)
class Mip:
    """Optimise ``offset + cost @ x`` with ``row_lower <= A @ x <= row_upper`` and bounds on x.

    A is in compressed sparse rows, with no column twice in a row. A missing bound is infinite.
    A solution is an array of floats, one for each column. Make one with `Mip.build`.
    """

    sense: Sense
    offset: float
    cost: Floats
    lower: Floats
    upper: Floats
    integrality: NDArray[np.uint8]  # a VariableType for each column
    row_lower: Floats
    row_upper: Floats
    row_start: Indices  # one more than there are rows
    column_index: Indices
    coefficients: Floats
    column_names: Names
    row_names: Names

    @classmethod
    def build(
        cls,
        *,
        cost: ArrayLike,
        lower: ArrayLike = 0.0,
        upper: ArrayLike = np.inf,
        integrality: ArrayLike = VariableType.CONTINUOUS,
        row_lower: ArrayLike = -np.inf,
        row_upper: ArrayLike = np.inf,
        row_start: ArrayLike = (0,),
        column_index: ArrayLike = (),
        coefficients: ArrayLike = (),
        sense: Sense = Sense.MIN,
        offset: float = 0.0,
        column_names: Sequence[str] = (),
        row_names: Sequence[str] = (),
    ) -> Self:
        """From arrays or lists. One number stands for every column or row."""
        cost = np.array(cost, dtype=np.float64)
        row_start = np.array(row_start, dtype=np.int32)
        columns, rows = len(cost), len(row_start) - 1
        mip = cls(
            sense=sense,
            offset=float(offset),
            cost=cost,
            lower=_bounds(lower, columns),
            upper=_bounds(upper, columns),
            integrality=np.full(columns, integrality, dtype=np.uint8),
            row_lower=_bounds(row_lower, rows),
            row_upper=_bounds(row_upper, rows),
            row_start=row_start,
            column_index=np.ascontiguousarray(column_index, dtype=np.int32),
            coefficients=np.ascontiguousarray(coefficients, dtype=np.float64),
            column_names=Names.of(column_names, "c", columns),
            row_names=Names.of(row_names, "r", rows),
        )
        mip._validate()
        return mip

    def _validate(self) -> None:
        if not (np.isfinite(self.offset) and np.isfinite(self.cost).all()):
            raise InstanceError("the objective has a coefficient that is not a finite number")
        if not np.isfinite(self.coefficients).all():
            raise InstanceError("a constraint has a coefficient that is not a finite number")
        bounds = self.lower, self.upper, self.row_lower, self.row_upper
        if any(np.isnan(side).any() for side in bounds):
            raise InstanceError("a bound or right-hand side is not a number")

    @property
    def columns(self) -> int:
        return len(self.cost)

    @property
    def rows(self) -> int:
        return len(self.row_lower)

    @property
    def is_integer(self) -> NDArray[np.bool_]:
        """For each column: whether it is integer or semi-integer."""
        return (self.integrality & VariableType.INTEGER.value).astype(bool)

    @property
    def is_semi(self) -> NDArray[np.bool_]:
        """For each column: whether it may be zero outside its bounds."""
        return (self.integrality & VariableType.SEMI_CONTINUOUS.value).astype(bool)

    @property
    def is_lp(self) -> bool:
        return not self.integrality.any()

    def objective(self, solution: Floats) -> float:
        # Not `@`: BLAS would start threads in processes that we go on to fork.
        return self.offset + float((self.cost * solution).sum())

    def activities(self, solution: Floats) -> Floats:
        """The value of each row."""
        terms = self.coefficients * solution.take(self.column_index)
        return checking.reduce_rows(np.add, terms, self.row_start)

    def reduced_costs(self, duals: Floats) -> Floats:
        """Of an LP, for each column: d(objective) / d(its bound), given the rows' duals."""
        terms = self.coefficients * np.repeat(duals, np.diff(self.row_start))
        return self.cost - np.bincount(self.column_index, terms, minlength=self.columns)

    def check(self, solution: Any, tolerance: float) -> Checked:
        return checking.check(self, solution, tolerance)

    def features(self) -> Features:
        return features.describe(self)

    def values(self, solution: Any) -> Mapping[str, float]:
        return ByName(self.column_names, solution)

    def duals(self, duals: Any) -> Mapping[str, float]:
        return ByName(self.row_names, duals)

    def write_solution(self, solution: Any, stem: Path) -> Path:
        path = stem.with_name(f"{stem.name}.sol")
        solution_files.write(path, self.objective(solution), self.values(solution))
        return path

    def read_solution(self, path: Path) -> Floats:
        return solution_files.read(path, self.column_names)


def _bounds(given: ArrayLike, count: int) -> Floats:
    bounds = np.full(count, given, dtype=np.float64)
    bounds[np.abs(bounds) >= INFINITE_BOUND] *= np.inf
    return bounds


def unsupported(part: str) -> InstanceError:
    """The error for a part of a model that a Mip cannot hold, such as "SOS constraints"."""
    return InstanceError(
        f"the model has {part}, which paceline cannot carry to a solver and check; "
        "state it with linear constraints and one linear objective"
    )
