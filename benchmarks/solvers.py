"""What paceline adds around the ready solvers: reading a large formula, and starting a run.

Run as ``python -m benchmarks.solvers [--quick]``. It needs a ``cadical`` program on the path.
"""

import argparse
import resource
import statistics
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from paceline import Stream
from paceline.problems.mip import Mip
from paceline.problems.sat import Cnf, CnfReader, as_dimacs

CACHE = Path(__file__).parent / ".cache"


def large_formula(clauses: int) -> Path:
    """Random 3-SAT whose clauses all start with a positive literal, so that all-true solves it."""
    path = CACHE / f"planted-{clauses}.cnf"
    if not path.exists():
        rng, variables = np.random.default_rng(0), clauses // 4
        literals = rng.integers(1, variables + 1, (clauses, 3), np.int32)
        literals[:, 1:] *= rng.choice(np.int32([-1, 1]), (clauses, 2))
        cnf = Cnf(variables, literals.ravel(), np.arange(0, literals.size + 1, 3))
        CACHE.mkdir(exist_ok=True)
        path.with_suffix(".part").write_text(as_dimacs(cnf))
        path.with_suffix(".part").rename(path)
    return path


def cadicals_parse_seconds(path: Path) -> float:
    """Under a header that promises one clause more, it parses all and then gives up."""
    header, body = path.read_bytes().split(b"\n", 1)
    *words, clauses = header.split()
    with TemporaryDirectory() as folder:
        short = Path(folder, "short.cnf")
        short.write_bytes(b"%s %d\n%s" % (b" ".join(words), int(clauses) + 1, body))
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run(["cadical", "-q", short], capture_output=True)
    assert b"clause missing" in done.stderr, done.stderr
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def reading(clauses: int) -> None:
    path = large_formula(clauses)
    marks = [time.process_time()]
    cnf = CnfReader().read(path)
    marks.append(time.process_time())
    cnf.features()
    marks.append(time.process_time())
    cnf.check(np.ones(cnf.variables, bool), 0)
    marks.append(time.process_time())
    theirs = cadicals_parse_seconds(path)
    seconds = " | ".join(f"{part:.3f}" for part in (*np.diff(marks), theirs))
    print("| Clauses | Read, CPU s | Features | Check | cadical's parser | Ours / cadical's |")
    print("|---|---|---|---|---|---|")
    print(f"| {clauses:,} | {seconds} | {(marks[-1] - marks[0]) / theirs:.2f} |\n")


def starting(races: int) -> None:
    """Gurobi is left out: its licence forbids publishing benchmark results."""
    mip = Mip.build(cost=[-1], upper=3, integrality=1)
    print("| Solver | Median answer to a one-variable instance, ms |\n|---|---|")
    for name in ("highs", "scip", "cplex", "cpsat", "cadical"):
        with (
            TemporaryDirectory() as folder,
            Stream(name, cores=1, freeze=True, store=Path(folder, "store.sqlite")) as stream,
        ):
            answers = [stream.solve([[1]] if name == "cadical" else mip) for _ in range(races)]
        assert all(answer.status == "optimal" for answer in answers)
        print(f"| {name} | {1000 * statistics.median(a.seconds for a in answers):.1f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    quick = parser.parse_args().quick
    reading(200_000 if quick else 5_000_000)
    starting(5 if quick else 100)
