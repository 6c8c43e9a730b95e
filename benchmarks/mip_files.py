"""Reading a MIP, its features and one check, against highspy's own time to read the file.

python -m benchmarks.mip_files [--quick]
"""

import pickle
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import highspy
import numpy as np

from benchmarks import ledger
from paceline.problems.mip import MipReader

TARGET_RATIO = 1.5  # at five million nonzeros
SHAPES = [(100, 200, 10), (100_000, 100_000, 50), (500_000, 1_000_000, 10)]  # rows, columns, length


def new_highs():
    highs = highspy.Highs()
    highs.silent()
    return highs


def write_model(path, rows, columns, length):
    rng, highs = np.random.default_rng(0), new_highs()
    everyone = np.arange(columns)
    highs.addVars(columns, np.zeros(columns), np.ones(columns))
    highs.changeColsCost(columns, everyone, rng.integers(-99, 0, columns))
    highs.changeColsIntegrality(columns, everyone, np.ones(columns, dtype=np.uint8))
    steps = rng.integers(1, columns // length, (rows, length)).cumsum(axis=1)
    index = ((steps + rng.integers(columns, size=(rows, 1))) % columns).ravel()
    sides, starts = (np.full(rows, -np.inf), np.full(rows, 99)), np.arange(rows) * length
    highs.addRows(rows, *sides, index.size, starts, index, rng.integers(1, 99, index.size))
    highs.writeModel(str(path))


def timed(call):
    """The result, and the CPU milliseconds that it took."""
    started = time.process_time()
    return call(), 1000 * (time.process_time() - started)


def measure(path):
    own = timed(partial(new_highs().readModel, str(path)))[1]
    mip, read = timed(partial(MipReader().read, path))
    others = (
        mip.features,
        partial(mip.check, np.zeros(mip.columns), 1e-6),
        partial(pickle.dumps, mip),
    )
    return own, read, *(timed(call)[1] for call in others)


def main(quick):
    table = []
    for rows, columns, length in SHAPES[: 1 if quick else None]:
        for suffix in (".mps", ".lp"):
            with tempfile.TemporaryDirectory() as folder:
                write_model(path := Path(folder, f"model{suffix}"), rows, columns, length)
                samples = [measure(path) for _ in range(21 if rows < 1000 else 3)]
            own, *ours = map(statistics.median, zip(*samples, strict=True))
            cells = map(ledger.number, (own, *ours, sum(ours[:3]) / own))
            table.append([suffix, f"{columns:,}", f"{rows * length:,}", *cells])
    ledger.print_table(
        "Median CPU ms. The ratio is of reading, features and a check to highspy's reading; "
        f"its target is {TARGET_RATIO} on the large files.",
        ["File", "Columns", "Nonzeros", "highspy", "Read", "Features", "Check", "Pickle", "Ratio"],
        table,
    )


if __name__ == "__main__":
    main(quick="--quick" in sys.argv)
