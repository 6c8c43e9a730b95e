from hashlib import sha256
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from paceline.cli.display import plain_text
from paceline.cli.options import JsonFlag, StorePath, print_json, write_or_print
from paceline.coach import stored_experience
from paceline.solvers.registry import READY_SOLVERS
from paceline.store import Store, locate_store
from paceline.transfer.experience import IMPORTED, Experience, Known
from paceline.transfer.sharing import read_experience, write_experience

experience = App(name="experience")
OneSolver = Annotated[str | None, Parameter(help="Only that for the solver of this name.")]


@experience.command(name="list")
def list_(*, solver: OneSolver = None, store: StorePath = None, json: JsonFlag = False) -> None:
    """List what new streams start from."""
    known = list(Experience.shipped([solver] if solver else READY_SOLVERS).known)
    if store or locate_store().exists():
        known += _stored(store, solver)
    for each in known:
        example = each.example
        line = {"solver": each.solver, "version": example.version, "origin": each.origin}
        line |= {"source": example.source}
        if json:
            facts = {"races": example.races, "speedup": example.speedup, "config": example.config}
            print_json(line | facts)
        else:
            gain = f"about {example.speedup:.1f}x" if example.speedup else ""
            row = "{solver:<8} {version:<10} {origin:<9} {source:<28}".format(**line)
            print(plain_text(f"{row} {gain}").rstrip())


@experience.command
def export(
    out: Annotated[Path | None, Parameter(help="A file, in place of standard output.")] = None,
    *,
    solver: OneSolver = None,
    store: StorePath = None,
) -> None:
    """Write what the store has learned: features, configs and results, but no instance or path."""
    write_or_print(write_experience(_stored(store, solver)), out, store)


@experience.command(name="import")
def import_(
    file: Annotated[Path, Parameter(help="An export.")], *, store: StorePath = None
) -> None:
    """Add an export to the store. Importing it again changes nothing."""
    known = read_experience(file)
    with Store(store) as opened, opened.transaction():
        for each in known:
            # Two colleagues' streams are often both called "highs", so the content is the key.
            key = write_experience([each])
            opened.put_lesson(each.solver, IMPORTED, sha256(key.encode()).hexdigest(), each.example)
    print(f"imported {len(known)} examples")


def _stored(store: Path | None, solver: str | None) -> list[Known]:
    with Store(store, create=False) as opened:
        return list(stored_experience(opened, [solver] if solver else None))
