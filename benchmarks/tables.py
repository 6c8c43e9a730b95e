"""Policies on four public tables of recorded runtimes, in the folder PACELINE_TEST_DATA names.

python -m benchmarks.tables [--quick] [--develop] [--policies champion] [--curve | --speed]
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from statistics import fmean, geometric_mean

import cyclopts
import numpy as np

from benchmarks import ledger
from paceline.policies.registry import load_policy
from paceline.replay import read_table, replay_table

CUTOFFS = {"spear_swv": 300, "cplex_cats_arbitrary": 300, "ASP-POTASSCO": 600, "MIP-2016": 7200}
BASELINES = ("react", "reactr")
RELIEF = "+relief"  # after a policy's name: as with --relief
CURVE_CORES = (2, 4, 8, 16, 32, 64)
FIRST_DEVELOPMENT_SEED = 100


@cache
def load(name):
    folder = Path(os.environ["PACELINE_TEST_DATA"], "runtimes", name)
    configs = folder / "configs.csv"
    return read_table(
        folder / "runtimes.csv.xz", configs if configs.exists() else None, folder / "features.csv"
    )


def times(name, policy, cores, seed):
    """The seconds of each race, with the instances in an order that the seed draws."""
    path = ledger.CACHE / "tables" / name / f"{policy}-{cores}-{seed}.json"
    version = ledger.policy_version(policy.removesuffix(RELIEF))
    if kept := ledger.recall(path, version):
        return kept
    races = replay_table(
        load(name),
        load_policy(policy.removesuffix(RELIEF)),
        cutoff=CUTOFFS[name],
        cores=cores,
        seed=seed,
        shuffle=True,
        relief=policy.endswith(RELIEF),
    )
    return ledger.keep(path, version, [race.seconds for race in races])


def excess(name, policy, cores, seed):
    """Mean seconds an instance above the best config for each instance."""
    best = np.minimum(load(name).seconds.min(axis=1), CUTOFFS[name]).mean()
    return max(0.0, fmean(times(name, policy, cores, seed)) - best)


def compare(names, policies, seeds):
    rows, ratios = [], {policy: [] for policy in policies}
    for name in names:
        for cores in (cores for cores in (2, 6) if cores < len(load(name).columns)):
            found = {
                policy: [excess(name, policy, cores, seed) for seed in seeds]
                for policy in (*BASELINES, *policies)
            }
            better = min(fmean(found[baseline]) for baseline in BASELINES)
            cells = [ledger.mean_and_range(found[baseline]) for baseline in BASELINES]
            for policy in policies:
                ratios[policy].append(fmean(found[policy]) / better)
                cells += [ledger.mean_and_range(found[policy]), f"{ratios[policy][-1]:.2f}"]
            rows.append([name, cores, *cells])
    means = [cell for p in policies for cell in ("", f"{geometric_mean(ratios[p]):.2f}")]
    ledger.print_table(
        f"Seconds an instance above the per-instance best: mean (range) of {len(seeds)} seeds, "
        "each with its own order. The ratio is to the better baseline.",
        [
            "Table",
            "Cores",
            *BASELINES,
            *(cell for policy in policies for cell in (policy, "ratio")),
        ],
        [*rows, ["Geometric mean", "", "", "", *means]],
    )


def print_curve(title, cores_tried, policies, totals):
    """`totals(policy, cores)` gives the stream's total seconds for each seed."""
    rows = []
    for cores in cores_tried:
        found = [totals(policy, cores) for policy in policies]
        costs = [[cores * total for total in each] for each in found]
        rows.append([cores, *map(ledger.mean_and_range, found + costs)])
    header = ["Cores", *(f"{p}, {unit}" for unit in ("s", "CPU s") for p in policies)]
    ledger.print_table(title, header, rows)


def print_speed(policies, instances):
    """Time the whole command on a made-up table."""
    rng, rows = np.random.default_rng(0), []
    seconds = rng.lognormal(size=(instances, 1)) * rng.lognormal(size=(instances, 100))
    with tempfile.TemporaryDirectory() as folder:
        path, header = Path(folder, "times.csv"), ",".join(map("c{}".format, range(100)))
        named = np.column_stack([np.arange(instances), seconds * rng.lognormal(size=100)])
        np.savetxt(path, named, "%.5g", ",", header=f"instance,{header}", comments="")
        for policy in (*BASELINES, *policies):
            command = [sys.executable, "-m", "paceline", "replay", path, "--json", "--cutoff=300"]
            started = time.monotonic()
            subprocess.run(
                [*command, "--cores=6", "--policy", policy], capture_output=True, check=True
            )
            rows.append([policy, f"{time.monotonic() - started:.1f}"])
    title = f"paceline replay on {instances} instances and 100 configs, with 6 cores."
    ledger.print_table(title, ["Policy", "Wall seconds"], rows)


def main(
    *,
    quick: bool = False,
    develop: bool = False,
    policies: ledger.Names = ("champion",),
    seeds: int = 5,
    curve: bool = False,
    speed: bool = False,
):
    """Compare policies with the better of react and reactr.

    Parameters
    ----------
    quick
        One seed, on the Spear table.
    develop
        Use the seeds for working on a policy, which are not those that are reported.
    curve
        Show total time and CPU cost on the Spear table from 2 to 64 cores.
    speed
        Time a replay of 5,000 instances.
    """
    if speed:
        print_speed(policies, 200 if quick else 5000)
        return
    if "PACELINE_TEST_DATA" not in os.environ:
        print("Skipped: PACELINE_TEST_DATA does not name a folder of public data.")
        return
    chosen = [FIRST_DEVELOPMENT_SEED * develop + seed for seed in range(1 if quick else seeds)]
    if curve:
        print_curve(
            f"The Spear table on simulated cores: mean (range) of {len(chosen)} seeds.",
            CURVE_CORES[:2] if quick else CURVE_CORES,
            ("react", *policies),
            lambda policy, cores: [sum(times("spear_swv", policy, cores, s)) for s in chosen],
        )
    else:
        compare(["spear_swv"] if quick else CUTOFFS, policies, chosen)


if __name__ == "__main__":
    cyclopts.run(main)
