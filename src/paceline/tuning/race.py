"""One elitist race: candidates meet the same tasks, and drop out once they are shown worse."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from paceline.records import Config
from paceline.tuning.statistics import Costs, bounded, ranks, worse_by_mean, worse_by_rank

LEAST_BOUND = 0.01  # seconds; shorter times are mostly noise


@dataclass(frozen=True, slots=True)
class Trial:
    """A run that the tuner asks for."""

    config_id: int  # from 1, in the order of creation
    config: Config
    instance: int  # a position among the instances
    seed: int
    bound: float | None = None  # with capping: the run may be stopped once its cost reaches this


Evaluate = Callable[[Sequence[Trial]], Iterable[float]]
"""Gives the cost of each trial, where less is better. The trials share an instance and a seed.

Infinity ranks last. NaN rejects the config, unless no config has a finite cost there.
"""

Task = tuple[int, int]
"""An instance and a seed."""


@dataclass(frozen=True, slots=True)
class Method:
    """How configs are compared."""

    by_mean: bool = False  # t-tests on mean costs, in place of Friedman's test on ranks
    capping: bool = False  # costs are times, and hopeless runs are cut short
    first_test: int = 5  # tasks before the first test
    confidence: float = 0.95


@dataclass(eq=False, slots=True)
class Candidate:
    number: int
    config: Config
    costs: dict[Task, float] = field(default_factory=dict)


class Race:
    """The elites bring their costs, and are safe until the race has covered their tasks."""

    def __init__(
        self,
        elites: Sequence[Candidate],
        newcomers: Sequence[Candidate],
        evaluate: Evaluate,
        method: Method,
    ) -> None:
        self.alive = [*elites, *newcomers]
        """The best first."""
        self.tasks: list[Task] = []
        self.runs = 0
        self.quiet_tests = 0
        """How many tests in a row have dropped nobody, with nobody safe."""
        self._elites = set(elites)
        self._evaluate, self._method = evaluate, method

    def price(self, task: Task) -> int:
        """How many runs a step on this task takes."""
        return sum(task not in candidate.costs for candidate in self.alive)

    def is_safe(self, candidate: Candidate) -> bool:
        return len(candidate.costs) > len(self.tasks)

    def drop_last(self) -> bool:
        """Drop the worst newcomer, to save runs, unless it is the only one."""
        newcomers = [candidate for candidate in self.alive if candidate not in self._elites]
        if len(newcomers) > 1:
            self.alive.remove(newcomers[-1])
        return len(newcomers) > 1

    def step(self, task: Task) -> None:
        """Run everyone on one more task, and drop those who are shown worse."""
        before = len(self.alive)
        self.tasks.append(task)
        if self._method.capping:
            self._run_capped(task)
        else:
            self._run(task, dict.fromkeys(self.alive))
        self._drop_rejected(task)
        self._sort()
        if len(self.tasks) >= self._method.first_test and len(self.alive) > 1:
            test = worse_by_mean if self._method.by_mean else worse_by_rank
            worse = test(self._costs(), self._method.confidence)
            self.alive = [
                candidate
                for candidate, is_worse in zip(self.alive, worse, strict=True)
                if not is_worse or self.is_safe(candidate)
            ]
            is_quiet = len(self.alive) == before and not any(map(self.is_safe, self.alive))
            self.quiet_tests = self.quiet_tests + 1 if is_quiet else 0

    def standings(self) -> list[Candidate]:
        """The survivors, the best first. Nobody passes an elite without having met its tasks."""
        return sorted(self.alive, key=lambda candidate: -len(candidate.costs))

    def _run(self, task: Task, bounds: dict[Candidate, float | None]) -> None:
        due = [candidate for candidate in bounds if task not in candidate.costs]
        if due:
            trials = [Trial(each.number, each.config, *task, bounds[each]) for each in due]
            for candidate, cost in zip(due, self._evaluate(trials), strict=True):
                candidate.costs[task] = cost
            self.runs += len(due)

    def _run_capped(self, task: Task) -> None:
        """The elites, or else the leader, set a pace. Whoever cannot keep it is out."""
        pacers = [each for each in self.alive if each in self._elites] or self.alive[:1]
        self._run(task, dict.fromkeys(pacers))
        totals = [self._total(each) for each in pacers if math.isfinite(each.costs[task])]
        if not totals:
            self._run(task, dict.fromkeys(self.alive))
            return
        # The slack spares a good config that is unlucky on its first few tasks.
        pace = float(np.median(totals)) * (1 + 1 / len(self.tasks)) + LEAST_BOUND
        others = [each for each in self.alive if each not in pacers]
        left = {each: pace - self._total(each) for each in others}
        self._run(task, {each: bound for each, bound in left.items() if bound > 0})
        out = {each for each in others if each.costs.get(task, math.inf) >= left[each]}
        self.alive = [each for each in self.alive if each not in out]

    def _total(self, candidate: Candidate) -> float:
        costs = (candidate.costs.get(task, 0.0) for task in self.tasks)
        return sum(filter(math.isfinite, costs))

    def _drop_rejected(self, task: Task) -> None:
        failed = {each for each in self.alive if math.isnan(each.costs[task])}
        if any(math.isfinite(each.costs[task]) for each in self.alive):
            self.alive = [each for each in self.alive if each not in failed]
        else:  # the instance is the likely cause
            for candidate in failed:
                candidate.costs[task] = math.inf

    def _costs(self) -> Costs:
        return np.array([[each.costs[task] for each in self.alive] for task in self.tasks], float)

    def _sort(self) -> None:
        costs = self._costs()
        means = bounded(costs).mean(axis=0)
        scores = means if self._method.by_mean else ranks(costs).sum(axis=0)
        numbers = [candidate.number for candidate in self.alive]  # in a tie, the defaults lead
        self.alive = [self.alive[place] for place in np.lexsort((numbers, means, scores))]
