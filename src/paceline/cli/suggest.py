import sys
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from paceline.arena import Arena
from paceline.cli import EXIT_FAILED
from paceline.cli.display import plain_text
from paceline.cli.options import (
    Flag,
    InstancePath,
    JsonFlag,
    Pins,
    StorePath,
    parse_pins,
    print_json,
)
from paceline.cli.paths import find_instances
from paceline.coach import gather
from paceline.delivery import Delivery
from paceline.errors import InstanceError, UsageError
from paceline.ledger import open_store
from paceline.store import locate_store
from paceline.transfer.archive import Suggestion
from paceline.transfer.experience import Experience

_SHOWN_NEIGHBOURS = 3


def suggest(
    *instances: InstancePath,
    solver: Annotated[str | None, Parameter(help="By default, the one for their kind.")] = None,
    set: Pins = (),
    store: StorePath = None,
    out: Annotated[Path | None, Parameter(help="A folder for a settings file each.")] = None,
    no_experience: Annotated[Flag, Parameter(help="Suggest the solver's defaults.")] = False,
    json: JsonFlag = False,
) -> int:
    """Suggest a config for each instance, without solving it.

    The output is a settings file for the solver, with the reasons as comments on standard error.
    """
    solver, paths = find_instances(instances, solver)
    failed, delivery = False, Delivery()
    with ExitStack() as opened:
        arena = opened.enter_context(closing(Arena(solver, parse_pins(set))))
        lineup = arena.lineup
        if len(lineup.members) > 1:
            raise UsageError("a suggestion is for one solver; name one with --solver")
        has_store = not no_experience and locate_store(store).exists()
        stored = opened.enter_context(open_store(store)) if has_store else None
        experience = Experience() if no_experience else gather(stored, [lineup.name])
        for path in paths:
            line: dict[str, Any] = {"instance": str(path)}
            try:
                suggestion = experience.suggest(lineup.name, lineup.space, arena.take(path)[1])
            except InstanceError as error:
                failed, line["error"] = True, str(error)
            else:
                chosen, settings = lineup.resolve(suggestion.config)
                line |= _reasons(suggestion) | {"settings": chosen.write_settings(settings)}
                if out is not None:
                    out.mkdir(parents=True, exist_ok=True)
                    file = Path(f"{delivery.stem(out, str(path))}.settings")
                    file.write_text(line["settings"], encoding="utf-8")
                    line["settings_file"] = str(file)
            print_json(line) if json else _print(line)
    return EXIT_FAILED if failed else 0


def _reasons(suggestion: Suggestion) -> dict[str, Any]:
    neighbours = [
        {"source": each.example.source, "distance": each.distance, "weight": each.weight}
        for each in suggestion.neighbours[:_SHOWN_NEIGHBOURS]
    ]
    return {"config": suggestion.config, "neighbours": neighbours, "outside": suggestion.outside}


def _print(line: dict[str, Any]) -> None:
    if "error" in line:
        print(f"paceline: {plain_text(line['error'])}", file=sys.stderr)
        return
    remarks = [line["instance"]]
    remarks += [
        f"like {each['source']} (distance {each['distance']:.2f}, weight {each['weight']:.0%})"
        for each in line["neighbours"]
    ]
    if not line["neighbours"]:
        remarks.append("there is no experience with this solver, so these are its defaults")
    else:
        remarks.append(f"{'outside' if line['outside'] else 'within'} what has been seen before")
    print("\n".join(f"# {plain_text(remark)}" for remark in remarks), file=sys.stderr, flush=True)
    print(line["settings"], end="", flush=True)
