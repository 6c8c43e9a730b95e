"""Elitist iterated racing, as pure seeded logic: it knows no clock, file, process or solver.

López-Ibáñez, Dubois-Lacoste, Pérez Cáceres, Birattari and Stützle (2016), "The irace package:
iterated racing for automatic algorithm configuration", describe the method.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from paceline.errors import UsageError
from paceline.records import Config
from paceline.space import Space
from paceline.tuning.breeding import Breeder
from paceline.tuning.race import Candidate, Evaluate, Method, Race, Task

PATIENCE = 2  # tests that drop nobody, after which new configs are a better use of the runs
FINAL_PATIENCE = 20  # the same for the last race, when there are no more configs to try
SEEDS = 1 << 30


@dataclass(frozen=True, slots=True)
class Standing:
    """How far a tuning has come."""

    iteration: int
    runs: int
    configs: int  # how many have been tried
    elites: tuple[Config, ...]  # the best first

    @property
    def best(self) -> Config:
        return self.elites[0]


def iterated_race(
    space: Space,
    evaluate: Evaluate,
    instances: int,
    budget: int,
    *,
    seed: int = 0,
    starts: Sequence[Config] | None = None,
    method: Method | None = None,
    deterministic: bool = False,
    observe: Callable[[Standing], None] = lambda standing: None,
) -> Standing:
    """Search `space` with at most `budget` runs on instances numbered from 0.

    The first race includes `starts`, or else the defaults. If runs are `deterministic`, no config
    meets an instance twice. `observe` is called after each race. The same seed and the same costs
    always lead to the same trials, so a tuning resumes by being replayed.
    """
    method = method or Method()
    if instances < 1:
        raise UsageError("tuning needs at least one instance")
    if budget < (least := 2 * (method.first_test + 1)):
        raise UsageError(f"a budget of {budget} runs is too small for a race; the least is {least}")
    rng = np.random.default_rng(seed)
    breeder = Breeder(space, rng)
    course = _Course(instances, deterministic, rng)
    planned = survivors = math.floor(2 + math.log2(breeder.dimension))
    numbers = itertools.count(1)
    elites: list[Candidate] = []
    standing = Standing(0, 0, 0, ())
    while True:
        iteration, left = standing.iteration + 1, budget - standing.runs
        tasks_each = method.first_test + min(5, iteration)
        share = min(left, max(left // max(1, planned - iteration + 1), 3 * tasks_each))
        if elites:
            count = _brood_size(share, left, tasks_each, elites)
            breeder.narrow(count, min(1, (iteration - 1) / planned))
            configs = breeder.breed([elite.config for elite in elites], count)
        else:
            configs = list(filter(breeder.is_new, [space.default] if starts is None else starts))
            configs += breeder.breed([], share // tasks_each - len(configs))
            share = max(share, min(left, len(configs) * tasks_each))
        newcomers = [Candidate(next(numbers), config) for config in configs]
        race = Race(elites, newcomers, evaluate, method)
        if newcomers:
            _run(race, course.tasks(elites), method, share, left, survivors, PATIENCE)
        elif len(elites) > 1:
            _run(race, course.tasks(elites), method, left, left, 1, FINAL_PATIENCE)
        elites = race.standings()[:survivors]
        standing = Standing(
            iteration,
            standing.runs + race.runs,
            standing.configs + len(newcomers),
            tuple(elite.config for elite in elites),
        )
        observe(standing)
        if not newcomers:
            return standing


def _brood_size(share: int, left: int, tasks_each: int, elites: Sequence[Candidate]) -> int:
    """None, unless the best of them could go on to meet every task that the elites have met."""
    spare = left - len(elites) - len(elites[0].costs)
    return max(0, min((share - len(elites)) // tasks_each, spare // (tasks_each // 2)))


def _run(
    race: Race,
    tasks: Iterator[Task],
    method: Method,
    share: int,
    left: int,
    survivors: int,
    patience: int,
) -> None:
    """Race within its `share` of the runs that are `left`, or beyond it to catch up with elites."""
    for task in tasks:
        behind = max(len(candidate.costs) for candidate in race.alive) - len(race.tasks)
        if behind > 0:
            limit = share if len(race.tasks) >= method.first_test else left
            while race.runs + race.price(task) + behind > limit and race.drop_last():
                pass
        elif len(race.tasks) >= method.first_test and (
            len(race.alive) <= survivors
            or race.quiet_tests >= patience
            or race.runs + race.price(task) > share
        ):
            return
        if race.runs + race.price(task) > left:
            return
        race.step(task)


class _Course:
    """Deals out tasks: the instances in a random order, over and over with new seeds."""

    def __init__(self, instances: int, deterministic: bool, rng: np.random.Generator) -> None:
        self._rng = rng
        self._dealt: list[Task] = []
        self._fresh = (
            (instance, int(rng.integers(SEEDS)))
            for _ in (range(1) if deterministic else itertools.count())
            for instance in rng.permutation(instances).tolist()
        )

    def tasks(self, elites: Sequence[Candidate]) -> Iterator[Task]:
        """One task that the elites have not met, against overfitting; then theirs; then others."""
        met = [task for task in self._dealt if any(task in elite.costs for elite in elites)]
        unmet = self._unmet(set(met))
        yield from itertools.islice(unmet, 1)
        yield from (met[place] for place in self._rng.permutation(len(met)))
        yield from unmet

    def _unmet(self, met: set[Task]) -> Iterator[Task]:
        yield from [task for task in self._dealt if task not in met]
        for task in self._fresh:
            self._dealt.append(task)
            yield task
