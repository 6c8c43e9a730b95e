"""Keeps a stream's policy and its store in step, also while other processes write to it."""

import logging
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from paceline.coach import Coach
from paceline.errors import StoreError, UsageError
from paceline.lineup import Lineup
from paceline.policies.advice import Teachable
from paceline.policies.base import Policy
from paceline.records import Config, Ending, Entry, Race, Run, Status
from paceline.solvers.registry import solver_address
from paceline.store import RaceRow, Store, StreamRow
from paceline.store.database import IN_MEMORY

log = logging.getLogger("paceline")
_MOST_UNWRITTEN = 10_000


def open_store(path: str | Path | None) -> Store:
    """The store, or one in memory if it cannot be used: that must not cost the caller answers."""
    try:
        return Store(path)
    except StoreError as error:
        log.warning("%s. Answers are still given, but nothing is recorded.", error)
        return Store(IN_MEMORY)


def describe(name: str, policy: str, lineup: Lineup, champion: Config) -> StreamRow:
    """A stream's row in the store."""
    solver, settings = lineup.resolve(champion)
    return StreamRow(
        name,
        lineup.name,
        policy,
        lineup.aim,
        lineup.version,
        lineup.space.default,
        lineup.space.changes(champion),
        solver_address(solver),
        settings,
    )


def as_stored(race: Race, lineup: Lineup) -> Race:
    """The race with each config as its changes from the defaults."""
    runs = (
        replace(run, entry=replace(run.entry, config=lineup.space.changes(run.entry.config)))
        for run in race.runs
    )
    return replace(race, runs=tuple(runs))


@dataclass(slots=True)
class Record:
    """A race on its way to the store. Its configs are still in full."""

    row: RaceRow
    confirmed: Iterable[tuple[Config, Status]] = ()
    id: int | None = None


class Ledger:
    """Threads may share one."""

    def __init__(
        self,
        store: Store,
        name: str,
        lineup: Lineup,
        policy: Policy,
        policy_name: str,
        coach: Coach,
    ) -> None:
        self._store, self._name, self._lineup = store, name, lineup
        self._policy, self._policy_name, self._coach = policy, policy_name, coach
        self._lock = threading.RLock()
        self._revision = 0
        self._unwritten: list[Record] = []
        self._learned: list[Race] = []
        self._failing = False
        try:
            self._open()
        except StoreError as error:
            self._complain(error)

    def _open(self) -> None:
        known = self._store.find_stream(self._name)
        if known and known.solver != self._lineup.name:
            raise UsageError(
                f"the stream '{self._name}' belongs to the solver '{known.solver}'; "
                f"give the stream for '{self._lineup.name}' another name with --stream"
            )
        self._catch_up()
        if known and known.policy != self._policy_name:
            self._pass_on_bars()

    def _catch_up(self) -> None:
        """Take over what other processes have learned, and add what we have not yet written."""
        if (revision := self._store.revision(self._name)) == self._revision:
            return
        self._revision = revision
        if (state := self._store.state(self._name, self._policy_name)) is not None:
            self._policy.restore(state)
            for race in self._learned:
                self._policy.learn(race)

    def _pass_on_bars(self) -> None:
        """A config is barred from the stream, whichever policy first raced it."""
        for changes in self._store.barred(self._name):
            if config := self._lineup.space.repair(changes):
                self._policy.learn(Race((Run(Entry(config, 0), Ending.VOID, 0.0),), ()))

    @property
    def champion(self) -> Config:
        with self._lock:
            return dict(self._policy.champion)

    def pick(self, features: Mapping[str, float]) -> list[Entry]:
        with self._lock:
            self._coach.prepare(self._policy, features)
            return self._policy.pick(features)

    def challengers(self, features: Mapping[str, float], count: int) -> list[Entry]:
        with self._lock:
            if isinstance(self._policy, Teachable):
                return self._policy.challengers(features, count)
            return self._policy.pick(features)[1:]

    def trusts(self, config: Config, status: Status) -> bool:
        """Whether the defaults have confirmed such a claim by this config."""
        with suppress(StoreError):
            return self._store.has_ruling(self._name, status, self._lineup.space.changes(config))
        return False

    def write(self, record: Record, learning_from: Race | None = None) -> None:
        """Commit a race, with the policy's new state if it learns. Writing again amends it."""
        with self._lock:
            if learning_from is not None:
                self._policy.learn(learning_from)
                self._coach.count_race()
                self._learned = [*self._learned[-_MOST_UNWRITTEN:], learning_from]
            record.row = replace(record.row, champion=self._policy.champion)
            waiting = [other for other in self._unwritten if other is not record]
            self._unwritten = [*waiting[-_MOST_UNWRITTEN:], record]
            self._flush()

    def close(self) -> None:
        with self._lock:
            self._flush()
            if not self._failing:
                self._coach.hand_on(self._policy, self._revision, at_close=True)

    def _flush(self) -> None:
        if not self._unwritten:
            return
        try:
            with self._store.transaction():
                self._catch_up()
                revision, ids = self._commit()
        except StoreError as error:
            self._complain(error)
            return
        for record, race_id in zip(self._unwritten, ids, strict=True):
            record.id = race_id
        self._unwritten, self._learned = [], []
        self._revision, self._failing = revision, False

    def _commit(self) -> tuple[int, list[int]]:
        store, name, changes = self._store, self._name, self._lineup.space.changes
        stream = describe(name, self._policy_name, self._lineup, self._policy.champion)
        revision, ids = store.put_stream(stream), []
        for record in self._unwritten:
            row = record.row
            stored = replace(
                row, race=as_stored(row.race, self._lineup), champion=changes(row.champion)
            )
            ids.append(store.put_race(name, stored, replacing=record.id))
            for config, status in record.confirmed:
                store.put_ruling(name, status, changes(config))
        if self._learned:
            store.put_state(name, self._policy_name, self._policy.state())
            self._coach.hand_on(self._policy, revision)
        return revision, ids

    def _complain(self, error: StoreError) -> None:
        if not self._failing:
            log.warning("%s. Answers are still given, and recorded once it works again.", error)
        self._failing = True
