"""``paceline check``: validate a space or a solver file before a long job depends on it."""

import tempfile
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path
from textwrap import indent
from typing import Annotated

from cyclopts import Parameter, validators

from paceline.cli import EXIT_FAILED
from paceline.cli.display import plain_text
from paceline.cli.options import print_json
from paceline.errors import UsageError
from paceline.lineup import Lineup
from paceline.racing import Racing, Terms
from paceline.records import Entry, Status
from paceline.solvers.command import CommandSolver, load_command_solver
from paceline.solvers.command.lines import ending
from paceline.solvers.command.program import STDOUT
from paceline.solvers.command.solver import COMMAND_FILE
from paceline.solvers.command.template import PARAMS
from paceline.space import Space, load_space
from paceline.textfiles import format_suffix
from paceline.tracks.local import LocalTrack


@dataclass(frozen=True, slots=True)
class Trial:
    """One run of the defaults."""

    command: str
    output: str  # its last lines
    status: Status
    objective: float | None
    checked: tuple[str, ...]
    seconds: float
    error: str


def check(
    file: Path,
    instance: Path | None = None,
    /,
    *,
    forbidden: Path | None = None,
    time_limit: Annotated[float, Parameter(validator=validators.Number(gt=0))] = 10.0,
    json: Annotated[bool, Parameter(negative=())] = False,
) -> int:
    """Validate a space or a solver file.

    Args:
        file: A solver's TOML file, or a space: PCS, irace, or ConfigSpace JSON or YAML.
        instance: Run the solver's defaults on this, and show the command and what was read.
        forbidden: The separate file of forbidden combinations of an irace space.
        time_limit: Seconds for the trial run.
        json: Print one JSON object.
    """
    solver = None
    if format_suffix(file) == ".toml":
        if forbidden:
            raise UsageError("--forbidden goes with a space; a solver's space holds its own rules")
        solver = load_command_solver(file)
        solver.warm({})
    elif instance:
        raise UsageError(f"{file}: a trial run needs a solver's TOML file, not a space")
    space = solver.space if solver else load_space(file, forbidden)
    trial = _make_trial(solver, instance, time_limit) if solver and instance else None
    counts = _counts(space)
    if json:
        print_json(counts | ({"trial": asdict(trial)} if trial else {}))
    else:
        print(f"{file} is valid:", ", ".join(f"{what} {count}" for what, count in counts.items()))
        if solver and space.parameters and PARAMS not in solver.command:
            print(f"The command lacks {PARAMS}, so the program never sees its parameters.")
        if trial:
            _show(trial)
    return EXIT_FAILED if trial and trial.status is Status.ERROR else 0


def _counts(space: Space) -> dict[str, int]:
    return {
        "parameters": len(space.parameters),
        "conditions": len(space.constraints.conditions),
        "forbidden": len(space.constraints.forbidden),
    }


def _make_trial(solver: CommandSolver, path: Path, time_limit: float) -> Trial:
    instance = solver.reader.read(path)
    with closing(LocalTrack()) as track, tempfile.TemporaryDirectory() as scratch:
        lineup = Lineup([solver], track)
        with closing(track.heat(instance)) as heat:
            racing = Racing(heat, lineup, instance, Terms(time_limit))
            verdict = racing.decide([Entry(solver.space.default, seed=0)])
            runs = racing.settle({}).runs
            if not runs:
                raise UsageError(f"--time-limit {time_limit} leaves no time to start a run")
            heat.keep(0, folder := Path(scratch))
        claim, command = verdict.claim, folder / COMMAND_FILE
        return Trial(
            command.read_text(errors="replace").strip() if command.exists() else "",
            ending(folder / STDOUT),
            claim.status,
            claim.objective,
            claim.checked,
            runs[0].seconds,
            verdict.note,
        )


def _show(trial: Trial) -> None:
    rows = {
        "command": trial.command,
        "output": "" if trial.error else trial.output or "none",  # an error quotes it
        "status": trial.status,
        "objective": "none" if trial.objective is None else f"{trial.objective:.15g}",
        "checked": ", ".join(trial.checked) or "nothing",
        "seconds": f"{trial.seconds:.3f}",
        "error": trial.error,
    }
    for label, text in rows.items():
        if text:
            print(f"{label:<11}{indent(plain_text(text), ' ' * 11).lstrip()}")
