"""What earlier streams suggest for a new one: the one way of transfer, for every solver."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from paceline.policies.advice import Advice, Lesson
from paceline.records import Config, Effect, Value, config_key
from paceline.space import Space
from paceline.transfer.archive import Archive, Example, Neighbour, Suggestion, blend

SHIPPED, STREAM, IMPORTED = "shipped", "stream", "imported"

Effects = dict[tuple[str, Value], float]

_NEAREST_CONFIGS = 4
_MOST_LESSONS = 12
_RACES_FOR_HALF_WEIGHT = 20
_CLEAR_EFFECT = 0.015  # in log time
_REINFORCEMENT = 2.0
# A suggestion runs without the defaults beside it only if it comes from this near, from this many
# races, and with this speed-up.
_SAFE_DISTANCE, _SAFE_RACES, _SAFE_SPEEDUP = 0.1, 30, 1.5


@dataclass(frozen=True, slots=True)
class Known:
    """An example, with the solver that it is for and where it came from."""

    solver: str
    origin: str
    example: Example


class Experience:
    """Examples for any number of solvers."""

    def __init__(self, known: Iterable[Known] = ()) -> None:
        self.known = tuple(known)

    @classmethod
    def shipped(cls, solvers: Iterable[str], leave_out: Collection[str] = ()) -> Self:
        """What comes with paceline, less the examples from the groups of families `leave_out`."""
        archives = {solver: Archive.shipped(solver) for solver in solvers}
        return cls(
            Known(solver, SHIPPED, replace(example, version=archive.version))
            for solver, archive in archives.items()
            for example in archive.examples
            if example.group not in leave_out
        )

    def archive(self, solver: str) -> Archive:
        return Archive(known.example for known in self.known if known.solver == solver)

    def suggest(self, solver: str, space: Space, features: Mapping[str, float]) -> Suggestion:
        """The changes that the examples agree on or, if they agree on none, their vote.

        A champion carries many changes that do nothing for it, and may harm another stream.
        """
        archive = self.archive(solver)
        neighbours = archive.rank(features)
        weights = [each.weight * _evidence(each.example) for each in neighbours]
        total = sum(weights)
        neighbours = [
            replace(each, weight=weight / total)
            for each, weight in zip(neighbours, weights, strict=True)
        ]
        if not neighbours:
            return Suggestion(space.default, [], outside=True)
        config = _helpful(_consensus(neighbours), space) or blend(neighbours, space)
        return Suggestion(config, neighbours, archive.is_outside(features))

    def advise(self, solver: str, space: Space, features: Mapping[str, float]) -> Advice:
        """Every config is valid in `space`, whatever space the examples came from."""
        suggestion = self.suggest(solver, space, features)
        best = sorted(suggestion.neighbours, key=lambda each: -each.weight)
        repaired = [space.repair(each.example.config) for each in best[:_NEAREST_CONFIGS]]
        configs = {config_key(c): c for c in (suggestion.config, *repaired) if c is not None}
        configs.pop(config_key(space.default), None)
        taught = [each for each in best if each.example.effects][:_MOST_LESSONS]
        consensus = _consensus(taught)
        return Advice(
            list(configs.values()),
            [(each.weight, _reinforced(each.example.effects, consensus)) for each in taught],
            _safe(suggestion.neighbours[0], space) if best and features else None,
        )


def example_of(source: str, lesson: Lesson, version: str, group: str | None = None) -> Example:
    return Example(
        source,
        group or source,
        lesson.features,
        lesson.config,
        lesson.speedup,
        lesson.races,
        lesson.effects,
        version,
    )


def _consensus(neighbours: Sequence[Neighbour]) -> Effects:
    """The weighted mean of each effect, where it stands out from the noise."""
    taught = [each for each in neighbours if each.example.effects]
    total = sum(each.weight for each in taught) or 1.0
    means: Effects = defaultdict(float)
    for each in taught:
        for name, value, effect in each.example.effects:
            means[name, value] += effect * each.weight / total
    return {change: mean for change, mean in means.items() if abs(mean) >= _CLEAR_EFFECT}


def _helpful(consensus: Effects, space: Space) -> Config | None:
    """The defaults with each parameter at its most helpful value, if any helps."""
    worst_first = sorted(consensus, key=lambda change: -consensus[change])
    config = space.repair(dict(change for change in worst_first if consensus[change] < 0))
    return None if config == space.default else config


def _reinforced(effects: Sequence[Effect], consensus: Effects) -> list[Effect]:
    """Each stream's model shrinks its effects toward 0. What several agree on is larger."""
    own = {(name, value): effect for name, value, effect in effects}
    return [
        (*change, own.get(change, 0.0) + _REINFORCEMENT * consensus.get(change, 0.0))
        for change in own | consensus
    ]


def _evidence(example: Example) -> float:
    """A tuned example that counts no races is taken at its word."""
    return example.races / (example.races + _RACES_FOR_HALF_WEIGHT) if example.races else 1.0


def _safe(nearest: Neighbour, space: Space) -> Config | None:
    example = nearest.example
    strong = example.races >= _SAFE_RACES and (example.speedup or 0.0) >= _SAFE_SPEEDUP
    return space.repair(example.config) if strong and nearest.distance <= _SAFE_DISTANCE else None
