"""Files that we need only for a while. On Linux they are in memory, so no disk can be full."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile, gettempdir
from typing import BinaryIO

from paceline.errors import InstanceError

_IN_MEMORY = hasattr(os, "memfd_create")


def nameless_file() -> BinaryIO:
    """A file that no crash can leave behind."""
    return os.fdopen(os.memfd_create("paceline"), "w+b") if _IN_MEMORY else TemporaryFile()


@contextmanager
def scratch_file(suffix: str) -> Iterator[Path]:
    """An empty file, for a library that takes an instance only as a path."""
    try:
        if not _IN_MEMORY:
            with NamedTemporaryFile(prefix="paceline-", suffix=suffix) as on_disk:
                yield Path(on_disk.name)
            return
        link = Path(gettempdir(), f"paceline-{os.urandom(8).hex()}{suffix}")
        with nameless_file() as in_memory:
            link.symlink_to(f"/proc/self/fd/{in_memory.fileno()}")
            try:
                yield link
            finally:
                link.unlink()
    except OSError as cause:
        raise InstanceError(
            f"cannot make a temporary file: {cause.strerror}; set TMPDIR to another folder"
        ) from cause
