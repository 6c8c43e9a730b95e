"""A stream's races as arrays, for reading a long one quickly."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from paceline.records import RESERVE, Config, Ending
from paceline.store.store import PAGE, STREAM_ID, Store

Records = NDArray[Any]
"""A structured array, in which an unknown number is NaN."""

_RACE = np.dtype(
    [
        *[("id", int), ("purpose", "U8"), ("status", "U10"), ("at", float), ("seconds", float)],
        *[("plain_seconds", float), ("objective", float), ("sense", np.int8), ("champion", int)],
    ]
)
_RUN = np.dtype(
    [
        *[("race", int), ("position", np.int32), ("config", int), ("won", bool)],
        *[("seconds", float), ("cpu_seconds", float), ("objective", float)],
        *[("finished", bool), ("stopped", bool), ("reserve", bool)],
    ]
)


@dataclass(frozen=True, slots=True)
class History:
    races: Records  # oldest first
    runs: Records  # in the order of their races, of which `race` is the position
    configs: list[Config]  # `config` and `champion` are positions here; the defaults come first


@dataclass(frozen=True, slots=True)
class Fault:
    """The runs of one config that ended badly in the same way."""

    config: Config
    ending: Ending
    runs: int
    instance: str  # of the latest
    note: str


def read_history(store: Store, stream: str) -> History:
    race_pages, run_pages, last = [np.empty(0, _RACE)], [np.empty(0, _RUN)], 0
    while rows := store.query(
        f"SELECT {', '.join(_RACE.names or ())} FROM races "
        f"WHERE stream = {STREAM_ID} AND id > ? ORDER BY id LIMIT {PAGE}",
        [stream, last],
    ):
        race_pages.append(np.array(rows, _RACE))
        rows = store.query(
            "SELECT race, position, config, won, runs.seconds, cpu_seconds, runs.objective, "
            "ending = 'finished', ending = 'stopped', runs.note = ? "
            "FROM races JOIN runs ON race = id "
            f"WHERE stream = {STREAM_ID} AND id BETWEEN ? AND ? ORDER BY id, position",
            [RESERVE, stream, rows[0][0], last := rows[-1][0]],
        )
        run_pages.append(np.array(rows, _RUN))
    races, runs = np.concatenate(race_pages), np.concatenate(run_pages)
    runs["race"] = races["id"].searchsorted(runs["race"])
    configs, places = _read_configs(store, np.union1d(races["champion"], runs["config"]))
    races["champion"], runs["config"] = places[races["champion"]], places[runs["config"]]
    return History(races, runs, configs)


def _read_configs(store: Store, ids: NDArray[Any]) -> tuple[list[Config], NDArray[Any]]:
    """The configs, and at each id its position among them."""
    configs: list[Config] = [{}]
    places = np.zeros(ids.max(initial=0) + 1, int)
    for start in range(0, len(ids), PAGE):
        for config_id, changes in store.query(
            "SELECT id, changes FROM configs WHERE id IN (SELECT value FROM json_each(?))",
            [msgspec.json.encode(ids[start : start + PAGE].tolist()).decode()],
        ):
            if config := store.decode(changes):
                places[config_id] = len(configs)
                configs.append(config)
    return configs, places


def read_faults(store: Store, stream: str) -> list[Fault]:
    """Wrong claims first, then crashes, then lost runs; within each, the most frequent first."""
    # Beside max(), SQLite takes the other columns from the row that holds the maximum.
    rows = store.query(
        "SELECT changes, ending, count(*), instance, runs.note, max(race) FROM races "
        "JOIN runs ON race = races.id JOIN configs ON configs.id = config "
        f"WHERE stream = {STREAM_ID} AND ending NOT IN ('finished', 'stopped') "
        "GROUP BY config, ending ORDER BY ending != 'void', ending, count(*) DESC",
        [stream],
    )
    return [Fault(store.decode(row[0]), Ending(row[1]), *row[2:5]) for row in rows]
