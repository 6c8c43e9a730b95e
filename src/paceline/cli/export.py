from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from paceline.cli.options import JsonFlag, StorePath, StreamName, print_json, write_or_print
from paceline.errors import UsageError
from paceline.solvers.registry import load_solver, load_solvers
from paceline.store import Store


def export(
    *,
    stream: StreamName = None,
    solver: Annotated[str | None, Parameter(help="The stream named after this solver.")] = None,
    store: StorePath = None,
    out: Annotated[Path | None, Parameter(help="A file, in place of standard output.")] = None,
    json: JsonFlag = False,
) -> None:
    """Write a stream's champion in the solver's own settings format."""
    if solver and not stream:
        stream = ",".join(each.name for each in load_solvers(solver))
    with Store(store, create=False) as opened:
        row = opened.choose_stream(stream)
    if json:
        return print_json(row.champion_settings)
    if not row.champion_solver:
        raise UsageError(
            f"'{row.solver}' is written in Python and has no settings file; use --json"
        )
    text = load_solver(row.champion_solver).write_settings(row.champion_settings)
    return write_or_print(text, out, store)
