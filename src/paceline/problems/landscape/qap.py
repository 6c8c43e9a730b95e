"""The quadratic assignment problem, and QAPLIB's files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from paceline.errors import InstanceError
from paceline.problems.landscape.base import EXACT_LIMIT, Array, Data, PermutationLandscape, wrap
from paceline.problems.landscape.numbers import Numbers

MAX_SIZE = 2000
_LANES = 16  # rows are padded with zeros to whole vectors


@dataclass(frozen=True, eq=False)
class Qap(PermutationLandscape):
    """Minimise the sum of a[i, j] * b[p[i], p[j]]. A move swaps two entries of p."""

    a: Array
    b: Array
    slot = "p"

    @property
    def size(self) -> int:
        return len(self.a)

    @property
    def moves(self) -> tuple[int, int]:
        return self.size, self.size // 2

    @property
    def effort(self) -> float:
        return 8 + self.size / 8

    def objective(self, solution: Array) -> float:
        return int((self.a * self.b[np.ix_(solution, solution)]).sum())

    def data(self, solution: Array) -> Data:
        """Rows in which a swap's cost change is one contiguous dot product.

        `b` is held in the solution's order. Columns count as well as rows: if either matrix is
        symmetric they fold into the other one, and otherwise they follow the rows.
        """
        a, b = self.a, self.b[np.ix_(solution, solution)]
        diagonals = np.array([a.diagonal(), b.diagonal()], np.int64)
        if np.array_equal(b, b.T):
            left, right = [a + a.T], [b]
        elif np.array_equal(a, a.T):
            left, right = [a], [b + b.T]
        else:
            left, right = [a, a.T], [b, b.T]
        return _side_by_side(left), _side_by_side(right), diagonals, len(left) * self.size

    @staticmethod
    def change(solution: Array, data: Data, element: int, choice: int) -> Any:
        a, b, diagonals, width = data
        size = len(solution)
        r, s = np.uint32(element), np.uint32(wrap(element + 1 + choice, size))
        total = 0
        for k in range(a.shape[1]):
            total += np.int32(a[r, k] - a[s, k]) * np.int32(b[s, k] - b[r, k])  # type: ignore
        # The dot product is off where the two rows meet the two columns.
        if width == size:
            total += 2 * a[r, s] * b[r, s]
        else:
            total += (a[r, s] + a[s, r]) * (b[r, s] + b[s, r])
        return total + (diagonals[0, r] - diagonals[0, s]) * (diagonals[1, s] - diagonals[1, r])

    @staticmethod
    def apply(solution: Array, data: Data, element: int, choice: int) -> None:
        _, b, diagonals, width = data
        size = len(solution)
        r, s = element, wrap(element + 1 + choice, size)
        solution[r], solution[s] = solution[s], solution[r]
        diagonals[1, r], diagonals[1, s] = diagonals[1, s], diagonals[1, r]
        for k in range(b.shape[1]):
            b[r, k], b[s, k] = b[s, k], b[r, k]
        for block in range(0, width, size):
            for k in range(size):
                b[k, block + r], b[k, block + s] = b[k, block + s], b[k, block + r]


def _side_by_side(blocks: list[Array]) -> Array:
    size = len(blocks[0])
    rows = np.zeros((size, -(-size * len(blocks) // _LANES) * _LANES), np.int32)
    for place, block in enumerate(blocks):
        rows[:, place * size : (place + 1) * size] = block
        np.fill_diagonal(rows[:, place * size :], 0)
    return rows


def parse_qaplib(path: Path, text: str) -> Qap:
    """The size, then the two matrices."""
    numbers = Numbers(path, text)
    size = numbers.count("the size", most=MAX_SIZE)
    a = numbers.integers(size * size, "the first matrix").reshape(size, size)
    b = numbers.integers(size * size, "the second matrix").reshape(size, size)
    numbers.finish()
    if 2 * float(abs(a).sum()) * float(abs(b).max()) >= EXACT_LIMIT:
        raise InstanceError(f"{path}: costs could pass the limit of 2^52; scale the values down")
    return Qap(a, b)
