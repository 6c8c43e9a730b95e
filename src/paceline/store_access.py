"""A stream's way to its store, which may start to work only after the stream has."""

import threading
from contextlib import suppress
from pathlib import Path

from paceline.errors import StoreError
from paceline.store import NewerStoreError, Store, locate_store
from paceline.store.connection import Connection

_PROBE_SECONDS = 0.1


class StoreAccess:
    """`store` is None until it has been opened. Threads may share one."""

    def __init__(self, path: str | Path | None) -> None:
        self._path = locate_store(path)
        self._lock = threading.Lock()
        self.store: Store | None = None
        try:
            self.store = Store(self._path)
        except StoreError:
            with suppress(FileNotFoundError):  # the working folder has been removed
                self._path = self._path.absolute()

    def open(self) -> Store:
        """The store, or StoreError if it still cannot be opened."""
        with self._lock:
            self.store = self.store or self._try_again()
            return self.store

    def _try_again(self) -> Store:
        # Opening waits long for a lock, which would hold up every answer.
        with Connection(self._path, _PROBE_SECONDS) as probe, probe.transaction():
            pass
        try:
            return Store(self._path)
        except NewerStoreError as error:  # too late to refuse the call
            raise StoreError(str(error)) from error

    def close(self) -> None:
        if self.store is not None:
            self.store.close()
