"""What a program's output means. Each format names the lines that it needs and interprets them."""

import json
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from paceline.errors import PacelineError, UsageError
from paceline.problems.base import Reader
from paceline.problems.opaque import Given, OpaqueReader
from paceline.records import Aim, Claim, Sense, Status
from paceline.solvers.command.lines import LinePattern


class ProgramError(PacelineError):
    """A program crashed, or its output holds no whole result."""


@dataclass(frozen=True, slots=True)
class Output:
    """What a program printed before it ended of its own will."""

    matches: Mapping[str, re.Match[str]]  # the last match of each pattern that has one
    path: Path
    aim: Aim


class Format(ABC):
    """How a program is called by default, and how its output is read."""

    patterns: Mapping[str, LinePattern]  # one named "objective" also gives incumbents
    arguments: tuple[str, ...] = ()  # follow a command that places neither instance nor params
    param = "--{name}={value}"
    reads_stderr = False

    def reader(self, sense: Sense) -> Reader:
        return OpaqueReader(sense)

    def argument(self, instance: Given, folder: Path) -> str:
        """The word that stands for an instance in the command."""
        return str(instance.content)

    @abstractmethod
    def claim(self, output: Output, instance: Given) -> Claim:
        """Interpret the output, in which a success is OPTIMAL, or raise ProgramError."""


def finite(what: str, given: object) -> float:
    """The number that a program gave. NaN and infinities mark failures, and must not rank."""
    try:
        number = float(str(given))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ProgramError(f"gave {given!r} as its {what}, which is not a finite number")
    return number


def _require_time(given: object) -> None:
    if finite("time", given) < 0:
        raise ProgramError(f"gave the negative time {given}")


class Patterns(Format):
    """Lines that the user describes by regular expressions."""

    reads_stderr = True

    def __init__(
        self, solved: str | None = None, objective: str | None = None, infeasible: str | None = None
    ) -> None:
        given = {"solved": solved, "objective": objective, "infeasible": infeasible}
        self.patterns = {key: _compile(key, text) for key, text in given.items() if text}
        if objective and not self.patterns["objective"].regex.groups:
            raise UsageError(r"'objective' needs a group around the number, as in '^cost (\S+)'")

    def claim(self, output: Output, instance: Given) -> Claim:
        if "infeasible" in output.matches:
            return Claim(Status.INFEASIBLE)
        for key in ("solved", "objective"):
            if key in self.patterns and key not in output.matches:
                pattern = self.patterns[key].regex.pattern
                raise ProgramError(f"printed no line that matches {key} = '{pattern}'")
        found = output.matches.get("objective")
        return Claim(Status.OPTIMAL, objective=finite("objective", found[1]) if found else None)


def _compile(key: str, pattern: str) -> LinePattern:
    try:
        return LinePattern(pattern)
    except (re.error, RecursionError, OverflowError) as cause:
        raise UsageError(f"'{key}' is not a regular expression: {cause}") from cause


class Irace(Format):
    """An irace target runner."""

    arguments = ("{config_id}", "{instance_id}", "{seed}", "{instance}", "{params}")

    def __init__(self) -> None:
        self.patterns = {"result": LinePattern(r"\S.*")}

    def claim(self, output: Output, instance: Given) -> Claim:
        words = output.matches["result"][0].split() if output.matches else []
        if len(words) not in (1, 2):
            raise ProgramError("did not end its output with a line 'COST' or 'COST TIME'")
        cost = finite("cost", words[0])
        if len(words) == 2:
            _require_time(words[1])
        return Claim(Status.OPTIMAL, objective=cost)


class Aclib(Format):
    """An AClib 2 wrapper. The result line of ParamILS and SMAC 2 is understood as well."""

    param = "-{name} {value}"
    arguments: tuple[str, ...] = (
        *("--instance", "{instance}", "--cutoff", "{time_limit}", "--seed", "{seed}"),
        *("--config", "{params}"),
    )

    def __init__(self) -> None:
        result = r"Result (?:for \w+|of this algorithm run):\s*(\{.*|\w+\s*,.*)"
        self.patterns = {"result": LinePattern(result, start="Result ")}

    def claim(self, output: Output, instance: Given) -> Claim:
        if not output.matches:
            raise ProgramError("printed no line 'Result of this algorithm run: ...'")
        result = _wrapper_result(output.matches["result"][1])
        status = str(result.get("status")).upper()
        if status == "TIMEOUT":
            return Claim(Status.TIMEOUT)
        if status not in ("SAT", "SATISFIABLE", "SUCCESS", "UNSAT", "UNSATISFIABLE"):
            raise ProgramError(f"reported the status {status}")
        _require_time(result.get("runtime", 0))
        if status.startswith("UNSAT"):
            return Claim(Status.INFEASIBLE)
        if result.get("cost") is None and output.aim is Aim.RUNTIME:
            return Claim(Status.OPTIMAL)
        return Claim(Status.OPTIMAL, objective=finite("cost", result.get("cost")))


class ParamIls(Aclib):
    """A ParamILS or SMAC 2 wrapper, which takes its arguments by position."""

    arguments = ("{instance}", "0", "{time_limit}", str(2**31 - 1), "{seed}", "{params}")


def _wrapper_result(text: str) -> Mapping[str, object]:
    try:
        if text.startswith("{"):
            return dict(json.loads(text))
        status, runtime, _length, cost, _seed, *_ = map(str.strip, text.split(","))
    except (ValueError, RecursionError) as cause:
        raise ProgramError(f"printed the incomplete result {text[:200]!r}") from cause
    return {"status": status, "runtime": runtime, "cost": cost}
