"""Clients' files on our disk, under names of our own."""

import os
import re
import shutil
from collections import deque
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from paceline.errors import InstanceError, PacelineError
from paceline.textfiles import open_bytes

_CHUNK_BYTES = 1 << 20
_SUFFIXES = re.compile(r"(\.\w{1,12}){0,3}\Z", re.ASCII)  # as many as in .pb.txt.gz
# A user's own solver reads the file itself, also in the measuring and practice after the answer.
_KEPT_AFTER_USE = 32


class TooLargeError(PacelineError):
    """An upload is past a limit."""


@dataclass(frozen=True, slots=True)
class Limits:
    jobs: int = 1000  # that wait or run
    upload_bytes: int = 64 << 20
    unpacked_bytes: int = 256 << 20


def too_large(what: str, limit: int, option: str) -> TooLargeError:
    return TooLargeError(
        f"{what} is larger than the limit of {limit / (1 << 20):g} MiB, which {option} sets"
    )


class Uploads:
    """Whatever an earlier process left in `folder` is removed, unless it is `needed`."""

    def __init__(self, folder: Path, limits: Limits, needed: Collection[str]) -> None:
        self.folder, self._limit = folder, limits.unpacked_bytes
        self._used: deque[str] = deque()
        folder.mkdir(exist_ok=True)
        for path in folder.iterdir():
            if path.name not in needed:
                path.unlink()

    def save(self, content: BinaryIO, stem: str, client_name: str, durable: bool) -> str:
        """Write a file, and return its name: `stem` and the suffixes that tell its format."""
        suffixes = _SUFFIXES.search(client_name)
        path = self.folder / (stem + (suffixes[0].lower() if suffixes else ""))
        try:
            with path.open("xb") as file:
                shutil.copyfileobj(content, file)
                file.flush()
                self._check_unpacked_size(path, client_name)
                if durable:
                    os.fsync(file.fileno())
        except BaseException:
            self.discard(path.name)
            raise
        return path.name

    def _check_unpacked_size(self, path: Path, client_name: str) -> None:
        size = 0
        try:
            with open_bytes(path, InstanceError) as file:
                while size <= self._limit and (chunk := file.read(_CHUNK_BYTES)):
                    size += len(chunk)
        except InstanceError as error:
            raise InstanceError(str(error).replace(str(path), client_name)) from error
        if size > self._limit:
            raise too_large(f"{client_name}, unpacked,", self._limit, "--max-unpacked")

    def release(self, name: str) -> None:
        """The file's job has ended."""
        self._used.append(name)
        if len(self._used) > _KEPT_AFTER_USE:
            self.discard(self._used.popleft())

    def discard(self, name: str) -> None:
        (self.folder / name).unlink(missing_ok=True)

    def close(self) -> None:
        while self._used:
            self.discard(self._used.pop())
