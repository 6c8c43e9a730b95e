from collections import Counter
from typing import Annotated, Any

from cyclopts import Parameter

from paceline.cli.display import plain_text
from paceline.cli.options import JsonFlag, StorePath, print_json
from paceline.store import Purpose, Store, StreamRow, locate_store


def status(
    *,
    stream: Annotated[str | None, Parameter(help="Only the stream of this name.")] = None,
    store: StorePath = None,
    json: JsonFlag = False,
) -> None:
    """Show what each stream has learned."""
    facts = []
    if stream or store or locate_store().exists():
        with Store(store, create=False) as opened:
            rows = [opened.choose_stream(stream)] if stream else opened.streams()
            facts = [_facts(opened, row) for row in rows]
    if json:
        for line in facts:
            print_json(line)
    else:
        print(plain_text("\n\n".join(map(_describe, facts))) or "No streams yet.")


def _facts(store: Store, stream: StreamRow) -> dict[str, Any]:
    statuses: Counter[str] = Counter()
    seconds = 0.0
    for purpose, outcome, count, spent in store.tally(stream.name):
        if purpose is not Purpose.PRACTICE:
            statuses[outcome] += count
            seconds += spent
    return {
        "stream": stream.name,
        "solver": stream.solver,
        "version": stream.version,
        "policy": stream.policy,
        "races": statuses.total(),
        "statuses": dict(statuses),
        "seconds": seconds,
        "champion": stream.champion,
        "defaults": {name: stream.defaults.get(name) for name in stream.champion},
        "barred": store.barred(stream.name),
    }


def _describe(facts: dict[str, Any]) -> str:
    solver = f"{facts['solver']} {facts['version']}".strip()
    statuses = ", ".join(f"{count} {outcome}" for outcome, count in facts["statuses"].items())
    races = f"{facts['races']} race{'s' * (facts['races'] != 1)}"
    lines = [
        f"{facts['stream']}: {solver}, policy {facts['policy']}",
        f"  {races} in {facts['seconds']:.1f} s: {statuses}",
        "  champion:" if facts["champion"] else "  champion: the defaults",
    ]
    for name, value in facts["champion"].items():
        default = facts["defaults"][name]
        lines.append(
            f"    {name} = {value}" + ("" if default is None else f"  (default {default})")
        )
    if facts["barred"]:
        lines.append(f"  configs barred for a wrong answer: {len(facts['barred'])}")
    return "\n".join(lines)
