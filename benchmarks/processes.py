"""What a `paceline` command costs, from the start of its process."""

import json
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

SAMPLE_SECONDS = 0.05


@dataclass
class Peaks:
    """The most resident MiB seen in a sample. The total counts shared pages once a process."""

    coordinator: float = 0.0
    total: float = 0.0


@contextmanager
def watching(pid):
    """Sample the memory of a process and its descendants, until the block ends."""
    root, peaks, done = psutil.Process(pid), Peaks(), threading.Event()

    def sample():
        while not done.wait(SAMPLE_SECONDS):
            with suppress(psutil.NoSuchProcess):
                family = root, *root.children(recursive=True)
                sizes = [process.memory_info().rss / 2**20 for process in family]
                peaks.coordinator = max(peaks.coordinator, sizes[0])
                peaks.total = max(peaks.total, sum(sizes))

    (sampler := threading.Thread(target=sample)).start()
    try:
        yield peaks
    finally:
        done.set()
        sampler.join()


def command(*arguments):
    return [sys.executable, "-m", "paceline", *map(str, arguments)]


def seconds_of(*arguments):
    began = time.perf_counter()
    subprocess.run(command(*arguments), stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def watched(*arguments):
    """The last line that a command prints with --json, its wall seconds, and its peaks."""
    began = time.perf_counter()
    with (
        subprocess.Popen(command(*arguments, "--json"), stdout=subprocess.PIPE) as process,
        watching(process.pid) as peaks,
    ):
        output, _ = process.communicate()
        seconds = time.perf_counter() - began
    if process.returncode:
        raise SystemExit(f"paceline {arguments[0]} has failed: {output.decode()}")
    return json.loads(output.splitlines()[-1]), seconds, peaks
