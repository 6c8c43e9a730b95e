"""The caller's end of a warm parent process, and of the children that it forks."""

import os
import secrets
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any

import cloudpickle

from paceline.errors import PacelineError, UsageError
from paceline.tracks.kernel import describe_exit
from paceline.tracks.pickling import pickling
from paceline.tracks.warm_parent import LOG_NAME, NAME_BYTES, Exit

# A fresh interpreter, not a fork or `multiprocessing`: the caller may have threads, and its script
# may have no __main__ guard.
_BOOT = (
    "import sys; sys.path.append(sys.argv[1]); from paceline.tracks.warm_parent import main; "
    "main(int(sys.argv[2]), int(sys.argv[3]))"
)
_TAIL_BYTES = 600


@dataclass(frozen=True, slots=True)
class Child:
    """A forked process, which lives no longer than its control line is open."""

    channel: Connection  # to the process itself
    control: Connection  # to its parent, which reports its exit here
    folder: Path

    def send(self, message: object) -> None:
        with suppress(ConnectionError):  # a death shows as the child's exit
            self.channel.send(message)

    def kill(self) -> None:
        with suppress(OSError):
            self.control.send_bytes(b"")

    def wait(self) -> Exit:
        try:
            exit_: Exit = self.control.recv()
        except (EOFError, OSError):  # its parent was killed, and the kernel took it along
            return Exit(-9, 0.0)
        return exit_

    def log_tail(self) -> str:
        with suppress(OSError), (self.folder / LOG_NAME).open("rb") as log:
            log.seek(max(0, log.seek(0, os.SEEK_END) - _TAIL_BYTES))
            return log.read().decode(errors="replace").strip()
        return ""

    def close(self) -> None:
        """Kill the process and all that it started, and remove its folder."""
        self.channel.close()
        _hang_up(socket.socket(fileno=os.dup(self.control.fileno())))
        self.control.close()


class Launcher:
    """Keeps `resident` loaded in a process of its own, after `resident.warm(*arguments)`."""

    def __init__(self, resident: object, *arguments: object) -> None:
        with pickling("the solver", UsageError):
            self._greeting = cloudpickle.dumps((resident, arguments))
        self._lock = threading.RLock()
        self._start()

    def _start(self) -> None:
        self._socket, theirs = socket.socketpair()
        for end in (self._socket, theirs):
            end.setblocking(True)  # whatever the caller has passed to `socket.setdefaulttimeout`
        self._reply: tuple[Path, Any] | None = None
        home = str(Path(__file__).parents[2])
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOT, home, str(theirs.fileno()), str(os.getpid())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                # NumPy's BLAS would start threads, and a process with threads is unsafe to fork.
                env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,
            )
        with Connection(os.dup(self._socket.fileno())) as line:
            line.send(sys.path)
            line.send_bytes(self._greeting)

    def _wait_until_warm(self) -> tuple[Path, Any]:
        with self._lock:
            if self._reply is None:
                try:
                    with Connection(os.dup(self._socket.fileno())) as line:
                        reply = line.recv()
                except (EOFError, OSError):
                    ending = describe_exit(self._process.wait())
                    raise UsageError(f"the solver's process {ending} while loading") from None
                if isinstance(reply, PacelineError):
                    raise reply
                self._reply = reply
            return self._reply

    def warmed(self) -> Any:
        """Wait for what `warm` returned, or raise what it raised."""
        return self._wait_until_warm()[1]

    def fork(self, task: Callable[..., None], files: Sequence[int] = ()) -> Child:
        """Call `task(resident, channel, folder, *files)` in a new child."""
        name = secrets.token_hex(NAME_BYTES // 2)
        (control, their_control), (channel, their_channel) = Pipe(), Pipe()
        with self._lock, their_control, their_channel:
            if self._process.poll() is not None:  # killed from outside; the stream goes on
                self.close()
                self._start()
            scratch, _ = self._wait_until_warm()
            descriptors = [their_control.fileno(), their_channel.fileno(), *files]
            with suppress(ConnectionError):  # a death shows as the child's exit
                socket.send_fds(self._socket, [name.encode()], descriptors)
        child = Child(channel, control, scratch / name)
        child.send(task)
        return child

    def close(self) -> None:
        """End the parent and all its children, and wait for that."""
        if self._reply is None:  # still loading, so it has no children and is not listening
            self._process.terminate()
        _hang_up(self._socket)
        self._process.wait()


def _hang_up(line: socket.socket) -> None:
    # Closing alone would go unnoticed while a fork of the caller holds a copy of the socket.
    with suppress(OSError), line:
        line.shutdown(socket.SHUT_RDWR)
