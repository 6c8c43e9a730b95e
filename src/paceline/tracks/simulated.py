"""A heat on a virtual clock: runs are recorded one at a time, and played back side by side."""

import math
import threading
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from paceline.records import Claim
from paceline.solvers.base import Job, Solver
from paceline.tracks.base import Cause, End, Event, Incumbent


@dataclass(frozen=True, slots=True)
class Trace:
    """What a run did, by its own clock. If it was STOPPED, nothing is known beyond `seconds`."""

    cause: Cause
    seconds: float
    claim: Claim | None = None
    note: str = ""
    incumbents: tuple[tuple[float, Claim], ...] = ()

    def covers(self, seconds: float) -> bool:
        return self.cause is not Cause.STOPPED or self.seconds >= seconds


@dataclass(slots=True)
class _Playback:
    number: int
    solver: Solver
    job: Job
    start: float
    allowed: float = math.inf  # of its own time
    trace: Trace = Trace(Cause.STOPPED, -math.inf)
    reported: float = -math.inf  # when its last incumbent was played

    def upcoming(self) -> tuple[float, Event] | None:
        """Its next event, with its own time of it, if the trace tells."""
        trace = self.trace
        for seconds, claim in trace.incumbents:
            if self.reported < seconds <= self.allowed:
                return seconds, Incumbent(self.number, claim)
        if trace.cause is not Cause.STOPPED and trace.seconds <= self.allowed:
            return trace.seconds, self._end(trace.cause, trace.seconds, trace.claim, trace.note)
        if trace.covers(self.allowed):
            return self.allowed, self._end(Cause.STOPPED, self.allowed, None, "")
        return None

    def claim_time(self) -> float:
        """When it returns a claim, by the heat's clock, as far as is known."""
        returns = self.trace.cause is Cause.RETURNED and self.trace.seconds <= self.allowed
        return self.start + self.trace.seconds if returns else math.inf

    def _end(self, cause: Cause, seconds: float, claim: Claim | None, note: str) -> End:
        return End(self.number, cause, seconds, seconds * self.job.threads, claim, note)


class SimulatedHeat(ABC):
    """Gives every run a core of its own, but records it only as far as it can matter.

    That is up to the first claim of any run. If the race goes on after that claim, the runs that
    were capped are recorded again for longer.
    """

    def __init__(self) -> None:
        self._now = 0.0
        self._started = 0
        self._live: dict[int, _Playback] = {}
        self._interrupted = threading.Event()

    @abstractmethod
    def record(self, run: int, solver: Solver, job: Job, cap: float) -> Trace:
        """Make a run to its end, or for `cap` seconds, which may be infinite."""

    def promise(self, job: Job) -> float:
        """Runs are recorded in falling order of this. A quick one first caps the others soonest."""
        return 0.0

    def now(self) -> float:
        return self._now

    def start(self, solver: Solver, job: Job) -> int:
        number, self._started = self._started, self._started + 1
        self._live[number] = _Playback(number, solver, job, self._now)
        return number

    def stop(self, run: int, after: float = 0.0) -> None:
        if playback := self._live.get(run):
            playback.allowed = min(playback.allowed, max(after, self._now - playback.start))

    def next_event(self, timeout: float | None) -> Event | None:
        deadline = math.inf if timeout is None else self._now + timeout
        self._record_until(deadline)
        if self._interrupted.is_set():
            self._interrupted.clear()
            return None
        upcoming = [(run, *known) for run in self._live.values() if (known := run.upcoming())]
        first = min(upcoming, key=lambda item: item[0].start + item[1], default=None)
        if first is None or first[0].start + first[1] > deadline:
            self._now = deadline if timeout is not None else self._now
            return None
        run, seconds, event = first
        self._now = max(self._now, run.start + seconds)
        run.reported = seconds
        if isinstance(event, End):
            del self._live[run.number]
        return event

    def _record_until(self, deadline: float) -> None:
        horizon = min([deadline, *(run.claim_time() for run in self._live.values())])
        for run in sorted(self._live.values(), key=lambda run: -self.promise(run.job)):
            cap = min(horizon - run.start, run.allowed)
            if not run.trace.covers(cap) and not self._interrupted.is_set():
                run.trace = self.record(run.number, run.solver, run.job, cap)
                horizon = min(horizon, run.claim_time())

    def interrupt(self) -> None:
        self._interrupted.set()

    def keep(self, run: int, destination: Path) -> None:
        destination.mkdir(parents=True, exist_ok=True)

    def close(self) -> None:
        self._live.clear()
