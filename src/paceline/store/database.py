"""The store's file: where it is, and which format it has."""

import os
from pathlib import Path

import platformdirs

from paceline.errors import StoreError, UsageError
from paceline.store.connection import Connection

FORMAT_VERSION = 1
IN_MEMORY = Path(":memory:")
_APPLICATION_ID = int.from_bytes(b"pace")
_LOCK_WAIT_SECONDS = 10.0


class NewerStoreError(UsageError):
    """The store is from a release that this one does not know."""


def locate_store(given: str | Path | None = None) -> Path:
    """The file that is given, else PACELINE_STORE, else one in the user's data folder."""
    if named := given or os.environ.get("PACELINE_STORE"):
        return Path(named).expanduser()
    return platformdirs.user_data_path("paceline") / "store.sqlite"


class Database(Connection):
    """With `create=False` a missing file is an error."""

    def __init__(self, path: str | Path | None = None, create: bool = True) -> None:
        path = locate_store(path)
        if not create and not path.exists():
            raise UsageError(f"{path}: no store is there yet; solve an instance first")
        super().__init__(path, _LOCK_WAIT_SECONDS)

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
