"""A program as a solver."""

import shlex
import shutil
import zlib
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import cast

from paceline.errors import UsageError
from paceline.problems.opaque import Given
from paceline.records import Aim, Claim, Config, Sense, Status
from paceline.solvers.base import Installation, Job, Report, aim_and_sense
from paceline.solvers.command.formats import Format, Output, ProgramError, finite
from paceline.solvers.command.lines import ending
from paceline.solvers.command.program import STDERR, STDOUT, run_checker, run_program
from paceline.solvers.command.switches import Switches
from paceline.solvers.command.template import fill, placeholders, require_known, require_words
from paceline.space import load_space

RUN_PLACEHOLDERS = (
    *("instance", "seed", "time_limit", "whole_seconds", "threads"),
    *("config_id", "instance_id"),
)
EXIT_CODES = (0, 10, 20, 30)  # SAT, MaxSAT and ASP solvers give their result as 10, 20 or 30
NO_TIME_LIMIT = 2_000_000  # seconds: 23 days, which fit 32 bits even as milliseconds
COMMAND_FILE = "log.command"


class CommandSolver:
    """Runs `command`, a list of words with placeholders, and reads its `output`.

    The arguments are the keys of a solver file, and `directory`, a working folder that takes the
    place of each run's scratch folder. Paths in commands must be absolute. `space` is a Space, or
    what `load_space` takes. Without `param`, an irace file's parameters use their own switches.
    """

    source_file: Path | None = None  # the solver file, if it came from one

    def __init__(
        self,
        command: Sequence[str],
        space: object,
        output: Format,
        *,
        name: str | None = None,
        param: str | None = None,
        aim: Aim | str = Aim.RUNTIME,
        sense: Sense | str = Sense.MIN,
        checker: Sequence[str] = (),
        exit_codes: Collection[int] = EXIT_CODES,
        directory: Path | None = None,
    ) -> None:
        require_words("command", command)
        require_words("checker", checker)
        if not command or not command[0]:
            raise UsageError("'command' is empty; give the program and its arguments")
        placed = placeholders(command) & {"instance", "params"}
        self.command = (*command, *(() if placed else output.arguments))
        self.name = name or Path(command[0]).stem
        self.space = load_space(space)
        self.aim, sense = aim_and_sense(aim, sense)
        self.reader = output.reader(sense)
        self.parallel = "threads" in placeholders(command)
        self._output, self._checker = output, tuple(checker)
        self._exit_codes, self._directory = tuple(exit_codes), directory
        param_words = tuple((param or output.param).split())
        self._switches = Switches(self.space.parameters, param_words, uses_labels=param is None)
        require_known("command", self.command, (*RUN_PLACEHOLDERS, "params"))
        require_known("checker", checker, (*RUN_PLACEHOLDERS, "output", "objective"))
        require_known("param", param_words, ("name", "value"))
        if "value" not in placeholders(param_words):
            raise UsageError("'param' needs {value}, as in \"--{name}={value}\"")

    def warm(self, settings: Config) -> Installation:
        if unknown := min(settings.keys() - self.space.parameters.keys(), default=None):
            raise UsageError(
                f"solver '{self.name}' has no parameter '{unknown}': "
                "add it to the space, or put its switch in the command"
            )
        for words in (self.command, self._checker):
            if words and not placeholders(words[:1]):
                _require_program(self.name, fill(words[:1], {})[0])
        return Installation()

    def solve(self, instance: Given, job: Job, folder: Path, report: Report) -> Claim:
        if not hasattr(instance, "content"):  # in a mixed race, another solver's reader has read it
            instance = cast(Given, self.reader.convert(instance))
        values = _run_values(instance, job) | {"instance": self._output.argument(instance, folder)}
        words = fill(self.command, values, self._switches.words(job.config))
        (folder / COMMAND_FILE).write_text(f"{shlex.join(words)}\n", errors="surrogateescape")
        directory = self._directory or folder

        def on_objective(text: str) -> None:
            if not self._checker:  # with one, only what it has accepted counts
                with suppress(ProgramError):
                    report(Claim(Status.FEASIBLE, objective=finite("objective", text)))

        try:
            matches = run_program(
                words, directory, folder, self._output, self._exit_codes, on_objective
            )
            output = Output(matches, folder / STDOUT, self.aim)
            claim = self._output.claim(output, instance)
            if claim.status is Status.OPTIMAL and self.aim is Aim.QUALITY:
                claim = replace(claim, status=Status.FEASIBLE)
            return self._checked(claim, values, directory, folder)
        except ProgramError as error:
            last_words = filter(None, (ending(folder / STDOUT), ending(folder / STDERR)))
            raise ProgramError("\n".join([f"'{self.name}' {error}", *last_words])) from None

    def read_settings(self, path: Path) -> Config:
        return self._switches.read(path)

    def write_settings(self, config: Config) -> str:
        return self._switches.write(config)

    def _checked(
        self, claim: Claim, values: Mapping[str, str], directory: Path, folder: Path
    ) -> Claim:
        if not self._checker or claim.status not in (Status.OPTIMAL, Status.FEASIBLE):
            return claim
        objective = "" if claim.objective is None else repr(claim.objective).removesuffix(".0")
        result = {"output": str(folder / STDOUT), "objective": objective}
        run_checker(fill(self._checker, {**values, **result}), directory, folder)
        return replace(claim, checked=("checker",))


def _run_values(instance: Given, job: Job) -> dict[str, str]:
    limit = max(0.001, round(min(job.time_limit or NO_TIME_LIMIT, NO_TIME_LIMIT), 3))
    return {
        "seed": str(job.seed),
        "threads": str(job.threads),
        "time_limit": str(limit).removesuffix(".0"),
        "whole_seconds": str(max(1, round(limit))),
        "config_id": _number(tuple(sorted(job.config.items()))),
        "instance_id": _number(instance.content),
    }


def _number(thing: object) -> str:
    """A positive 31-bit number that is the same for equal things, in every process."""
    return str(zlib.crc32(ascii(thing).encode()) % (2**31 - 1) + 1)


def _require_program(solver: str, program: str) -> None:
    if shutil.which(program):
        return
    if Path(program).is_file():
        advice = f"is not executable; run  chmod +x {shlex.quote(program)}"
    elif "/" in program:
        advice = "does not exist; correct its path"
    else:
        advice = "is not found on the PATH; install it, or give its path"
    raise UsageError(f"solver '{solver}': the program '{program}' {advice}")
