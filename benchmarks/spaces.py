"""How long spaces take to load, sample and breed.

python -m benchmarks.spaces [--quick]

The public spaces are those in the folder that PACELINE_TEST_DATA names.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np

from paceline.space import load_space

SAMPLES = 1000
TARGET_SECONDS = 0.2  # for that many samples of each public space
LARGEST = 3
START_UP = """
import sys, time, numpy, paceline.records, paceline.textfiles
start = time.perf_counter()
from paceline.space import load_space
load_space(sys.argv[1])
print(time.perf_counter() - start)
"""


def write_space(folder: Path, size: int) -> Path:
    """Groups of five parameters, each with a chain of two conditions and a forbidden pair."""
    group = """\
        mode{0} categorical {{off, light, heavy}} [light]
        flag{0} categorical {{no, yes}} [no]
        level{0} ordinal {{low, mid, high}} [mid]
        count{0} integer [1, 1000] [10] log
        rate{0} real [0, 1] [0.5]
        level{0} | mode{0} != off
        count{0} | level{0} > low || flag{0} == yes
        {{mode{0}=heavy, flag{0}=yes}}
    """
    path = folder / f"generated-{size}.pcs"
    path.write_text("\n".join(map(group.format, range(size // 5))))
    return path


def measure(path: Path, repeats: int) -> dict[str, float]:
    """Median seconds."""
    space, rng = load_space(path), np.random.default_rng(0)
    first, second = space.sample(rng, 2)

    def seconds(call: Callable[[], object], number: int = 50) -> float:
        return statistics.median(timeit.repeat(call, number=number, repeat=repeats)) / number

    command = [sys.executable, "-c", START_UP, str(path)]
    return {
        "import and load": statistics.median(
            float(subprocess.check_output(command)) for _ in range(repeats)
        ),
        f"{SAMPLES} samples": seconds(lambda: space.sample(rng, SAMPLES), 1),
        "is_valid": seconds(lambda: space.is_valid(first)),
        "repair": seconds(lambda: space.repair(first)),
        "mutate": seconds(lambda: space.mutate(first, rng)),
        "crossover": seconds(lambda: space.crossover(first, second, rng)),
        "encode": seconds(lambda: space.encode([first])),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    repeats = 1 if parser.parse_args().quick else 5
    data = os.environ.get("PACELINE_TEST_DATA")
    public = sorted(Path(data).glob("**/*.pcs") if data else [], key=_size)[-LARGEST:]
    with tempfile.TemporaryDirectory() as folder:
        paths = [*public, write_space(Path(folder), 60), write_space(Path(folder), 500)]
        rows = {path: (_size(path), measure(path, repeats)) for path in paths}
    columns = list(rows[paths[0]][1])
    print("| Space | Parameters |", " | ".join(f"{column}, ms" for column in columns), "|")
    print("|---" * (len(columns) + 2) + "|")
    for path, (size, times) in rows.items():
        cells = " | ".join(f"{seconds * 1000:.3g}" for seconds in times.values())
        print(f"| {path.stem} | {size} | {cells} |")
    if public:
        slowest = max(rows[path][1][f"{SAMPLES} samples"] for path in public)
        verdict = "met" if slowest < TARGET_SECONDS else "missed"
        print(f"\nTarget, {SAMPLES} samples of a public space in {TARGET_SECONDS} s: {verdict}.")


def _size(path: Path) -> int:
    return len(load_space(path).parameters)


if __name__ == "__main__":
    main()
