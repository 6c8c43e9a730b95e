"""Accepted jobs on disk, so that they outlive the process."""

import time
from collections import deque
from dataclasses import astuple, dataclass
from pathlib import Path

from paceline.errors import PacelineError, StoreError, UsageError
from paceline.store.connection import Connection, is_busy

FORMAT_VERSION = 1
_SCHEMA = """
CREATE TABLE IF NOT EXISTS jobs (
    id TEXT PRIMARY KEY,
    instance TEXT NOT NULL,
    file TEXT NOT NULL,
    time_limit REAL,
    gap REAL,
    key TEXT UNIQUE,
    ended REAL,  -- Unix time
    result BLOB  -- JSON
)"""


@dataclass(frozen=True, slots=True)
class Job:
    id: str
    instance: str  # the client's name for it, which is never used as a path
    file: str  # among the uploads
    time_limit: float | None
    gap: float | None


@dataclass(frozen=True, slots=True)
class Retention:
    """Beyond any of these, the oldest results are dropped. The latest one always stays."""

    seconds: float = 7 * 86400
    jobs: int = 10_000
    bytes: int = 1 << 30


class JobBook(Connection):
    """One process at a time holds a book, and one thread at a time may call it."""

    def __init__(self, path: Path, retention: Retention) -> None:
        self._retention = retention
        super().__init__(path, wait=1.0)

    def _open(self) -> None:
        # The exclusive lock keeps a second service away, and ends with the process. It also frees
        # WAL of the shared memory that makes it unsafe on NFS.
        self.query("PRAGMA locking_mode = EXCLUSIVE")
        [(version,)] = self.query("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise UsageError(
                f"{self.path}: these jobs have format {version}, and this paceline reads up to "
                f"format {FORMAT_VERSION}; upgrade paceline"
            )
        self.query("PRAGMA journal_mode = WAL")
        self.query(_SCHEMA)
        self.query(f"PRAGMA user_version = {FORMAT_VERSION}")
        self._ended = deque(
            self.query("SELECT id, ended, length(result) FROM jobs WHERE ended ORDER BY ended")
        )
        self._bytes = sum(size for _, _, size in self._ended)
        self._drop_old()

    def add(self, job: Job, key: str | None) -> None:
        self.query("INSERT INTO jobs VALUES (?, ?, ?, ?, ?, ?, NULL, NULL)", [*astuple(job), key])

    def find(self, key: str | None) -> str | None:
        """The id of the job that was added with this key."""
        rows = self.query("SELECT id FROM jobs WHERE key = ?", [key])
        return rows[0][0] if rows else None

    def unfinished(self) -> list[Job]:
        rows = self.query(
            "SELECT id, instance, file, time_limit, gap FROM jobs "
            "WHERE ended IS NULL ORDER BY rowid"
        )
        return [Job(*row) for row in rows]

    def end(self, job_id: str, result: bytes) -> None:
        """Only a job's first result counts."""
        now = time.time()
        self.query(
            "UPDATE jobs SET ended = ?, result = ? WHERE id = ? AND ended IS NULL",
            [now, result, job_id],
        )
        if self.query("SELECT changes()") == [(1,)]:
            self._ended.append((job_id, now, len(result)))
            self._bytes += len(result)
        self._drop_old()

    def result(self, job_id: str) -> bytes | None:
        rows = self.query("SELECT result FROM jobs WHERE id = ?", [job_id])
        return rows[0][0] if rows else None

    def _drop_old(self) -> None:
        most, kept = self._retention, self._ended
        while len(kept) > 1 and (
            len(kept) > most.jobs
            or self._bytes > most.bytes
            or time.time() - kept[0][1] > most.seconds
        ):
            job_id, _, size = kept.popleft()
            self._bytes -= size
            self.query("DELETE FROM jobs WHERE id = ?", [job_id])

    def _error(self, cause: Exception) -> PacelineError:
        if is_busy(cause):
            return UsageError(
                f"{self.path}: another service is at work on this stream; "
                "stop it, or name another stream with --stream"
            )
        return StoreError(f"{self.path}: the jobs cannot be kept: {cause}")
