"""What every track offers. The rules of a race are not here but in `paceline.racing`."""

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Protocol

from paceline.problems.base import Instance
from paceline.records import Claim, Config
from paceline.solvers.base import Installation, Job, Solver


class Cause(Enum):
    """Why a run ended."""

    RETURNED = auto()  # by itself, with a claim
    STOPPED = auto()  # because it was told to
    CRASHED = auto()  # by an exception, a signal or an exit without a claim
    REFUSED = auto()  # the solver does not take this instance
    NO_SEAT = auto()  # the licence had no seat for it
    CUT_OFF = auto()  # its machine went away


@dataclass(frozen=True, slots=True)
class Incumbent:
    """A run holds a new solution, and goes on."""

    run: int
    claim: Claim


@dataclass(frozen=True, slots=True)
class End:
    """A run is over. Every run that is started ends exactly once."""

    run: int
    cause: Cause
    seconds: float  # from the run's own start, by the clock of the machine that ran it
    cpu_seconds: float = 0.0
    claim: Claim | None = None
    note: str = ""


Event = Incumbent | End


class Heat(Protocol):
    """The runs on one instance, as a track holds them. One thread at a time drives a heat."""

    def now(self) -> float:
        """Seconds on a monotonic clock, which is a simulated one on a simulated track."""

    def start(self, solver: Solver, job: Job) -> int:
        """Start a run and return its number. Runs are numbered from 0."""

    def stop(self, run: int, after: float = 0.0) -> None:
        """End a run once it has had `after` seconds of its own time. This does not wait."""

    def next_event(self, timeout: float | None) -> Event | None:
        """Wait for an event. None means that the time is up or that `interrupt` was called."""

    def interrupt(self) -> None:
        """Wake `next_event`. Any thread may call this."""

    def keep(self, run: int, destination: Path) -> None:
        """Copy a run's log and files into the folder `destination`."""

    def close(self) -> None:
        """End every run that is left, and remove the scratch files."""


class Track(Protocol):
    """Where races are run. Several threads may each have a heat open."""

    def install(self, solver: Solver, settings: Config) -> Installation:
        """Get ready to run `solver`, or raise UsageError."""

    def heat(self, instance: Instance) -> Heat: ...

    def close(self) -> None: ...
