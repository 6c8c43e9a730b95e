"""What is asked of a run and what comes back: the values that every part shares."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from typing import Any

Value = bool | int | float | str
Config = dict[str, Value]
"""A value for each active parameter. An inactive parameter is absent."""
Features = dict[str, float]
"""Named, finite numbers that describe an instance. An unknown feature is absent."""
Effect = tuple[str, Value, float]
"""A parameter, a value, and what that value adds to log time, against the parameter's default."""


class Status(StrEnum):
    OPTIMAL = "optimal"
    FEASIBLE = "feasible"
    INFEASIBLE = "infeasible"
    UNBOUNDED = "unbounded"
    TIMEOUT = "timeout"
    ERROR = "error"


class Aim(StrEnum):
    RUNTIME = "runtime"  # the first run to finish wins
    QUALITY = "quality"  # every run uses its whole budget, and the best objective wins


class Sense(IntEnum):
    """Multiplying an objective by its sense gives a cost, where less is always better."""

    MIN = 1
    MAX = -1


@dataclass(frozen=True, slots=True)
class Entry:
    """What a policy enters in a race."""

    config: Config
    seed: int
    threads: int = 1
    relief: "Relief | None" = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Relief:
    """If a race is still on after so many seconds, `entry` takes over a run's cores."""

    after: float
    entry: Entry


@dataclass(frozen=True, slots=True)
class Claim:
    """What a run says, before the referee has looked at it.

    A run that was cut short claims FEASIBLE if it holds a solution, and TIMEOUT if not.
    """

    status: Status
    solution: Any = None  # in the form that the instance's `check` takes
    objective: float | None = None
    bound: float | None = None
    duals: Any = None  # of an LP: one for each row, as d(objective) / d(right-hand side)
    checked: tuple[str, ...] = ()  # what a user's own checker has verified
    nodes: int | None = None  # of its search tree, where the solver counts them


class Ending(StrEnum):
    FINISHED = "finished"  # its result stands
    STOPPED = "stopped"  # it would have needed more than its `seconds`
    FAILED = "failed"  # it crashed, said nothing, or gave a solution that does not check
    VOID = "void"  # a checked solution contradicts its claim
    LOST = "lost"  # it lost its licence seat or its machine, which says nothing of its config


@dataclass(frozen=True, slots=True)
class Run:
    """How one entry fared."""

    entry: Entry
    ending: Ending
    seconds: float  # from the run's own start
    cpu_seconds: float = 0.0
    objective: float | None = None  # of its best checked solution
    bound: float | None = None
    note: str = ""  # why it failed, was void or was lost; or else RESERVE, if it was one


RESERVE = "it took over in mid-race"


@dataclass(frozen=True, slots=True)
class Race:
    """All that a policy may learn from: the runs made side by side on one instance."""

    runs: tuple[Run, ...]
    winners: tuple[int, ...]  # positions in `runs`: several in a tie, none without a result
    features: Mapping[str, float] = field(default_factory=dict)
    sense: Sense = Sense.MIN


def config_key(config: Config) -> frozenset[tuple[str, Value]]:
    """A hashable form that is equal for equal configs. Unlike a tuple, it is hashed only once."""
    return frozenset(config.items())
