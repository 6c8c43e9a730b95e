"""Opening the text files that users give us."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from xopen import xopen

from paceline.errors import PacelineError, UsageError

COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
MAX_TEXT_BYTES = 1 << 28
_CHUNK_BYTES = 1 << 20


def format_suffix(path: Path) -> str:
    """The suffix that names a file's format: ``.mps`` for ``A.MPS.gz``."""
    if path.suffix.lower() in COMPRESSED_SUFFIXES:
        path = path.with_suffix("")
    return path.suffix.lower()


@contextmanager
def open_bytes(path: Path, error: type[PacelineError] = UsageError) -> Iterator[BinaryIO]:
    """Open a plain or compressed file. A failure to open or read it becomes `error`."""
    try:
        with xopen(path, "rb", threads=0) as file:
            yield file
    except PacelineError:
        raise
    except Exception as cause:  # each library that xopen may choose has its own error class
        raise error(f"{path}: {getattr(cause, 'strerror', None) or cause}") from cause


def read_bytes(path: Path, error: type[PacelineError], max_bytes: int) -> bytes:
    """The content of a plain or compressed file."""
    content = BytesIO()
    with open_bytes(path, error) as file:
        size = path.stat().st_size
        while size <= max_bytes and content.write(file.read(_CHUNK_BYTES)):
            size = content.tell()
    if size > max_bytes:
        raise error(f"{path}: larger than the limit of {max_bytes / 2**20:.0f} MiB for such a file")
    return content.getvalue()


def read_text(
    path: Path, error: type[PacelineError] = UsageError, max_bytes: int = MAX_TEXT_BYTES
) -> str:
    """The text of a plain or compressed UTF-8 file, with every line end as a newline."""
    content = read_bytes(path, error, max_bytes)
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as cause:
        line = line_at(content, cause.start)
        raise error(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from cause


def line_at(content: bytes, offset: int) -> int:
    """The number of the line that holds this byte, as an editor counts it."""
    return content.count(b"\n", 0, offset) + 1
