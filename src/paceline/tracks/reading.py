"""Reading instances in a process of their own.

A parser that crashes or outlasts the time limit then costs one instance and not the stream, and
the caller's process never has to load a solver's library.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path

import cloudpickle

from paceline.cancel import Cancel
from paceline.errors import InstanceError, PacelineError
from paceline.problems.base import Instance, Reader
from paceline.records import Features
from paceline.tracks.kernel import describe_exit
from paceline.tracks.launcher import Child, Launcher

# Allocators keep what a large parse has freed, so its process is replaced to give the memory back.
_LARGE_REPLY_BYTES = 1 << 24


class ReadingRoom:
    def __init__(self, reader: Reader) -> None:
        self._launcher = Launcher(reader)
        self._idle: list[Child] = []

    def wait_until_warm(self) -> None:
        self._launcher.warmed()

    def read(self, path: Path, timeout: float | None, cancel: Cancel) -> tuple[Instance, Features]:
        """Parse `path`. Raises InstanceError, or TimeoutError after `timeout` seconds."""
        try:
            directory = path.anchor or Path.cwd()
        except FileNotFoundError:
            raise InstanceError(f"{path}: the working folder has been removed") from None
        with self._borrow() as child:
            try:
                with cancel.calling(child.kill):
                    child.channel.send((directory, path))
                    if answered := child.channel.poll(timeout and min(timeout, 1e6)):
                        pickled = child.channel.recv_bytes()
            except (EOFError, OSError):
                cancel.raise_if_set()
                ending = describe_exit(child.wait().code)
                raise InstanceError(f"{path}: the reader {ending} on this file") from None
            cancel.raise_if_set()  # the reader may have been killed just after its reply
            if not answered:
                raise TimeoutError
        if len(pickled) > _LARGE_REPLY_BYTES:
            child.close()
        else:
            self._idle.append(child)
        reply: tuple[Instance, Features] | PacelineError = cloudpickle.loads(pickled)
        if isinstance(reply, PacelineError):
            raise reply
        return reply

    @contextmanager
    def _borrow(self) -> Iterator[Child]:
        child = self._idle_child() or self._launcher.fork(_read_on_request)
        try:
            yield child
        except BaseException:
            child.close()
            raise

    def _idle_child(self) -> Child | None:
        with suppress(IndexError):
            while (child := self._idle.pop()).control.poll():  # it has died while it waited
                child.close()
            return child
        return None

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
        self._launcher.close()


def _read_on_request(reader: Reader, channel: Connection, _folder: Path) -> None:
    while True:
        directory, path = channel.recv()
        os.chdir(directory)
        channel.send_bytes(cloudpickle.dumps(_read(reader, path)))


def _read(reader: Reader, path: Path) -> tuple[Instance, Features] | PacelineError:
    try:
        instance = reader.read(path)
        return instance, instance.features()
    except PacelineError as error:
        return error
    except Exception as error:
        return InstanceError(f"{path}: cannot be read: {type(error).__name__}: {error}")
