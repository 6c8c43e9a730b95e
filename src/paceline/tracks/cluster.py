"""The cluster track: each run is a Dask task, made by the local track on its worker."""

import asyncio
import io
import logging
import queue
import time
import uuid
import zipfile
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle

from paceline.errors import UsageError, not_installed
from paceline.problems.base import Instance
from paceline.records import Config
from paceline.solvers.base import Installation, Job, Solver
from paceline.tracks.base import Event

try:
    from distributed import Client
    from distributed.comm import resolve_address
except ModuleNotFoundError as cause:
    raise not_installed("Dask, which a cluster needs,", "cluster") from cause

from paceline.tracks.cluster_dispatch import Dispatcher, Shipment, Ticket
from paceline.tracks.cluster_parcel import Parcel
from paceline.tracks.cluster_worker import Order
from paceline.tracks.pickling import pickling

log = logging.getLogger(__name__)
Result = TypeVar("Result")


class ClusterTrack:
    """Races on a Dask cluster, given as a scheduler's address or as a `distributed.Client`.

    A worker that is silent for `patience` seconds is cut off, and a run waits that long for a
    first worker to join. A client that is passed in stays open.
    """

    def __init__(self, cluster: str | Client, patience: float = 15.0) -> None:
        self._owns_client = not isinstance(cluster, Client)
        self._client = _connect(cluster, patience)
        self._loop = _Loop(self._client)
        self._dispatcher = Dispatcher(self._client, patience)
        self._loop.wait(self._dispatcher.open())

    @property
    def cores(self) -> int:
        """The slots of the workers that can take runs now. Ask after `install`."""
        return sum(member.slots for member in self._dispatcher.crew.usable())

    def install(self, solver: Solver, settings: Config) -> Installation:
        with pickling("the solver", UsageError):
            pickled = cloudpickle.dumps((solver, settings))
        return self._loop.wait(self._dispatcher.crew.install(solver.name, pickled))

    def heat(self, instance: Instance) -> "ClusterHeat":
        return ClusterHeat(self._loop, self._dispatcher, Shipment(Parcel.of(instance)))

    def close(self) -> None:
        with suppress(UsageError):
            self._loop.wait(self._dispatcher.close())
        if self._owns_client:
            self._client.close()


def _connect(address: object, patience: float) -> Client:
    if isinstance(address, Client):
        if address.asynchronous or address.status != "running":
            raise UsageError("the Dask client must be open, and not an asynchronous one")
        return address
    if not address:  # Dask would start a cluster of its own
        raise UsageError("give the address of a Dask scheduler, such as tcp://HOST:8786")
    try:
        if isinstance(address, str):
            resolve_address(address)  # a client that fails on this takes half a minute to close
        return Client(address, timeout=patience, set_as_default=False)
    except (OSError, ValueError, TypeError) as cause:
        raise UsageError(
            f"no Dask scheduler answers at {address} ({cause}); start one with  dask scheduler"
        ) from cause


class _Loop:
    """The client's event loop, from the callers' threads. Only it touches the dispatcher."""

    def __init__(self, client: Client) -> None:
        self._loop: asyncio.AbstractEventLoop = client.loop.asyncio_loop

    def post(self, function: Callable[..., None], *arguments: object) -> None:
        try:
            self._loop.call_soon_threadsafe(function, *arguments)
        except RuntimeError as cause:
            raise UsageError("the Dask client has been closed") from cause

    def wait(self, work: Coroutine[Any, Any, Result]) -> Result:
        if self._loop.is_closed():
            work.close()
            raise UsageError("the Dask client has been closed")
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()


class ClusterHeat:
    def __init__(self, loop: _Loop, dispatcher: Dispatcher, shipment: Shipment) -> None:
        self._loop, self._dispatcher, self._shipment = loop, dispatcher, shipment
        self._tickets: list[Ticket] = []
        self._events: queue.SimpleQueue[Event | None] = queue.SimpleQueue()

    def now(self) -> float:
        return time.monotonic()

    def start(self, solver: Solver, job: Job) -> int:
        order = Order(f"paceline-run-{uuid.uuid4().hex}", len(self._tickets), solver.name, job)
        self._tickets.append(Ticket(order, self._shipment, self._events.put))
        self._loop.post(self._dispatcher.start, self._tickets[-1])
        return order.run

    def stop(self, run: int, after: float = 0.0) -> None:
        self._loop.post(self._dispatcher.stop, self._tickets[run], after)

    def next_event(self, timeout: float | None) -> Event | None:
        try:
            return self._events.get(timeout=timeout and min(max(timeout, 0.0), 1e6))
        except queue.Empty:
            return None

    def interrupt(self) -> None:
        self._events.put(None)

    def keep(self, run: int, destination: Path) -> None:
        destination.mkdir(parents=True, exist_ok=True)
        if archive := self._loop.wait(self._dispatcher.files(self._tickets[run])):
            zipfile.ZipFile(io.BytesIO(archive)).extractall(destination)
        else:
            log.warning("%s stays empty: the run's worker has gone", destination)

    def close(self) -> None:
        with suppress(UsageError):
            self._loop.post(self._dispatcher.release, self._tickets, self._shipment)
