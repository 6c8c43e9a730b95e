"""From the store to the page."""

import threading
from collections.abc import Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from paceline.report import duels, verdict, wording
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
    environment.filters |= {
        "duration": wording.duration,
        "date": wording.date,
        "odds": wording.odds,
    }
    environment.globals |= {
        "count": wording.count,
        "NOTHING_BETTER": verdict.NOTHING_BETTER,
        "MOST_DOUBT": duels.MOST_DOUBT,
    }
    return environment.get_template("page.html")
