"""A stream whose instances are the rows of a table."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import cast

import numpy as np

from paceline.lineup import Lineup
from paceline.policies.base import PolicyFactory, Rules
from paceline.problems.base import Instance
from paceline.problems.opaque import OpaqueReader
from paceline.racing import Racing, Terms
from paceline.records import Aim, Entry, Status
from paceline.replay.table import Table
from paceline.solvers.base import Solver
from paceline.space import Space
from paceline.tracks.table import RecordedInstance, TableTrack


@dataclass(frozen=True, slots=True)
class Replayed:
    """One race. If no run finished, it took the cutoff and has no winner."""

    instance: str
    status: Status
    seconds: float
    winner: Entry | None
    column: str | None  # the winner's


@dataclass(frozen=True, slots=True)
class _RecordedSolver:
    """The part of a solver that a lineup needs. It never reads or solves."""

    space: Space
    name = "recorded"
    reader = OpaqueReader()
    aim = Aim.RUNTIME
    parallel = False


def replay_table(
    table: Table,
    policy: PolicyFactory,
    *,
    cutoff: float,
    cores: int,
    seed: int = 0,
    shuffle: bool = False,
    relief: bool = False,
) -> Iterator[Replayed]:
    """Race on each row. The policy learns the winner's time, and that the others took longer.

    With `relief`, runs may be replaced in mid-race, and a race takes the winner's recorded time
    plus the time at which it was started.
    """
    track = TableTrack(table.configs, cutoff)
    lineup = Lineup([cast(Solver, _RecordedSolver(table.space(seed)))], track)
    learner = policy(Rules(lineup.space, cores, seed=seed, relief=relief))
    count = len(table.instances)
    for row in np.random.default_rng([seed, 2]).permutation(count) if shuffle else range(count):
        instance, features = (
            cast(Instance, RecordedInstance(table.seconds[row])),
            table.features[row],
        )
        with closing(track.heat(instance)) as heat:
            racing = Racing(heat, lineup, instance, Terms(cutoff if relief else None))
            verdict = racing.decide(learner.pick(features))
            learner.learn(racing.settle(features))
            seconds, name = heat.now(), table.instances[row]
        if verdict.lane is None or seconds >= cutoff:
            yield Replayed(name, Status.TIMEOUT, cutoff, None, None)
        else:
            column = table.columns[track.column(verdict.lane.entry.config)]
            yield Replayed(name, verdict.claim.status, seconds, verdict.lane.entry, column)
