"""The one fault in an MPS line that HiGHS lets pass: it reads a missing second value as zero."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from paceline.errors import InstanceError

_CHUNK_BYTES = 1 << 18
_ROW = re.compile(rb"(?m)^[ \t]*[NLGE][ \t]+(\S+)")


def refuse_missing_values(path: Path, content: bytes, columns_at: int) -> None:
    """For a file without spaces in its names, whose COLUMNS heading is at `columns_at`."""
    rows = cache(lambda: set(_ROW.findall(content, 0, columns_at)))
    section = b""
    for offset, words in _headings_and_lines_of_four(content, columns_at):
        if words[0].startswith(b"*"):
            continue
        if len(words) == 1:
            if (section := words[0].upper()) not in (b"COLUMNS", b"RHS", b"RANGES"):
                return
        # Only in COLUMNS must a line start with a name of its own.
        elif words[3] in rows() and (section == b"COLUMNS" or words[0] not in rows()):
            line, row = content.count(b"\n", 0, offset) + 1, words[3].decode(errors="replace")
            raise InstanceError(f"{path}:{line}: the value for row '{row}' is missing")


def _headings_and_lines_of_four(content: bytes, start: int) -> Iterator[tuple[int, list[bytes]]]:
    """Each one's offset and words. NumPy counts the words, as a matrix has millions of lines."""
    while start < len(content):
        end = content.find(b"\n", start + _CHUNK_BYTES) + 1 or len(content)
        text = np.frombuffer(content, np.uint8, end - start, start)
        opens_word = text > ord(" ")
        opens_word[1:] &= text[:-1] <= ord(" ")
        lines = np.append(0, np.flatnonzero(text[:-1] == ord("\n")) + 1)
        counts = np.add.reduceat(opens_word.view(np.uint8), lines, dtype=np.uint8)
        offsets = np.append(lines + start, end)
        for line in np.flatnonzero((counts == 1) | (counts == 4)):
            if len(words := content[offsets[line] : offsets[line + 1]].split()) in (1, 4):
                yield int(offsets[line]), words
        start = end
