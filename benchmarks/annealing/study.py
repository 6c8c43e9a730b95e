"""The workflow of Franzin and Stützle: tune, archive each instance's best config, infer, test."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from benchmarks.annealing.lab import Case, Kind, cooled, landscape_of, remembered, run
from paceline.problems.landscape.probes import SCALE_FREE, UNIT, descend
from paceline.records import Config, Features
from paceline.space import Categorical, Real, Space
from paceline.transfer.archive import Archive, Example
from paceline.transfer.inference import METHODS
from paceline.tuning.iterated import iterated_race
from paceline.tuning.race import Trial

TUNINGS = 3  # of each scenario; also the seeds with which a method meets each test instance
MOVES = {"QAP": 1_500_000, "makespan": 150_000, "total completion time": 100_000, "TSP": 4_000_000}
SIZES = {"QAP": [(60,), (80,), (100,)], "TSP": [(100,), (150,), (200,)]}
FLOW_SHOP_SIZES = [(20, 10), (30, 10), (40, 10)]

Method = Callable[[Case, int], float]
"""The objective reached on a test instance in one repetition."""


@dataclass(frozen=True)
class Budget:
    tuning_runs: int
    training_instances: int  # of each size
    test_instances: int  # of each size; twice as many for TSP up to 200 cities


FULL, QUICK = Budget(250, 10, 8), Budget(30, 2, 1)


@dataclass(frozen=True)
class School:
    """A unit of temperature and a set of features."""

    unit: str  # the feature that the coefficient multiplies
    highest: float  # coefficient; each school searches three decades
    scale_free: bool

    @property
    def space(self) -> Space:
        temperature = Real("temperature", self.highest / 1000, self.highest, log=True)
        return Space([temperature, Categorical("exploration", ["random", "ordered"])])

    def features(self, case: Case) -> Features:
        return {
            name: value
            for name, value in landscape_of(case).features().items()
            if name != UNIT and name.startswith(SCALE_FREE) == self.scale_free
        }


PAPER, OURS = School("random_mean_change", 1, False), School(UNIT, 3, True)


@dataclass(frozen=True)
class Tuning:
    best: Config
    runs: list[tuple[Case, Config, float]]


def sizes_of(kind: Kind) -> Sequence[tuple[int, ...]]:
    return SIZES.get(kind.problem, FLOW_SHOP_SIZES)


def moves_for(case: Case) -> int:
    """As in the paper, all sizes get the same. Past 200 cities, it grows with the neighbourhood."""
    return round(MOVES[case.kind.problem] * max(case.sizes[0] / 200, 1) ** 2)


@cache
def tune(scenario: tuple[Kind, ...], school: School, budget: Budget, seed: int) -> Tuning:
    cases = [
        Case(kind, sizes, "training", number)
        for kind in scenario
        for sizes in sizes_of(kind)
        for number in range(budget.training_instances)
    ]
    runs = []

    def attempt(trial: Trial) -> float:
        case = cases[trial.instance]
        objective = run(case, trial.config, moves_for(case), trial.seed, school.unit)
        runs.append((case, trial.config, objective))
        return objective

    # It starts from random configs: the solver's default temperature is itself learned.
    standing = iterated_race(
        school.space,
        lambda trials: list(map(attempt, trials)),
        len(cases),
        budget.tuning_runs,
        seed=seed,
        starts=[],
    )
    return Tuning(standing.best, runs)


def archive_of(scenarios: Sequence[tuple[Kind, ...]], school: School, budget: Budget) -> Archive:
    """Each instance that a tuning has met, with its best config: the middle one, in a tie."""
    tried = defaultdict(list)
    for scenario in scenarios:
        for seed in range(TUNINGS):
            for case, config, objective in tune(scenario, school, budget, seed).runs:
                tried[case].append((objective, config))
    examples = []
    for case, results in tried.items():
        least = min(objective for objective, _ in results)
        tied = [config for objective, config in results if objective == least]
        best = sorted(tied, key=lambda config: config["temperature"])[len(tied) // 2]
        examples.append(Example(str(case), case.kind.problem, school.features(case), best))
    return Archive(examples)


def tuned(scenario: tuple[Kind, ...], school: School, budget: Budget) -> Method:
    """Each repetition has the winner of another tuning."""

    def method(case: Case, seed: int) -> float:
        config = tune(scenario, school, budget, seed).best
        return run(case, config, moves_for(case), seed, school.unit)

    return method


def inferred(archive: Archive, school: School, how: str, blind: bool = False) -> Method:
    infer = METHODS[how](archive, school.space)
    config_for = cache(lambda case: infer({} if blind else school.features(case)))
    return lambda case, seed: run(case, config_for(case), moves_for(case), seed, school.unit)


def two_opt(case: Case, seed: int) -> float:
    """First improvement from a random tour, until a local optimum."""
    return descend(landscape_of(case), np.random.default_rng(seed), True, 10**12).objective


def long_run(case: Case) -> float:
    moves = moves_for(case)
    return float(remembered(f"{case} cooled {moves}", lambda: cooled(landscape_of(case), moves)))
