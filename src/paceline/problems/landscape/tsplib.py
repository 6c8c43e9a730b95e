"""TSPLIB's instance and tour files."""

import re
from collections.abc import Callable, Collection
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from paceline.errors import InstanceError, PacelineError, UsageError
from paceline.problems.landscape.base import Array, counted_from_zero
from paceline.problems.landscape.numbers import LARGEST, Numbers
from paceline.problems.landscape.tsp import EXPLICIT, METRICS, Tsp
from paceline.textfiles import read_text

MAX_CITIES = 5000  # every run holds the whole matrix of distances

_KEYWORD = re.compile(r"^[ \t]*([A-Za-z]\w*)[ \t]*(:?)", re.MULTILINE)
_SECTIONS = ("NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION", "TOUR_SECTION")

# The cells that each layout lists. Column by column, one triangle reads as the other does by rows.
_CELLS: dict[str, Callable[[int], Any]] = {
    "FULL_MATRIX": lambda size: tuple(np.indices((size, size), np.int32).reshape(2, -1)),
    "UPPER_ROW": lambda size: np.triu_indices(size, 1),
    "LOWER_COL": lambda size: np.triu_indices(size, 1),
    "LOWER_ROW": lambda size: np.tril_indices(size, -1),
    "UPPER_COL": lambda size: np.tril_indices(size, -1),
    "UPPER_DIAG_ROW": np.triu_indices,
    "LOWER_DIAG_COL": np.triu_indices,
    "LOWER_DIAG_ROW": np.tril_indices,
    "UPPER_DIAG_COL": np.tril_indices,
}


class _Entries:
    """A file's keywords, each with its line and the text up to the next."""

    def __init__(self, path: Path, text: str, error: type[PacelineError]) -> None:
        self._path, self._error = path, error
        self.found: dict[str, tuple[int, str]] = {}
        line, counted = 1, 0
        for match, following in pairwise([*_KEYWORD.finditer(text), None]):
            assert match is not None
            line, counted = line + text.count("\n", counted, match.start()), match.start()
            if (keyword := match[1].upper()) == "EOF":
                break
            if keyword in self.found and keyword != "COMMENT":
                raise error(f"{path}:{line}: {keyword} is given twice; keep one")
            if keyword not in _SECTIONS and keyword.endswith("_SECTION"):
                raise error(f"{path}:{line}: {keyword} is not supported; only plain tours are")
            if keyword not in _SECTIONS and not match[2]:
                raise error(f"{path}:{line}: expected 'KEYWORD : value' or numbers")
            self.found[keyword] = line, text[match.end() : following and following.start()]

    def _entry(self, keyword: str) -> tuple[int, str]:
        if keyword not in self.found:
            raise self._error(f"{self._path}: has no {keyword}; is it a whole TSPLIB file?")
        return self.found[keyword]

    def numbers(self, keyword: str) -> Numbers:
        line, text = self._entry(keyword)
        return Numbers(self._path, text, self._error, line)

    def word(self, keyword: str, supported: Collection[str]) -> str:
        line, text = self._entry(keyword)
        word = "".join(text.upper().split(maxsplit=1)[:1])
        if word not in supported:
            raise self._error(
                f"{self._path}:{line}: {keyword} {word[:30]!r} is not supported; "
                f"these are: {', '.join(supported)}"
            )
        return word


def parse_tsplib(path: Path, text: str) -> Tsp:
    entries = _Entries(path, text, InstanceError)
    if "TYPE" in entries.found:
        entries.word("TYPE", ("TSP", "ATSP"))
    size = entries.numbers("DIMENSION").count("the DIMENSION", most=MAX_CITIES)
    metric = entries.word("EDGE_WEIGHT_TYPE", (*METRICS, EXPLICIT))
    if metric == EXPLICIT:
        cells = _CELLS[entries.word("EDGE_WEIGHT_FORMAT", _CELLS)](size)
        return Tsp(_weights(entries.numbers("EDGE_WEIGHT_SECTION"), size, cells), metric)
    axes = 3 if metric.endswith("3D") else 2
    return Tsp(_coordinates(entries.numbers("NODE_COORD_SECTION"), size, axes), metric)


def _weights(numbers: Numbers, size: int, cells: tuple[Array, Array]) -> Array:
    weights = numbers.integers(len(cells[0]), "the table of weights")
    numbers.finish()
    matrix = np.zeros((size, size), np.int32)
    matrix.T[cells] = weights  # the mirror image, which a full matrix then overwrites
    matrix[cells] = weights
    return matrix


def _coordinates(numbers: Numbers, size: int, axes: int) -> Array:
    rows = numbers.reals(size * (axes + 1), "the list of cities").reshape(size, -1)
    numbers.require(abs(rows) < LARGEST, f"is past the limit of {LARGEST - 1:,}; scale it down")
    cities, first_rows = np.unique(rows[:, 0], return_index=True)
    fits = np.ones(rows.shape, bool)
    fits[:, 0] = False
    fits[first_rows, 0] = np.isin(cities, np.arange(1, size + 1))
    numbers.require(fits, f"is not a new city number from 1 to {size}")
    numbers.finish()
    return rows[first_rows, 1:]


def read_tour(path: Path, size: int) -> Array:
    """The file's first tour."""
    numbers = _Entries(path, read_text(path), UsageError).numbers("TOUR_SECTION")
    tour = numbers.integers(size, "the tour")
    numbers.require(tour >= 0, f"ends the tour before its {size} cities")
    if numbers.left:
        numbers.require(numbers.reals(1, "the tour") == -1, f"is past the tour's {size} cities")
    return counted_from_zero(tour)
