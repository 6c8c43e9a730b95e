"""Reading a text of numbers in which line breaks mean nothing, with errors that name the line."""

import re
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paceline.errors import InstanceError, PacelineError

LARGEST = 2**29  # so that the kernels can add a few entries up in 32 bits


class Numbers:
    """The words of `text`, which starts at `first_line` of `path`, taken from the front."""

    def __init__(
        self, path: Path, text: str, error: type[PacelineError] = InstanceError, first_line: int = 1
    ) -> None:
        self._path, self._text, self._error, self._first_line = path, text, error, first_line
        self._words = text.split()
        self._taken = 0

    @property
    def left(self) -> int:
        return len(self._words) - self._taken

    def reals(self, count: int, what: str) -> NDArray[np.float64]:
        if count > self.left:
            self._taken, found = len(self._words), self.left
            raise self.fault(f"{what} ends after {found} of {count} numbers; is the file whole?")
        words = self._words[self._taken : self._taken + count]
        self._taken += count
        values = np.fromiter(map(_number, words), np.float64, count)
        self.require(np.isfinite(values), f"in {what} is not a number")
        return values

    def integers(self, count: int, what: str) -> NDArray[np.int64]:
        values = self.reals(count, what)
        self.require(values == np.rint(values), f"in {what} is not whole; scale the values up")
        self.require(abs(values) < LARGEST, f"in {what} is past the limit of {LARGEST - 1:,}")
        return values.astype(np.int64)

    def count(self, what: str, most: int) -> int:
        value = self.integers(1, what)
        self.require((value >= 1) & (value <= most), f"as {what} is outside 1 to {most:,}")
        return int(value[0])

    def require(self, holds: NDArray[Any], complaint: str) -> None:
        """Complain of the first of the numbers just taken for which `holds` is false."""
        if not holds.all():
            self._taken -= holds.size - int(holds.argmin()) - 1
            raise self.fault(f"{self._words[self._taken - 1][:30]!r} {complaint}")

    def finish(self) -> None:
        if self.left:
            self._taken += 1
            word = self._words[self._taken - 1][:30]
            raise self.fault(f"{word!r} is more than the stated size calls for; check the size")

    def fault(self, message: str) -> PacelineError:
        """An error at the line of the last number taken."""
        word = next(islice(re.finditer(r"\S+", self._text), max(self._taken - 1, 0), None), None)
        line = self._first_line + self._text.count("\n", 0, word.start() if word else 0)
        return self._error(f"{self._path}:{line}: {message}")


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        return np.nan
