"""A local track for tuning programs, whose runs may be thousands and last a millisecond each.

A program is a process of its own, so the Python process that calls it can go on to the next run,
unless it had to be killed. Forking a new one would cost several times as much as such a run.
"""

import pickle
import shutil
from collections import defaultdict
from collections.abc import Mapping
from multiprocessing.connection import Connection
from pathlib import Path

from paceline.errors import UsageError
from paceline.problems.base import Instance
from paceline.solvers.base import Job, Solver
from paceline.tracks.base import End, Event
from paceline.tracks.launcher import Child, Launcher
from paceline.tracks.local import LocalHeat, LocalTrack
from paceline.tracks.running import solve_and_send
from paceline.tracks.warm_parent import LOG_NAME, kill_descendants


class ReusingTrack(LocalTrack):
    """For one thread, and for solvers that keep no state from run to run."""

    def __init__(self) -> None:
        super().__init__()
        self._idle: dict[str, list[Child]] = defaultdict(list)

    def heat(self, instance: Instance) -> LocalHeat:
        return ReusingHeat(self._launchers, instance, self._idle)

    def close(self) -> None:
        for children in self._idle.values():
            while children:
                children.pop().close()
        super().close()


class ReusingHeat(LocalHeat):
    def __init__(
        self, launchers: Mapping[str, Launcher], instance: Instance, idle: Mapping[str, list[Child]]
    ) -> None:
        super().__init__(launchers, instance, opening=[])
        self._instance_file.seek(0)
        self._pickled = self._instance_file.read()
        self._idle = idle

    def _assign(self, solver: str, run: int, job: Job) -> Child:
        idle = self._idle[solver]
        child = idle.pop() if idle else self._launchers[solver].fork(_make_runs)
        child.send((self._pickled, run, job))
        return child

    def _receive(self, run: int) -> Event | None:
        live = self._live[run]
        event = super()._receive(run)
        if isinstance(event, End) and live.channel_open and live.killed_at is None:
            self._children.remove(live.child)
            self._idle[self._solvers[run]].append(live.child)
        return event

    def keep(self, run: int, destination: Path) -> None:
        raise UsageError("this track keeps no run's files")


def _make_runs(solver: Solver, channel: Connection, folder: Path) -> None:
    log = folder / LOG_NAME
    while True:
        pickled, run, job = channel.recv()
        solve_and_send(solver, channel, folder, pickle.loads(pickled), run, job)
        kill_descendants()
        log.write_bytes(b"")  # emptied, not removed: it is this process's standard output
        for path in set(folder.iterdir()) - {log}:
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink()
