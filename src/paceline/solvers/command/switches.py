"""Configs as words of a command line, which is also a program's settings format."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from paceline.errors import UsageError
from paceline.records import Config
from paceline.solvers.command.template import fill
from paceline.solvers.embedded import as_text
from paceline.textfiles import read_text

_ASSIGNMENT = re.compile(r"(?P<name>[^\s=]+)\s*=\s*(?P<value>.*)")


@dataclass(frozen=True, slots=True)
class Switches:
    """How each parameter is written: by its irace switch if it has one, and else by `param`."""

    names: tuple[str, ...]
    param: tuple[str, ...]  # words with {name} and {value}
    labels: Mapping[str, str]  # irace's switches

    def words(self, config: Config) -> list[str]:
        """The active parameters, in the order of the space."""
        return [word for group in self._groups(config) for word in group]

    def write(self, config: Config) -> str:
        """One parameter a line, quoted for a shell."""
        return "".join(f"{shlex.join(group)}\n" for group in self._groups(config))

    def read(self, path: Path) -> Config:
        """Read switches, any number a line, or lines of ``name = value``."""
        forms = {name: self._form(name) for name in self.names}
        config: Config = {}
        for number, line in enumerate(read_text(path, max_bytes=1 << 20).split("\n"), 1):
            try:
                config |= _read_line(shlex.split(line, comments=True), forms)
            except ValueError as cause:
                raise UsageError(f"{path}:{number}: {cause}") from cause
        return config

    def _groups(self, config: Config) -> list[list[str]]:
        return [self._group(name, as_text(config[name])) for name in self.names if name in config]

    def _group(self, name: str, value: str) -> list[str]:
        if name in self.labels:  # as in irace, "--x " gives two words, and so may a value
            return (self.labels[name] + value).split()
        return fill(self.param, {"name": name, "value": value})

    def _form(self, name: str) -> list[re.Pattern[str]]:
        """A pattern for each word of a parameter, with a group where its value stands."""
        return [
            re.compile(re.escape(word).replace("\0", "(.*)")) for word in self._group(name, "\0")
        ]


def _read_line(words: list[str], forms: Mapping[str, list[re.Pattern[str]]]) -> Config:
    assignment = _ASSIGNMENT.fullmatch(" ".join(words))
    if assignment and assignment["name"] in forms and "=" not in assignment["value"]:
        return {assignment["name"]: assignment["value"]}
    config: Config = {}
    while words:
        name, value = _first_switch(words, forms)
        config[name] = value
        words = words[len(forms[name]) :]
    return config


def _first_switch(words: list[str], forms: Mapping[str, list[re.Pattern[str]]]) -> tuple[str, str]:
    """The parameter that `words` start with. Of -a{value} and -ab{value}, the longer counts."""
    fits = []
    for name, form in forms.items():
        found = [pattern.fullmatch(word) for pattern, word in zip(form, words, strict=False)]
        if len(found) == len(form) and all(found):
            values = [value for match in found if match for value in match.groups()]
            fits.append((sum(len(pattern.pattern) for pattern in form), name, values[0]))
    fits.sort(reverse=True)
    if not fits:
        raise ValueError(f"'{words[0]}' is no parameter of the space, or lacks its value")
    if len(fits) > 1 and fits[0][0] == fits[1][0]:
        raise ValueError(f"'{words[0]}' fits several parameters; write it as  name = value")
    return fits[0][1:]
