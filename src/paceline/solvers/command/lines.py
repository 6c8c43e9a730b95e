"""Reading a program's output while it is being written, in whole lines and with flat memory."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

BLOCK_BYTES = 1 << 18
MAX_LINE_BYTES = 1 << 20  # a longer line is skipped


class LinePattern:
    """A regular expression that is tried on one line at a time."""

    def __init__(self, pattern: str, start: str = "") -> None:
        self.regex = re.compile(pattern)
        # Looking for the plain text that every match starts with is many times quicker than
        # the expression, and rules out most of what a talkative program prints.
        plain = None if "|" in pattern else re.match(r"\^?[\w :=,-]+(?![*?{])", pattern)
        self._needle = plain[0].replace("^", "\n") if plain else start

    def last_match(self, text: str) -> re.Match[str] | None:
        text = "\n" + text.replace("\r", "\n")
        if self._needle not in text:
            return None
        lines = filter(None, reversed(text.split("\n")))
        return next(filter(None, map(self.regex.search, lines)), None)


class GrowingFile:
    """A file that another process appends to. Unlike a pipe, it never makes the writer wait."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._position = 0
        self._unfinished: bytes | None = b""  # None within a line that is too long

    def new_lines(self) -> Iterator[str]:
        """Blocks of the lines that have been completed since the last call."""
        size = self._path.stat().st_size  # fixed now, or an endless writer would hold us here
        if size <= self._position:
            return
        with self._path.open("rb") as file:
            file.seek(self._position)
            while block := file.read(min(BLOCK_BYTES, size - self._position)):
                self._position += len(block)
                yield self._complete(block).decode(errors="replace")

    def last_line(self) -> str:
        """What follows the last line end. It is whole only if the writer ended of its own will."""
        return (self._unfinished or b"").decode(errors="replace")

    def _complete(self, block: bytes) -> bytes:
        if self._unfinished is None:
            _, line_end, block = block.partition(b"\n")
            if not line_end:
                return b""
            self._unfinished = b""
        block = self._unfinished + block
        cut = max(block.rfind(b"\n"), block.rfind(b"\r")) + 1
        self._unfinished = block[cut:] if len(block) - cut <= MAX_LINE_BYTES else None
        return block[:cut]


def ending(path: Path, lines: int = 8, most_bytes: int = 1000) -> str:
    """The last few lines of a file, for a message."""
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - most_bytes))
        return "\n".join(file.read().decode(errors="replace").strip().splitlines()[-lines:])
