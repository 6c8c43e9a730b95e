"""Every race as a row of a CSV file."""

import csv
import json
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from paceline.store import RaceRow, Store, StreamRow

_HEADER = (
    "stream,race,time,purpose,instance,status,seconds,plain_seconds,cpu_seconds,objective,bound,"
    "runs,winner,champion,note"
)
_FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(store: Store, streams: Sequence[StreamRow], path: Path) -> None:
    # The byte-order mark is how Excel knows that the text is UTF-8. With every text in quotes, one
    # that expects semicolons cannot start a new cell inside a name.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(_HEADER.split(","))
        for stream in streams:
            for number, row in enumerate(store.races(stream.name), 1):
                writer.writerow(map(_as_text, [stream.name, number, *_cells(row)]))


def _cells(row: RaceRow) -> list[object]:
    runs = row.race.runs
    winner = [json.dumps(runs[place].entry.config) for place in row.race.winners[:1]]
    return [
        datetime.fromtimestamp(row.at, UTC).isoformat(timespec="seconds"),
        *(row.purpose, row.instance, row.status, row.seconds, row.plain_seconds),
        *(sum(run.cpu_seconds for run in runs), row.objective, row.bound, len(runs)),
        *("".join(winner), json.dumps(row.champion), row.note),
    ]


def _as_text(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from taking a user's text for a formula."""
    return (
        f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell
    )
