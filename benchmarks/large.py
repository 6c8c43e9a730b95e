"""Wall time and peak memory of the commands on inputs of ten times the usual size.

python -m benchmarks.large [--quick]

--quick takes a tenth of each size. The files are made once, and kept.
"""

import json
import tempfile
import time
from pathlib import Path

import cyclopts
import numpy as np

from benchmarks.ledger import CACHE, number, print_table
from benchmarks.mip_files import write_model
from benchmarks.processes import watched, watching
from benchmarks.solvers import large_formula
from benchmarks.spaces import write_space
from paceline.problems.families import FAMILIES
from tests.service.serving import Service

ROW_LENGTH, SMALL_RACES = 50, 10


def large_mip(nonzeros):
    path = CACHE / f"packing-{nonzeros}.mps"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        side, draft = nonzeros // ROW_LENGTH, path.with_suffix(".draft.mps")
        write_model(draft, side, side, ROW_LENGTH)
        draft.replace(path)
    return path


def row(subject, action, line, seconds, peaks):
    figures = map(number, (seconds, peaks.coordinator, peaks.total))
    return [subject, action, line.get("status", "-"), *figures]


def commands(subject, path, limit, store):
    solving = "solve", path, "--cores", 2, "--time-limit", limit, "--store", store
    yield row(subject, f"solve --time-limit {limit}", *watched(*solving))
    yield row(subject, "features", *watched("features", path))
    yield row(subject, "suggest", *watched("suggest", path, "--store", store))


def wide_space(folder, parameters, store):
    """The program ends at once, so that all of the time is paceline's."""
    subject, space = f"{parameters} parameters", write_space(folder, parameters)
    program = json.dumps(["echo", "DONE", "{params}", "{instance}"])
    solver = folder / "wide.toml"
    solver.write_text(f"command = {program}\nspace = '{space.name}'\nsolved = '^DONE'\n")
    yield row(subject, "check", *watched("check", solver))
    solving = "solve", *[space] * SMALL_RACES, "--solver", solver, "--cores", 2, "--store", store
    yield row(subject, f"solve, {SMALL_RACES} races of `echo`", *watched(*solving))


def upload(subject, path, limit, store):
    with (
        Service(store, "--time-limit", limit, "--max-upload", "256M") as service,
        watching(service.process.pid) as peaks,
        path.open("rb") as content,
    ):
        began = time.perf_counter()
        line = service.send("/solve", content, path.name).raise_for_status().json()
        seconds = time.perf_counter() - began
    return row(subject, f"POST /solve, limit {limit} s", line, seconds, peaks)


def measure(folder, quick):
    size, cities, parameters, limit = (500_000, 500, 50, 2) if quick else (5_000_000, 5000, 500, 10)
    mip, tsp, store = large_mip(size), folder / "cities.tsp", folder / "store.sqlite"
    tsp.write_bytes(FAMILIES["uniform-tsp"].make(np.random.default_rng(0), cities=cities))
    subject = f"MIP, {size:,} nonzeros, {mip.stat().st_size >> 20} MiB"
    yield from commands(subject, mip, limit, store)
    yield upload(subject, mip, limit, folder / "served.sqlite")
    yield from commands(f"CNF, {size:,} clauses", large_formula(size), limit, store)
    yield from commands(f"TSP, {cities:,} cities", tsp, limit // 2, store)
    yield from wide_space(folder, parameters, store)


def main(*, quick: bool = False):
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            "One run each on 2 cores. Memory is the peak of samples of resident MiB; the total "
            "counts a shared page once for each process.",
            ["Input", "Command", "Answer", "Seconds", "Coordinator, MiB", "All processes, MiB"],
            measure(Path(folder), quick),
        )


if __name__ == "__main__":
    cyclopts.run(main)
