"""The file in which a team shares experience: features, configs and results, and nothing else."""

import json
from collections.abc import Iterable
from pathlib import Path

import msgspec

from paceline.errors import UsageError
from paceline.textfiles import read_text
from paceline.transfer.archive import Example
from paceline.transfer.experience import IMPORTED, Known

FORMAT_VERSION = 1
MAX_FILE_BYTES = 1 << 25
MAX_EXAMPLES = 5000
MAX_FEATURES = 1000
MAX_EFFECT = 20.0  # in log time
MAX_NAME = 200


class _Header(msgspec.Struct):
    paceline_experience: int


class _Entry(msgspec.Struct, forbid_unknown_fields=True):
    solver: str
    example: Example


class _File(_Header, forbid_unknown_fields=True):
    examples: list[_Entry]


def write_experience(known: Iterable[Known]) -> str:
    entries = [_Entry(each.solver, each.example) for each in known]
    return json.dumps(msgspec.to_builtins(_File(FORMAT_VERSION, entries))) + "\n"


def read_experience(path: Path) -> list[Known]:
    """Check the file as data. A config is checked against a space each time that it is used."""
    text = read_text(path, max_bytes=MAX_FILE_BYTES)
    try:
        version = msgspec.json.decode(text, type=_Header).paceline_experience
        if version != FORMAT_VERSION:
            raise UsageError(f"{path}: has format {version}; upgrade paceline to import it")
        entries = msgspec.json.decode(text, type=_File).examples
    except (msgspec.DecodeError, RecursionError) as error:
        raise UsageError(f"{path}: not from 'paceline experience export': {error}") from error
    if len(entries) > MAX_EXAMPLES:
        raise UsageError(f"{path}: more than the limit of {MAX_EXAMPLES} examples")
    for number, entry in enumerate(entries, start=1):
        if fault := _fault(entry):
            raise UsageError(f"{path}: example {number} has {fault}")
    return [Known(entry.solver, IMPORTED, entry.example) for entry in entries]


def _fault(entry: _Entry) -> str | None:
    example = entry.example
    if max(map(len, (entry.solver, example.source, example.group, example.version))) > MAX_NAME:
        return f"a name of more than {MAX_NAME} characters"
    if len(example.features) > MAX_FEATURES:
        return f"more than {MAX_FEATURES} features"
    if not 0 <= example.races < 1 << 53 or (example.speedup is not None and example.speedup <= 0):
        return "a count of races or a speed-up that cannot be"
    if any(abs(effect) > MAX_EFFECT for _, _, effect in example.effects):
        return f"an effect beyond {MAX_EFFECT:g}"
    return None
