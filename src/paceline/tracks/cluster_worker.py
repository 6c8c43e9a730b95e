"""What a Dask worker does for the cluster track. The processes are the local track's.

Everything here is held under a Dask key, and is closed when Dask drops that key. Dask does so
when the caller releases it or dies, so nothing outlives its caller.
"""

import asyncio
import logging
import pickle
import shutil
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cloudpickle
from distributed import Worker, secede

from paceline.errors import PacelineError
from paceline.solvers.base import Installation, Job, Solver
from paceline.tracks.base import Cause, End, Event
from paceline.tracks.cluster_parcel import Parcel, Unpacked
from paceline.tracks.local import LocalHeat, LocalTrack

_CHECK_SECONDS = 0.1  # between looks at whether a key is still wanted
_WANTED = ("executing", "long-running", "memory")  # states of a key on a worker
_NO_TURN = "the run never got its turn"
_OUTPOSTS: dict[str, "Outpost"] = {}


@dataclass(frozen=True, slots=True)
class Order:
    """One run, as its worker is told it."""

    key: str  # of its task
    run: int
    solver: str
    job: Job


@dataclass(slots=True)
class _Running:
    heat: LocalHeat
    allowance: float | None
    has_slot: bool = True


class Outpost:
    """One caller's solvers and runs on one worker, for as long as the key `lease` is there."""

    def __init__(self, worker: Worker, lease: str) -> None:
        self._worker, self._lease = worker, lease
        self._loop = asyncio.get_running_loop()
        self._track = LocalTrack()
        self._solvers: dict[str, Solver] = {}
        self._outbox: asyncio.Queue[tuple[str, Event] | None] = asyncio.Queue()
        self._lock = threading.Lock()
        self._runs: dict[str, _Running] = {}
        self._early_stops: dict[str, float] = {}  # of runs that still wait for a free slot
        self._unpacking = threading.Lock()
        self._instances: dict[str, Unpacked] = {}
        self._hold(lease, self._close)

    async def install(self, pickled: bytes) -> Installation | str:
        """What the solver says of itself here, or why it cannot run here."""
        try:
            solver, settings = pickle.loads(pickled)
            self._solvers[solver.name] = solver
            return await asyncio.to_thread(self._track.install, solver, settings)
        except (PacelineError, ImportError, AttributeError) as error:
            return str(error)

    async def collect(self, timeout: float) -> bytes | None:
        """Wait for events, and give them pickled with their runs' keys; or None once closed."""
        try:
            events = [await asyncio.wait_for(self._outbox.get(), timeout)]
        except TimeoutError:
            events = []
        events += [self._outbox.get_nowait() for _ in range(self._outbox.qsize())]
        return None if None in events else cloudpickle.dumps(events)

    async def stop(self, key: str, run: int, after: float, patience: float) -> None:
        """End a run after `after` seconds of its own, if it gets its turn within `patience`."""
        with self._lock:
            if running := self._runs.get(key):
                running.allowance = after
                running.heat.interrupt()
                return
            self._early_stops[key] = after
        if not after:
            self._post(key, End(run, Cause.STOPPED, 0.0))
        self._loop.call_later(after + patience, self._give_up, key, run)

    async def withdraw(self, key: str, run: int) -> None:
        """End a run if it has not begun."""
        if key not in self._runs:
            self._post(key, End(run, Cause.CUT_OFF, 0.0, note=_NO_TURN))

    async def make_room(self) -> None:
        """Have one run give up its slot, though it goes on."""
        if holders := [running for running in list(self._runs.values()) if running.has_slot]:
            holders[0].has_slot = False

    async def files(self, key: str) -> bytes | None:
        """A run's folder as a zip archive."""
        running = self._runs.get(key)
        return await asyncio.to_thread(_archive, running.heat) if running else None

    async def close(self) -> None:
        await asyncio.to_thread(self._close)
        self._outbox.put_nowait(None)

    def race(self, order: Order, parcel: Parcel) -> None:
        """Make one run, in a thread of the worker, and post its events."""
        heat = self._track.heat(self._unpack(parcel))  # type: ignore[arg-type]
        with self._lock:
            running = _Running(heat, self._early_stops.pop(order.key, None))
            self._runs[order.key] = running
        try:
            if running.allowance != 0:
                heat.start(self._solvers[order.solver], order.job)
                self._follow(order, running)
        finally:
            running.has_slot = False
            self._hold(order.key, lambda: self._runs.pop(order.key).heat.close())

    def _follow(self, order: Order, running: _Running) -> None:
        event, has_seceded = None, False
        while not isinstance(event, End) and self._is_wanted(order.key):
            if not (running.has_slot or has_seceded):
                secede()
                has_seceded = True
            if running.allowance is not None:
                running.heat.stop(0, running.allowance)
            # A run that dies with its outpost has not crashed, so it goes unreported.
            if (event := running.heat.next_event(_CHECK_SECONDS)) and self._lease in _OUTPOSTS:
                self._post(order.key, replace(event, run=order.run))

    def _give_up(self, key: str, run: int) -> None:
        if self._early_stops.pop(key, None):
            self._post(key, End(run, Cause.CUT_OFF, 0.0, note=_NO_TURN))

    def _post(self, key: str, event: Event) -> None:
        self._loop.call_soon_threadsafe(self._outbox.put_nowait, (key, event))

    def _unpack(self, parcel: Parcel) -> Unpacked:
        def remove() -> None:
            with self._unpacking:
                shutil.rmtree(self._instances.pop(parcel.key).folder, ignore_errors=True)

        with self._unpacking:
            if parcel.key not in self._instances:
                folder = Path(tempfile.mkdtemp(dir=self._worker.local_directory))
                self._instances[parcel.key] = parcel.unpack(folder)
                self._hold(parcel.key, remove)
            return self._instances[parcel.key]

    def _is_wanted(self, key: str) -> bool:
        task = self._worker.state.tasks.get(key)
        is_open = self._worker.status.name not in ("closing", "closed")
        return is_open and task is not None and task.state in _WANTED

    def _hold(self, key: str, release: Callable[[], None]) -> None:
        def wait_and_release() -> None:
            while self._is_wanted(key):
                time.sleep(_CHECK_SECONDS)
            release()

        threading.Thread(target=wait_and_release, name=f"hold-{key}", daemon=True).start()

    def _close(self) -> None:
        if _OUTPOSTS.pop(self._lease, None):
            self._track.close()


def _archive(heat: LocalHeat) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        heat.keep(0, folder := Path(scratch, "run"))
        return Path(shutil.make_archive(str(folder), "zip", folder)).read_bytes()


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Dask logs each call out of band, and we make several a race."""
    return record.args != (call_outpost.__name__,)


async def open_outpost(lease: str, dask_worker: Worker) -> str:
    """Returns the release of paceline that this worker has."""
    logging.getLogger("distributed.worker").addFilter(_is_worth_logging)
    _OUTPOSTS[lease] = Outpost(dask_worker, lease)
    return version("paceline")


async def call_outpost(lease: str, method: str, *arguments: object) -> Any:
    """Runs out of band, so that it needs no free slot."""
    return await getattr(_OUTPOSTS[lease], method)(*arguments)


def make_run(lease: str, order: Order, parcel: Parcel) -> None:
    """The Dask task of one run."""
    _OUTPOSTS[lease].race(order, parcel)
