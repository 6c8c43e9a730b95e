"""One run, as seen from inside its own process."""

import mmap
import pickle
import resource
import time
import traceback
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

import cloudpickle

from paceline.errors import InstanceError, PacelineError, SeatRefusedError
from paceline.records import Claim
from paceline.solvers.base import Job, Solver
from paceline.tracks import kernel
from paceline.tracks.base import Cause, End, Incumbent


@dataclass(frozen=True, slots=True)
class Started:
    at: float  # on the monotonic clock, which all processes of a machine share


def make_run(solver: Solver, channel: Connection, folder: Path, instance_file: int) -> None:
    """Wait for a job, solve the pickled instance, and send Started, any Incumbents and an End."""
    with mmap.mmap(instance_file, 0, access=mmap.ACCESS_READ) as pickled:
        instance = pickle.loads(pickled)
    run, job = channel.recv()
    solve_and_send(solver, channel, folder, instance, run, job)


def solve_and_send(
    solver: Solver, channel: Connection, folder: Path, instance: object, run: int, job: Job
) -> None:
    if job.memory_limit is not None:
        kernel.limit_memory(job.memory_limit)
    started, cpu_at_start = time.monotonic(), _cpu_seconds()
    channel.send(Started(started))
    claim, cause, note = None, Cause.RETURNED, ""
    try:
        claim = solver.solve(instance, job, folder, lambda c: _send(channel, Incumbent(run, c)))
        if not isinstance(claim, Claim):
            raise PacelineError(f"the solver returned {claim!r}, not a Claim")
    except Exception as error:
        claim, (cause, note) = None, _blame(error)
    seconds = time.monotonic() - started
    kernel.flush_output()
    _send(channel, End(run, cause, seconds, _cpu_seconds() - cpu_at_start, claim, note))


def _send(channel: Connection, event: Incumbent | End) -> None:
    # A solution may be of a class that only the caller's script defines.
    channel.send_bytes(cloudpickle.dumps(event))


def _blame(error: Exception) -> tuple[Cause, str]:
    match error:
        case InstanceError():
            return Cause.REFUSED, str(error)
        case SeatRefusedError():
            return Cause.NO_SEAT, str(error)
        case PacelineError():
            return Cause.CRASHED, str(error)
        case MemoryError():
            return Cause.CRASHED, "the run ran out of memory"
    traceback.print_exception(error)  # into the run's log
    return Cause.CRASHED, f"{type(error).__name__}: {error}"


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
