"""The bytes of an instance's file."""

from pathlib import Path

from paceline import textfiles
from paceline.errors import InstanceError

MAX_BYTES = (1 << 31) - 1  # which is also the limit of a protocol buffer


def read_bytes(path: Path) -> bytes:
    return textfiles.read_bytes(path, InstanceError, MAX_BYTES)
