"""From the store to the page."""

import threading
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from paceline.report import duels, verdict
from paceline.report.chapter import write_chapter
from paceline.store import Store, StreamRow


def render(store: Store, streams: Sequence[StreamRow]) -> str:
    """One HTML file that needs no other, with a chapter for each stream."""
    return _template().render(chapters=[write_chapter(store, stream) for stream in streams])


class LiveReport:
    """A stream's page, made again only when the store has changed. Threads may share one."""

    def __init__(self, store: Store, stream: str) -> None:
        self._store, self._stream = store, stream
        self._lock = threading.Lock()
        self._revision, self._page = -1, ""

    def page(self) -> str:
        with self._lock:
            if (revision := self._store.revision(self._stream)) != self._revision:
                stream = self._store.find_stream(self._stream)
                self._page = render(self._store, [stream] if stream else [])
                self._revision = revision
            return self._page


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("paceline.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"duration": verdict.duration, "date": _date, "odds": _odds}
    environment.globals |= {
        "count": verdict.count,
        "NOTHING_BETTER": verdict.NOTHING_BETTER,
        "MOST_DOUBT": duels.MOST_DOUBT,
    }
    return environment.get_template("page.html")


def _date(unix_time: float) -> str:
    return f"{datetime.fromtimestamp(unix_time, UTC):%Y-%m-%d %H:%M} UTC"


def _odds(chance: float) -> str:
    """Rounded towards doubt."""
    against = next((n for n in (10**6, 10**4, 1000, 100) if chance * n <= 1), None)
    return f"1 in {against or int(1 / chance):,}"
