"""The interface that the annealer and the probes are written against."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paceline.errors import SolutionError, UsageError
from paceline.problems.base import Checked
from paceline.problems.landscape.numbers import Numbers
from paceline.records import Features, Sense, Value
from paceline.textfiles import read_text

Array = NDArray[Any]
Data = tuple[Any, ...]

# The kernels add cost changes up as floats, which hold every whole number below this one.
EXACT_LIMIT = 2**53


class Landscape(ABC):
    """An instance, with the moves that lead from one of its solutions to the next.

    A solution is a one-dimensional array of whole numbers. A move is a pair (element, choice).
    Numba compiles `change`, `apply` and the plain functions that they call, so these may use
    numbers, loops and the arrays that they are given, but create no array.
    """

    sense = Sense.MIN

    @property
    @abstractmethod
    def moves(self) -> tuple[int, int]:
        """How many elements a move may pick, and how many choices it has for each."""

    @property
    def effort(self) -> float:
        """Roughly the nanoseconds that `change` takes. It turns work budgets into moves."""
        return 20.0

    @abstractmethod
    def random_solution(self, rng: np.random.Generator) -> Array: ...

    @abstractmethod
    def objective(self, solution: Array) -> float:
        """Computed from scratch, for the referee. Raise SolutionError if it is no solution."""

    @abstractmethod
    def data(self, solution: Array) -> Data:
        """The arrays and numbers that `change` and `apply` need, from this solution on."""

    @staticmethod
    @abstractmethod
    def change(solution: Array, data: Data, element: int, choice: int) -> Any:
        """By how much a move would raise the objective."""

    @staticmethod
    @abstractmethod
    def apply(solution: Array, data: Data, element: int, choice: int) -> None:
        """Make a move, in `solution` and in any part of `data` that depends on it."""

    def features(self) -> Features:
        return self._features

    @cached_property
    def _features(self) -> Features:
        """Kept, and so pickled with the instance: its runs need not probe again."""
        from paceline.problems.landscape.probes import survey

        return survey(self)

    def check(self, solution: Any, tolerance: float = 0.0) -> Checked:
        array = np.asarray(solution)
        if array.ndim != 1 or array.dtype.kind not in "iub":
            raise SolutionError("the solution is not a list of whole numbers")
        return Checked(float(self.objective(array)), ("solution", "objective"))

    def values(self, solution: Any) -> Mapping[str, Value]:
        return {f"x{place}": int(value) for place, value in enumerate(solution, 1)}

    def duals(self, duals: Any) -> Mapping[str, float]:
        return {}

    def write_solution(self, solution: Any, stem: Path) -> Path:
        path = stem.with_name(f"{stem.name}.sln")
        values = " ".join(map(str, self.values(solution).values()))
        objective = self.check(solution).objective
        path.write_text(f"{len(solution)} {objective:.17g}\n{values}\n", encoding="utf-8")
        return path

    def read_solution(self, path: Path) -> Array:
        numbers = Numbers(path, read_text(path), UsageError)
        size = numbers.count("the size", most=1 << 30)
        numbers.reals(1, "the objective")
        solution = numbers.integers(size, "the solution")
        numbers.finish()
        return solution


class PermutationLandscape(Landscape):
    """Its solutions are the orders of 0, ..., size - 1. Users see them counted from 1."""

    slot: str  # what a place in the permutation stands for

    @property
    @abstractmethod
    def size(self) -> int: ...

    def random_solution(self, rng: np.random.Generator) -> Array:
        # Numba need not test an unsigned index for counting from the end.
        return rng.permutation(self.size).astype(np.uint32)

    def check(self, solution: Any, tolerance: float = 0.0) -> Checked:
        array = np.asarray(solution)
        if array.shape != (self.size,) or array.dtype.kind not in "iu":
            raise SolutionError(f"the solution is not a list of {self.size} whole numbers")
        if (absent := np.setdiff1d(np.arange(self.size), array)).size:
            raise SolutionError(f"the solution is no permutation: it lacks {absent[0] + 1}")
        return Checked(float(self.objective(array)), ("permutation", "objective"))

    def values(self, solution: Any) -> Mapping[str, Value]:
        return {f"{self.slot}{place}": int(item) + 1 for place, item in enumerate(solution, 1)}

    def read_solution(self, path: Path) -> Array:
        return counted_from_zero(super().read_solution(path))


def counted_from_zero(permutation: Array) -> Array:
    """Published solutions count from 1 or from 0, and only the latter hold a 0."""
    return permutation if 0 in permutation else permutation - 1


def wrap(position: int, size: int) -> int:
    """`position % size` for a position below twice the size, without a division."""
    return position - size if position >= size else position
