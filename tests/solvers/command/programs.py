"""Small shell programs with their solver files."""

import json
import tempfile
from pathlib import Path

from paceline.solvers.base import Job
from paceline.solvers.command import load_command_solver

EXAMPLES = Path(__file__).parents[3] / "examples"
TWO_MODES = "mode categorical {plain, odd} [plain]\n"
PATTERNS = {"solved": "^DONE", "objective": r"^cost (\S+)", "infeasible": "^IMPOSSIBLE"}


def write_solver(folder, script, pcs=TWO_MODES, **keys):
    """A solver file for a script that is called as  program INSTANCE PARAMS..."""
    (folder / "program").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "program").chmod(0o755)
    (folder / "space.pcs").write_text(pcs)
    keys = {
        "command": ["./program", "{instance}", "{params}"],
        "space": "space.pcs",
        **({} if "output" in keys else PATTERNS),
        **keys,
    }
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in keys.items() if value is not None]
    (folder / "mine.toml").write_text("".join(lines))
    return folder / "mine.toml"


def write_instance(folder, name="instance.txt", text="1\n"):
    (folder / name).write_text(text)
    return folder / name


def run_once(solver_file, instance=None, config=None, report=print, **job):
    """One run in this process. Returns its claim and its scratch folder."""
    solver = load_command_solver(solver_file)
    parsed = solver.reader.read(instance or write_instance(solver_file.parent))
    folder = Path(tempfile.mkdtemp(dir=solver_file.parent))
    claim = solver.solve(parsed, Job(config or solver.space.default, **job), folder, report)
    return claim, folder
