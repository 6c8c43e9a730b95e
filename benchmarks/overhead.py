"""What paceline itself costs on small instances, against its targets. It needs two idle cores.

python -m benchmarks.overhead [--quick]

What is added is the whole call of `Stream.solve`, less highspy's time to read the file and less
the winning run's time, which includes handing the model to HiGHS.
"""

import os
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import cyclopts
import numpy as np
import psutil

from benchmarks.filled_store import kept_store
from benchmarks.ledger import number, print_table
from benchmarks.mip_files import new_highs
from benchmarks.processes import seconds_of, watched
from benchmarks.spaces import write_space
from paceline import Stream
from paceline.policies.base import Rules
from paceline.policies.champion import Champion
from paceline.policies.champion.memory import MOST_RUNS
from paceline.problems.families import generate
from paceline.records import Ending, Race, Run
from paceline.space import load_space
from paceline.store import Store
from tests.actors import stream_of, write_model


def row(name, values, target=None):
    """The target is for the median."""
    middle, high = np.percentile(values, [50, 90])
    verdict = "-" if target is None else f"{target}: {'met' if middle <= target else 'missed'}"
    return [name, len(values), number(middle), number(high) if len(values) > 9 else "-", verdict]


def milliseconds(call, *arguments):
    began = time.perf_counter()
    call(*arguments)
    return 1000 * (time.perf_counter() - began)


def added_time(files, store, sample):
    with Stream(cores=2, store=store) as stream:
        waits = [milliseconds(stream.solve, file) for file in files]
    with Store(store) as opened:
        races = [each.race for each in opened.races("highs")]
    added = [
        wait - milliseconds(new_highs().readModel, str(file)) - 1000 * winner.seconds
        for file, wait, race in zip(files, waits, races, strict=True)
        for winner in [race.runs[race.winners[0]]]
    ]
    yield row("Added to a small MIP on a new stream, ms", added[:sample], 20)
    yield row(f"Added after {len(files) - sample} races, ms", added[-sample:], 20)


def policy_time(folder, parameters, warm_up, sample):
    """On made-up races, in which each value of a parameter has an effect of its own."""
    space, rng = load_space(write_space(folder, parameters)), np.random.default_rng(0)
    policy = Champion(Rules(space, cores=2))
    effects = rng.normal(0, 0.2, space.encode([space.default]).shape[1])

    def race():
        features = {f"feature {place}": rng.random() for place in range(25)}
        began = time.perf_counter()
        entries = policy.pick(features)
        picking = 1000 * (time.perf_counter() - began)
        means = np.nan_to_num(space.encode([entry.config for entry in entries])) @ effects
        seconds, winner = min(zip(rng.lognormal(means, 0.5).tolist(), range(2), strict=True))
        runs = tuple(
            Run(entry, Ending.FINISHED if place == winner else Ending.STOPPED, seconds)
            for place, entry in enumerate(entries)
        )
        return picking + milliseconds(policy.learn, Race(runs, (winner,), features))

    times = [race() for _ in range(warm_up + sample)][warm_up:]
    name = f"Pick and learn, {parameters} parameters, after {warm_up} races, ms"
    return row(name, times, 10 if parameters == 60 else None)


def practice_stop(folder, sample):
    """From the call of `solve` until the processes of a practice race are gone."""
    (pids := folder / "pids").mkdir()
    os.environ["ACTOR_PIDS"] = str(pids)
    model, times = write_model(folder), []
    scripts = "sleep 0.05; optimal 17", "spin"
    stream, _ = stream_of(*scripts, practice=True, store=folder / "practice.sqlite")

    def wait_until_stopped(runs):
        answer = caller.submit(stream.solve, model)
        while any(map(psutil.pid_exists, runs)):
            time.sleep(0.0005)
        return time.perf_counter(), answer

    with stream, ThreadPoolExecutor(1) as caller:
        stream.solve(model)
        while len(times) < sample:
            time.sleep(0.08)
            if runs := [pid for f in pids.iterdir() if psutil.pid_exists(pid := int(f.name))]:
                began = time.perf_counter()
                ended, answer = wait_until_stopped(runs)
                times.append(1000 * (ended - began))
                answer.result()
    return row("A new instance stops idle practice, ms", times, 20)


def long_store(folder, model, learned, races, repeats):
    """Made-up races, and the state of the policy that the store `learned` holds."""
    full = shutil.copy(kept_store(races), folder / "full.sqlite")
    with Store(learned) as source, Store(full) as store:
        store.put_state("highs", "champion", source.state("highs", "champion"))
    os.sync()  # or the first commit would wait for the whole copy
    stores = [(folder / f"empty-{turn}.sqlite", full) for turn in range(repeats)]
    times = [[seconds_of("solve", model, "--store", store) for store in pair] for pair in stores]
    on_empty, on_full = zip(*times, strict=True)
    yield row("`solve` of one small MIP, empty store, s", on_empty)
    yield row(f"The same with {races:,} races stored, s", on_full)
    yield row("Longer by, %", [100 * (median(on_full) / median(on_empty) - 1)], 10)
    for words in ("status", "export", "experience list"):
        seconds = [seconds_of(*words.split(), "--store", full) for _ in range(min(repeats, 3))]
        yield row(f"`{words}` on that store, s", seconds)


def measure(folder, quick):
    sample, warm_up, repeats = (10, 10, 1) if quick else (50, MOST_RUNS // 2, 5)
    sizes = {"items": 10, "resources": 2}
    files = generate("knapsack", warm_up + sample, folder / "models", sizes=sizes)
    yield from added_time(files, learned := folder / "learned.sqlite", sample)
    yield row("`paceline --help`, s", [seconds_of("--help") for _ in range(repeats)], 0.3)
    *_, peaks = watched("solve", *files[:sample], "--store", learned)
    yield row("Peak of the coordinating process, MB", [peaks.coordinator * 2**20 / 1e6], 200)
    yield from (policy_time(folder, parameters, warm_up, sample) for parameters in (60, 500))
    yield practice_stop(folder, sample // 3)
    yield from long_store(folder, files[0], learned, 100 if quick else 100_000, repeats)


def main(*, quick: bool = False):
    with tempfile.TemporaryDirectory() as folder:
        header = ["Measure", "Samples", "Median", "90th percentile", "Target"]
        print_table("Wall time on 2 cores", header, measure(Path(folder), quick))


if __name__ == "__main__":
    cyclopts.run(main)
