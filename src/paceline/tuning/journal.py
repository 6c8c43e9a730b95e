"""A tuning in the store: its races for others to read, and its runs for resuming it."""

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from paceline.errors import StoreError, UsageError
from paceline.ledger import as_stored, describe, log
from paceline.lineup import Lineup
from paceline.records import Config, Ending, Entry, Run, Sense, config_key
from paceline.store import Purpose, RaceRow, Store
from paceline.store.store import BARRED

POLICY = "tune"
_COMMIT_SECONDS = 1.0  # a commit costs as much as a very short run


class Journal:
    """An unfinished tuning is resumed if the digests of its `plan` and `contents` are the same."""

    def __init__(
        self, store: Store, name: str, lineup: Lineup, plan: str, contents: Mapping[Purpose, str]
    ) -> None:
        self._store, self._name, self._lineup = store, name, lineup
        known = store.find_stream(name)
        if known and (known.policy, known.solver) != (POLICY, lineup.name):
            raise UsageError(
                f"the stream '{name}' is not a tuning of '{lineup.name}'; "
                "give this tuning another name with --stream"
            )
        self.champion = lineup.space.default
        self._barred: set[object] = set(map(config_key, store.barred(name)))
        self._unwritten: dict[int, RaceRow] = {}
        self._unwritten_bars: list[Config] = []
        self._ids: dict[int, int] = {}
        self._committed, self._failing = time.monotonic(), False
        self._earlier: dict[object, tuple[Run, Sense]] = {}
        self._state: dict[str, Any] = {
            "unfinished": plan,
            "since": time.time(),
            "contents": contents,
        }
        if (stored := store.state(name, POLICY)) and stored["unfinished"] == plan:
            self._resume(stored["since"], stored.get("contents", contents))  # 0.1.0 stored none

    def _resume(self, since: float, contents: Mapping[Purpose, str]) -> None:
        rows = [row for row in self._store.races(self._name) if row.at >= since]
        if any(contents[row.purpose] != self._state["contents"][row.purpose] for row in rows):
            log.warning("The instances of '%s' have changed, so it starts anew.", self._name)
            return
        self._state["since"] = since
        for row in rows:
            for run in row.race.runs:
                if run.ending is not Ending.LOST:
                    key = row.purpose, row.instance, run.entry.seed, config_key(run.entry.config)
                    self._earlier.setdefault(key, (run, row.race.sense))
        log.warning("Resuming '%s': %d runs are in the store.", self._name, len(self._earlier))

    def earlier(self, purpose: Purpose, instance: str, entry: Entry) -> tuple[Run, Sense] | None:
        """This run, if it was made before the tuning was interrupted."""
        return self._earlier.get((purpose, instance, entry.seed, self._key(entry.config)))

    def bar(self, config: Config) -> None:
        if config not in self._lineup.defaults and not self.is_barred(config):
            self._barred.add(self._key(config))
            self._unwritten_bars.append(self._lineup.space.changes(config))

    def is_barred(self, config: Config) -> bool:
        return self._key(config) in self._barred

    def _key(self, config: Config) -> object:
        return config_key(self._lineup.space.changes(config))

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._committed >= _COMMIT_SECONDS

    def write(self, number: int, row: RaceRow) -> None:
        """Note a race. Writing the same `number` again amends it."""
        changes = self._lineup.space.changes(self.champion)
        race = as_stored(row.race, self._lineup)
        self._unwritten[number] = replace(row, race=race, champion=changes)
        if self.is_due:
            self.commit()

    def finish(self) -> None:
        """From now on, the same call starts a new tuning: the solver may have been edited."""
        self._state["unfinished"] = None

    def commit(self) -> None:
        if not (self._unwritten or self._ids or self._earlier):
            return  # a call that made no run leaves the store as it was
        store, name = self._store, self._name
        self._committed = time.monotonic()
        try:
            with store.transaction():
                store.put_stream(describe(name, POLICY, self._lineup, self.champion))
                store.put_state(name, POLICY, self._state)
                for changes in self._unwritten_bars:
                    store.put_ruling(name, BARRED, changes)
                ids = {
                    number: store.put_race(name, row, replacing=self._ids.get(number))
                    for number, row in self._unwritten.items()
                }
        except StoreError as error:
            if not self._failing:
                log.warning("%s. Tuning goes on, and is recorded once it works again.", error)
            self._failing = True
        else:
            self._ids |= ids
            self._unwritten, self._unwritten_bars, self._failing = {}, [], False
