"""What a person sees while a stream runs."""

import sys
import time
from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from statistics import fmean

from paceline.answer import Answer
from paceline.records import Status

_STATUS_COLOURS = {Status.ERROR: "red", Status.TIMEOUT: "yellow", Status.FEASIBLE: "yellow"}
_WINNER_COLOURS = {"challenger": "bold magenta", "champion": "cyan", "defaults": "dim"}
_PACE_WINDOW = 10
_BAR_WIDTH = 16


def plain_text(text: str) -> str:
    """Users' text with control characters spelled out, so that it cannot steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def show(answers: Iterable[Answer], total: int | None, title: str) -> Iterator[Answer]:
    """Pass on the answers, printing a row for each, and a summary at the end."""
    summary = Summary()
    rows = _live_rows(answers, total, title) if sys.stdout.isatty() else _plain_rows(answers)
    try:
        for answer in rows:
            summary.add(answer)
            yield answer
    finally:
        rows.close()
        if summary.count > 1:
            print(summary, flush=True)


class Summary:
    def __init__(self) -> None:
        self.count = 0
        self._began = time.monotonic()
        self._statuses: Counter[str] = Counter()
        self._winners: Counter[str] = Counter()
        self._first: list[float] = []
        self._last: deque[float] = deque(maxlen=_PACE_WINDOW)

    def add(self, answer: Answer) -> None:
        self.count += 1
        self._statuses[answer.status] += 1
        if answer.winner:
            self._winners[answer.winner] += 1
            (self._first if len(self._first) < _PACE_WINDOW else self._last).append(answer.seconds)

    def __str__(self) -> str:
        statuses = ", ".join(f"{count} {status}" for status, count in self._statuses.most_common())
        lines = [f"{self.count} instances in {time.monotonic() - self._began:.1f} s: {statuses}"]
        if self._winners:
            wins = ", ".join(f"{who} {count}" for who, count in self._winners.most_common())
            lines.append(f"won by: {wins}")
        if len(self._last) == _PACE_WINDOW:
            lines.append(
                f"mean time: {fmean(self._first):.3g} s for the first {_PACE_WINDOW}, "
                f"{fmean(self._last):.3g} s for the last {_PACE_WINDOW}"
            )
        return "\n".join(lines)


def _cells(answer: Answer, name: str) -> list[str]:
    objective = "" if answer.objective is None else f"{answer.objective:.10g}"
    gap = f" (gap {answer.gap:.2%})" if answer.status is Status.FEASIBLE and answer.gap else ""
    return [
        f"{plain_text(name):<22} ",
        f"{answer.status:<10} ",
        f"{objective + gap:>14} ",
        f"{answer.seconds:8.3f} s  ",
        f"{answer.winner or '':<10} ",
    ]


def _plain_rows(answers: Iterable[Answer]) -> Generator[Answer, None, None]:
    for answer in answers:
        print("".join(_cells(answer, answer.instance)).rstrip(), flush=True)
        if remark := answer.error or answer.note:
            print(f"  {plain_text(remark)}", file=sys.stderr, flush=True)
        yield answer


def _live_rows(
    answers: Iterable[Answer], total: int | None, title: str
) -> Generator[Answer, None, None]:
    from rich import progress as bars
    from rich.text import Text

    columns = (
        bars.SpinnerColumn(),
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
    )
    # Few refreshes: they take their time from the runs.
    with bars.Progress(*columns, transient=True, refresh_per_second=4) as progress:
        task = progress.add_task(plain_text(title), total=total)
        slowest = 1e-9
        for answer in answers:
            slowest = max(slowest, answer.seconds)
            colour = _WINNER_COLOURS.get(answer.winner or "", "")
            styles = "", _STATUS_COLOURS.get(answer.status, "green"), "", "", colour
            cells = zip(_cells(answer, Path(answer.instance).name), styles, strict=True)
            bar = "▇" * round(_BAR_WIDTH * answer.seconds / slowest) if answer.winner else ""
            progress.advance(task)
            progress.print(Text.assemble(*cells, (bar, colour)), no_wrap=True, overflow="crop")
            if remark := answer.error or answer.note:
                progress.print(Text(f"  {plain_text(remark)}", styles[1]))
            yield answer
