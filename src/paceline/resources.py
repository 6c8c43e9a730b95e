"""How many cores a stream may use, and how races share them."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from paceline.cancel import Cancel

USEFUL_WIDTH = 8  # runs in a race; beyond this, cores do more for another waiting instance
_USUAL_RUN_BYTES = 1 << 28
_CGROUP = Path("/sys/fs/cgroup")


def default_cores(memory_limit: int | None = None, threads: int = 1) -> int:
    """The physical cores that this process may use, within container limits and memory."""
    quota = _cgroup_limit("cpu.max", "cpu/cpu.cfs_quota_us cpu/cpu.cfs_period_us")
    memory = min(
        psutil.virtual_memory().total, _cgroup_limit("memory.max", "memory/memory.limit_in_bytes")
    )
    runs_in_memory = memory / (memory_limit or _USUAL_RUN_BYTES)
    return max(1, int(min(_physical_cores(), quota, runs_in_memory * threads)))


def _physical_cores() -> int:
    with suppress(AttributeError, OSError):  # only Linux says which cores we may use
        topology = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
        return len({Path(topology.format(cpu)).read_text() for cpu in os.sched_getaffinity(0)})
    return psutil.cpu_count(logical=False) or 1


def _cgroup_limit(version_2: str, version_1: str) -> float:
    """The tightest limit on our control group or one above it. A quota is divided by its period."""
    sources = [[_CGROUP / name for name in version_1.split()]]
    with suppress(OSError):
        own = Path("/proc/self/cgroup").read_text().rpartition("0::/")[2].strip()
        sources += [[_CGROUP / group / version_2] for group in (Path(own), *Path(own).parents)]
    limits = [float("inf")]
    for files in sources:
        with suppress(OSError, ValueError):  # no such controller, or "max"
            amount, *period = (float(word) for file in files for word in file.read_text().split())
            limits += [amount / (period[0] if period else 1)] if amount > 0 else []
    return min(limits)


class CoreBudget:
    """A lone instance gets every core. When more wait, wide budgets are split among them.

    `present` says how many cores a cluster has at the moment. No more than those are handed out.
    """

    def __init__(self, cores: int, threads: int, present: Callable[[], int] | None = None) -> None:
        self._cores, self._threads, self._present = cores, threads, present or (lambda: cores)
        self.most_races = self._races_on(cores)
        self._taken = 0
        self._demand = 0
        self._changed = threading.Condition()

    @contextmanager
    def share(self, cancel: Cancel) -> Iterator[int]:
        """Wait for a race's share of the cores, and hold it."""
        share = 0
        with self._changed:
            self._demand += 1
        try:
            with cancel.calling(self._wake), self._changed:
                while not (fair := self._free_share()):
                    cancel.raise_if_set()
                    self._changed.wait()
                share = fair
                self._taken += share
            yield share
        finally:
            with self._changed:
                self._taken -= share
                self._demand -= 1
                self._changed.notify_all()

    def _races_on(self, cores: int) -> int:
        return max(1, cores // (self._threads * USEFUL_WIDTH))

    def _free_share(self) -> int:
        """A race's fair share, or 0 while that much is not free."""
        cores = min(self._cores, max(self._threads, self._present()))
        fair = cores // min(self._demand, self._races_on(cores))
        return fair if self._taken + fair <= cores else 0

    def wait_until_idle(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._demand)

    def _wake(self) -> None:
        with self._changed:
            self._changed.notify_all()
