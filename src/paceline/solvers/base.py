"""What every solver offers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from paceline.errors import UsageError
from paceline.problems.base import Reader
from paceline.records import Aim, Claim, Config, Sense
from paceline.space import Space

Report = Callable[[Claim], None]
"""Hands the referee a FEASIBLE claim for a new incumbent, while the run goes on."""


@dataclass(frozen=True, slots=True)
class Job:
    """Everything that one run is told."""

    config: Config  # the user's pinned settings, and the raced values
    seed: int = 0  # in [0, 2**30)
    threads: int = 1
    time_limit: float | None = None  # seconds; always positive
    memory_limit: int | None = None  # bytes; the track enforces it
    gap: float = 0.0  # relative
    start: Any = None  # a checked solution to start from


@dataclass(frozen=True, slots=True)
class Installation:
    """What the installed release of a solver says of itself, under the user's settings."""

    version: str = ""
    missing: tuple[str, ...] = ()  # parameters of our space that this release does not have
    gap: float = 0.0  # its relative optimality gap
    tolerance: float = 1e-6  # its feasibility and integrality tolerance
    has_budget: bool = False  # whether a run that aims at quality ends without a time limit


class Solver(Protocol):
    """Turns a config and an instance into a claim.

    The object is pickled to a warm parent process. Only `warm` and `solve` run there, and only
    they may import the solver's library: some libraries cannot share a process.
    """

    @property
    def name(self) -> str: ...

    @property
    def space(self) -> Space: ...

    @property
    def reader(self) -> Reader: ...

    @property
    def aim(self) -> Aim: ...

    @property
    def parallel(self) -> bool:
        """Whether one run can use several threads."""

    def warm(self, settings: Config) -> Installation:
        """Load the library and check the user's `settings`, or raise UsageError.

        Runs are forked from this process afterwards, so it must start no thread and keep no
        licence.
        """

    def solve(self, instance: Any, job: Job, folder: Path, report: Report) -> Claim:
        """Make one run, in a process of its own that may be killed at any moment.

        `folder` is an empty scratch folder, apart from the file ``log`` that receives standard
        output and error. The caller gets the winner's folder. An exception fails the run:
        InstanceError says that no config could take this instance, and SeatRefusedError that
        the config is not to blame.
        """

    def read_settings(self, path: Path) -> Config:
        """Read a file in the solver's own settings format, or raise UsageError."""

    def write_settings(self, config: Config) -> str:
        """The text of a file in the solver's own settings format."""


@runtime_checkable
class Adjustable(Protocol):
    """A solver whose reader or space depends on the user's settings, such as an objective."""

    def with_settings(self, settings: Config) -> Solver: ...


@runtime_checkable
class Versatile(Protocol):
    """A solver with several methods for some instances, of which its defaults use only one."""

    def other_methods(self, features: Mapping[str, float]) -> list[Config]:
        """The changes to the defaults that choose each."""


def aim_and_sense(aim: Aim | str, sense: Sense | str) -> tuple[Aim, Sense]:
    """As users spell them for a solver of their own."""
    try:
        return Aim(aim.lower()), Sense[sense.upper()] if isinstance(sense, str) else Sense(sense)
    except (ValueError, KeyError, AttributeError) as cause:
        raise UsageError(
            f"aim is 'runtime' or 'quality' and sense is 'min' or 'max', not '{aim}' and '{sense}'"
        ) from cause


def adjusted(solver: Solver, settings: Config) -> Solver:
    return solver.with_settings(settings) if isinstance(solver, Adjustable) else solver
