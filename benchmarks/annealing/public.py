"""Deviation from the known values of QAPLIB, TSPLIB and Taillard's flow shops."""

import csv
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.annealing.lab import cooled, print_table, remembered
from benchmarks.annealing.study import MOVES
from paceline.errors import InstanceError
from paceline.problems.landscape import Landscape
from paceline.problems.landscape.annealing import RestartingAnnealer
from paceline.problems.landscape.flowshop import MAKESPAN, TOTAL_COMPLETION_TIME
from paceline.problems.landscape.probes import UNIT
from paceline.problems.landscape.reader import LandscapeReader
from paceline.solvers.anneal import Anneal
from paceline.transfer.archive import Archive

WORK = 3e8  # of a run, in the nanoseconds of `Landscape.effort`
CALIBRATION = {
    "QAP": ("qaplib", ["tai60a.dat", "tai100a.dat", "tai60b.dat", "tai100b.dat"]),
    "TSP": ("tsplib", ["kroA100.tsp", "lin105.tsp", "gr120.tsp", "ch130.tsp", "a280.tsp"]),
}


def known_values(path: Path) -> dict[str, float]:
    rows = csv.DictReader(path.read_text(encoding="utf-8").splitlines(), delimiter="\t")
    return {row["name"]: float(row["value"]) for row in rows}


def deviation(name: str, landscape: Landscape, known: float, work: float) -> float:
    """Of one run with the shipped archive's suggestion, in per cent."""
    config = Archive.shipped(Anneal.name).suggest(landscape.features(), Anneal().space).config
    temperature = float(config["temperature"]) * landscape.features()[UNIT]
    task = int(work / landscape.effort), temperature, config["exploration"] == "ordered"

    def anneal() -> float:
        annealer = RestartingAnnealer(landscape, seed=0)
        annealer.advance(*task)
        return landscape.objective(annealer.leader.best)

    return float(100 * (remembered(f"{name} restarting {task}", anneal) / known - 1))


def library(folder: Path, pattern: str, work: float) -> dict[str, list[float]]:
    known, results = known_values(folder / "known.tsv"), {}
    for path in sorted(folder.glob(pattern)):
        try:
            landscape = LandscapeReader().read(path)
        except InstanceError as error:
            print(f"refused: {error}", file=sys.stderr)
        else:
            results[path.stem] = [deviation(path.name, landscape, known[path.stem], work)]
    return results


def flow_shops(folder: Path, criterion: str, table: str, work: float) -> dict[str, list[float]]:
    known, results = known_values(folder / table), defaultdict(list)
    for path in sorted(folder.glob("job_per_line/tfs*.txt")):
        if (name := path.stem.replace("tfs", "ta")) in known:
            shop = LandscapeReader(criterion).read(path)
            size = "x".join(path.read_text(encoding="utf-8").split()[:2])
            results[size].append(deviation(f"{name} {criterion}", shop, known[name], work))
    return results


def summary(title: str, results: dict[str, list[float]]) -> list[object]:
    values = np.concatenate(list(results.values()))
    each = ", ".join(
        f"{name} {np.mean(found):.2f}" for name, found in results.items() if any(found)
    )
    figures = (f"{figure(values):.2f}" for figure in (np.median, np.mean, np.max))
    return [title, len(values), (values <= 0).sum(), *figures, each]


def calibration(data: Path) -> list[list[object]]:
    rows: list[list[object]] = []
    for problem, (folder, names) in CALIBRATION.items():
        known = known_values(data / folder / "known.tsv")
        for path in (data / folder / name for name in names):
            found = remembered(
                f"{path.name} cooled {MOVES[problem]}",
                lambda path=path, moves=MOVES[problem]: cooled(LandscapeReader().read(path), moves),
            )
            rows.append([path.stem, f"{100 * (found / known[path.stem] - 1):.2f}"])
    return rows


def main(data: Path, quick: bool) -> None:
    work = WORK / 100 if quick else WORK
    results = {
        "QAPLIB": library(data / "qaplib", "*.dat", work),
        "TSPLIB": library(data / "tsplib", "*.tsp", work),
        "Taillard, makespan": flow_shops(data / "pfsp", MAKESPAN, "known.tsv", work),
        "Taillard, total completion time": flow_shops(
            data / "pfsp", TOTAL_COMPLETION_TIME, "known_tct.tsv", work
        ),
    }
    print_table(
        "### Per cent above the known values",
        ["set", "instances", "reached", "median", "mean", "worst", "the others"],
        [summary(title, each) for title, each in results.items()],
    )
    names, figures = zip(*calibration(data), strict=True)
    print_table("### The long reference run, per cent above the known values", names, [figures])
