"""The travelling salesperson problem, with TSPLIB's distances."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from paceline.problems.landscape.base import Array, Data, PermutationLandscape, wrap

EXPLICIT = "EXPLICIT"


def _nearest(values: Array) -> Array:
    return np.floor(values + 0.5)


def _squared(p: Array, q: Array) -> Any:
    return sum((p[..., axis] - q[..., axis]) ** 2 for axis in range(p.shape[-1]))


def _geographic(p: Array, q: Array) -> Any:
    """Coordinates are DDD.MM. The short pi is TSPLIB's, on which the known optima rest."""
    p, q = (3.141592 * (np.trunc(x) + 5 * (x - np.trunc(x)) / 3) / 180 for x in (p, q))
    across = np.cos(p[..., 1] - q[..., 1])
    apart, together = np.cos(p[..., 0] - q[..., 0]), np.cos(p[..., 0] + q[..., 0])
    cosine = ((1 + across) * apart - (1 - across) * together) / 2
    return np.floor(6378.388 * np.arccos(cosine.clip(-1, 1)) + 1)


METRICS: dict[str, Callable[[Array, Array], Array]] = {
    "EUC_2D": lambda p, q: _nearest(np.sqrt(_squared(p, q))),
    "EUC_3D": lambda p, q: _nearest(np.sqrt(_squared(p, q))),
    "CEIL_2D": lambda p, q: np.ceil(np.sqrt(_squared(p, q))),
    "MAN_2D": lambda p, q: _nearest(abs(p - q).sum(axis=-1)),
    "MAX_2D": lambda p, q: _nearest(abs(p - q).max(axis=-1)),
    "ATT": lambda p, q: np.ceil(np.sqrt(_squared(p, q) / 10)),
    "GEO": _geographic,
}


@dataclass(frozen=True, eq=False)
class Tsp(PermutationLandscape):
    """Find the shortest round trip. A move reverses a stretch of the tour (2-opt)."""

    table: Array  # a row of coordinates for each city or, if EXPLICIT, a row of distances
    metric: str = "EUC_2D"
    slot = "stop"

    @property
    def size(self) -> int:
        return len(self.table)

    @cached_property
    def symmetric(self) -> bool:
        return self.metric != EXPLICIT or np.array_equal(self.table, self.table.T)

    @property
    def moves(self) -> tuple[int, int]:
        # If direction does not matter, reversing a stretch is the same as reversing the rest.
        return self.size, max(self.size // 2 - 1 if self.symmetric else self.size - 2, 0)

    @property
    def effort(self) -> float:
        return 3 if self.symmetric else 3 + self.size / 2

    def distances(self, origins: Array, destinations: Array) -> Array:
        if self.metric == EXPLICIT:
            lengths = self.table[origins, destinations]
        else:
            lengths = METRICS[self.metric](self.table[origins], self.table[destinations])
        return np.where(origins == destinations, 0, lengths).astype(np.int32)

    def objective(self, solution: Array) -> float:
        return int(self.distances(solution, np.roll(solution, -1)).sum(dtype=np.int64))

    def data(self, solution: Array) -> Data:
        return _matrix(self), self.symmetric

    @staticmethod
    def change(solution: Array, data: Data, element: int, choice: int) -> Any:
        matrix, symmetric = data
        before, first = solution[np.uint32(element)], _city(solution, element + 1)
        last, after = _city(solution, element + 2 + choice), _city(solution, element + 3 + choice)
        total = matrix[before, last] - matrix[before, first]
        total += matrix[first, after] - matrix[last, after]
        if not symmetric:
            for position in range(element + 1, element + 2 + choice):
                here, onward = _city(solution, position), _city(solution, position + 1)
                total += matrix[onward, here] - matrix[here, onward]
        return total

    @staticmethod
    def apply(solution: Array, data: Data, element: int, choice: int) -> None:
        for step in range(choice // 2 + 1):
            left = np.uint32(wrap(element + 1 + step, len(solution)))
            right = np.uint32(wrap(element + 2 + choice - step, len(solution)))
            solution[left], solution[right] = solution[right], solution[left]

    def write_solution(self, solution: Any, stem: Path) -> Path:
        path = stem.with_name(f"{stem.name}.tour")
        length = self.objective(np.asarray(solution))
        head = ["TYPE : TOUR", f"COMMENT : Length {length}", f"DIMENSION : {self.size}"]
        lines = [*head, "TOUR_SECTION", *map(str, self.values(solution).values()), "-1", "EOF\n"]
        path.write_text("\n".join(lines), encoding="utf-8")
        return path

    def read_solution(self, path: Path) -> Array:
        from paceline.problems.landscape.tsplib import read_tour

        return read_tour(path, self.size)


@lru_cache(maxsize=1)  # not on the instance, which is pickled to every run
def _matrix(tsp: Tsp) -> Array:
    cities, matrix = np.arange(tsp.size), np.empty((tsp.size, tsp.size), np.int32)
    for block in np.array_split(cities, tsp.size // 16 + 1):  # keeps the temporaries in the cache
        matrix[block] = tsp.distances(block[:, None], cities)
    return matrix


def _city(tour: Array, position: int) -> Any:
    return tour[np.uint32(wrap(position, len(tour)))]
