"""Experience on public files, misleading experience, and idle practice. It needs two idle cores.

python -m benchmarks.experience [--quick] [--parts public misleading practice]

All are really run, in wall seconds. The public files are those in PACELINE_TEST_DATA/mip.
"""

import math
import os
import tempfile
import time
from pathlib import Path
from statistics import fmean, geometric_mean

import cyclopts

from benchmarks import ledger
from benchmarks.mip_files import new_highs
from benchmarks.streams import catalogue
from benchmarks.streams.contenders import measure
from benchmarks.streams.report import SAME_OBJECTIVE
from paceline import Stream
from tests.solvers.test_streams import known

CORES, PUBLIC_LIMIT = 2, 10
MISLED_STREAMS, PRACTISED_STREAM = ("highs-regions", "highs-facilities"), "highs-regions"
WINDOW_SHARE = 1 / 6  # of a stream: the instances over which a speed is taken


def plain_highs(files):
    """Status and seconds, from the file, with every option but the time limit at its default."""
    for file in files:
        highs, began = new_highs(), time.monotonic()
        highs.setOptionValue("time_limit", float(PUBLIC_LIMIT))
        highs.readModel(str(file))
        highs.run()
        yield highs.modelStatusToString(highs.getModelStatus()).lower(), time.monotonic() - began


def raced(files):
    with (
        tempfile.TemporaryDirectory() as folder,
        Stream(cores=CORES, time_limit=PUBLIC_LIMIT, store=Path(folder, "store.sqlite")) as stream,
    ):
        for file in files:
            began, answer = time.monotonic(), stream.solve(file)
            yield answer.status, time.monotonic() - began, answer.objective, answer.winner


def kept_or_run(contender, files, version):
    path = ledger.CACHE / "public" / f"{contender.__name__}-{len(files)}.json"
    version = ledger.digest(version, PUBLIC_LIMIT, [file.name for file in files])
    if results := ledger.recall(path, version):
        return results
    busy, results = ledger.machine_is_busy(), list(contender(files))
    if busy or ledger.machine_is_busy():
        print(f"\nThe machine was busy for {contender.__name__}, so its times are not kept.")
        return results
    return ledger.keep(path, version, results)


def agreement(status, objective, value):
    if status == "optimal" and value not in ("infeasible", "unbounded"):
        same = math.isclose(objective, float(value), rel_tol=SAME_OBJECTIVE, abs_tol=1e-6)
        return "yes" if same else "NO"
    return "-" if status in ("feasible", "timeout") else "yes" if status == value else "NO"


def public(quick):
    if not (data := os.environ.get("PACELINE_TEST_DATA")):
        print("\nThe public files are left out: PACELINE_TEST_DATA names no folder.")
        return
    cases = sorted(known(Path(data, "mip")))
    if quick:
        cases = [case for case in cases if case[0] in ("egout", "galenet", "p0033")]
    names, files, values = zip(*cases, strict=True)
    version = catalogue.plan("highs-regions").space_hash + ledger.policy_version("experienced")
    plain = kept_or_run(plain_highs, files, new_highs().version())
    ours = kept_or_run(raced, files, version)
    ledger.print_table(
        f"One stream from an empty store, with the shipped experience, on {CORES} cores. One run "
        f"each, with a limit of {PUBLIC_LIMIT} s. Plain is HiGHS with its default options.",
        ["File", "Plain", "Plain, s", "paceline", "paceline, s", "Won by", "The known answer"],
        [
            [n, p[0], f"{p[1]:.3f}", o[0], f"{o[1]:.3f}", o[3] or "-", agreement(o[0], o[2], value)]
            for n, value, p, o in zip(names, values, plain, ours, strict=True)
        ],
    )
    pairs = [(p[1], o[1]) for p, o in zip(plain, ours, strict=True)]
    totals = map(sum, zip(*pairs, strict=True))
    print("\nIn all: plain {:.1f} s, paceline {:.1f} s.".format(*totals), end=" ")
    print(f"Geometric mean of the speed-ups: {geometric_mean(p / o for p, o in pairs):.2f}.")


def seconds(stream, contender, quick):
    """For each seed, the time of each instance."""
    results = [measure(stream, contender, CORES, seed) for seed in range(1 if quick else 2)]
    if any(result.get("busy") for result in results):
        print(f"\nThe machine was busy for {contender} on {stream.name}: measure it again.")
    return [result["seconds"] for result in results]


def misleading(quick):
    rows = []
    for name in MISLED_STREAMS[: 1 if quick else None]:
        stream = catalogue.plan(name, "quick" if quick else "small")
        cold, misled = ([*map(sum, seconds(stream, c, quick))] for c in ("live-champion", "misled"))
        cost = f"{fmean(misled) / fmean(cold) - 1:+.0%}"
        rows.append([name, stream.count, *map(ledger.mean_and_range, (cold, misled)), cost])
    ledger.print_table(
        "Total seconds: mean (range) of the seeds. The target is a cost of at most 10%.",
        ["Stream", "Instances", "No experience", "Misleading experience", "Cost"],
        rows,
    )


def practice(quick):
    stream = catalogue.plan(PRACTISED_STREAM, "quick" if quick else "small")
    plain, window = (
        measure(stream, "plain", 1, 0)["seconds"],
        math.ceil(WINDOW_SHARE * stream.count),
    )

    def speeds(contender):
        """By the number of instances solved: the speed over the last of them, all seeds pooled."""
        ours = [*map(fmean, zip(*seconds(stream, contender, quick), strict=True))]
        ends = range(window, stream.count + 1)
        return {end: sum(plain[end - window : end]) / sum(ours[end - window : end]) for end in ends}

    curves = {"Back to back": speeds("live-champion"), "With practice": speeds("practised")}
    final, marks = curves["Back to back"][stream.count], range(window, stream.count + 1, window)
    ledger.print_table(
        f"{stream.name} without experience: speed against the plain solver's CPU seconds, over the "
        f"last {window} instances. Practice gets a gap as long as each solve. Its target is to "
        f"reach the cold stream's final speed, {final:.2f}, within {stream.count // 2} instances.",
        ["Stream", *(f"After {mark}" for mark in marks), "First reaches it after"],
        [
            [
                name,
                *(ledger.number(curve[mark]) for mark in marks),
                next((end for end, speed in curve.items() if speed >= final), "never"),
            ]
            for name, curve in curves.items()
        ],
    )


def main(*, parts: ledger.Names = ("public", "misleading", "practice"), quick: bool = False):
    for part in parts:
        {"public": public, "misleading": misleading, "practice": practice}[part](quick)


if __name__ == "__main__":
    cyclopts.run(main)
