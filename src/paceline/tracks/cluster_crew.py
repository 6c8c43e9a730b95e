"""The workers that a caller can use now. All of this runs on the Dask client's event loop."""

import asyncio
import logging
import pickle
import random
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

from distributed import Client

from paceline.errors import UsageError
from paceline.solvers.base import Installation
from paceline.tracks.base import Event
from paceline.tracks.cluster_worker import call_outpost, open_outpost

log = logging.getLogger(__name__)


@dataclass(eq=False)
class Member:
    """A worker with an outpost of ours. Once gone, it can only return as a new member."""

    address: str
    name: str
    slots: int
    lease: str = field(default_factory=lambda: f"paceline-lease-{uuid.uuid4().hex}")
    installed: dict[str, bytes] = field(default_factory=dict)  # pickled solvers, by name
    answered: bool = False
    ready: bool = False
    paused: bool = False  # by Dask, for lack of memory or before it retires
    fault: str = ""  # why it is of no use
    busy: int = 0  # slots that our runs have taken
    service: asyncio.Task[None] = field(init=False)  # listens to it until it is gone

    @property
    def gone(self) -> bool:
        return self.service.done()

    def dismiss(self) -> None:
        self.ready = False
        self.service.cancel()

    def __str__(self) -> str:
        named = "" if self.name == self.address else f"'{self.name}' at "
        return f"worker {named}{self.address}"


class Crew:
    """Installs the solvers on each worker that joins, and passes its events to `hear`."""

    def __init__(self, client: Client, patience: float, hear: Callable[[str, Event], None]) -> None:
        self._client, self._patience, self._hear = client, patience, hear
        self._solvers: dict[str, bytes] = {}
        self._first: dict[bytes, tuple[Member, Installation]] = {}
        self._members: dict[str, Member] = {}
        self._is_installing = False

    def usable(self) -> list[Member]:
        return [each for each in list(self._members.values()) if each.ready and not each.paused]

    def least_busy(self) -> Member | None:
        """Ties are drawn, so that callers who share a cluster do not all pick the same worker."""
        members = self.usable()
        return max(
            members, key=lambda each: (each.slots - each.busy, random.random()), default=None
        )

    async def refresh(self) -> None:
        """Catch up with the workers that the scheduler knows."""
        try:
            async with asyncio.timeout(self._patience):
                workers = (await self._client.scheduler.identity())["workers"]
        except Exception:  # Dask has many ways to say that the scheduler is gone
            workers = {}
        for address in self._members.keys() - workers.keys():
            self._members.pop(address).dismiss()
        for address, about in workers.items():
            member = self._members.get(address)
            if member is None or (member.gone and not member.fault):
                member = Member(address, str(about["name"]), about["nthreads"])
                member.service = asyncio.create_task(self._serve(member))
                self._members[address] = member
            member.paused = about["status"] != "running"

    async def install(self, name: str, pickled: bytes) -> Installation:
        """Install a solver and its settings on every worker. Any that cannot take it is named."""
        self._solvers[name] = pickled
        self._is_installing = True
        try:
            await self.refresh()
            await asyncio.gather(*(self._equip(m) for m in self._members.values() if m.ready))
            await self._wait_for_newcomers()
        finally:
            self._is_installing = False
        if rejected := [member for member in self._members.values() if member.fault]:
            del self._solvers[name]
            for member in rejected:  # they may well do for another solver
                self._members.pop(member.address).dismiss()
            raise UsageError(rejected[0].fault)
        if not self.usable():
            raise UsageError(
                "the cluster has no worker that answers; start one with  dask worker ADDRESS"
            )
        return self._first[pickled][1]

    async def call(self, member: Member, method: str, *arguments: object) -> Any:
        """Call a method of a member's outpost. A member that cannot be reached is gone."""
        call = asyncio.create_task(
            self._run(member, call_outpost, member.lease, method, *arguments)
        )
        try:
            await asyncio.wait([call, member.service], return_when=asyncio.FIRST_COMPLETED)
            return call.result()
        except Exception as error:
            log.debug("%s is gone: %r", member, error)
            member.dismiss()
            return None
        finally:
            call.cancel()

    async def close(self) -> None:
        members = list(self._members.values())
        await asyncio.gather(*(self.call(each, "close") for each in members if each.ready))
        for member in members:
            member.dismiss()
        if members:
            await asyncio.wait([member.service for member in members])

    async def _wait_for_newcomers(self) -> None:
        """Loading a solver may take any time, but a first answer may not."""
        deadline = time.monotonic() + self._patience
        while True:
            loading = [each for each in self._members.values() if not (each.ready or each.gone)]
            if time.monotonic() < deadline:
                if not loading and any(each.ready or each.fault for each in self._members.values()):
                    return
            elif not any(member.answered for member in loading):
                return
            await asyncio.sleep(0.02)

    async def _run(self, member: Member, function: Callable[..., Any], *arguments: object) -> Any:
        replies = await self._client.run(function, *arguments, workers=[member.address])
        return replies[member.address]

    async def _serve(self, member: Member) -> None:
        # Dask deletes this datum when we release it or die, and the outpost then closes itself.
        lease = None
        try:
            lease = await self._client.scatter({member.lease: 0}, workers=[member.address])
            await self._open(member)
            member.answered = True
            await self._equip(member)
            while member.ready:
                async with asyncio.timeout(self._patience):
                    events = await self.call(member, "collect", self._patience / 3)
                if events is None:
                    return
                for key, event in pickle.loads(events):
                    self._hear(key, event)
        except Exception as error:
            log.debug("%s is gone: %r", member, error)
        finally:
            member.ready = False
            if lease:
                lease[member.lease].release()

    async def _open(self, member: Member) -> None:
        try:
            theirs = await self._run(member, open_outpost, member.lease)
        except OSError:  # the connection is at fault
            raise
        except Exception as error:  # Dask passes on a failed import as a plain Exception
            self._reject(member, f"it lacks paceline {version('paceline')} ({error})")
        else:
            if theirs != version("paceline"):
                self._reject(member, f"it has paceline {theirs}, and we have {version('paceline')}")

    async def _equip(self, member: Member) -> None:
        while not member.fault:
            missing = self._solvers.items() - member.installed.items()
            if not missing:
                member.ready = True
                return
            name, pickled = missing.pop()
            match await self.call(member, "install", pickled):
                case None:
                    return
                case str(fault):
                    self._reject(member, fault)
                case Installation() as installation:
                    member.installed[name] = pickled
                    other, expected = self._first.setdefault(pickled, (member, installation))
                    if installation.version != expected.version:
                        self._reject(
                            member,
                            f"it has {name} {installation.version}, but {other} has "
                            f"{expected.version}; install the same release on both",
                        )

    def _reject(self, member: Member, fault: str) -> None:
        member.ready, member.fault = False, f"{member}: {fault}"
        if not self._is_installing:
            log.warning("%s. It gets no runs.", member.fault)
