"""Rebuilds the archive that ships with the annealer, from generated instances alone."""

from importlib.metadata import version

import numpy as np

from benchmarks.annealing.lab import KINDS, Case, landscape_of, run
from benchmarks.annealing.study import OURS
from paceline.records import Config
from paceline.transfer.archive import SHIPPED, Archive, Example

SIZES = {"QAP": [(20,), (40,), (80,)], "TSP": [(50,), (150,), (400,)]}
FLOW_SHOP_SIZES = [(20, 5), (25, 20), (50, 10)]
INSTANCES = 2  # of each class and size
WORK = 100e6  # of a run, in the nanoseconds of `Landscape.effort`
TEMPERATURES = [round(2 ** (step / 2), 3) for step in range(-9, 2)]
EXPLORATIONS = ("random", "ordered")


def best_config(case: Case) -> Config:
    """The best of a grid, smoothed along the temperature; in a tie, the middle one."""
    moves = int(WORK / landscape_of(case).effort)
    scored: list[tuple[float, Config]] = []
    for exploration in EXPLORATIONS:
        configs: list[Config] = [
            {"exploration": exploration, "temperature": each} for each in TEMPERATURES
        ]
        objectives = [run(case, config, moves, seed) for seed, config in enumerate(configs)]
        smooth = np.convolve(np.pad(objectives, 1, "edge"), [1, 2, 1], "valid")
        scored += zip(smooth, configs, strict=True)
    least = min(score for score, _ in scored)
    tied = [config for score, config in scored if score == least]
    return sorted(tied, key=lambda config: config["temperature"])[len(tied) // 2]


def example(case: Case) -> Example:
    features = {name: float(f"{value:.4g}") for name, value in OURS.features(case).items()}
    source = f"{case.kind} {'x'.join(map(str, case.sizes))} #{case.number + 1}"
    return Example(source, case.kind.problem, features, best_config(case))


def main() -> None:
    cases = [
        Case(kind, sizes, "shipped", number)
        for kind in KINDS
        for sizes in SIZES.get(kind.problem, FLOW_SHOP_SIZES)
        for number in range(INSTANCES)
    ]
    path = SHIPPED / "anneal.json"
    Archive(map(example, cases), version("paceline")).save(path)
    print(f"wrote {len(cases)} examples to {path}")
