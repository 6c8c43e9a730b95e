"""Configs as words of a command line, which is also a program's settings format."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from paceline.errors import UsageError
from paceline.records import Config, Value
from paceline.solvers.command.template import fill
from paceline.solvers.embedded import as_text
from paceline.space.parameters import Choice, Parameter
from paceline.textfiles import read_text

_ASSIGNMENT = re.compile(r"(?P<name>[^\s=]+)\s*=\s*(?P<value>[^=]*)")
_ANY = "\0"  # stands for any value


class _Form(NamedTuple):
    """The words that give a parameter one value, or any value."""

    name: str
    value: Value
    words: list[str]

    @property
    def length(self) -> int:
        return len("".join(self.words).replace(_ANY, ""))

    def value_in(self, words: Sequence[str]) -> Value | None:
        """The value, if `words` start with this form."""
        own, given = "\n".join(self.words), "\n".join(words[: len(self.words)])
        if not own or not given.startswith(own.partition(_ANY)[0]):  # spares compiling a pattern
            return None
        found = re.fullmatch(re.escape(own).replace(_ANY, "(.*)"), given)
        return found and (found[1] if self.value == _ANY else self.value)


@dataclass(frozen=True, slots=True)
class Switches:
    """How each parameter is written."""

    parameters: Mapping[str, Parameter]
    param: tuple[str, ...]  # words with {name} and {value}
    uses_labels: bool = False  # whether irace's switches take the place of `param`

    def words(self, config: Config) -> list[str]:
        """The active parameters, in the order of the space."""
        return [word for group in self._groups(config) for word in group]

    def write(self, config: Config) -> str:
        """One parameter a line, quoted for a shell."""
        return "".join(f"{shlex.join(group)}\n" for group in self._groups(config))

    def read(self, path: Path) -> Config:
        """Read switches, any number a line, or lines of ``name = value``."""
        forms = list(self._forms())
        # In a command line, a choice that has no words is made by leaving out the others.
        unspoken: Config = {form.name: form.value for form in forms if not form.words}
        config: Config = {}
        for number, line in enumerate(read_text(path, max_bytes=1 << 20).split("\n"), 1):
            try:
                words = shlex.split(line, comments=True)
                assignment = _ASSIGNMENT.fullmatch(" ".join(words))
                if assignment and assignment["name"] in self.parameters:
                    config[assignment["name"]], unspoken = assignment["value"], {}
                else:
                    config.update(_switches(words, forms))
            except ValueError as cause:
                raise UsageError(f"{path}:{number}: {cause}") from cause
        return unspoken | config

    def _groups(self, config: Config) -> list[list[str]]:
        return [self._group(name, config[name]) for name in self.parameters if name in config]

    def _label(self, name: str) -> str | None:
        return self.parameters[name].switch if self.uses_labels else None

    def _group(self, name: str, value: Value) -> list[str]:
        if (label := self._label(name)) is None:
            return fill(self.param, {"name": name, "value": as_text(value)})
        # As in irace, "--x " gives two words, so may a value, and no number has an exponent.
        if isinstance(value, float):
            value = np.format_float_positional(value, trim="-")
        return (label + as_text(value)).split()

    def _forms(self) -> Iterator[_Form]:
        for name, parameter in self.parameters.items():
            is_listed = isinstance(parameter, Choice) and self._label(name) is not None
            for value in (_ANY, *(parameter.values() if is_listed else ())):
                yield _Form(name, value, self._group(name, value))


def _switches(words: list[str], forms: Sequence[_Form]) -> Iterator[tuple[str, Value]]:
    """Each parameter and its value. Of -a{value} and -ab{value}, the longer counts."""
    while words:
        fits = [(form, value) for form in forms if (value := form.value_in(words)) is not None]
        if not fits:
            raise ValueError(f"'{words[0]}' is no parameter of the space, or lacks its value")
        best, value = max(fits, key=lambda fit: fit[0].length)
        if any(form.length == best.length and form.name != best.name for form, _ in fits):
            raise ValueError(f"'{words[0]}' fits several parameters; write it as  name = value")
        yield best.name, value
        words = words[len(best.words) :]
