"""Recorded runtimes, with the configs and the instance features that go with them."""

import math
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from paceline.errors import UsageError
from paceline.records import Config, Features, Value, config_key
from paceline.replay.sheets import Row, Sheet, read_sheet
from paceline.space import ListedSpace

DEFAULT = "default"  # the heading of the solver's own settings, in any letter case
SUMMARIES = ("total", "sum", "mean", "average")  # what spreadsheets put below a table
INACTIVE = ("", "NA")  # the second is how R, and so irace, writes it


@dataclass(frozen=True, slots=True)
class Table:
    instances: list[str]
    columns: list[str]
    seconds: NDArray[np.float64]  # a row an instance, a column a config
    configs: list[Config]  # one a column
    features: list[Features]  # one a row

    def space(self, seed: int) -> ListedSpace:
        """The recorded configs. Without a column of defaults, `seed` draws one."""
        named = [place for place, name in enumerate(self.columns) if name.lower() == DEFAULT]
        # A generator apart from the policy's, whose first draws would otherwise repeat this one.
        drawn = np.random.default_rng([seed, 1]).integers(len(self.columns))
        return ListedSpace(self.configs, self.configs[named[0] if named else drawn])


def read_table(runtimes: Path, configs: Path | None = None, features: Path | None = None) -> Table:
    """Read CSV files, or raise UsageError. Without `configs`, a config is just a column's name."""
    sheet = read_sheet(runtimes)
    instances = [row.name for row in sheet.rows]
    if sheet.corner.lower() == DEFAULT or all(_is_fraction(sheet, name) for name in instances):
        raise UsageError(f"{runtimes}: the first column holds times; put instance names before it")
    if any(_is_fraction(sheet, name) for name in sheet.columns) and not _is_heading(sheet):
        raise UsageError(f"{runtimes}: the first line holds times; put a header line above it")
    if (last := sheet.rows[-1]).name.lower() in SUMMARIES:
        raise UsageError(
            f"{runtimes}:{last.line}: {last.name!r} looks like a summary; remove or rename that row"
        )
    return Table(
        instances,
        sheet.columns,
        np.array([_times(sheet, row) for row in sheet.rows]),
        _configs(read_sheet(configs), sheet.columns)
        if configs
        else [{"column": name} for name in sheet.columns],
        _features(read_sheet(features), instances) if features else [{} for _ in instances],
    )


def _is_fraction(sheet: Sheet, cell: str) -> bool:
    return sheet.number(cell) is not None and any(mark in cell for mark in ".,")


def _is_heading(sheet: Sheet) -> bool:
    """Whether the first line is more than numbers, or starts as a header line does."""
    words = [name for name in sheet.columns if sheet.number(name) is None]
    return bool(words) or sheet.corner.lower() in ("", "instance")


def _times(sheet: Sheet, row: Row) -> NDArray[np.float64]:
    times = np.array([sheet.number(cell) for cell in row.cells], dtype=float)
    if not (times >= 0).all():
        expected = "seconds, such as 1.5, or the cutoff for a run that did not finish"
        raise sheet.refuse(row, int(np.argmin(times >= 0)), expected)
    return times


def _rows_named(sheet: Sheet, names: list[str], what: str) -> list[Row]:
    rows: dict[str, Row] = {}
    for row in sheet.rows:
        if (first := rows.setdefault(_composed(row.name), row)).cells != row.cells:
            raise UsageError(
                f"{sheet.path}:{row.line}: {row.name!r} has other values on line {first.line}; "
                "keep one of the two rows"
            )
    try:
        return [rows[_composed(name)] for name in names]
    except KeyError as absent:
        raise UsageError(
            f"{sheet.path}: no row for the {what} {absent}; add one that starts with that name"
        ) from None


def _composed(name: str) -> str:
    """In file names from macOS, an accent may be a character of its own."""
    return unicodedata.normalize("NFC", name)


def _features(sheet: Sheet, instances: list[str]) -> list[Features]:
    features = []
    for row in _rows_named(sheet, instances, "instance"):
        numbers = [sheet.number(cell) for cell in row.cells]
        if None in numbers:
            raise sheet.refuse(row, numbers.index(None), "a number, or nothing if it is unknown")
        named = zip(sheet.columns, numbers, strict=True)
        features.append({k: v for k, v in named if v is not None and math.isfinite(v)})
    return features


def _configs(sheet: Sheet, columns: list[str]) -> list[Config]:
    configs: dict[object, tuple[Row, Config]] = {}
    for row in _rows_named(sheet, columns, "column"):
        cells = zip(sheet.columns, row.cells, strict=True)
        config = {name: _value(sheet, cell) for name, cell in cells if cell not in INACTIVE}
        first, _ = configs.setdefault(config_key(config), (row, config))
        if first is not row:
            raise UsageError(
                f"{sheet.path}:{row.line}: {row.name!r} has the same values as {first.name!r}; "
                "add a column that tells them apart"
            )
    return [config for _, config in configs.values()]


def _value(sheet: Sheet, cell: str) -> Value:
    number = sheet.number(cell)
    if number is None or not math.isfinite(number):
        return cell
    return int(number) if number.is_integer() else number
