"""A stream whose instances are the rows of a table."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import cast

import numpy as np

from paceline.lineup import Lineup
from paceline.policies.base import PolicyFactory, Rules
from paceline.problems.base import Instance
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
    reader = None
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
) -> Iterator[Replayed]:
    """Race on each row. The policy learns the winner's time, and that the others took longer."""
    track = TableTrack(table.configs, cutoff)
    lineup = Lineup([cast(Solver, _RecordedSolver(table.space(seed)))], track)
    learner = policy(Rules(lineup.space, cores, seed=seed))
    count = len(table.instances)
    for row in np.random.default_rng([seed, 2]).permutation(count) if shuffle else range(count):
        instance, features = (
            cast(Instance, RecordedInstance(table.seconds[row])),
            table.features[row],
        )
        with closing(track.heat(instance)) as heat:
            racing = Racing(heat, lineup, instance, Terms())
            verdict = racing.decide(learner.pick(features))
            learner.learn(racing.settle(features))
            winner = verdict.lane.entry if verdict.lane else None
            column = table.columns[track.column(winner.config)] if winner else None
            yield Replayed(table.instances[row], verdict.claim.status, heat.now(), winner, column)
