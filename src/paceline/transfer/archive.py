"""Instances seen before, each with its best config, and what they suggest for a new one."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from paceline.errors import UsageError
from paceline.records import Config, Effect, Features, Value
from paceline.space import Categorical, Space
from paceline.space.parameters import Parameter
from paceline.textfiles import read_text

SHIPPED = Path(__file__).parent / "shipped"

UNKNOWN_GAP = 1 / 3  # the mean gap between two random ranks, charged for a missing feature
NARROWEST_REACH = 0.02
OUT_OF_RANGE_SHARE = 0.25
SPACING_SAMPLE = 200
MOST_FEATURES = 256  # examples that each bring their own would make a table beyond any memory

Floats = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Example:
    source: str  # the family, stream or instance that it comes from
    group: str  # examples of one kind of problem share it, and are left out together
    features: Features
    config: Config  # the best one known, as changes from the solver's defaults
    speedup: float | None = None  # over the defaults, if it was measured
    races: int = 0  # how many stand behind it
    effects: tuple[Effect, ...] = ()  # of single changes, where a model has estimated them
    version: str = ""  # of the solver, unless the whole archive has one


@dataclass(frozen=True, slots=True)
class Neighbour:
    example: Example
    distance: float  # 0 for equal features, about 1/3 for unrelated ones, at most 1
    weight: float  # the weights of a ranking add up to 1


@dataclass(frozen=True, slots=True)
class Suggestion:
    config: Config
    neighbours: list[Neighbour]  # every example, the nearest first
    outside: bool


class Archive:
    """One solver's examples.

    Features are compared by their rank among the examples, so that neither their units nor their
    outliers matter. A feature that the instance lacks, or that no example has, is left aside.
    """

    def __init__(self, examples: Iterable[Example], version: str = "") -> None:
        self.examples = tuple(examples)
        self.version = version  # of the solver that the examples were measured with
        uses = Counter(name for example in self.examples for name in example.features)
        self.names = sorted(name for name, _ in uses.most_common(MOST_FEATURES))

    def row(self, features: Mapping[str, float]) -> Floats:
        """The features in the order of `names`, with NaN for the unknown ones."""
        return np.array([features.get(name, np.nan) for name in self.names], np.float64)

    @cached_property
    def table(self) -> Floats:
        rows = [self.row(example.features) for example in self.examples]
        return np.array(rows).reshape(len(rows), len(self.names))

    def rank(self, features: Mapping[str, float]) -> list[Neighbour]:
        """Every example, the most similar first.

        The further off the nearest one is, the more evenly the weight is spread: a strange
        instance gets the advice of many examples, and one without features that of all.
        """
        if not self.examples:
            return []
        distances = self._distances(self._ranks(self.row(features)[None])[0])
        nearest = distances.min()
        weights = np.exp((nearest - distances) / max(nearest / 2, NARROWEST_REACH))
        weights /= weights.sum()
        return [
            Neighbour(self.examples[place], float(distances[place]), float(weights[place]))
            for place in np.argsort(distances, kind="stable")
        ]

    def is_outside(self, features: Mapping[str, float]) -> bool:
        """Whether the instance is unlike all that was seen, or cannot be compared with it.

        It is unlike them if a quarter of its features lie beyond the examples' range, or if it
        is further from its nearest example than any example is from its own.
        """
        row = self.row(features)
        # A feature that few examples have says little of the range.
        known = ~np.isnan(row) & (2 * np.isnan(self.table).sum(axis=0) <= len(self.examples))
        if not known.any():
            return True
        low, high = np.nanmin(self.table, axis=0), np.nanmax(self.table, axis=0)
        with np.errstate(over="ignore"):  # an infinite margin is as good as a huge one
            margin = (high - low) / 10
            beyond = (row < low - margin) | (row > high + margin)
        nearest = self._distances(self._ranks(row[None])[0]).min()
        return bool(beyond[known].mean() > OUT_OF_RANGE_SHARE or nearest > self._spacing)

    def suggest(self, features: Mapping[str, float], space: Space) -> Suggestion:
        """The neighbours' weighted median of each ordered parameter, and their vote on the rest."""
        neighbours = self.rank(features)
        return Suggestion(blend(neighbours, space), neighbours, self.is_outside(features))

    def _ranks(self, rows: Floats) -> Floats:
        ranks = np.full(rows.shape, np.nan)
        for place, column in enumerate(self.table.T):
            seen = np.sort(column[~np.isnan(column)])
            below = seen.searchsorted(rows[:, place], "left")
            up_to = seen.searchsorted(rows[:, place], "right")
            ranks[:, place] = (below + up_to) / (2 * len(seen))
        return np.where(np.isnan(rows), np.nan, ranks)

    @cached_property
    def _table_ranks(self) -> Floats:
        return self._ranks(self.table)

    def _distances(self, ranks: Floats) -> Floats:
        known = ~np.isnan(ranks)
        if not known.any():
            return np.full(len(self.examples), UNKNOWN_GAP)
        gaps = abs(self._table_ranks[:, known] - ranks[known])
        # All that an example lacks counts as one feature at most, or it would drown out the rest.
        lacking, shared = np.isnan(gaps).mean(axis=1), (~np.isnan(gaps)).sum(axis=1)
        return np.asarray((np.nansum(gaps, axis=1) + lacking * UNKNOWN_GAP) / (shared + lacking))

    @cached_property
    def _spacing(self) -> float:
        """The greatest distance from an example to the nearest other one."""
        sample = self._table_ranks[:: len(self.examples) // SPACING_SAMPLE + 1]
        return max(float(np.sort(self._distances(ranks))[:2].max()) for ranks in sample)

    def save(self, path: Path) -> None:
        """Write JSON, with one example a line."""
        lines = ",\n".join(json.dumps(asdict(each), allow_nan=False) for each in self.examples)
        text = f'{{"version": {json.dumps(self.version)}, "examples": [\n{lines}\n]}}\n'
        path.write_text(text, encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> "Archive":
        """Read what `save` writes, checking every type, or raise UsageError."""
        import msgspec

        try:
            saved = msgspec.json.decode(read_text(path), type=_Saved)
        except (msgspec.DecodeError, RecursionError) as error:
            raise UsageError(f"{path}: not an archive that paceline wrote: {error}") from error
        return cls(saved.examples, saved.version)

    @classmethod
    def shipped(cls, solver: str) -> "Archive":
        """The archive that comes with paceline, which is empty for a solver that has none."""
        path = SHIPPED / f"{solver}.json"
        return cls.load(path) if path in SHIPPED.glob("*.json") else cls([])


@dataclass(frozen=True, slots=True)
class _Saved:
    version: str
    examples: list[Example]


def blend(neighbours: Sequence[Neighbour], space: Space) -> Config:
    """The config in the middle of the neighbours' ones or, if that is forbidden, the nearest's."""
    configs = [(space.repair(each.example.config), each.weight) for each in neighbours]
    allowed = [(config, weight) for config, weight in configs if config is not None]
    middle = {}
    for name, parameter in space.parameters.items():
        votes: dict[Value, float] = defaultdict(float)
        for config, weight in allowed:
            if name in config:
                votes[config[name]] += weight
        if votes:
            middle[name] = _middle(parameter, votes)
    blended = space.repair(middle)
    return allowed[0][0] if blended is None else blended


def _middle(parameter: Parameter, votes: Mapping[Value, float]) -> Value:
    if isinstance(parameter, Categorical):
        return max(votes, key=votes.__getitem__)
    values = sorted(votes, key=parameter.to_unit)
    reached = np.cumsum([votes[value] for value in values])
    return values[int(np.searchsorted(reached, reached[-1] / 2))]
