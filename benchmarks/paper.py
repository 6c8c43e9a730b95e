"""The ReACT paper's Table 1 and figures, at reduced scale: CPLEX on auctions, 6 simulated cores.

python -m benchmarks.paper [--quick] [--show] [--figures FOLDER]
"""

from collections import Counter
from contextlib import closing
from itertools import product
from pathlib import Path
from statistics import fmean

import cyclopts
import numpy as np
from matplotlib.figure import Figure

from benchmarks import ledger
from benchmarks.peers.policies import TrainedOnce
from benchmarks.streams.catalogue import REPORT_SEED, StreamPlan
from benchmarks.streams.contenders import kept, measure, retime
from benchmarks.streams.simulation import Bench

CORES = 6
KINDS = {"regions": {"goods": 62, "bids": 290}, "arbitrary": {"goods": 33, "bids": 130}}
ORDERS = ("random", "goods", "bids")
POLICIES = {"react:start=cold": "ReACT cold", "react": "ReACT warm", "champion": "champion"}
TRAINING = ", with training"
COLOURS = {
    "Default": "black",
    "ReACT cold": "tab:cyan",
    "ReACT warm": "tab:blue",
    "champion": "tab:red",
    "SMAC average": "tab:olive",
    "SMAC virtual best": "tab:green",
}


def auctions(kind, order, count):
    """The instances are the same in every order, and vary enough for an order to be a drift."""
    name = f"paper-{kind}-{order}"
    return StreamPlan(name, "cplex", {kind: KINDS[kind]}, count, 10, REPORT_SEED, order, 0.15)


def smac_average(stream, smac):
    """Seconds for each instance, as the mean of SMAC's incumbents each used alone."""
    with closing(Bench(stream)) as bench:
        alone = [
            bench.follow(lambda rules, c=config: TrainedOnce(rules, [c], smac["waiting"]), 1, 0)
            for config in smac["configs"]
        ]
    return np.mean([result["seconds"] for result in alone], axis=0).tolist()


def series(stream, seeds):
    """For each method that has been measured, seconds by seed and instance."""
    found = {}
    for contender, name in ({"plain": "Default"} | POLICIES).items():
        if results := list(filter(None, (kept(stream, contender, CORES, s) for s in seeds))):
            found[name] = np.array([result["seconds"] for result in results])
    if smac := kept(stream, "smac", CORES, 0):
        place, pace = (stream.folder / "smac-average.json", stream.space_hash), smac.get("pace", 1)
        average = ledger.recall(*place) or ledger.keep(*place, smac_average(stream, smac))
        training = pace * smac["training"] * (np.arange(stream.count) == smac["waiting"])
        # The paper's virtual best is its six versions side by side.
        both = {"SMAC average": np.multiply(average, pace), "SMAC virtual best": smac["seconds"]}
        for name, seconds in both.items():
            found[name], found[name + TRAINING] = (
                np.array([seconds]),
                np.array([seconds + training]),
            )
    return found


def savings(found, name):
    """For each seed, the seconds saved over the defaults so far."""
    return np.cumsum(found["Default"].mean(axis=0) - found[name], axis=1)


def print_savings(measured, count):
    marks = [count * quarter // 4 for quarter in (1, 2, 3, 4)]
    rows = []
    for (kind, order), found in measured.items():
        total = f"{found['Default'].mean(axis=0).sum():.1f}" if found else "-"
        for name in [*found][1:]:
            *early, last = savings(found, name).T[np.subtract(marks, 1)].tolist()
            cells = *(ledger.number(fmean(saved)) for saved in early), ledger.mean_and_range(last)
            rows.append([kind, order, total, name, *cells])
    ledger.print_table(
        f"Table 1. CPU seconds saved over CPLEX's defaults, on {CORES} simulated cores: the mean "
        "of the seeds, and at the end their range.",
        ["Auctions", "Order", "Defaults' total", "Method", *(f"After {n}" for n in marks)],
        rows,
    )


def print_leaders(streams, seeds):
    rows = []
    for ((kind, order), stream), (policy, name) in product(streams.items(), POLICIES.items()):
        if results := list(filter(None, (kept(stream, policy, CORES, s) for s in seeds))):
            share = fmean(max(Counter(r["winners"]).values()) / stream.count for r in results)
            evictions = ", ".join(_eviction(result["defaults"]) for result in results)
            rows.append([kind, order, name, f"{share:.0%}", evictions])
    ledger.print_table(
        "The leading config's share of wins, and the last race of the defaults.",
        ["Auctions", "Order", "Method", "Share", "Defaults last raced"],
        rows,
    )


def _eviction(raced):
    if raced[-1] or not any(raced):
        return "to the end" if raced[-1] else "never"
    return str(np.flatnonzero(raced)[-1] + 1)


def draw(measured, folder):
    folder.mkdir(parents=True, exist_ok=True)
    histograms = Figure(figsize=(9, 3), layout="constrained")
    for kind, axes in zip(KINDS, histograms.subplots(1, len(KINDS)), strict=True):
        axes.hist(measured.get((kind, "random"), {}).get("Default", [[]])[0], bins=20)
        axes.set(title=kind, xlabel="CPU seconds with CPLEX's defaults", ylabel="instances")
    histograms.savefig(folder / "paper-1-instances.svg")
    for number, kind in enumerate(KINDS, start=2):
        figure, lines = Figure(figsize=(11, 10), layout="constrained"), {}
        for order, (left, right) in zip(ORDERS, figure.subplots(len(ORDERS), 2), strict=True):
            found = measured.get((kind, order), {})
            for name, seconds in found.items():
                seen = np.arange(1, seconds.shape[1] + 1)
                method = name.removesuffix(TRAINING)
                style = {"color": COLOURS[method], "linestyle": "-" if name == method else "--"}
                left.semilogy(seen, np.cumsum(seconds.mean(axis=0)) / seen, **style)
                [lines[name]] = right.plot(seen, savings(found, name).mean(axis=0), **style)
            title = f"{kind}, order: {order} (simulated)"
            left.set(title=title, xlabel="instances", ylabel="cumulative average, s")
            right.set(title=title, xlabel="instances", ylabel="saved over the defaults, s")
        figure.legend(lines.values(), lines, loc="outside lower center", ncols=4)
        figure.savefig(folder / f"paper-{number}-{kind}.svg")
    print(f"\nThe figures are in {folder}.")


def main(
    *,
    contenders: ledger.Names = (*POLICIES, "smac"),
    orders: ledger.Names = ORDERS,
    count: int = 100,
    seeds: int = 3,
    figures: Path = ledger.CACHE / "figures",
    quick: bool = False,
    show: bool = False,
    again: bool = False,
):
    """Measure what is not yet kept, unless --show is given.

    --again takes the machine's drift out, as it does for benchmarks.streams.
    """
    count, contenders, seeds = (8, ("react",), 1) if quick else (count, contenders, seeds)
    cases = [*product(KINDS, orders)][: 1 if quick else None]
    streams = {case: auctions(*case, count) for case in cases}
    for contender, stream in () if show else product(("plain", *contenders), streams.values()):
        for seed in range(1 if contender == "smac" else seeds):
            measure(stream, contender, CORES, seed)
    for stream in streams.values() if again else ():
        retime(stream, product(("plain", *POLICIES, "smac"), [CORES], range(seeds)))
    measured = {case: series(stream, range(seeds)) for case, stream in streams.items()}
    print_savings(measured, count)
    print_leaders(streams, range(seeds))
    draw(measured, figures)


if __name__ == "__main__":
    cyclopts.run(main)
