"""Simulated annealing at a fixed temperature."""

import numpy as np

from paceline.problems.landscape.base import Array, Landscape


class Annealer:
    """One walk through a landscape. Its course does not depend on how `advance` divides it."""

    def __init__(self, landscape: Landscape, seed: int, start: Array | None = None) -> None:
        from paceline.problems.landscape.kernels import walker

        rng = np.random.default_rng(seed)
        self._solution = landscape.random_solution(rng)
        if start is not None:
            self._solution[:] = start
        self._walk = walker(landscape)
        self._landscape = landscape
        self._data = landscape.data(self._solution)
        self._cursor = np.array([rng.integers(1 << 63), 0, 0], np.int64)
        self._above_best = 0.0
        self.best = self._solution.copy()
        self.best_objective = float(landscape.objective(self.best))

    def advance(self, count: int, temperature: float, ordered: bool) -> bool:
        """Try `count` moves at a temperature in units of cost. Says whether `best` improved."""
        moves = self._landscape.moves
        if 0 in moves:
            return False
        self._above_best, gain = self._walk(
            self._solution,
            self._data,
            moves,
            float(temperature),
            ordered,
            count,
            self._cursor,
            self._above_best,
            self.best,
        )
        self.best_objective -= self._landscape.sense * gain
        return bool(gain > 0)
