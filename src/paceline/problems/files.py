"""The bytes of an instance: from the user's file, and to a library that takes only a path."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import NamedTemporaryFile, gettempdir

from paceline.errors import InstanceError
from paceline.textfiles import open_bytes

MAX_BYTES = (1 << 31) - 1  # which is also the limit of a protocol buffer
_CHUNK_BYTES = 1 << 20


def read_bytes(path: Path) -> bytes:
    """The content of a plain or compressed file."""
    content = BytesIO()
    with open_bytes(path, InstanceError) as file:
        size = path.stat().st_size
        while size <= MAX_BYTES and content.write(file.read(_CHUNK_BYTES)):
            size = content.tell()
    if size > MAX_BYTES:
        raise InstanceError(f"{path}: larger than the limit of {MAX_BYTES / 2**30:.0f} GiB")
    return content.getvalue()


@contextmanager
def scratch_file(suffix: str) -> Iterator[Path]:
    """An empty file. On Linux its name is a link to memory, so that it needs no room on disk."""
    try:
        if not hasattr(os, "memfd_create"):
            with NamedTemporaryFile(prefix="paceline-", suffix=suffix) as on_disk:
                yield Path(on_disk.name)
            return
        link = Path(gettempdir(), f"paceline-{os.urandom(8).hex()}{suffix}")
        with os.fdopen(os.memfd_create("paceline"), "rb") as in_memory:
            link.symlink_to(f"/proc/self/fd/{in_memory.fileno()}")
            try:
                yield link
            finally:
                link.unlink()
    except OSError as cause:
        raise InstanceError(
            f"cannot make a temporary file: {cause.strerror}; set TMPDIR to another folder"
        ) from cause
