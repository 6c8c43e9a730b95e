"""What we ask of the operating system for a process. Most of it only Linux offers."""

import ctypes
import os
import resource
import signal
import sys
from contextlib import suppress
from pathlib import Path

import psutil

_LIBC = ctypes.CDLL(None)
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


def adopt_orphans() -> None:
    """Become the parent of every descendant whose own parent dies, even one that left our group."""
    if sys.platform == "linux":
        _LIBC.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def make_expendable() -> None:
    """Die with our parent, and be the first to go when the machine runs out of memory."""
    if sys.platform == "linux":
        _LIBC.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        with suppress(OSError):  # /proc is read-only in some containers
            Path("/proc/self/oom_score_adj").write_bytes(b"1000")


def limit_memory(limit: int) -> None:
    """Let this process, and each that it starts, allocate `limit` bytes more than we hold now."""
    # RLIMIT_AS would also count address space that allocators reserve for each thread.
    wanted = limit + getattr(psutil.Process().memory_info(), "data", 0)
    _, hard = resource.getrlimit(resource.RLIMIT_DATA)
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    resource.setrlimit(resource.RLIMIT_DATA, (allowed, allowed))


def watch_process(pid: int) -> int | None:
    """A descriptor that becomes readable when the process ends, where the kernel has them."""
    try:
        return os.pidfd_open(pid)
    except (AttributeError, OSError):
        return None


def flush_output() -> None:
    """Write out what Python and the solver's C library have buffered."""
    with suppress(OSError):  # a log that cannot be written must not cost the answer
        sys.stdout.flush()
        sys.stderr.flush()
    _LIBC.fflush(None)


def describe_exit(code: int) -> str:
    if code < 0:
        return f"was killed by signal {-code} ({signal.strsignal(-code)})"
    return f"exited with status {code}"
