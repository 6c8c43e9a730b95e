"""One run for rtac, which starts a process for each: SOLVER INSTANCE CONFIG_AS_JSON."""

import json
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.peers import from_flat
from paceline.solvers.base import Job
from paceline.solvers.registry import load_solver


def main(name, file, flat):
    solver = load_solver(name)
    job = Job(from_flat(solver.space, json.loads(flat)), gap=solver.warm({}).gap)
    instance, started = solver.reader.read(Path(file)), time.monotonic()
    solver.solve(instance, job, Path(tempfile.gettempdir()), lambda incumbent: None)
    print(f"\nSOLVED {time.monotonic() - started}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
