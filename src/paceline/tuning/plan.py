"""All that decides the course of a tuning."""

import hashlib
import os
import pickle
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path

from paceline.arena import name_of
from paceline.errors import InstanceError
from paceline.lineup import Lineup
from paceline.problems.base import Reader
from paceline.racing import Terms
from paceline.records import Config
from paceline.solvers.command.target_runner import Listing
from paceline.solvers.registry import SolverChoice
from paceline.store import Purpose
from paceline.tuning.race import Method
from paceline.tuning.scoring import Scoring


@dataclass(frozen=True, slots=True)
class Plan:
    solver: SolverChoice
    instances: Sequence[object]
    test: Sequence[object]
    budget: int | None
    seed: int
    cores: int | None
    deterministic: bool = False
    starts: Sequence[Config] = ()  # beside the defaults
    method: Method | None = None  # by default these two follow the solver's aim
    scoring: Scoring | None = None
    directory: Path = Path()  # where a target runner looks for the instances that it is told

    def digest(self, lineup: Lineup, terms: Terms, threads: int) -> str:
        """Equal for two calls that ask for the same search. Stores hold it: keep it stable."""
        members = [(each.fixed, each.installation) for each in lineup.members.values()]
        facts = (
            (lineup.space.parameters, members, terms, threads),
            (self.budget, self.seed, self.deterministic, self.starts, self.method, self.scoring),
            [_identity(source) for source in self.instances],
        )
        return _hashed(facts)

    def contents(self, reader: Reader) -> dict[Purpose, str]:
        """A digest of all that the training instances hold, and one for the test instances."""
        return {
            Purpose.TUNING: _hashed([self._content(each, reader) for each in self.instances]),
            Purpose.TEST: _hashed([self._content(each, reader) for each in self.test]),
        }

    def _content(self, source: object, reader: Reader) -> object:
        path = self.directory / source.words[0] if isinstance(source, Listing) else source
        with suppress(OSError, InstanceError):
            if not isinstance(path, str | os.PathLike):
                return _identity(reader.convert(source))  # a library's own model may not pickle
            if Path(path).is_file():  # reading a pipe would use it up
                with Path(path).open("rb") as file:
                    return label(source), hashlib.file_digest(file, "sha256").hexdigest()
        return label(source)


def label(source: object) -> str:
    """What an instance is called in the store."""
    return source.text if isinstance(source, Listing) else name_of(source)


def _hashed(facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def _identity(source: object) -> object:
    if isinstance(source, str | os.PathLike):
        with suppress(OSError):
            return label(source), Path(source).stat().st_size
    elif not isinstance(source, Listing):
        # A model in memory has no name of its own. Its fields leave out what it has cached.
        parts = (
            [getattr(source, f.name) for f in fields(source)] if is_dataclass(source) else source
        )
        with suppress(pickle.PicklingError, TypeError, AttributeError):
            return hashlib.sha256(pickle.dumps(parts)).hexdigest()
    return label(source)
