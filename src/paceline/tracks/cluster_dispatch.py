"""Sends runs to workers and sees each to its end. All of this runs on the client's event loop.

Dask would send a race's runs to the worker that already holds the instance, and let them queue
there. So each run names its worker, and Dask hands out that worker's slots among its clients.
"""

import asyncio
import sys
import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field, replace
from typing import Any

import dask
from distributed import Client, Future

from paceline.tracks.base import Cause, End, Event
from paceline.tracks.cluster_crew import Crew, Member
from paceline.tracks.cluster_parcel import Parcel
from paceline.tracks.cluster_worker import Order, make_run

_REVIEW_SECONDS = 0.2


@dataclass(eq=False)
class Shipment:
    """A race's instance. It is sent to one worker, from which Dask copies it to the others."""

    parcel: Parcel
    future: Future | None = None
    holder: Member | None = None
    has_lost_runs: bool = False


@dataclass(eq=False)
class Ticket:
    """The caller's end of one run."""

    order: Order
    shipment: Shipment
    deliver: Callable[[Event], None]
    issued: float = field(default_factory=time.monotonic)
    member: Member | None = None
    source: Member | None = None  # from which it gets the instance
    future: Future | None = None  # keeps the run, and then its files, on its worker


class Dispatcher:
    def __init__(self, client: Client, patience: float) -> None:
        self._client, self._patience = client, patience
        self.crew = Crew(client, patience, self._hear)
        self._live: dict[str, Ticket] = {}
        self._chores: set[asyncio.Task[Any]] = set()

    async def open(self) -> None:
        await self.crew.refresh()
        self._spawn(self._watch())

    def start(self, ticket: Ticket) -> None:
        self._live[ticket.order.key] = ticket
        self._review(ticket)

    def stop(self, ticket: Ticket, after: float) -> None:
        order = ticket.order
        if order.key not in self._live:
            return
        if ticket.member is None:
            self._cut_off(ticket, "no worker was there for the run")
        else:
            arguments = order.key, order.run, after, self._patience
            self._spawn(self.crew.call(ticket.member, "stop", *arguments))

    def release(self, tickets: list[Ticket], shipment: Shipment) -> None:
        """Let the workers end these runs, and remove their files."""
        for ticket in tickets:
            self._hear(ticket.order.key, End(ticket.order.run, Cause.STOPPED, 0.0))
        for future in (shipment.future, *(ticket.future for ticket in tickets)):
            if future is not None:
                future.release()

    async def files(self, ticket: Ticket) -> bytes | None:
        """A run's folder as a zip archive, unless its worker has gone."""
        if ticket.member is None or ticket.member.gone:
            return None
        archive: bytes | None = await self.crew.call(ticket.member, "files", ticket.order.key)
        return archive

    async def close(self) -> None:
        for chore in self._chores:
            chore.cancel()
        await self.crew.close()

    def _spawn(self, work: Coroutine[Any, Any, Any]) -> None:
        self._chores.add(chore := asyncio.create_task(work))
        chore.add_done_callback(self._chores.discard)

    async def _watch(self) -> None:
        try:
            while True:
                await asyncio.sleep(_REVIEW_SECONDS)
                await self.crew.refresh()
                for ticket in list(self._live.values()):
                    self._review(ticket)
        finally:  # also when the client's loop ends under us
            for ticket in list(self._live.values()):
                self._cut_off(ticket, "the connection to the cluster was closed")

    def _review(self, ticket: Ticket) -> None:
        if self._client.status != "running":
            self._cut_off(ticket, "the connection to the Dask scheduler was lost")
        elif ticket.member is None or ticket.future is None:
            if member := self.crew.least_busy():
                self._place(ticket, member)
            elif time.monotonic() > ticket.issued + self._patience:
                self._cut_off(ticket, "the cluster has no worker that answers")
        elif not ticket.member.ready:
            self._cut_off(ticket, f"{ticket.member} went away")
        elif ticket.future.status in ("error", "cancelled"):
            self._spawn(self._report_failure(ticket, ticket.future))
        elif ticket.source and ticket.source.gone:  # it may wait in vain for the instance
            ticket.source = None
            self._spawn(
                self.crew.call(ticket.member, "withdraw", ticket.order.key, ticket.order.run)
            )

    def _place(self, ticket: Ticket, member: Member) -> None:
        shipment, job = ticket.shipment, ticket.order.job
        if shipment.holder is None or shipment.holder.gone:
            self._ship(shipment, member)
        ticket.order = replace(
            ticket.order, job=replace(job, threads=min(job.threads, member.slots))
        )
        ticket.member, ticket.source = member, shipment.holder
        member.busy += ticket.order.job.threads
        if shipment.has_lost_runs and member.busy > member.slots:
            # The champion's second start must not wait for challengers that may never end.
            self._spawn(self.crew.call(member, "make_room"))
        arguments = member.lease, ticket.order, shipment.future
        ticket.future = self._submit(ticket.order.key, member, make_run, *arguments)

    def _ship(self, shipment: Shipment, member: Member) -> None:
        # As a task and not by `scatter`, so that the scheduler can replace it if its holder dies.
        parcel = shipment.parcel = shipment.parcel.with_new_key()
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": sys.maxsize}):
            shipment.future = self._submit(parcel.key, member, _unchanged, parcel, anywhere=True)
        shipment.holder = member

    def _submit(self, key: str, member: Member, *call: object, anywhere: bool = False) -> Future:
        workers = [member.address]
        return self._client.submit(*call, key=key, workers=workers, allow_other_workers=anywhere)

    async def _report_failure(self, ticket: Ticket, future: Future) -> None:
        try:
            await future
        except (Exception, asyncio.CancelledError) as error:
            self._cut_off(ticket, f"{ticket.member} could not make the run: {error!r}")

    def _cut_off(self, ticket: Ticket, note: str) -> None:
        ticket.shipment.has_lost_runs = True
        self._hear(ticket.order.key, End(ticket.order.run, Cause.CUT_OFF, 0.0, note=note))

    def _hear(self, key: str, event: Event) -> None:
        if (ticket := self._live.get(key)) is None:
            return
        if isinstance(event, End):
            del self._live[key]
            if ticket.member:
                ticket.member.busy -= ticket.order.job.threads
            if event.cause is Cause.CUT_OFF and ticket.future is not None:
                ticket.future.release()
        ticket.deliver(event)


def _unchanged(parcel: Parcel) -> Parcel:
    return parcel
