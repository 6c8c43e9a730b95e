"""An instance on its way to machines that share no file system with the caller."""

import pickle
import uuid
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import cloudpickle

from paceline.errors import InstanceError
from paceline.tracks.pickling import pickling

_PICKLE_NAME = "instance.pickle"


@dataclass(frozen=True, slots=True)
class Parcel:
    pickled: bytes
    file_name: str | None = None  # of the file that a `Given` instance stands for
    file_content: bytes = b""
    key: str = ""  # under which Dask holds it

    @classmethod
    def of(cls, instance: object) -> Self:
        with pickling("the instance", InstanceError):
            pickled = cloudpickle.dumps(instance)
        path = getattr(instance, "content", None)
        if not isinstance(path, Path):
            return cls(pickled)
        try:
            return cls(pickled, path.name, path.read_bytes())
        except OSError as cause:
            raise InstanceError(f"{path}: cannot be sent to the cluster: {cause}") from cause

    def with_new_key(self) -> Self:
        return replace(self, key=f"paceline-instance-{uuid.uuid4().hex}")

    def __sizeof__(self) -> int:
        """Dask plans its memory by this."""
        return len(self.pickled) + len(self.file_content)

    def __repr__(self) -> str:
        return self.key

    def unpack(self, folder: Path) -> "Unpacked":
        (folder / _PICKLE_NAME).write_bytes(self.pickled)
        if self.file_name is None:
            return Unpacked(folder, None)
        file = folder / "given" / self.file_name
        file.parent.mkdir()
        file.write_bytes(self.file_content)
        return Unpacked(folder, file)


@dataclass(frozen=True, slots=True)
class Unpacked:
    """Turns into the instance when a run unpickles it, so the Dask worker never has to."""

    folder: Path
    file: Path | None

    def __reduce__(self) -> tuple[Any, ...]:
        return _load, (self.folder, self.file)


def _load(folder: Path, file: Path | None) -> object:
    instance = pickle.loads((folder / _PICKLE_NAME).read_bytes())
    return replace(instance, content=file) if file else instance
