"""The SQLite file itself: its format version, its transactions, and its errors."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import platformdirs

from paceline.errors import StoreError, UsageError

FORMAT_VERSION = 1
IN_MEMORY = Path(":memory:")
_APPLICATION_ID = int.from_bytes(b"pace")
_LOCK_WAIT_SECONDS = 10.0


class NewerStoreError(UsageError):
    """The store is from a release that this one does not know."""


def default_path() -> Path:
    named = os.environ.get("PACELINE_STORE")
    return Path(named) if named else platformdirs.user_data_path("paceline") / "store.sqlite"


class Database:
    """Threads may share one. With `create=False` a missing file is an error."""

    def __init__(self, path: str | Path | None = None, create: bool = True) -> None:
        self.path = Path(path).expanduser() if path else default_path()
        self._lock = threading.RLock()
        if not create and not self.path.exists():
            raise UsageError(f"{self.path}: no store is there yet; solve an instance first")
        with self._plain_errors():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(
                self.path, _LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
        try:
            self._open()
        except BaseException:
            self.close()
            raise

    def _open(self) -> None:
        # The journal stays SQLite's default rollback journal: WAL is unsafe on NFS, where home
        # folders on clusters often are.
        if self._is_blank():
            with self.transaction():
                if self._is_blank():  # another process may have been quicker
                    self._create()
        [(application, version)] = self.query(
            "SELECT * FROM pragma_application_id, pragma_user_version"
        )
        if application != _APPLICATION_ID:
            raise StoreError(f"{self.path}: not a paceline store; name another file with --store")
        if version > FORMAT_VERSION:
            raise NewerStoreError(
                f"{self.path}: this store has format {version}, and this paceline reads up to "
                f"format {FORMAT_VERSION}; upgrade paceline, or name another file with --store"
            )

    def _is_blank(self) -> bool:
        return self.query(
            "SELECT (SELECT count(*) FROM sqlite_master), * FROM pragma_user_version"
        ) == [(0, 0)]

    def _create(self) -> None:
        # `executescript` would commit, and so let another process in half way.
        schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
        for statement in schema.split(";\n"):
            self.query(statement)
        self.query(f"PRAGMA application_id = {_APPLICATION_ID}")
        self.query(f"PRAGMA user_version = {FORMAT_VERSION}")

    def query(self, statement: str, parameters: Sequence[Any] = ()) -> list[Any]:
        """Run one statement and fetch all its rows, so that no lock outlives the call."""
        with self._lock, self._plain_errors():
            return self._connection.execute(statement, parameters).fetchall()

    def insert(self, statement: str, parameters: Sequence[Any]) -> int:
        """Insert one row and return its id. RETURNING needs a newer SQLite than RHEL 9 has."""
        with self._lock, self._plain_errors():
            return self._connection.execute(statement, parameters).lastrowid or 0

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
            cause = getattr(error, "strerror", None) or error
            raise StoreError(f"{self.path}: the store cannot be used: {cause}") from error

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
