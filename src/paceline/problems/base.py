"""What every kind of problem offers."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from paceline.records import Features, Sense, Value


@dataclass(frozen=True, slots=True)
class Checked:
    """A solution has passed the check."""

    objective: float | None  # recomputed; None where the problem has none that we can compute
    parts: tuple[str, ...]  # exactly what was verified, such as ("rows", "bounds")


class Instance(Protocol):
    """A parsed instance. It is pickled to each run, and checks without any solver's code.

    If it has a `note`, its answer carries that.
    """

    @property
    def sense(self) -> Sense: ...

    def check(self, solution: Any, tolerance: float) -> Checked:
        """Verify a solution, or raise SolutionError naming the first thing that it breaks."""

    def features(self) -> Features:
        """Cheap numbers that describe the instance. Their cost is bounded whatever its size."""

    def values(self, solution: Any) -> Mapping[str, Value]:
        """The solution by variable name."""

    def duals(self, duals: Any) -> Mapping[str, float]:
        """A claim's duals by row name."""

    def write_solution(self, solution: Any, stem: Path) -> Path:
        """Write the field's usual solution file, named `stem` plus a suffix, and return it."""

    def read_solution(self, path: Path) -> Any:
        """Read what `write_solution` writes, or raise UsageError."""


class Reader(Protocol):
    """Turns what a user gives into an instance. It is pickled to a process of its own."""

    @property
    def suffixes(self) -> tuple[str, ...]:
        """Of the files to take from a folder, in lower case. Empty means every file."""

    def warm(self) -> None:
        """Do the slow imports, so that no instance waits for them."""

    def read(self, path: Path) -> Instance:
        """Parse a file, or raise InstanceError with the file and the cause."""

    def convert(self, model: object) -> Instance:
        """Take an in-memory model, in the caller's process, or raise InstanceError."""
