"""`paceline tune` against irace, on the same scenario files and target runner.

python -m benchmarks.irace_peer [--quick] [--rscript PATH]

It needs a C compiler, and R with irace:
    micromamba create -p ENV -c conda-forge r-irace
The scenarios tune the three small heuristics in irace_targets.c, one run at a time.
"""

import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean, median

import cyclopts
import numpy as np
from scipy.stats import mannwhitneyu

import paceline
from benchmarks import ledger

SOURCE = Path(__file__).with_name("irace_targets.c")
BUDGET, TRAINING, TEST = 500, range(50), range(1000, 1200)
MOST_FLIPS = 20_000
SCENARIOS = {
    "tsp": """
        accept   "--accept="   c     (descent, threshold, metropolis)
        heat     "--heat="     r,log (0.001, 10)  | accept != "descent"
        cooling  "--cooling="  r     (0.5, 1)     | accept != "descent"
        stay     "--stay="     i,log (1, 5000)
        reach    "--reach="    i     (2, 30)
        reheat   "--reheat="   c     (no, yes)
        patience "--patience=" i,log (10, 5000)   | reheat == "yes"
    """,
    "rastrigin": """
        base      "--base="      c     (random, best, self)
        crossover "--crossover=" c     (binomial, exponential)
        edge      "--edge="      c     (clip, redraw)
        size      "--size="      i,log (4, 100)
        weight    "--weight="    r     (0.05, 1.5)
        dither    "--dither="    r     (0, 1)
        rate      "--rate="      r     (0, 1)
        pull      "--pull="      r     (0, 1) | base != "best"
    """,
    "sat": """
        pick    "--pick="    c     (greedy, polynomial, exponential)
        noise   "--noise="   r     (0, 1)    | pick == "greedy"
        base    "--base="    r     (1, 10)   | pick != "greedy"
        offset  "--offset="  r,log (0.1, 10) | pick == "polynomial"
        make    "--make="    r     (-1, 2)
        tabu    "--tabu="    c     (no, yes)
        restart "--restart=" i,log (10, 100000)
    """,
}
TITLES = {
    "tsp": "Annealing on TSP, tour length",
    "rastrigin": "Differential evolution, best value",
    "sat": "Local search on SAT with capping, flips",
}


def write_scenario(folder, name, seed, runner):
    (folder / "parameters.txt").write_text(SCENARIOS[name].rstrip(" "))
    (folder / "instances.txt").write_text("".join(f"{name}-{number}\n" for number in TRAINING))
    capping = f"capping = 1\nboundMax = {MOST_FLIPS}\n" if name == "sat" else ""
    (folder / "scenario.txt").write_text(
        f'targetRunner = "{runner}"\ntrainInstancesFile = "instances.txt"\n'
        f"maxExperiments = {BUDGET}\nseed = {seed}\n{capping}"
    )


def run_irace(folder, rscript):
    """The best config's switches."""
    command = [rscript, "-e", 'irace::irace_cmdline("--scenario scenario.txt")']
    output = subprocess.check_output(command, cwd=folder, text=True)
    return re.search(r"# Best configurations as commandlines.*\n\d+ +(.*)", output)[1].split()


def run_paceline(folder, _):
    command = [sys.executable, "-m", "paceline", "tune", "--scenario", "scenario.txt", "--json"]
    done = subprocess.run(
        [*command, "--store", "store.sqlite"], cwd=folder, capture_output=True, check=True
    )
    return [f"--{name}={value}" for name, value in json.loads(done.stdout)["best"].items()]


def cost_on_test_set(folder, name, switches, runner):
    bound = [str(MOST_FLIPS)] if name == "sat" else []
    calls = ([runner, "1", "1", str(number), f"{name}-{number}"] for number in TEST)
    outputs = (subprocess.check_output([*call, *bound, *switches], cwd=folder) for call in calls)
    return fmean(float(output.split()[0]) for output in outputs)


def bare_seconds(folder, name, switches, runner):
    """Of a call outside its `main`, in a shell loop: the runner's own start and exit."""
    (folder / "calls").unlink()
    loop = 'n=0; while [ $((n += 1)) -le 100 ]; do "$@"; done'
    call = [runner, "1", "1", "1", f"{name}-1", str(MOST_FLIPS), *switches]
    subprocess.check_output(["sh", "-c", loop, "sh", *call], cwd=folder)
    starts, ends = np.loadtxt(folder / "calls").T
    return median(starts[1:] - ends[:-1])


def measure(tuner, name, seed, runner, rscript):
    """A tuner's own time is what it takes beyond a shell loop that makes as many calls."""
    sources = [SOURCE, Path(__file__)]
    if tuner is run_paceline:
        sources += sorted(Path(paceline.__file__).parent.rglob("*.py"))
    version = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    path = ledger.CACHE / "irace_peer" / f"{tuner.__name__}-{name}-{seed}.json"
    if kept := ledger.recall(path, version):
        return kept
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_scenario(folder, name, seed, runner)
        began = time.monotonic()
        switches = tuner(folder, rscript)
        seconds = time.monotonic() - began
        starts, ends = np.loadtxt(folder / "calls").T
        bare = bare_seconds(folder, name, switches, runner)
        result = {
            "cost": cost_on_test_set(folder, name, switches, runner),
            "runs": len(starts),
            "own": 1000 * ((seconds - (ends - starts).sum()) / len(starts) - bare),
            "between": 1000 * ((starts[1:] - ends[:-1]).mean() - bare),
        }
    return ledger.keep(path, version, result)


def report(results, seeds):
    costs, times = [], []
    for name, sides in results.items():
        theirs, ours = ([each["cost"] for each in side] for side in sides)
        spreads = [f"{fmean(x):.4g} ({min(x):.4g} to {max(x):.4g})" for x in (theirs, ours)]
        costs.append([TITLES[name], *spreads, f"{mannwhitneyu(theirs, ours).pvalue:.2f}"])
        times.append([TITLES[name]])
        for key in ("own", "between"):
            theirs, ours = (median(each[key] for each in side) for side in sides)
            times[-1] += [f"{theirs:.1f}", f"{ours:.1f}", f"{ours / theirs:.2f}"]
    ledger.print_table(
        f"Mean cost on {len(TEST)} test instances after at most {BUDGET} runs, where less is "
        f"better: mean (range) of {seeds} tunings, and the Mann-Whitney test.",
        ["Scenario", "irace", "paceline", "p"],
        costs,
    )
    ledger.print_table(
        "Median milliseconds for each run beyond a shell loop's: in all, and between runs, which "
        "leaves out the tuner's start and exit. The target is a ratio of at most 0.5.",
        ["Scenario", "irace, all", "paceline", "ratio", "irace, between", "paceline", "ratio"],
        times,
    )


def main(*, quick: bool = False, seeds: int = 8, rscript: str = "Rscript"):
    """Tune each scenario with both tuners.

    Parameters
    ----------
    quick
        One seed.
    rscript
        The Rscript of an R that has irace.
    """
    if not (shutil.which(rscript) and shutil.which("cc")):
        print(f"Skipped: this needs cc and {rscript}, with irace installed.")
        return
    seeds = 1 if quick else seeds
    with tempfile.TemporaryDirectory() as scratch:
        runner = Path(scratch, "target-runner")
        subprocess.run(["cc", "-O2", "-o", runner, SOURCE, "-lm"], check=True)
        results = {
            name: [
                [measure(tuner, name, seed, runner, rscript) for seed in range(1, seeds + 1)]
                for tuner in (run_irace, run_paceline)
            ]
            for name in SCENARIOS
        }
    report(results, seeds)


if __name__ == "__main__":
    cyclopts.run(main)
