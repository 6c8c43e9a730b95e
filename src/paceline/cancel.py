"""Withdrawing an instance from another thread."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from paceline.errors import CancelledError


class Cancel:
    """Pass one to `Stream.solve`; after `set()`, that call stops its runs and raises."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._is_set = False
        self._wakers: list[Callable[[], None]] = []

    def set(self) -> None:
        with self._lock:
            self._is_set = True
            for wake in self._wakers:
                wake()

    def raise_if_set(self) -> None:
        if self._is_set:
            raise CancelledError("cancelled")

    @contextmanager
    def calling(self, wake: Callable[[], None]) -> Iterator[None]:
        """Within the block, `set` also calls `wake`, which ends whatever the block waits for."""
        with self._lock:
            self.raise_if_set()
            self._wakers.append(wake)
        try:
            yield
        finally:
            with self._lock:
                self._wakers.remove(wake)
