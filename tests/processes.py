"""Waiting for real processes."""

import subprocess
import time
from contextlib import contextmanager

import psutil


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


@contextmanager
def stopwatch():
    """Gives a function for the seconds so far, on a clock that load slows as it slows the test.

    They are the CPU time of a process that spins meanwhile: on an idle machine, real seconds.
    """
    with subprocess.Popen(["sh", "-c", "while kill -0 $PPID; do :; done"]) as spinner:
        try:
            yield lambda: sum(psutil.Process(spinner.pid).cpu_times()[:2])
        finally:
            spinner.kill()


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
