"""The lines of a text file, each with its place for error messages."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from paceline.errors import UsageError
from paceline.textfiles import read_text

MAX_FILE_BYTES = 1 << 22
MAX_LINE_LENGTH = 100_000

_BEFORE_COMMENT = re.compile(r"""(?:"[^"]*"|'[^']*'|[^#])*+""")


def read_lines(path: Path) -> list[tuple[str, str]]:
    """The place, such as ``"a.pcs:12: "``, and the text of each line, less blanks and comments."""
    lines = []
    for number, line in enumerate(read_text(path, max_bytes=MAX_FILE_BYTES).split("\n"), 1):
        place = f"{path}:{number}: "
        if len(line) > MAX_LINE_LENGTH:
            raise UsageError(f"{place}a line may have at most {MAX_LINE_LENGTH} characters")
        if "\0" in line:
            raise UsageError(f"{place}holds a zero byte; save the file as UTF-8 text")
        code = _BEFORE_COMMENT.match(line)
        if code and (text := code[0].strip()):
            lines.append((place, text))
    return lines


@contextmanager
def errors_at(place: str) -> Iterator[None]:
    """Put the place in front of any UsageError."""
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{place}{error}") from None
