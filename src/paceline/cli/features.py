import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from paceline.cancel import Cancel
from paceline.cli import EXIT_FAILED
from paceline.cli.display import plain_text
from paceline.cli.options import InstancePath, JsonFlag, Pins, parse_pins, print_json
from paceline.cli.paths import find_instances
from paceline.errors import InstanceError
from paceline.records import Config, Features
from paceline.solvers.base import adjusted
from paceline.solvers.registry import load_solvers
from paceline.tracks.reading import ReadingRoom


def features(
    *instances: InstancePath,
    solver: Annotated[
        str | None, Parameter(help="Whose reader to use. The default follows the instance's kind.")
    ] = None,
    set: Pins = (),
    json: JsonFlag = False,
) -> int:
    """Print the features of each instance."""
    solver, paths = find_instances(instances, solver)
    settings: Config = dict(parse_pins(set))
    failed = False
    with closing(ReadingRoom(adjusted(load_solvers(solver)[0], settings).reader)) as room:
        for path in paths:
            try:
                _, found = room.read(path, None, Cancel())
            except InstanceError as error:
                failed = True
                print(f"paceline: {plain_text(str(error))}", file=sys.stderr)
                if json:
                    print_json({"instance": str(path), "error": str(error)})
                continue
            if json:
                print_json({"instance": str(path), "features": found})
            else:
                print(_listing(path, found), flush=True)
    return EXIT_FAILED if failed else 0


def _listing(path: Path, found: Features) -> str:
    width = max(map(len, found), default=0)
    lines = [f"  {name:<{width}}  {value:.6g}" for name, value in found.items()]
    return "\n".join([plain_text(str(path)), *(lines or ["  (no features)"])])
