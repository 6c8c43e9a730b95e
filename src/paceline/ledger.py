"""Keeps a stream's policy and its store in step, also while other processes write to it."""

import logging
import threading
from collections import deque
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from paceline.coach import Coach
from paceline.errors import PacelineError, StoreError, UsageError
from paceline.lineup import Lineup
from paceline.policies.advice import Teachable
from paceline.policies.base import Policy
from paceline.records import Config, Ending, Entry, Race, Run, Status
from paceline.solvers.registry import solver_address
from paceline.store import RaceRow, Store, StreamRow
from paceline.store.database import IN_MEMORY
from paceline.store_access import StoreAccess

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
        access: StoreAccess,
        name: str,
        lineup: Lineup,
        policy: Policy,
        policy_name: str,
        coach: Coach,
    ) -> None:
        self._access, self._name, self._lineup = access, name, lineup
        self._policy, self._policy_name, self._coach = policy, policy_name, coach
        self._lock = threading.RLock()
        self._revision = 0
        self._unwritten: list[Record] = []
        self._dropped = 0  # races that were never written, and are no longer kept
        self._learned: deque[Race] = deque(maxlen=_MOST_UNWRITTEN)
        self._failing = False
        try:
            self._catch_up(access.open())
        except StoreError as error:
            self._complain(error)

    def _catch_up(self, store: Store) -> None:
        """Take over what other processes have learned, and add what we have not yet written."""
        if (revision := store.revision(self._name)) == self._revision:
            return
        known = store.find_stream(self._name)
        if known and known.solver != self._lineup.name:
            raise UsageError(
                f"the stream '{self._name}' belongs to the solver '{known.solver}'; "
                f"give the stream for '{self._lineup.name}' another name with --stream"
            )
        if (state := store.state(self._name, self._policy_name)) is not None:
            self._policy.restore(state)
            for race in self._learned:
                self._policy.learn(race)
        if known and known.policy != self._policy_name and not self._revision:
            self._pass_on_bars(store)
        self._revision = revision  # last, or a failed read would let us overwrite their state

    def _pass_on_bars(self, store: Store) -> None:
        """A config is barred from the stream, whichever policy first raced it."""
        for changes in store.barred(self._name):
            if config := self._lineup.space.repair(changes):
                self._policy.learn(Race((Run(Entry(config, 0), Ending.VOID, 0.0),), ()))

    @property
    def champion(self) -> Config:
        with self._lock:
            return dict(self._policy.champion)

    def pick(self, features: Mapping[str, float]) -> list[Entry]:
        with self._lock:
            self._coach.prepare(features)
            return self._policy.pick(features)

    def challengers(self, features: Mapping[str, float], count: int) -> list[Entry]:
        with self._lock:
            if isinstance(self._policy, Teachable):
                return self._policy.challengers(features, count)
            return self._policy.pick(features)[1:]

    def trusts(self, config: Config, status: Status) -> bool:
        """Whether the defaults have confirmed such a claim by this config."""
        if store := self._access.store:
            with suppress(StoreError):
                return store.has_ruling(self._name, status, self._lineup.space.changes(config))
        return False

    def write(self, record: Record, learning_from: Race | None = None) -> None:
        """Commit a race, with the policy's new state if it learns. Writing again amends it."""
        with self._lock:
            if learning_from is not None:
                self._policy.learn(learning_from)
                self._coach.count_race()
                self._learned.append(learning_from)
            record.row = replace(record.row, champion=self._policy.champion)
            if not any(other is record for other in self._unwritten):
                self._unwritten.append(record)
            if len(self._unwritten) > _MOST_UNWRITTEN:
                self._dropped += self._unwritten.pop(0).id is None
            self._flush()

    def close(self) -> None:
        with self._lock:
            self._flush()
            self._dropped += sum(record.id is None for record in self._unwritten)
            self._own_up_to_losses()
            if not self._failing:
                self._coach.hand_on(self._access.open(), self._revision, at_close=True)

    def _flush(self) -> None:
        if not self._unwritten:
            return
        # A full disk may show only at the commit. Growing batches keep a long backlog from being
        # written out in vain before every answer.
        batch = 1
        try:
            store = self._access.open()
            while self._unwritten:
                self._commit(store, self._unwritten[:batch])
                del self._unwritten[:batch]
                batch *= 2
        except (StoreError, UsageError) as error:
            self._complain(error)
            return
        self._failing = False
        self._own_up_to_losses()
        self._coach.hand_on(store, self._revision)

    def _commit(self, store: Store, records: list[Record]) -> None:
        with store.transaction():
            self._catch_up(store)
            stream = describe(self._name, self._policy_name, self._lineup, self._policy.champion)
            revision = store.put_stream(stream)
            ids = [self._put(store, record) for record in records]
            if self._learned:
                store.put_state(self._name, self._policy_name, self._policy.state())
        for record, race_id in zip(records, ids, strict=True):
            record.id = race_id
        self._revision = revision
        self._learned.clear()

    def _put(self, store: Store, record: Record) -> int:
        row, changes = record.row, self._lineup.space.changes
        for config, status in record.confirmed:
            store.put_ruling(self._name, status, changes(config))
        row = replace(row, race=as_stored(row.race, self._lineup), champion=changes(row.champion))
        return store.put_race(self._name, row, replacing=record.id)

    def _complain(self, error: PacelineError) -> None:
        if not self._failing:
            log.warning("%s. Answers are still given, and recorded once the store works.", error)
        self._failing = True

    def _own_up_to_losses(self) -> None:
        if count := self._dropped:
            races = "1 race was" if count == 1 else f"{count} races were"
            log.warning("%s not recorded, because the store could not be written.", races)
        self._dropped = 0
