"""The local track: each run is a real process on this machine."""

import math
import pickle
import shutil
import socket
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import wait
from pathlib import Path

import cloudpickle

from paceline.errors import InstanceError
from paceline.problems.base import Instance
from paceline.records import Config
from paceline.scratch import nameless_file
from paceline.solvers.base import Installation, Job, Solver
from paceline.tracks.base import Cause, End, Event
from paceline.tracks.kernel import describe_exit
from paceline.tracks.launcher import Child, Launcher
from paceline.tracks.pickling import pickling
from paceline.tracks.running import Started, make_run

_LONGEST_WAIT = 86_400.0  # poll() takes no timeout beyond 24 days


class LocalTrack:
    """Keeps one warm parent for each solver, so that their libraries never meet."""

    def __init__(self) -> None:
        self._launchers: dict[str, Launcher] = {}
        self._opening: list[str] = []  # the solver of each run with which the last race began

    def install(self, solver: Solver, settings: Config) -> Installation:
        if earlier := self._launchers.pop(solver.name, None):
            earlier.close()
        launcher = self._launchers[solver.name] = Launcher(solver, settings)
        installation: Installation = launcher.warmed()
        return installation

    def heat(self, instance: Instance) -> "LocalHeat":
        return LocalHeat(self._launchers, instance, self._opening)

    def close(self) -> None:
        while self._launchers:
            self._launchers.popitem()[1].close()


@dataclass(slots=True)
class LiveRun:
    child: Child
    started: float | None = None
    allowance: float = math.inf
    killed_at: float | None = None
    channel_open: bool = True

    @property
    def kill_time(self) -> float:
        """When it has to be killed; never if it has been, or has not begun its allowance."""
        if self.killed_at is not None or (self.started is None and self.allowance > 0):
            return math.inf
        return (self.started or 0.0) + self.allowance


class LocalHeat:
    """Forks a process at once for each solver in `opening`, to get ready while the policy picks.

    The first `next_event` ends those that have no job, and puts this race's solvers in `opening`.
    """

    def __init__(
        self, launchers: Mapping[str, Launcher], instance: Instance, opening: list[str]
    ) -> None:
        self._launchers = launchers
        self._instance_file = nameless_file()  # pickled once for all runs
        with pickling("the instance", InstanceError):
            cloudpickle.dump(instance, self._instance_file, pickle.HIGHEST_PROTOCOL)
        self._instance_file.flush()
        self._children: list[Child] = []
        self._solvers: list[str] = []  # of each run
        self._live: dict[int, LiveRun] = {}
        self._alarm, self._bell = socket.socketpair()
        self._opening: list[str] | None = opening
        self._ready: dict[str, list[Child]] = defaultdict(list)
        for name in opening.copy():  # another thread's heat may change it
            self._ready[name].append(self._fork(name))

    def _fork(self, solver: str) -> Child:
        return self._launchers[solver].fork(make_run, files=[self._instance_file.fileno()])

    def _dismiss_unused(self) -> None:
        while self._ready:
            for child in self._ready.popitem()[1]:
                child.close()

    def now(self) -> float:
        return time.monotonic()

    def start(self, solver: Solver, job: Job) -> int:
        run = len(self._solvers)
        child = self._assign(solver.name, run, job)
        self._solvers.append(solver.name)
        self._children.append(child)
        self._live[run] = LiveRun(child)
        return run

    def _assign(self, solver: str, run: int, job: Job) -> Child:
        child = self._ready[solver].pop(0) if self._ready[solver] else self._fork(solver)
        child.send((run, job))
        return child

    def stop(self, run: int, after: float = 0.0) -> None:
        if run in self._live:
            self._live[run].allowance = after
            self._kill_overdue()

    def next_event(self, timeout: float | None) -> Event | None:
        if self._opening is not None:
            self._opening[:], self._opening = self._solvers, None
            self._dismiss_unused()
        deadline = math.inf if timeout is None else self.now() + timeout
        while True:
            self._kill_overdue()
            wake = min([deadline, *(live.kill_time for live in self._live.values())])
            # A run's exit is looked at only after all that it sent has been read.
            lines = {
                live.child.channel if live.channel_open else live.child.control: run
                for run, live in self._live.items()
            }
            ready = wait([self._alarm, *lines], min(max(wake - self.now(), 0.0), _LONGEST_WAIT))
            if self._alarm in ready:
                self._alarm.recv(4096)
                return None
            for line, run in lines.items():
                if line in ready and (event := self._receive(run)):
                    return event
            if not ready and self.now() >= deadline:
                return None

    def _kill_overdue(self) -> None:
        now = self.now()
        for live in self._live.values():
            if live.kill_time <= now:
                live.child.kill()
                live.killed_at = now

    def _receive(self, run: int) -> Event | None:
        live = self._live.pop(run)
        self._live[run] = live  # to the back, so that a talkative run starves no other
        if not live.channel_open:
            return self._end_without_claim(run)
        try:
            message: Started | Event = live.child.channel.recv()
        except (EOFError, OSError):  # also for a message cut short by a kill
            live.channel_open = False
            return None
        if isinstance(message, Started):
            live.started = message.at
            return None
        if isinstance(message, End):
            del self._live[run]
        return message

    def _end_without_claim(self, run: int) -> End:
        live = self._live.pop(run)
        exit_ = live.child.wait()
        ended = live.killed_at or self.now()
        seconds = max(0.0, ended - (live.started or ended))
        if live.killed_at is not None:
            return End(run, Cause.STOPPED, seconds, exit_.cpu_seconds)
        note = f"the run {describe_exit(exit_.code)} without a result"
        if tail := live.child.log_tail():
            note += f"; its output ends:\n{tail}"
        return End(run, Cause.CRASHED, seconds, exit_.cpu_seconds, note=note)

    def interrupt(self) -> None:
        with suppress(OSError):  # the heat may just have closed
            self._bell.send(b"!")

    def keep(self, run: int, destination: Path) -> None:
        shutil.copytree(self._children[run].folder, destination, dirs_exist_ok=True)

    def close(self) -> None:
        self._live.clear()
        self._dismiss_unused()
        while self._children:
            self._children.pop().close()
        for resource in (self._instance_file, self._alarm, self._bell):
            resource.close()
