"""A formula, and the check of an assignment."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from paceline.errors import SolutionError, UsageError
from paceline.problems.base import Checked
from paceline.problems.sat.features import describe
from paceline.records import Features, Sense
from paceline.textfiles import read_text

Assignment = NDArray[np.bool_]
"""The truth of each variable, with variable 1 first."""

_LITERALS_PER_LINE = 20


@dataclass(frozen=True, eq=False)
class Cnf:
    """Clause ``i`` is ``literals[clause_start[i]:clause_start[i + 1]]``, numbered as in DIMACS."""

    variables: int
    literals: NDArray[np.int32]
    clause_start: NDArray[np.int64]

    @classmethod
    def from_clauses(cls, clauses: Sequence[Sequence[int]]) -> Self:
        literals = np.fromiter(chain.from_iterable(clauses), np.int32)
        clause_start = np.cumsum([0, *map(len, clauses)])
        return cls(int(np.abs(literals).max(initial=0)), literals, clause_start)

    @property
    def sense(self) -> Sense:
        return Sense.MIN

    @property
    def clauses(self) -> int:
        return len(self.clause_start) - 1

    def assignment(self, literals: Iterable[int]) -> Assignment:
        """Make `literals` true, and every variable that they leave out false."""
        given = np.fromiter(literals, np.int64)
        unknown = given[np.abs(given) > self.variables]
        if unknown.size:
            raise SolutionError(f"the formula has no variable {abs(unknown[0])}")
        truth = np.zeros(self.variables, bool)
        truth[given[given > 0] - 1] = True
        denied = -given[given < 0]
        both = denied[truth[denied - 1]]
        if both.size:
            raise SolutionError(f"variable {both[0]} is both true and false")
        return truth

    def signed(self, solution: Assignment) -> list[int]:
        """The literals that an assignment makes true."""
        numbers = np.arange(1, self.variables + 1)
        return list(np.where(solution, numbers, -numbers).tolist())

    def check(self, solution: Any, tolerance: float) -> Checked:
        truth = np.asarray(solution)
        if truth.shape != (self.variables,) or truth.dtype != bool:
            raise SolutionError(f"not a truth value for each of the {self.variables} variables")
        # A negative literal indexes this table from its end.
        is_true = np.concatenate([[False], truth, ~truth[::-1]])[self.literals]
        # An empty clause needs care: `reduceat` gives it the value of the element that follows.
        satisfied = np.logical_or.reduceat(np.append(is_true, False), self.clause_start[:-1])
        satisfied &= np.diff(self.clause_start) > 0
        if not satisfied.all():
            raise SolutionError(f"clause {satisfied.argmin() + 1} has no true literal")
        return Checked(None, ("clauses",))

    def features(self) -> Features:
        return describe(self.variables, self.literals, self.clause_start)

    def values(self, solution: Assignment) -> Mapping[str, bool]:
        return dict(zip(map(str, range(1, self.variables + 1)), solution.tolist(), strict=True))

    def duals(self, duals: Any) -> Mapping[str, float]:
        return {}

    def write_solution(self, solution: Assignment, stem: Path) -> Path:
        """Write the ``s`` and ``v`` lines of the SAT Competition."""
        words = [*map(str, self.signed(solution)), "0"]
        lines = (
            f"v {' '.join(words[first : first + _LITERALS_PER_LINE])}\n"
            for first in range(0, len(words), _LITERALS_PER_LINE)
        )
        path = stem.with_name(stem.name + ".sol")
        path.write_text("s SATISFIABLE\n" + "".join(lines))
        return path

    def read_solution(self, path: Path) -> Assignment:
        lines = re.findall(r"(?im)^[ \t]*v[ \t](.*)", read_text(path))
        words = " ".join(lines).split()
        if words[-1:] != ["0"]:
            raise UsageError(f"{path}: expected lines such as 'v 1 -2 3', the last ending in 0")
        try:
            return self.assignment(map(int, words))
        except (ValueError, OverflowError, SolutionError) as cause:
            raise UsageError(f"{path}: not an assignment for this formula: {cause}") from cause
