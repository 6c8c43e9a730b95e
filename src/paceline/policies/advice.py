"""What one stream hands to another: a policy's lesson, and the advice made from many."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from paceline.records import Config, Effect, Entry, Features


@dataclass(frozen=True, slots=True)
class Lesson:
    features: Features  # of a typical instance
    config: Config  # the champion, as changes from the defaults
    speedup: float  # of the champion over the defaults, as the model estimates it
    races: int
    effects: tuple[Effect, ...]


@dataclass(frozen=True, slots=True)
class Advice:
    """What earlier streams suggest for an instance."""

    configs: Sequence[Config] = ()  # worth racing, the most promising first
    effects: Sequence[tuple[float, Sequence[Effect]]] = ()  # of each stream, with its weight
    safe: Config | None = None  # has such evidence that it may run without the defaults beside it


@runtime_checkable
class Teachable(Protocol):
    """A policy that takes part in experience and in idle practice."""

    def advise(self, advice: Advice) -> None:
        """Take this as the prior. The policy's own results soon outweigh it."""

    def lesson(self) -> Lesson | None:
        """What has been learned, if anything."""

    def challengers(self, features: Mapping[str, float], count: int) -> list[Entry]:
        """Entries to test against the champion's known time."""
