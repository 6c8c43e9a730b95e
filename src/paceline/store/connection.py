"""An open SQLite file: its transactions, its locks, and its errors."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from paceline.errors import PacelineError, StoreError, UsageError

_SHORT_WAIT_SECONDS = 0.1


class Connection:
    """Threads may share one.

    Another process's lock is waited for up to `wait` seconds. Once such a wait has been in vain,
    later ones are short until the file works again.
    """

    def __init__(self, path: Path, wait: float) -> None:
        self.path, self._wait = path, wait
        self._lock = threading.RLock()
        self._locked_out: str | None = None  # the statement that last waited in vain
        with self._plain_errors():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(
                path, wait, isolation_level=None, check_same_thread=False
            )
        try:
            # Otherwise each statement of a large transaction waits anew for a reader's lock.
            self.query("PRAGMA cache_spill = OFF")
            self._open()
        except BaseException:
            self.close()
            raise

    def _open(self) -> None:
        """Check the file's format, or give a blank file its tables."""

    def _error(self, cause: Exception) -> PacelineError:
        reason = getattr(cause, "strerror", None) or cause
        return StoreError(f"{self.path}: the store cannot be used: {reason}")

    def query(self, statement: str, parameters: Sequence[Any] = ()) -> list[Any]:
        """Run one statement and fetch all its rows, so that no lock outlives the call."""
        with self._lock, self._plain_errors():
            try:
                rows = self._connection.execute(statement, parameters).fetchall()
            except sqlite3.OperationalError as error:
                if is_busy(error):
                    self._note_lockout(statement)
                raise
            # Not just any success will do, since a writer's lock lets reads pass.
            if self._locked_out and statement in (self._locked_out, "COMMIT"):
                self._note_lockout(None)
            return rows

    def _note_lockout(self, statement: str | None) -> None:
        self._locked_out = statement
        seconds = _SHORT_WAIT_SECONDS if statement else self._wait
        self._connection.execute(f"PRAGMA busy_timeout = {round(1000 * seconds)}")

    def insert(self, statement: str, parameters: Sequence[Any]) -> int:
        """Insert one row and return its id. RETURNING needs a newer SQLite than RHEL 9 has."""
        with self._lock:
            self.query(statement, parameters)
            return int(self.query("SELECT last_insert_rowid()")[0][0])

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, with other writers shut out. An inner one joins the outer."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            try:
                self.query("BEGIN IMMEDIATE")
                yield
                self.query("COMMIT")
            finally:
                with self._plain_errors():
                    self._connection.rollback()

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except UnicodeEncodeError as error:
            raise UsageError(f"{error.object!r} is not UTF-8 text; choose another name") from error
        except (sqlite3.DatabaseError, OSError) as error:
            raise self._error(error) from error

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def is_busy(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
