"""Idle practice: while no instance waits, the cores test challengers on recent instances."""

import logging
import pickle
import tempfile
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import IO

import cloudpickle

from paceline.arena import Arena
from paceline.audit import Case, audit, refute
from paceline.cancel import Cancel
from paceline.errors import CancelledError
from paceline.ledger import Ledger, Record
from paceline.policies.base import Rules
from paceline.problems.base import Instance
from paceline.racing import Racing
from paceline.records import Aim, Config, Ending, Race, Run
from paceline.store import Purpose

log = logging.getLogger("paceline")

DEFAULT_DISK_BYTES = 1 << 28
_MOST_INSTANCES = 16
_RACES_AN_INSTANCE = 12  # so that a stream that stays idle does not heat the room for ever
_PAUSE_SECONDS = 0.01  # instances that come back to back leave no gap worth using
_AUDITS_A_CHAMPION = 2


@dataclass(slots=True)
class _Exercise:
    case: Case
    instance_file: IO[bytes]
    size: int
    to_beat: Run  # the best run on it so far
    races: int = 0
    audited: bool = False


class Practice:
    """Keeps recent instances in nameless files, of at most `disk_bytes` in all."""

    def __init__(self, arena: Arena, ledger: Ledger, rules: Rules, disk_bytes: int) -> None:
        self._arena, self._ledger, self._rules, self._disk_bytes = arena, ledger, rules, disk_bytes
        self._exercises: deque[_Exercise] = deque()
        self._audits: deque[Config] = deque(maxlen=8 * _AUDITS_A_CHAMPION)
        self._changed = threading.Condition()
        self._waiting = 0
        self._round: Cancel | None = None
        self._closed = False
        self._thread = threading.Thread(target=self._work, name="paceline-practice", daemon=True)
        self._thread.start()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop practising at once, until the block ends."""
        with self._changed:
            self._waiting += 1
            self._changed.notify_all()
        try:
            with self._changed:
                if self._round is not None:
                    self._round.set()
                self._changed.wait_for(lambda: self._round is None)
            yield
        finally:
            with self._changed:
                self._waiting -= 1
                self._changed.notify_all()

    def remember(self, case: Case, instance: Instance) -> None:
        """Call this while paused."""
        race = case.record.row.race
        if not race.winners or race.runs[race.winners[0]].ending is not Ending.FINISHED:
            return
        pickled = cloudpickle.dumps(instance)
        if len(pickled) > self._disk_bytes:
            return
        with self._changed, suppress(OSError):  # a full disk costs only practice
            kept = self._exercises
            while len(kept) == _MOST_INSTANCES or (
                sum(each.size for each in kept) + len(pickled) > self._disk_bytes
            ):
                kept.pop().instance_file.close()
            file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            if file.write(pickled) == len(pickled):
                kept.appendleft(_Exercise(case, file, len(pickled), race.runs[race.winners[0]]))

    def close(self) -> None:
        self._closed = True
        with self.paused():
            self._thread.join()
        for exercise in self._exercises:
            exercise.instance_file.close()

    def _work(self) -> None:
        while exercise := self._next():
            assert self._round is not None
            try:
                with suppress(CancelledError):
                    self._practise(exercise, self._round)
            except Exception:
                exercise.races = _RACES_AN_INSTANCE
                log.exception("practice on %s failed", exercise.case.record.row.instance)
            finally:
                with self._changed:
                    self._round = None
                    self._changed.notify_all()

    def _next(self) -> _Exercise | None:
        """Wait until the stream is idle and some instance is still worth practising on."""
        with self._changed:
            while not self._closed:
                open_ = [each for each in self._exercises if each.races < _RACES_AN_INSTANCE]
                if self._waiting or not open_:
                    self._changed.wait()
                elif not self._changed.wait(_PAUSE_SECONDS):
                    self._round = Cancel()
                    # Equal time for each, so that quick instances are raced more often.
                    return min(open_, key=lambda each: (each.races + 1) * each.to_beat.seconds)
        return None

    def _practise(self, exercise: _Exercise, cancel: Cancel) -> None:
        exercise.instance_file.seek(0)
        instance = pickle.loads(exercise.instance_file.read())
        if not self._needs_audit(exercise):
            self._race(exercise, instance, cancel)
            exercise.races += 1
            return
        audit(exercise.case, instance, self._arena, self._ledger, self._rules.cores, cancel)
        exercise.audited = True
        self._audits.append(exercise.to_beat.entry.config)

    def _needs_audit(self, exercise: _Exercise) -> bool:
        """A new champion's first answers are solved again, as its word is all that backs them."""
        config = exercise.to_beat.entry.config
        return (
            self._rules.aim is Aim.RUNTIME
            and not (exercise.audited or exercise.races)
            and config not in self._arena.lineup.defaults
            and config == self._ledger.champion
            and self._audits.count(config) < _AUDITS_A_CHAMPION
        )

    def _race(self, exercise: _Exercise, instance: Instance, cancel: Cancel) -> None:
        case, known = exercise.case, exercise.to_beat
        row, terms = case.record.row, case.terms
        entries = self._ledger.challengers(row.race.features, self._rules.width)
        if not (entries := [entry for entry in entries if entry != known.entry]):
            return
        if self._rules.aim is Aim.RUNTIME:
            terms = replace(terms, time_limit=max(known.seconds, 0.001))
        began = time.monotonic()
        with closing(self._arena.track.heat(instance)) as heat:
            racing = Racing(heat, self._arena.lineup, instance, terms, self._ledger.trusts)
            racing.board.offer(case.claim)
            verdict = racing.decide(entries, cancel)
            race = racing.settle(row.race.features)
        refute(case, verdict.claim, racing.referee, self._ledger)
        if all(run.ending in (Ending.FAILED, Ending.LOST) for run in race.runs):
            exercise.races = _RACES_AN_INSTANCE  # most likely, its file has been removed
            return
        race = self._joined(replace(known, cpu_seconds=0.0), race)
        exercise.to_beat = race.runs[race.winners[0]]
        seconds = time.monotonic() - began
        practised = replace(row, race=race, seconds=seconds, at=time.time(), plain_seconds=None)
        record = Record(replace(practised, purpose=Purpose.PRACTICE), racing.board.confirmed())
        self._ledger.write(record, race)

    def _joined(self, known: Run, race: Race) -> Race:
        """The race as if `known` had run in it."""
        runs = (known, *race.runs)

        def score(run: Run) -> float:
            timed = self._rules.aim is Aim.RUNTIME
            return run.seconds if timed or run.objective is None else run.objective * race.sense

        finished = [place for place, run in enumerate(runs) if run.ending is Ending.FINISHED]
        return replace(race, runs=runs, winners=(min(finished, key=lambda p: score(runs[p])),))
