"""Simulated annealing at a fixed temperature."""

import math

import numpy as np

from paceline.problems.landscape.base import Array, Landscape

PATIENCE = 500  # whole neighbourhoods tried without a better solution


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


class RestartingAnnealer:
    """Starts a new walk whenever one has stalled, and keeps the best solution of them all.

    At a fixed temperature a walk may never leave the valley that it first fell into. Each new
    walk gets more patience than the last, so that a long run holds long walks too.
    """

    def __init__(self, landscape: Landscape, seed: int, start: Array | None = None) -> None:
        self._landscape = landscape
        self._seeds = np.random.default_rng([seed, 1])
        self._walk = self.leader = Annealer(landscape, seed, start)
        self._patience = self._left = PATIENCE * max(math.prod(landscape.moves), 1)
        self._stalled = True

    def advance(self, count: int, temperature: float, ordered: bool) -> bool:
        """As `Annealer.advance`. The best solution is that of `leader`."""
        sense, before = self._landscape.sense, self.leader.best_objective
        while count > 0:
            stretch = min(count, self._left)
            self._stalled &= not self._walk.advance(stretch, temperature, ordered)
            self.leader = min(self.leader, self._walk, key=lambda walk: sense * walk.best_objective)
            count, self._left = count - stretch, self._left - stretch
            if not self._left:
                if self._stalled:
                    self._walk = Annealer(self._landscape, int(self._seeds.integers(1 << 62)))
                    self._patience += self._patience // 16
                self._left, self._stalled = self._patience, True
        return self.leader.best_objective != before
