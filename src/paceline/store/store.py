"""Writing and reading streams, races, rulings and lessons."""

import math
from collections.abc import Collection, Iterator
from dataclasses import asdict
from itertools import groupby
from typing import Any

import msgspec

from paceline.errors import StoreError, UsageError
from paceline.records import Config, Ending, Entry, Features, Race, Run, Sense, Status
from paceline.store.database import Database
from paceline.store.rows import Purpose, RaceRow, StreamRow

BARRED = "barred"
STREAM_ID = "(SELECT id FROM streams WHERE name = ?)"
PAGE = 2000  # races read under one lock, which writers have to wait for
# The patch drops each null, which is how release 0.1.0 stored an infinite setting.
_DESCRIPTIONS = "SELECT json_patch('{}', description) FROM streams"


class Store(Database):
    def streams(self) -> list[StreamRow]:
        rows = self.query(f"{_DESCRIPTIONS} ORDER BY id")
        return [self.decode(description, StreamRow) for (description,) in rows]

    def find_stream(self, name: str) -> StreamRow | None:
        rows = self.query(f"{_DESCRIPTIONS} WHERE name = ?", [name])
        return self.decode(rows[0][0], StreamRow) if rows else None

    def choose_stream(self, name: str | None) -> StreamRow:
        """The stream of that name, or without a name the only one."""
        streams = self.streams()
        chosen = [stream for stream in streams if name in (None, stream.name)]
        if len(chosen) == 1:
            return chosen[0]
        if not streams:
            raise UsageError(f"{self.path}: the store holds no stream yet; solve an instance first")
        problem = (
            "say which stream with --stream" if name is None else f"no stream is named '{name}'"
        )
        raise UsageError(f"{problem}; the store holds {', '.join(s.name for s in streams)}")

    def put_stream(self, stream: StreamRow) -> int:
        """Add or update a stream, and return its new revision."""
        with self.transaction():
            self.query(
                "INSERT INTO streams "
                "VALUES (?, (SELECT coalesce(max(id), 0) + 1 FROM streams), 1, ?) "
                "ON CONFLICT (name) DO UPDATE "
                "SET revision = revision + 1, description = excluded.description",
                [stream.name, _encode(_spelled(asdict(stream)))],
            )
            return self.revision(stream.name)

    def revision(self, stream: str) -> int:
        rows = self.query("SELECT revision FROM streams WHERE name = ?", [stream])
        return rows[0][0] if rows else 0

    def state(self, stream: str, owner: str) -> Any:
        rows = self.query(
            f"SELECT state FROM states WHERE stream = {STREAM_ID} AND owner = ?", [stream, owner]
        )
        return self.decode(rows[0][0]) if rows else None

    def put_state(self, stream: str, owner: str, state: object) -> None:
        self.query(
            f"REPLACE INTO states VALUES ({STREAM_ID}, ?, ?)", [stream, owner, _encode(state)]
        )

    def put_race(self, stream: str, row: RaceRow, replacing: int | None = None) -> int:
        """Write a race and return its id. A config with a void run is noted as barred."""
        race = row.race
        with self.transaction():
            race_id = self.insert(
                f"REPLACE INTO races VALUES (?, {STREAM_ID}{', ?' * 13})",
                [
                    *(replacing, stream, row.purpose.value, row.at, _storable(row.instance)),
                    *(row.status.value, row.seconds, row.objective, row.bound, _storable(row.note)),
                    *(row.plain_seconds, self._config_id(row.champion), race.sense.value),
                    *(_encode(row.checked), _encode(dict(race.features))),
                ],
            )
            for position, run in enumerate(race.runs):
                entry = run.entry
                self.query(
                    f"REPLACE INTO runs VALUES (?{', ?' * 11})",
                    [
                        *(race_id, position, self._config_id(entry.config), entry.seed),
                        *(entry.threads, position in race.winners, run.ending.value, run.seconds),
                        *(run.cpu_seconds, run.objective, run.bound, _storable(run.note)),
                    ],
                )
                if run.ending is Ending.VOID and entry.config:
                    self.put_ruling(stream, BARRED, entry.config)
        return race_id

    def races(self, stream: str, after: int = 0) -> Iterator[RaceRow]:
        """A stream's races with ids above `after`, oldest first."""
        configs: dict[str, Config] = {}

        def config(changes: str) -> Config:
            return configs.get(changes) or configs.setdefault(changes, self.decode(changes))

        last = after
        while rows := self.query(
            "SELECT races.*, changes FROM races JOIN configs ON configs.id = champion "
            f"WHERE stream = {STREAM_ID} AND races.id > ? ORDER BY races.id LIMIT {PAGE}",
            [stream, last],
        ):
            run_rows = self.query(
                "SELECT race, won, changes, seed, threads, ending, runs.seconds, cpu_seconds, "
                "runs.objective, runs.bound, runs.note FROM races JOIN runs ON race = races.id "
                f"JOIN configs ON configs.id = config WHERE stream = {STREAM_ID} "
                "AND races.id BETWEEN ? AND ? ORDER BY races.id, position",
                [stream, rows[0][0], last := rows[-1][0]],
            )
            runs_of = {race: list(runs) for race, runs in groupby(run_rows, lambda run: run[0])}
            for row in rows:
                own = runs_of.get(row[0], [])
                runs = [Run(Entry(config(r[2]), r[3], r[4]), Ending(r[5]), *r[6:]) for r in own]
                winners = [position for position, run in enumerate(own) if run[1]]
                yield self._race_row(row, tuple(runs), tuple(winners), config(row[-1]))

    def _race_row(
        self, row: Any, runs: tuple[Run, ...], winners: tuple[int, ...], champion: Config
    ) -> RaceRow:
        purpose, at, instance, status, seconds, objective, bound, note, plain_seconds = row[2:11]
        sense, checked, features = row[12:15]
        return RaceRow(
            instance,
            Status(status),
            seconds,
            Race(runs, winners, self.decode(features), Sense(sense)),
            at,
            champion,
            objective,
            bound,
            tuple(self.decode(checked)),
            note,
            plain_seconds,
            Purpose(purpose),
        )

    def tally(self, stream: str) -> list[tuple[Purpose, Status, int, float]]:
        """How many races had each purpose and status, and the seconds that they took."""
        rows = self.query(
            "SELECT purpose, status, count(*), sum(seconds) FROM races "
            f"WHERE stream = {STREAM_ID} GROUP BY purpose, status",
            [stream],
        )
        return [(Purpose(row[0]), Status(row[1]), row[2], row[3]) for row in rows]

    def put_ruling(self, stream: str, ruling: str, config: Config) -> None:
        self.query(
            f"INSERT OR IGNORE INTO rulings VALUES ({STREAM_ID}, ?, ?)",
            [stream, str(ruling), self._config_id(config)],
        )

    def has_ruling(self, stream: str, ruling: str, config: Config) -> bool:
        return bool(
            self.query(
                f"SELECT 1 FROM rulings WHERE stream = {STREAM_ID} AND ruling = ? "
                "AND config = (SELECT id FROM configs WHERE changes = ?)",
                [stream, str(ruling), _encode(_spelled(config))],
            )
        )

    def barred(self, stream: str) -> list[Config]:
        rows = self.query(
            "SELECT changes FROM rulings JOIN configs ON configs.id = config "
            f"WHERE stream = {STREAM_ID} AND ruling = ? ORDER BY config",
            [stream, BARRED],
        )
        return [self.decode(changes) for (changes,) in rows]

    def put_lesson(self, solver: str, origin: str, source: str, lesson: object) -> None:
        self.query(
            "REPLACE INTO lessons VALUES (?, ?, ?, ?)", [solver, origin, source, _encode(lesson)]
        )

    def lessons(
        self, shape: Any, solvers: Collection[str] | None = None
    ) -> list[tuple[str, str, Any]]:
        """The solver, origin and content, as a `shape`, of each lesson for these solvers or all."""
        rows = self.query(
            "SELECT solver, origin, lesson FROM lessons "
            "WHERE ? OR solver IN (SELECT value FROM json_each(?)) ORDER BY solver, origin, source",
            [solvers is None, _encode(list(solvers or ()))],
        )
        return [(solver, origin, self.decode(text, shape)) for solver, origin, text in rows]

    def latest_features(self, stream: str) -> Features:
        rows = self.query(
            f"SELECT features FROM races WHERE stream = {STREAM_ID} AND status != 'error' "
            "ORDER BY id DESC LIMIT 1",
            [stream],
        )
        return self.decode(rows[0][0]) if rows else {}

    def _config_id(self, config: Config) -> int:
        changes = [_encode(_spelled(config))]
        if rows := self.query("SELECT id FROM configs WHERE changes = ?", changes):
            return int(rows[0][0])
        return self.insert("INSERT INTO configs (changes) VALUES (?)", changes)

    def decode(self, text: str, shape: Any = Any) -> Any:
        try:
            return msgspec.json.decode(text, type=shape)
        except msgspec.DecodeError as error:
            raise StoreError(f"{self.path}: the store is damaged: {error}") from error


def _encode(value: object) -> str:
    # Sorted, so that equal configs have equal text. NumPy's scalars become Python's.
    return msgspec.json.encode(value, order="deterministic", enc_hook=lambda x: x.item()).decode()


def _spelled(value: object) -> object:
    """JSON has no infinity, so such a setting becomes the text that `--set` takes."""
    if isinstance(value, dict):
        return {name: _spelled(each) for name, each in value.items()}
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _storable(text: str) -> str:
    """A file name need not be UTF-8, and SQLite's text must be."""
    return text.encode(errors="backslashreplace").decode()
