"""What a race adds to a program's own time.

python -m benchmarks.commands [--quick]
"""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import cyclopts

import paceline
from benchmarks.ledger import print_table
from paceline.solvers.command import CommandSolver, Patterns

SLEEPS = "sleep 0.2; echo DONE"
TALKS = "yes 'c still searching' | head -c 100000000; printf '\\nDONE\\n'"
CASES = (  # name, script, runs in a race, target in milliseconds
    ("Sleeps 0.2 s", SLEEPS, 2, 10),
    ("Sleeps 0.2 s", SLEEPS, 6, 20),
    ("Prints 100 MB", TALKS, 1, "-"),
)


def median_ms(action, repeats):
    times = []
    for _ in range(repeats + 1):
        time.sleep(0.05)  # for the last race's late starters to end
        began = time.monotonic()
        action()
        times.append(time.monotonic() - began)
    return 1000 * statistics.median(times[1:])


def measure(script, runs, repeats, folder):
    command = ["sh", "-c", script]
    (instance := folder / "instance").touch()

    def alone():
        with (folder / "output").open("wb") as output:
            subprocess.run(command, stdout=output, check=True)

    def raced():
        assert stream.solve(instance).status == "optimal"

    solver = CommandSolver(command, paceline.Space(), Patterns(solved="^DONE"))
    with paceline.Stream(solver, cores=runs, store=folder / "store.sqlite") as stream:
        return median_ms(alone, repeats), median_ms(raced, repeats)


def main(*, quick: bool = False):
    """Compare `Stream.solve` with starting the same program directly."""
    repeats, rows = 3 if quick else 20, []
    for name, script, runs, target in CASES:
        with tempfile.TemporaryDirectory() as scratch:
            alone, raced = measure(script, runs, repeats, Path(scratch))
        rows.append([name, runs, *(f"{ms:.1f}" for ms in (alone, raced, raced - alone)), target])
    header = ["Program", "Runs", "Alone", "Raced", "Added", "Target"]
    print_table(f"Milliseconds, median of {repeats}.", header, rows)


if __name__ == "__main__":
    cyclopts.run(main)
