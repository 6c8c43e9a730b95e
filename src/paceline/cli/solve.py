from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from paceline.cli import EXIT_FAILED
from paceline.cli.display import show
from paceline.cli.options import Flag, InstancePath, JsonFlag, StreamOptions, print_json
from paceline.cli.paths import find_instances
from paceline.errors import UsageError
from paceline.records import Status


def solve(
    *instances: InstancePath,
    options: StreamOptions | None = None,
    start: Annotated[Path | None, Parameter(help="A solution that every run starts from.")] = None,
    out: Annotated[Path | None, Parameter(help="A folder for solutions and winners' logs.")] = None,
    no_practice: Annotated[Flag, Parameter(help="Leave the cores idle between paths.")] = False,
    json: JsonFlag = False,
) -> int:
    """Race solver configs on each instance, and learn from every race."""
    options = options or StreamOptions()
    solver, paths = find_instances(instances, options.solver)
    if start is not None and not start.is_file():
        raise UsageError(f"{start}: no such file, for --start")
    if out is not None:
        try:
            out.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"{out}: cannot be the folder for --out: {error.strerror}") from error
    failed = False
    total = len(paths) if isinstance(paths, list) else None
    with options.open(solver, practice=total is None and not no_practice) as stream:
        answers = stream.solve_all(paths, start=start, out=out)
        if not json:
            answers = show(answers, total, f"{stream.name} on {stream.rules.cores} cores")
        for answer in answers:
            failed |= answer.status is Status.ERROR
            if json:
                print_json(answer.as_json())
    return EXIT_FAILED if failed else 0
