"""Fixed-temperature simulated annealing, on any landscape."""

import math
import time
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path

from paceline.errors import UsageError
from paceline.problems.landscape import Landscape
from paceline.problems.landscape.annealing import Annealer, RestartingAnnealer
from paceline.problems.landscape.flowshop import OBJECTIVES
from paceline.problems.landscape.probes import UNIT
from paceline.problems.landscape.reader import LandscapeReader, specimens
from paceline.records import Aim, Claim, Config, Status
from paceline.solvers.base import Installation, Job, Report
from paceline.solvers.embedded import EmbeddedSolver
from paceline.space import Categorical, Integer, Space
from paceline.transfer.archive import Archive

SUGGESTED = "suggested"
SLICE_SECONDS = 0.005  # between looks at the clock
REPORT_SECONDS = 0.1  # at least, between incumbents

# What a user may set but no race may vary, because it changes what an answer means.
_UNRACED = (
    Categorical("objective", OBJECTIVES),
    Integer("instance", 1, 10**6, 1),
    Integer("moves", 1, 10**18),
)


class Anneal(EmbeddedSolver):
    """Give `examples` of your own landscapes, so that they are compiled before a clock starts."""

    name = "anneal"
    aim = Aim.QUALITY
    parallel = False

    def __init__(self, examples: Sequence[Landscape] = (), settings: Config | None = None) -> None:
        self._examples = tuple(examples)
        self._settings = self._parse(settings or {})

    def with_settings(self, settings: Config) -> "Anneal":
        return Anneal(self._examples, self._settings | settings)

    @property
    def space(self) -> Space:
        """A temperature that the user has set holds even where the exploration is suggested."""
        space = super().space
        return Space(space.parameters.values()) if "temperature" in self._settings else space

    @property
    def reader(self) -> LandscapeReader:
        objective = str(self._settings.get("objective", OBJECTIVES[0]))
        return LandscapeReader(objective, int(self._settings.get("instance", 1)))

    def warm(self, settings: Config) -> Installation:
        self._parse(settings)
        landscapes = self._examples or tuple(specimens())
        for landscape in landscapes:
            Annealer(landscape, seed=0).advance(1, 1.0, ordered=False)
        # Second, because the reader's process is meanwhile compiling the probes into the cache.
        for landscape in landscapes:
            self._resolve(landscape, {})
        return Installation(version("paceline"), has_budget="moves" in settings)

    def solve(self, instance: Landscape, job: Job, folder: Path, report: Report) -> Claim:
        deadline = time.monotonic() + (job.time_limit or math.inf)
        config = self._resolve(instance, self._parse(job.config))
        temperature = float(config["temperature"]) * instance.features().get(UNIT, 1.0)
        print(f"{config['exploration']} moves at {config['temperature']} units: {temperature:g}")
        annealer = RestartingAnnealer(instance, job.seed, job.start)
        unreported, next_report = True, 0.0
        budget = float(config.get("moves", math.inf)) if all(instance.moves) else 0
        for count in _slices(budget, deadline):
            unreported |= annealer.advance(count, temperature, config["exploration"] == "ordered")
            if unreported and time.monotonic() >= next_report:
                report(_claim(annealer.leader))
                unreported, next_report = False, time.monotonic() + REPORT_SECONDS
        return _claim(annealer.leader)

    def write_settings(self, config: Config) -> str:
        """Even a default temperature is written: left out, it would be the suggested one."""
        return "".join(f"{name} = {value}\n" for name, value in sorted(config.items()))

    def _resolve(self, instance: Landscape, config: Config) -> Config:
        """`config`, with the archive's suggestion for whatever it leaves open."""
        given = {name: value for name, value in config.items() if value != SUGGESTED}
        if given.keys() >= self.space.parameters.keys():
            return given
        return _archive().suggest(instance.features(), self.space).config | given

    def _parse(self, settings: Config) -> Config:
        known = super().space.parameters | {each.name: each for each in _UNRACED}
        if unknown := sorted(settings.keys() - known.keys()):
            raise UsageError(f"anneal has no setting '{unknown[0]}'; it has {', '.join(known)}")
        return {name: known[name].parse(value) for name, value in settings.items()}


@cache
def _archive() -> Archive:
    return Archive.shipped(Anneal.name)


def _slices(moves: float, deadline: float) -> Iterator[int]:
    """Divides a budget of moves into counts that each take a few milliseconds."""
    count = 64
    while moves > 0 and (started := time.monotonic()) < deadline:
        yield int(min(count, moves))
        moves -= count
        brief = time.monotonic() - started < SLICE_SECONDS
        count = count * 2 if brief else max(count // 2, 1)


def _claim(annealer: Annealer) -> Claim:
    return Claim(Status.FEASIBLE, annealer.best.copy(), annealer.best_objective)
