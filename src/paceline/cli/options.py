"""The options that several commands share."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from paceline.errors import UsageError

if TYPE_CHECKING:
    from paceline.stream import Stream

Flag = Annotated[bool, Parameter(negative=())]
JsonFlag = Annotated[Flag, Parameter(help="Print one JSON object a line.")]
InstancePath = Annotated[Path, Parameter(help="Files, folders, or - for paths on standard input.")]
StorePath = Annotated[
    Path | None,
    Parameter(help="The SQLite file. By default PACELINE_STORE, else one in your data folder."),
]
StreamName = Annotated[
    str | None, Parameter(help="The stream's name. It can be left out if there is only one.")
]
Pins = Annotated[
    tuple[str, ...],
    Parameter(
        negative=(), consume_multiple=False, help="NAME=VALUE pins a parameter. It may be repeated."
    ),
]

_SOLVER_HELP = (
    "highs, scip, cpsat, cplex, gurobi, cadical, anneal, several joined by commas, or a TOML file. "
    "The default follows the instance's kind."
)
_SIZE = re.compile(r"(\d+(?:\.\d+)?)\s*([kmgt]?)(?:i?b)?", re.IGNORECASE)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class SolverOptions:
    solver: Annotated[str | None, Parameter(help=_SOLVER_HELP)] = None
    cores: int | None = None
    """The thread budget. By default, the physical cores that this process may use."""
    threads: int = 1
    """The threads of each run, within --cores."""
    time_limit: float | None = None
    """Seconds for each instance."""
    memory_limit: str | None = None
    """For each run, such as 4G or 500M. A bare number is in MiB."""
    gap: float | None = None
    """The relative optimality gap. By default, the solver's own."""
    seed: int | None = None
    """Seeds the choice of configs, and the runs. By default 0, or a scenario's own."""
    set: Pins = ()
    config: Path | None = None
    """Your settings in the solver's own format, which then count as the defaults."""
    stream: str | None = None
    """The name under which all is recorded. By default, the solver's."""
    store: StorePath = None
    cluster: str | None = None
    """The address of a Dask scheduler whose workers make the runs."""

    def arguments(self) -> dict[str, Any]:
        """As the Python API takes them, apart from the solver."""
        same = "cores", "threads", "time_limit", "gap", "seed", "config", "store", "cluster"
        return {name: value for name in same if (value := getattr(self, name)) is not None} | {
            "name": self.stream,
            "memory_limit": self.memory_limit and parse_size(self.memory_limit),
            "settings": parse_pins(self.set),
        }


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class StreamOptions(SolverOptions):
    policy: str = "champion"
    """champion, react, reactr or seeds. Options follow a colon: react:start=cold,m=10,r=2."""
    freeze: Flag = False
    """Run the champion alone with a fixed seed and learn nothing, for repeatable answers."""
    no_experience: Flag = False
    """Start from the solver's defaults alone."""
    measure: float = 0.0
    """The share of instances to solve again with the plain solver, for the report."""

    def open(self, default_solver: str = "highs", practice: bool = False) -> "Stream":
        from paceline.solvers.registry import READY_SOLVERS
        from paceline.stream import Stream

        solver = self.solver or default_solver
        # A user's own program may write where it likes, and so overwrite an answer already given.
        is_ready = set(solver.lower().split(",")) <= READY_SOLVERS.keys()
        return Stream(
            solver,
            policy=self.policy,
            freeze=self.freeze,
            experience=not self.no_experience,
            measure=self.measure,
            practice=practice and is_ready,
            **self.arguments(),
        )


def parse_size(text: str) -> int:
    """Bytes from a size such as ``4G``."""
    if not (match := _SIZE.fullmatch(text.strip())):
        raise UsageError(f"'{text}' is not a size; write it as 500M or 4G")
    return int(float(match[1]) * 1024 ** " kmgt".index(match[2].lower() or "m"))


def parse_pins(texts: Iterable[str]) -> dict[str, str]:
    return dict(map(_parse_pin, texts))


def _parse_pin(text: str) -> tuple[str, str]:
    name, equals, value = (part.strip() for part in text.partition("="))
    if not (name and equals):
        raise UsageError(f"--set takes NAME=VALUE, not '{text}'")
    return name, value


def write_or_print(text: str, out: Path | None, store: Path | None) -> None:
    """Write what has been read from `store` to the file `out`, or else to standard output."""
    from paceline.store import locate_store

    if out is None:
        print(text, end="")
    elif out.exists() and out.samefile(locate_store(store)):
        raise UsageError(f"{out}: this is the store itself; name another file to write to")
    else:
        out.write_text(text, encoding="utf-8")


def print_json(line: object) -> None:
    """One line, flushed at once for whoever reads the pipe."""
    print(json.dumps(line, allow_nan=False), flush=True)
