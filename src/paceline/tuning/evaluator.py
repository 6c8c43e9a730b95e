"""Turns the tuner's trials into refereed runs on a track, and those into costs."""

import itertools
import math
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import lru_cache

from paceline.arena import Arena
from paceline.errors import InstanceError, PacelineError
from paceline.ledger import log
from paceline.racing import Terms
from paceline.records import Ending, Entry, Features, Race, Run, Sense, config_key
from paceline.referee import WITHOUT_OPTIMUM
from paceline.scoreboard import Scoreboard
from paceline.store import Purpose, RaceRow
from paceline.tuning.batch import Batch, Evidence, Order
from paceline.tuning.journal import Journal
from paceline.tuning.plan import label
from paceline.tuning.race import Trial
from paceline.tuning.scoring import Scoring

_INSTANCES_IN_MEMORY = 32
_RUNS_A_HEAT = 128  # a heat keeps files open for each of its runs


class Evaluator:
    """A trial's instance is a position in `sources`."""

    def __init__(
        self,
        arena: Arena,
        journal: Journal,
        sources: Sequence[object],
        terms: Terms,
        scoring: Scoring,
        width: int,
        threads: int,
    ) -> None:
        self._arena, self._journal, self._terms, self._scoring = arena, journal, terms, scoring
        self._width, self._threads = width, threads
        self.names = list(map(label, sources))
        self._take = lru_cache(_INSTANCES_IN_MEMORY)(lambda place: arena.take(sources[place]))
        self._evidence: dict[int, Evidence] = defaultdict(Evidence)
        self._numbers = itertools.count()
        self._has_worked = False
        self._failed_on: set[tuple[int, int]] = set()

    def readable(self, places: Iterable[int], errors: list[str]) -> list[int]:
        """The instances that can be read, found out before any run. The rest add to `errors`."""
        found = []
        for place in places:
            try:
                self._take(place)
                found.append(place)
            except InstanceError as error:
                errors.append(str(error))
        return found

    def costs(self, trials: Sequence[Trial], purpose: Purpose) -> list[float]:
        """As `Evaluate` asks. Runs from before an interruption are not made again."""
        place = trials[0].instance
        entries = [Entry(trial.config, trial.seed, self._threads) for trial in trials]
        results = [self._journal.earlier(purpose, self.names[place], entry) for entry in entries]
        orders = [
            Order(entry, *self._scoring.limits(trial.bound))
            for entry, trial, result in zip(entries, trials, results, strict=True)
            if result is None and not self._journal.is_barred(entry.config)
        ]
        made: dict[object, tuple[Run, Sense]] = {}
        size = max(_RUNS_A_HEAT, 2 * self._width)
        for start in range(0, len(orders), size):
            race = self._race(place, orders[start : start + size], purpose)
            made |= {config_key(run.entry.config): (run, race.sense) for run in race.runs}
        if made:
            self._require_signs_of_life(trials[0], [run for run, _ in made.values()])
        return [
            self._cost(result or made.get(config_key(entry.config)))
            for entry, result in zip(entries, results, strict=True)
        ]

    def _cost(self, result: tuple[Run, Sense] | None) -> float:
        if result is None or result[0].ending not in (Ending.FINISHED, Ending.STOPPED):
            return math.nan
        return self._scoring.cost(*result)

    def _race(self, place: int, orders: Sequence[Order], purpose: Purpose) -> Race:
        instance, features = self._take(place)
        lineup, number = self._arena.lineup, next(self._numbers)
        with closing(self._arena.track.heat(instance)) as heat:
            batch = Batch(heat, lineup, instance, self._terms, self._evidence[place])
            began = heat.now()

            def write() -> Race:
                row = _row(self.names[place], batch.board, features, heat.now() - began, purpose)
                if row.race.runs:
                    self._journal.write(number, row)
                return row.race

            def write_if_due() -> None:
                if self._journal.is_due:
                    write()

            try:
                batch.run(orders, self._width, write_if_due)
                if batch.needs_defaults():
                    entry = Entry(lineup.space.default, orders[0].entry.seed, self._threads)
                    batch.run([Order(entry, *self._scoring.limits(None))], 1, write_if_due)
            finally:
                race = write()
        void = [run.entry.config for run in race.runs if run.ending is Ending.VOID]
        for config in batch.conclude() + void:
            self._journal.bar(config)
        return race

    def _require_signs_of_life(self, trial: Trial, runs: Sequence[Run]) -> None:
        """Stop at once when the set-up is broken, but not for one bad instance or config."""
        failed = [run for run in runs if run.ending in (Ending.FAILED, Ending.LOST)]
        self._has_worked |= len(failed) < len(runs)
        if not failed:
            return
        cause = f"{self.names[trial.instance]}: {failed[0].note}"
        if not self._failed_on:
            log.warning("A run has failed; the store notes any others. %s", cause)
        self._failed_on.add((trial.instance, trial.seed))
        if len(self._failed_on) > 1 and not self._has_worked:
            self._journal.finish()  # once the set-up is mended, these failures mean nothing
            raise PacelineError(f"every run so far has failed. {cause}")


def _row(
    name: str, board: Scoreboard, features: Features, seconds: float, purpose: Purpose
) -> RaceRow:
    """The record of the runs that have ended."""
    whole = board.race(features)
    runs = {}
    for lane, run in zip(board.lanes, whole.runs, strict=True):
        # A claim that the defaults could not confirm in time counts as a timeout, not a crash.
        unconfirmed = run.ending is Ending.FAILED and lane.status in WITHOUT_OPTIMUM
        if lane.end:
            runs[lane.number] = replace(run, ending=Ending.STOPPED) if unconfirmed else run
    winners = tuple(place for place, number in enumerate(runs) if number in whole.winners)
    verdict = board.verdict(out_of_time=True)
    claim = verdict.claim
    return RaceRow(
        name,
        claim.status,
        seconds,
        replace(whole, runs=tuple(runs.values()), winners=winners),
        time.time(),
        objective=claim.objective,
        bound=claim.bound,
        checked=claim.checked,
        note=verdict.note,
        purpose=purpose,
    )
