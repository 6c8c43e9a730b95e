"""Working on several items at once while they arrive, with results in their order."""

import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from paceline.cancel import Cancel

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_order(
    work: Callable[[Item, Cancel], Result], items: Iterable[Item], at_once: int
) -> Iterator[Result]:
    """Unlike `Executor.map`, this yields a result without waiting for the next item to arrive."""
    cancel = Cancel()
    if at_once == 1:
        yield from (work(item, cancel) for item in items)
        return
    # Beyond those at work, finished results may queue up behind a slow one, but not without end.
    futures: queue.Queue[Future[Result] | None] = queue.Queue(maxsize=8 * at_once)
    pool = ThreadPoolExecutor(at_once, "paceline")

    def feed() -> None:
        try:
            for item in items:
                futures.put(pool.submit(work, item, cancel))
        except BaseException as error:
            failed: Future[Result] = Future()
            failed.set_exception(error)
            futures.put(failed)
        futures.put(None)

    threading.Thread(target=feed, daemon=True).start()
    try:
        while future := futures.get():
            yield future.result()
    finally:
        cancel.set()
        pool.shutdown(cancel_futures=True)
        for _ in range(futures.qsize()):  # or `feed` might wait for room for ever
            futures.get()
