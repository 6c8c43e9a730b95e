"""How long the report on a long stream takes to write and to open.

python -m benchmarks.report [--quick]

The races are made up. Each time is that of a whole process, from its start.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cyclopts

from benchmarks.filled_store import kept_store
from benchmarks.ledger import number, print_table
from tests.report.browser import CHROMIUM, open_page


def write_report(*options):
    """Wall seconds, CPU seconds and peak MiB."""
    command = [sys.executable, "-m", "paceline", "report", *map(str, options)]
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("the report has failed")
    mebibytes = usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, mebibytes


def seconds_to_open(page):
    if CHROMIUM is None:
        return "-"
    began = time.perf_counter()
    open_page(page)
    return number(time.perf_counter() - began)


def main(quick: bool = False):
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        for races in (100, 5000) if quick else (100, 10_000, 100_000):
            options = "--store", kept_store(races), "--out", page
            costs = min(write_report(*options) for _ in range(1 if quick else 3))
            with_csv, _, _ = write_report(*options, "--csv", page.with_suffix(".csv"))
            figures = map(number, (*costs, with_csv, page.stat().st_size / 1024))
            rows.append([f"{races:,}", *figures, seconds_to_open(page)])
    header = "Races|Write, s|CPU, s|Peak MiB|With --csv, s|Page, KiB|Start Chromium and open, s"
    print_table("The report, on made-up races of four runs", header.split("|"), rows)


if __name__ == "__main__":
    cyclopts.run(main)
