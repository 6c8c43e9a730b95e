"""Instances that only the user's own solver understands. Nothing is checked for them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from paceline.errors import InstanceError, UsageError
from paceline.problems.base import Checked
from paceline.records import Features, Sense, Value


class Given(Protocol):
    """An instance, as a dataclass, that keeps what the user gave for the user's own solver."""

    @property
    def content(self) -> Any:
        """If this is a Path, a run on another machine gets a copy of that file in its place."""


@dataclass(frozen=True, slots=True)
class Opaque:
    """A file's absolute path, or any other object that can be pickled."""

    content: Any
    sense: Sense = Sense.MIN

    def check(self, solution: Any, tolerance: float) -> Checked:
        return Checked(objective=None, parts=())

    def features(self) -> Features:
        return {}

    def values(self, solution: Any) -> Mapping[str, Value]:
        return solution if isinstance(solution, Mapping) else {}

    def duals(self, duals: Any) -> Mapping[str, float]:
        return duals if isinstance(duals, Mapping) else {}

    def write_solution(self, solution: Any, stem: Path) -> Path:
        path = stem.with_name(f"{stem.name}.sol")
        path.write_text(f"{solution}\n", encoding="utf-8")
        return path

    def read_solution(self, path: Path) -> Any:
        raise UsageError(f"{path}: your own solver takes no starting solution; leave out --start")


@dataclass(frozen=True, slots=True)
class OpaqueReader:
    """Takes any file without parsing it, and any object as it is."""

    sense: Sense = Sense.MIN
    suffixes: tuple[str, ...] = ()

    def warm(self) -> None:
        """There is nothing to import."""

    def read(self, path: Path) -> Opaque:
        try:
            path.open("rb").close()
        except OSError as cause:
            raise InstanceError(f"{path}: {cause.strerror}") from cause
        # Runs have other working folders, and an absolute path never looks like an option.
        return self.convert(path.absolute())

    def convert(self, model: object) -> Opaque:
        return Opaque(model, self.sense)
