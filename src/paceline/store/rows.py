"""What the store holds. Its configs are changes from the stream's defaults."""

from dataclasses import dataclass, field
from enum import StrEnum

from paceline.records import Aim, Config, Race, Status


class Purpose(StrEnum):
    """Why a race was run."""

    ANSWER = "answer"  # a caller waited for it
    PRACTICE = "practice"  # idle cores tested challengers on an instance already answered
    TUNING = "tuning"  # a step of an offline tuning
    TEST = "test"  # a tuning's result against the defaults, on a test instance


@dataclass(frozen=True, slots=True)
class StreamRow:
    """A stream or a tuning, as of its latest race."""

    name: str
    solver: str  # its name, or several joined by commas
    policy: str
    aim: Aim = Aim.RUNTIME
    version: str = ""  # the solver's
    defaults: Config = field(default_factory=dict)  # in full
    champion: Config = field(default_factory=dict)
    champion_solver: str = ""  # as `--solver` takes it; empty for a solver written in Python
    champion_settings: Config = field(default_factory=dict)  # in full, in that solver's names


@dataclass(frozen=True, slots=True)
class RaceRow:
    """A race, and the answer that came of it. An instance that could not be read has no runs."""

    instance: str
    status: Status
    seconds: float  # that the caller waited
    race: Race
    at: float  # Unix time
    champion: Config = field(default_factory=dict)  # after this race
    objective: float | None = None
    bound: float | None = None
    checked: tuple[str, ...] = ()
    note: str = ""  # the cause of an error, or a claim that was left unconfirmed
    plain_seconds: float | None = None  # of the plain solver on this instance, if measured apart
    purpose: Purpose = Purpose.ANSWER
