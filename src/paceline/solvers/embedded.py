"""What the ready solvers share. Each is a Python library, with a space in ``spaces/``."""

import math
import re
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

from paceline.errors import UsageError, not_installed
from paceline.records import Aim, Config, Value
from paceline.space import Space, load_space
from paceline.textfiles import read_text

_SETTING = re.compile(r'([^\s=#]+)(?:\s*=\s*|\s+)(?:"([^"]*)"\s*|([^#]*))(?:#.*)?')


class EmbeddedSolver:
    """A subclass adds a `reader`, `warm` and `solve`, and so becomes a Solver."""

    name: str  # also of its space file, and of the extra that installs it
    module: ClassVar[str]  # the library to import
    assignment: ClassVar[str] = " = "  # between a name and its value in a settings file
    aim = Aim.RUNTIME
    parallel = True

    @property
    def space(self) -> Space:
        return _shipped_space(self.name)

    def library(self) -> Any:
        """Import the solver. Only `warm` and `solve` may call this."""
        try:
            return import_module(self.module)
        except ModuleNotFoundError as cause:
            raise not_installed(f"solver '{self.name}'", self.name) from cause

    def changes(self, config: Config) -> Config:
        """The values to hand to the solver: those that the space does not give as defaults.

        The default config therefore touches nothing, whatever release is installed.
        """
        defaults = {name: parameter.default for name, parameter in self.space.parameters.items()}
        return {name: value for name, value in config.items() if value != defaults.get(name)}

    def read_settings(self, path: Path) -> Config:
        """Lines of ``name = value`` or ``name value``, and ``#`` comments. Values stay text."""
        return self.parse_settings(read_text(path), path)

    def parse_settings(self, text: str, path: Path) -> Config:
        settings: Config = {}
        for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
            if match := _SETTING.fullmatch(line):
                settings[match[1]] = match[3].strip() if match[2] is None else match[2]
            elif line and not line.startswith("#"):
                raise UsageError(
                    f"{path}:{number}: expected a setting as 'name{self.assignment}value'"
                )
        return settings

    def write_settings(self, config: Config) -> str:
        changes = sorted(self.changes(config).items())
        return "".join(f"{name}{self.assignment}{as_text(value)}\n" for name, value in changes)


def as_text(value: Value) -> str:
    """A value as settings files spell it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def as_type_of(example: Value, value: Value) -> Value:
    """Convert `value`, which may be text, to the type of `example`, or raise ValueError."""
    text = as_text(value).strip()
    if isinstance(example, bool):
        if text.lower() not in ("true", "on", "1", "false", "off", "0"):
            raise ValueError(f"'{text}' is neither true nor false")
        return text.lower() in ("true", "on", "1")
    if isinstance(example, int):
        if not float(text).is_integer():
            raise ValueError(f"'{text}' is not a whole number")
        return int(text) if text.lstrip("+-").isdecimal() else int(float(text))
    if isinstance(example, float) and math.isnan(float(text)):
        raise ValueError(f"'{text}' is not a number")
    return float(text) if isinstance(example, float) else text


@cache
def _shipped_space(name: str) -> Space:
    return load_space(Path(__file__).parent / "spaces" / f"{name}.pcs")
