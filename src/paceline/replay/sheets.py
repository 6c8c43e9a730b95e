"""CSV files with a name at the start of each row, as programs and spreadsheets save them."""

import csv
import io
import math
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from paceline.errors import UsageError
from paceline.textfiles import read_text

DELIMITERS = ",;\t"
MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null"})


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    name: str
    cells: list[str]


@dataclass(frozen=True, slots=True)
class Sheet:
    path: Path
    corner: str  # the heading over the names
    columns: list[str]
    rows: list[Row]
    decimal_comma: bool

    def number(self, cell: str) -> float | None:
        """A cell's number: NaN if it is missing, None if it is something else."""
        try:
            return float(cell.replace(",", ".") if self.decimal_comma else cell)
        except ValueError:
            return math.nan if cell.lower() in MISSING else None

    def refuse(self, row: Row, column: int, expected: str) -> UsageError:
        return UsageError(
            f"{self.path}:{row.line}: column {self.columns[column]!r} holds "
            f"{row.cells[column][:40]!r}; expected {expected}"
        )


def read_sheet(path: Path) -> Sheet:
    """Read a header line and the rows below it, or raise UsageError."""
    text = read_text(path)
    first_line = text.lstrip().partition("\n")[0]
    delimiter = max(DELIMITERS, key=re.sub(r'"[^"]*"', "", first_line).count)
    rows = _split(path, text, delimiter)
    if len(rows) < 2:
        raise UsageError(f"{path}: no data; expected a header line and at least one row below it")
    header, *rows = rows
    columns = _headings(path, header)
    for row in rows:
        if len(row.cells) < len(columns) or any(row.cells[len(columns) :]):
            raise UsageError(
                f"{path}:{row.line}: {len(row.cells) + 1} cells, but the header on line "
                f"{header.line} has {len(columns) + 1}; give every row one cell for each heading"
            )
        del row.cells[len(columns) :]
    # Beside a decimal point, or between commas, a comma in a number could be for thousands.
    has_points = delimiter == "," or any("." in cell for row in rows for cell in row.cells)
    return Sheet(path, header.name, columns, rows, decimal_comma=not has_points)


def _split(path: Path, text: str, delimiter: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        lines = ([cell.strip() for cell in cells] for cells in reader)
        return [Row(reader.line_num, cells[0], cells[1:]) for cells in lines if any(cells)]
    except csv.Error as error:
        raise UsageError(f"{path}:{reader.line_num}: not CSV: {error}") from error


def _headings(path: Path, header: Row) -> list[str]:
    columns, place = list(header.cells), f"{path}:{header.line}"
    while columns and not columns[-1]:
        columns.pop()
    if not columns:
        raise UsageError(
            f"{place}: one heading only; start the file with the header line, with no title above "
            "it, and its headings separated by commas, semicolons or tabs"
        )
    if "" in columns:
        raise UsageError(f"{place}: column {columns.index('') + 2} has no heading; give it one")
    [(heading, count)] = Counter(columns).most_common(1)
    if count > 1:
        raise UsageError(f"{place}: {count} columns are called {heading!r}; rename them")
    return columns
