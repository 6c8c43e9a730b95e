"""The process that holds a loaded solver and forks its runs. `Launcher` is its other end.

It never solves, so it has no threads and forking it is safe. It is in a session of its own and
outlives its caller just long enough to kill every run and remove the scratch files.
"""

import gc
import os
import pickle
import shutil
import signal
import socket
import sys
import tempfile
import traceback
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, NoReturn

import psutil

from paceline.errors import PacelineError, UsageError
from paceline.tracks import (
    kernel,
    running,  # noqa: F401 - or every run would spend milliseconds importing it
)

NAME_BYTES = 16
LOG_NAME = "log"


@dataclass(frozen=True, slots=True)
class Exit:
    """Sent on a child's control line once its process is gone."""

    code: int
    cpu_seconds: float


class WarmParent:
    """A message on a child's control line kills it; closing the line also removes its folder."""

    def __init__(self, requests: socket.socket, resident: Any, scratch: Path) -> None:
        self._requests = requests
        self._resident = resident
        self._scratch = scratch
        self._folders: dict[Connection, Path] = {}
        self._living: dict[int, Connection] = {}

    def serve(self, caller: int) -> None:
        """Fork children on request until the caller hangs up or dies."""
        deaths, notifier = socket.socketpair()
        notifier.setblocking(False)
        signal.set_wakeup_fd(notifier.fileno(), warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        # The caller's own forked children may keep its end of the socket open after its death.
        caller_gone = kernel.watch_process(caller)
        fixed = [source for source in (self._requests, deaths, caller_gone) if source is not None]
        while True:
            for ready in wait([*self._folders, *fixed]):
                if isinstance(ready, Connection):
                    self._obey(ready)
                elif ready is deaths:
                    deaths.recv(4096)
                    self._reap()
                elif ready is not self._requests or not self._fork():
                    return

    def _fork(self) -> bool:
        name, descriptors, _, _ = socket.recv_fds(self._requests, NAME_BYTES, 3)
        if not name:
            return False
        for descriptor in descriptors:
            os.set_inheritable(descriptor, False)
        control, folder = Connection(descriptors[0]), self._scratch / name.decode()
        self._folders[control] = folder
        pid = os.fork()
        if pid == 0:
            self._be_child(folder, Connection(descriptors[1]), descriptors[2:])
        self._living[pid] = control
        for descriptor in descriptors[1:]:
            os.close(descriptor)
        return True

    def _be_child(self, folder: Path, channel: Connection, files: list[int]) -> NoReturn:
        try:
            os.setsid()
            kernel.make_expendable()
            kernel.adopt_orphans()
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            self._requests.close()
            for inherited in self._folders:
                inherited.close()
            with suppress(OSError):  # on a full disk, a solver that writes no file still answers
                self._scratch.mkdir(0o700, exist_ok=True)  # cleaners of /tmp remove idle folders
                folder.mkdir()
                log = os.open(folder / LOG_NAME, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
                os.dup2(log, 1)
            os.dup2(1, 2)
            task = channel.recv()
            task(self._resident, channel, folder, *files)
            os._exit(0)
        except BaseException:
            traceback.print_exc()
            kernel.flush_output()
        finally:
            os._exit(1)

    def _obey(self, control: Connection) -> None:
        pid = next((pid for pid, line in self._living.items() if line is control), None)
        if pid is not None:
            _kill_group(pid)
        try:
            control.recv_bytes()
        except (EOFError, OSError):
            if pid is not None:
                del self._living[pid]
                os.waitpid(pid, 0)
            self.kill_strays()
            shutil.rmtree(self._folders.pop(control), ignore_errors=True)
            control.close()

    def _reap(self) -> None:
        with suppress(ChildProcessError):
            while (ended := os.wait4(-1, os.WNOHANG))[0]:
                pid, status, usage = ended
                if control := self._living.pop(pid, None):
                    with suppress(OSError):
                        os.killpg(pid, signal.SIGKILL)
                    code = os.waitstatus_to_exitcode(status)
                    with suppress(OSError):  # the caller may have hung up already
                        control.send(Exit(code, usage.ru_utime + usage.ru_stime))

    def kill_strays(self, spare_runs: bool = True) -> None:
        kill_descendants(self._living if spare_runs else ())


def kill_descendants(spared: Container[int] = ()) -> None:
    """Kill the descendants that we have adopted. Each that dies hands us its own children."""
    while _has_children():
        strays = [child.pid for child in psutil.Process().children() if child.pid not in spared]
        if not strays:
            return
        for pid in strays:
            _kill_group(pid)
        for pid in strays:
            os.waitpid(pid, 0)


def _kill_group(pid: int) -> None:
    # The process itself as well: it may not lead a group, or not yet.
    for kill in (os.kill, os.killpg):
        with suppress(OSError):
            kill(pid, signal.SIGKILL)


def _has_children() -> bool:
    """A system call that spares the far slower walk through all processes."""
    if sys.platform != "linux":
        return True
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def main(descriptor: int, caller: int) -> None:
    os.set_inheritable(descriptor, False)
    kernel.adopt_orphans()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    # The caller may be killed at any moment, and then nobody is left to tell.
    with suppress(EOFError, ConnectionError), Connection(os.dup(descriptor)) as greeting:
        sys.path[:] = greeting.recv()
        try:
            resident, arguments = pickle.loads(greeting.recv_bytes())
            reply = resident.warm(*arguments)
        except PacelineError as error:
            return greeting.send(error)
        except Exception as error:
            return greeting.send(UsageError(f"cannot start: {type(error).__name__}: {error}"))
        kernel.flush_output()
        gc.freeze()  # or each child's first collection would copy every page of the heap
        with tempfile.TemporaryDirectory(prefix="paceline-", ignore_cleanup_errors=True) as scratch:
            parent = WarmParent(socket.socket(fileno=descriptor), resident, Path(scratch))
            try:
                greeting.send((Path(scratch), reply))
                greeting.close()
                parent.serve(caller)
            finally:
                signal.set_wakeup_fd(-1)  # its socket ends with `serve`, and more children will die
                parent.kill_strays(spare_runs=False)
    os._exit(0)  # the caller waits for this, and unloading a solver's library is slow
