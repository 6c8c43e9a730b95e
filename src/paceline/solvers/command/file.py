"""The TOML file that describes a program."""

import os
import tomllib
from collections.abc import Callable
from pathlib import Path

import msgspec

from paceline.errors import UsageError
from paceline.records import Aim
from paceline.solvers.base import aim_and_sense
from paceline.solvers.command.dimacs import Dimacs
from paceline.solvers.command.formats import Aclib, Format, Irace, ParamIls, Patterns
from paceline.solvers.command.solver import EXIT_CODES, CommandSolver
from paceline.solvers.command.template import escape, require_words
from paceline.space import Space, load_space
from paceline.space.lines import errors_at
from paceline.textfiles import read_text

MAX_FILE_BYTES = 1 << 20
FORMATS: dict[str, Callable[[], Format]] = {
    "dimacs": Dimacs,
    "aclib": Aclib,
    "paramils": ParamIls,
    "irace": Irace,
}


class SolverFile(msgspec.Struct, forbid_unknown_fields=True):
    command: list[str]
    space: str | None = None
    param: str | None = None
    output: str | None = None
    solved: str | None = None
    objective: str | None = None
    infeasible: str | None = None
    aim: str = "runtime"
    sense: str = "min"
    checker: list[str] = []
    exit_codes: tuple[int, ...] = EXIT_CODES


def load_command_solver(path: Path | str) -> CommandSolver:
    """Read a solver file, or raise UsageError. Its relative paths are relative to its folder."""
    path = Path(path)
    file = _parse(path)
    home = path.absolute().parent
    space = load_space(home / file.space) if file.space else Space()
    with errors_at(f"{path}: "):
        aim, sense = aim_and_sense(file.aim, file.sense)
        solver = CommandSolver(
            [_anchored(word, home) for word in file.command],
            space,
            _format(file, aim),
            name=path.stem,
            param=file.param,
            aim=aim,
            sense=sense,
            checker=[_anchored(word, home) for word in file.checker],
            exit_codes=file.exit_codes,
        )
    solver.source_file = path.absolute()
    return solver


def _parse(path: Path) -> SolverFile:
    try:
        table = tomllib.loads(read_text(path, max_bytes=MAX_FILE_BYTES))
    except tomllib.TOMLDecodeError as cause:
        hint = "; write patterns in 'single quotes'" if "\\" in str(cause) else ""
        raise UsageError(f"{path}: not valid TOML: {cause}{hint}") from cause
    except RecursionError as cause:
        raise UsageError(f"{path}: nested too deeply for a solver file") from cause
    keys = SolverFile.__struct_fields__
    if unknown := [key for key in table if key not in keys]:
        raise UsageError(f"{path}: unknown key '{unknown[0]}'; the keys are {', '.join(keys)}")
    with errors_at(f"{path}: "):
        for key in ("command", "checker"):
            require_words(key, table.get(key))
    try:
        file = msgspec.convert(table, SolverFile)
    except msgspec.ValidationError as cause:
        raise UsageError(f"{path}: {cause}".replace("`$.", "`")) from cause
    if "\0" in "".join([*file.command, *file.checker, file.param or "", file.space or ""]):
        raise UsageError(f"{path}: a command or a path cannot hold the character \\u0000")
    return file


def _format(file: SolverFile, aim: Aim) -> Format:
    if file.output is not None:
        if file.output.lower() not in FORMATS:
            raise UsageError(f"'output' is '{file.output}'; use one of {', '.join(FORMATS)}")
        if file.solved or file.objective or file.infeasible:
            raise UsageError("'output' takes the place of 'solved', 'objective' and 'infeasible'")
        return FORMATS[file.output.lower()]()
    if aim is Aim.QUALITY and not file.objective:
        raise UsageError("aim = \"quality\" needs an 'objective' pattern, or 'output'")
    if aim is Aim.RUNTIME and not file.solved:
        raise UsageError("give 'solved', a pattern that only a finished run prints, or 'output'")
    return Patterns(file.solved, file.objective, file.infeasible)


def _anchored(word: str, home: Path) -> str:
    """Make absolute a word, or the value of ``--option=value``, that names a path from `home`."""
    option, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
    explicit = value.startswith(("./", "../"))
    # Unlike Path.is_file, this takes a word that is too long to be a name, such as a script.
    if explicit or (not value.startswith("/") and os.path.isfile(home / value)):  # noqa: PTH113
        return f"{option}{equals}{escape(str(home))}/{value.removeprefix('./')}"
    return word
