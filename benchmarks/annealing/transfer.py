"""The paper's three experiments, 500 cities, and each problem left out in turn."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.stats import wilcoxon

from benchmarks.annealing import study
from benchmarks.annealing.lab import FLOW_SHOPS, KINDS, QAPS, TSPS, Case, Kind, print_table
from benchmarks.annealing.study import OURS, PAPER, TUNINGS, Budget, Method
from paceline.transfer.inference import METHODS

DEFAULT = "neighbours"
RIVALS = ("tuned, paper's unit", "tuned, our unit", "paper's method")
TWO_OPT, BLIND = "2-opt", "no features"

Floats = NDArray[np.float64]
Cell = tuple[Kind, tuple[int, ...]]


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    tested: tuple[Kind, ...]
    together: bool = False  # one tuning for all the classes tested
    left_out: bool = False  # the archive holds every other problem, and not this one


EXPERIMENTS = (
    Experiment("apart", "QAP, classes tuned apart", QAPS),
    Experiment("together", "QAP, classes tuned together", QAPS, together=True),
    Experiment("tsp", "TSP, inferred from QAP and flow shop", TSPS, left_out=True),
    Experiment("qap", "QAP, inferred from flow shop and TSP", QAPS, left_out=True),
    Experiment("flow-shop", "Flow shop, inferred from QAP and TSP", FLOW_SHOPS, left_out=True),
)


def methods_for(experiment: Experiment, kind: Kind, budget: Budget) -> dict[str, Method]:
    scenario = experiment.tested if experiment.together else (kind,)
    others = [(other,) for other in KINDS if other not in experiment.tested]
    sources = others if experiment.left_out else [scenario]
    theirs, ours = (study.archive_of(sources, school, budget) for school in (PAPER, OURS))
    rivals = (
        study.tuned(scenario, PAPER, budget),
        study.tuned(scenario, OURS, budget),
        study.inferred(theirs, PAPER, "mercs-mrai"),
    )
    methods = dict(zip(RIVALS, rivals, strict=True))
    methods |= {how: study.inferred(ours, OURS, how) for how in METHODS}
    methods[BLIND] = study.inferred(ours, OURS, DEFAULT, blind=True)
    return methods | ({TWO_OPT: study.two_opt} if kind in TSPS else {})


def test_cases(kind: Kind, budget: Budget) -> Iterator[Case]:
    count = budget.test_instances
    counts = dict.fromkeys(study.sizes_of(kind), 2 * count if kind in TSPS else count)
    if kind in TSPS:
        counts[500,] = count
    for sizes, instances in counts.items():
        yield from (Case(kind, sizes, "test", number) for number in range(instances))


def measure(budget: Budget) -> dict[Experiment, dict[Cell, dict[str, Floats]]]:
    """For each test instance, a method's mean percentage above the best objective known."""
    objectives: dict[tuple[Experiment, Case, str], list[float]] = {}
    best: dict[Case, float] = {}
    for experiment in EXPERIMENTS:
        for kind in experiment.tested:
            methods = methods_for(experiment, kind, budget)
            for case in test_cases(kind, budget):
                for name, method in methods.items():
                    found = [method(case, seed) for seed in range(TUNINGS)]
                    objectives[experiment, case, name] = found
                    best[case] = min(best.get(case, study.long_run(case)), *found)
    results: dict[Experiment, dict[Cell, dict[str, Floats]]] = defaultdict(dict)
    for (experiment, case, name), found in objectives.items():
        cell = results[experiment].setdefault((case.kind, case.sizes), {})
        cell[name] = np.append(cell.get(name, []), 100 * (np.mean(found) / best[case] - 1))
    return results


def paired(ours: Floats, theirs: Floats) -> str:
    """The two-sided Wilcoxon signed-rank test."""
    p = wilcoxon(ours, theirs).pvalue if (ours != theirs).any() else 1.0
    verdict = "level" if p >= 0.05 else "better" if ours.mean() < theirs.mean() else "**worse**"
    return f"{verdict} ({p:.1g})" if p < 0.01 else f"{verdict} ({p:.2f})"


def label(cell: Cell) -> str:
    return f"{cell[0]} {cell[1][0]}"


def plot(title: str, cells: dict[Cell, dict[str, Floats]], path: Path) -> None:
    from matplotlib.figure import Figure

    kinds = len({kind for kind, _ in cells})
    figure = Figure(figsize=(10, 2.1 * kinds + 0.5), layout="constrained")
    grid = figure.subplots(kinds, len(cells) // kinds, sharey=True)
    for axes, (cell, results) in zip(grid.flat, cells.items(), strict=True):
        shown = [name for name in (TWO_OPT, *RIVALS, DEFAULT) if name in results]
        names = ["ours" if name == DEFAULT else name for name in shown]
        axes.boxplot([results[n] for n in shown], orientation="horizontal", manage_ticks=False)
        axes.set_yticks(range(1, len(names) + 1), names)
        if TWO_OPT in results:  # these differ a hundredfold
            axes.set_xscale("symlog", linthresh=1)
            axes.set_xticks([0, 1, 3, 10, 30, 100], ["0", "1", "3", "10", "30", "100"])
            axes.set_xlim(0, 100)
        axes.set_title(label(cell), fontsize=10)
    figure.suptitle(title)
    figure.supxlabel("% above the reference value (less is better)", fontsize=10)
    figure.savefig(path, dpi=80)


def print_results(title: str, cells: dict[Cell, dict[str, Floats]]) -> None:
    shown = [name for name in (TWO_OPT, *RIVALS) if name in next(iter(cells.values()))]
    header = ["instances", *shown, "ours", *(f"ours against {rival}" for rival in RIVALS)]
    rows = [
        [
            label(cell),
            *(f"{results[name].mean():.2f}" for name in (*shown, DEFAULT)),
            *(paired(results[DEFAULT], results[rival]) for rival in RIVALS),
        ]
        for cell, results in cells.items()
    ]
    print_table(f"### {title}", header, rows)


def print_inference(pools: dict[str, Sequence[dict[str, Floats]]]) -> None:
    names = [*METHODS, BLIND]
    rows = []
    for title, cells in pools.items():
        pooled = {name: np.concatenate([cell[name] for cell in cells]) for name in names}
        others = (
            f"{pooled[n].mean():.2f}, {paired(pooled[n], pooled[DEFAULT])}" for n in names[1:]
        )
        rows.append([title, f"{pooled[DEFAULT].mean():.2f}", *others])
    print_table("### Ways of inference", ["experiment", *names], rows)


def main(budget: Budget, figures: Path) -> None:
    results = measure(budget)
    figures.mkdir(parents=True, exist_ok=True)
    for experiment, cells in results.items():
        print_results(experiment.title, cells)
        plot(experiment.title, cells, figures / f"annealing-{experiment.name}.png")
    pools = {experiment.title: list(cells.values()) for experiment, cells in results.items()}
    print_inference({**pools, "All": [cell for cells in pools.values() for cell in cells]})
