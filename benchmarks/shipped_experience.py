"""Rebuild the experience that ships with paceline, from generated instances alone.

python -m benchmarks.shipped_experience [SOLVER...] [--effort 2]

Each family is learned from nothing, so that leaving one out leaves no trace of it. Runs are made
one at a time and timed in CPU seconds. Unlike in a race, a challenger may finish after the
champion, which tells the model by how much it lost.
"""

import math
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import cyclopts
import msgspec
import numpy as np

from benchmarks import ledger
from paceline.arena import Arena
from paceline.policies.base import Rules
from paceline.policies.champion import Champion
from paceline.problems.families import FAMILIES
from paceline.records import Ending, Race, Run
from paceline.solvers.base import Job
from paceline.tracks.base import Cause
from paceline.tracks.local import LocalTrack
from paceline.tracks.serial import SerialTrack
from paceline.transfer.archive import SHIPPED, Archive, Example
from paceline.transfer.experience import example_of

# CPU seconds for each family, and the kind of family.
EFFORT = {
    "highs": (40, "mip"),
    "cplex": (28, "mip"),
    "scip": (28, "mip"),
    "cadical": (20, "sat"),
    "cpsat": (15, "mip"),
}
WIDTH = 8
CHAMPION_SECONDS = 0.07  # sizes drift until the champion needs about this long
LONGEST_SECONDS = 1.5
PATIENCE = 1.4  # times the champion's time, for a challenger
TEST_SHARE = 0.12  # of the effort, for measuring the champion against the defaults
SMALLEST_EFFECT = 0.004
SEED = 4242


class School:
    """Makes instances of one family, and runs configs on them."""

    def __init__(self, arena, family, folder):
        self._arena, self._family = arena, FAMILIES[family]
        self._file = Path(folder, f"instance{self._family.suffix}")
        self._rng = np.random.default_rng(SEED)
        self.scale, self.largest_scale, self.spent = 0.7, 2.0, 0.0

    def next_instance(self):
        means = {
            name: max(2, round(size * self.scale)) for name, size in self._family.sizes.items()
        }
        sizes = self._family.draw_sizes(self._rng, means, 0.05)
        self._file.write_bytes(self._family.make(self._rng, **sizes))
        return self._arena.take(self._file)

    def run(self, instance, config, cap):
        solver, settings = self._arena.lineup.resolve(config)
        job = Job(settings, int(self._rng.integers(1000)), gap=self._arena.lineup.gap)
        with closing(self._arena.track.heat(instance)) as heat:
            trace = heat.record(0, solver, job, cap)
        self.spent += trace.seconds + 0.01
        return trace

    def lesson_race(self, instance, features, entries):
        """None if the instance is too hard, or too large for the solver's licence."""
        first = self.run(instance, entries[0].config, LONGEST_SECONDS)
        if first.cause is Cause.REFUSED:
            self.scale = self.largest_scale = 0.9 * self.scale
            return None
        step = np.clip(0.08 * math.log(CHAMPION_SECONDS / (first.seconds + 1e-3)), -0.15, 0.08)
        self.scale = min(self.scale * math.exp(step), self.largest_scale)
        if first.cause is not Cause.RETURNED or first.seconds > 6 * CHAMPION_SECONDS:
            return None
        cap = PATIENCE * first.seconds + 0.005
        traces = [first, *(self.run(instance, entry.config, cap) for entry in entries[1:])]
        runs = [
            Run(entry, _ending(trace, first), trace.seconds)
            for entry, trace in zip(entries, traces, strict=True)
        ]
        finished = [place for place, run in enumerate(runs) if run.ending is Ending.FINISHED]
        return Race(tuple(runs), (min(finished, key=lambda p: runs[p].seconds),), features)

    def speedup(self, config, seconds):
        """Total time of the defaults over that of `config`, on new instances."""
        totals, until = np.zeros(2), self.spent + seconds
        while self.spent < until:
            instance, _ = self.next_instance()
            pair = self._arena.lineup.space.default, config
            totals += [self.run(instance, each, LONGEST_SECONDS).seconds + 1e-3 for each in pair]
        return float(totals[0] / totals[1])


def _ending(trace, reference):
    if trace.cause is Cause.STOPPED:
        return Ending.STOPPED
    ours, theirs = trace.claim, reference.claim
    agrees = ours and ours.status is theirs.status
    if agrees and math.isclose(
        ours.objective or 0, theirs.objective or 0, rel_tol=3e-4, abs_tol=1e-5
    ):
        return Ending.FINISHED
    return Ending.FAILED


def learn(arena, family, seconds):
    """The family's example, or None if the solver takes none of its instances."""
    space = arena.lineup.space
    policy = Champion(Rules(space, WIDTH, seed=SEED))
    with tempfile.TemporaryDirectory() as folder:
        school = School(arena, family, folder)
        while school.spent < (1 - TEST_SHARE) * seconds and school.scale > 0.2:
            instance, features = school.next_instance()
            if race := school.lesson_race(instance, features, policy.pick(features)):
                policy.learn(race)
        policy.pick(features)  # which names the champion
        if (lesson := policy.lesson()) is None:
            return None
        speedup = school.speedup(policy.champion, TEST_SHARE * seconds)
    lesson = replace(
        lesson,
        features={name: round(value, 4) for name, value in lesson.features.items()},
        speedup=round(speedup, 2),
        effects=tuple(each for each in lesson.effects if abs(each[2]) >= SMALLEST_EFFECT),
    )
    return example_of(family, lesson, version="", group=FAMILIES[family].group)


def rebuild(solver, effort):
    seconds, kind = EFFORT[solver]
    examples = []
    with (
        closing(SerialTrack(LocalTrack(), cpu=True)) as track,
        closing(Arena(solver, track=track)) as arena,
    ):
        learner = ledger.policy_version("champion")
        version = ledger.digest(arena.lineup.version, learner, effort * seconds)
        for family in (name for name, each in FAMILIES.items() if each.kind == kind):
            path = ledger.CACHE / "experience" / f"{solver}-{family}.json"
            kept = ledger.recall(path, version) or ledger.keep(
                path, version, [msgspec.to_builtins(learn(arena, family, effort * seconds))]
            )
            if example := msgspec.convert(kept[0], Example | None):
                examples.append(example)
                print(f"{solver}, {family}: {example.speedup}x, {example.races} races", flush=True)
        Archive(examples, arena.lineup.version).save(SHIPPED / f"{solver}.json")


def main(*solvers: str, effort: float = 1.0):
    """Rebuild the shipped experience of these solvers, with `effort` times the usual CPU time."""
    for solver in solvers or EFFORT:
        rebuild(solver, effort)


if __name__ == "__main__":
    cyclopts.run(main)
