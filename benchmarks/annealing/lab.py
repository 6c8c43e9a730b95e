"""Generated instances, and runs on them under budgets of moves, remembered on disk."""

import json
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from paceline.problems.families import FAMILIES
from paceline.problems.landscape import Landscape
from paceline.problems.landscape.annealing import Annealer
from paceline.problems.landscape.flowshop import MAKESPAN, TOTAL_COMPLETION_TIME
from paceline.problems.landscape.probes import UNIT
from paceline.problems.landscape.reader import LandscapeReader
from paceline.records import Config

CACHE = Path(__file__).parents[1] / ".cache" / "annealing.jsonl"
COOLING_STEPS, COOLING_LENGTH = 40, 20


@dataclass(frozen=True)
class Kind:
    """A class of instances: a family, and the objective if it is a flow shop."""

    family: str
    criterion: str = MAKESPAN

    @property
    def problem(self) -> str:
        kind = FAMILIES[self.family].kind
        return self.criterion.replace("_", " ") if kind == "flow-shop" else kind.upper()

    def __str__(self) -> str:
        return f"{self.family.split('-')[0]} {self.problem}"


QAPS = (Kind("random-qap"), Kind("structured-qap"))
FLOW_SHOPS = tuple(
    Kind(family, criterion)
    for criterion in (MAKESPAN, TOTAL_COMPLETION_TIME)
    for family in ("random-flow-shop", "structured-flow-shop")
)
TSPS = (Kind("uniform-tsp"), Kind("clustered-tsp"))
KINDS = (*QAPS, *FLOW_SHOPS, *TSPS)


@dataclass(frozen=True)
class Case:
    """One generated instance. Cases of different `purpose` are different instances."""

    kind: Kind
    sizes: tuple[int, ...]
    purpose: str
    number: int

    def __str__(self) -> str:
        return f"{self.kind} {'x'.join(map(str, self.sizes))} {self.purpose} {self.number}"


@cache
def landscape_of(case: Case) -> Landscape:
    family = FAMILIES[case.kind.family]
    rng = np.random.default_rng(zlib.crc32(str(case).encode()))
    text = family.make(rng, **dict(zip(family.sizes, case.sizes, strict=True))).decode()
    return LandscapeReader(case.kind.criterion).parse(Path(f"made{family.suffix}"), text)


def run(case: Case, config: Config, moves: int, seed: int, unit: str = UNIT) -> float:
    """The best objective of a run whose temperature is in units of the feature `unit`."""
    landscape = landscape_of(case)
    temperature = float(config["temperature"]) * landscape.features()[unit]
    ordered = config["exploration"] == "ordered"

    def anneal() -> float:
        annealer = Annealer(landscape, seed)
        annealer.advance(moves, temperature, ordered)
        return landscape.objective(annealer.best)

    return float(remembered(f"{case} {temperature:.9g} {ordered} {moves} {seed}", anneal))


def cooled(landscape: Landscape, moves: int) -> float:
    """The best objective of a much longer run, which cools from 0.6 units to 0.03."""
    unit = landscape.features()[UNIT]
    annealer = Annealer(landscape, seed=1 << 30)
    for temperature in np.geomspace(0.6, 0.03, COOLING_STEPS) * unit:
        annealer.advance(moves * COOLING_LENGTH // COOLING_STEPS, temperature, ordered=False)
    return landscape.objective(annealer.best)


def remembered(key: str, compute: Callable[[], Any]) -> Any:
    """What `compute` gives, now or in an earlier call of the benchmark."""
    memory = _memory()
    if key not in memory:
        memory[key] = compute()
        with CACHE.open("a", encoding="utf-8") as file:
            file.write(json.dumps([key, memory[key]]) + "\n")
    return memory[key]


@cache
def _memory() -> dict[str, Any]:
    CACHE.parent.mkdir(exist_ok=True)
    CACHE.touch()
    return dict(map(json.loads, CACHE.read_text(encoding="utf-8").splitlines()))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)
