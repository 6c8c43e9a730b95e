import tempfile
import time
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from paceline.answer import Answer
from paceline.cli import EXIT_FAILED
from paceline.cli.display import show
from paceline.cli.options import Flag
from paceline.problems.families import generate
from paceline.records import Status
from paceline.stream import Stream
from paceline.transfer.experience import Experience

FAMILY = "regions"
SIZES = {"goods": 64, "bids": 300}


def demo(
    *,
    count: Annotated[int, Parameter(help="How many auctions.")] = 100,
    cores: Annotated[int | None, Parameter(help="By default, the physical cores.")] = None,
    seed: Annotated[int, Parameter(help="Of the auctions and the races.")] = 0,
    no_experience: Annotated[Flag, Parameter(help="Start from HiGHS's defaults alone.")] = False,
) -> int:
    """Generate auctions, race them, and compare with the plain solver."""
    with tempfile.TemporaryDirectory(prefix="paceline-demo-") as folder:
        store = Path(folder, "store.sqlite")
        auctions = generate(FAMILY, count, Path(folder), seed=seed, sizes=SIZES)
        print(f"{count} combinatorial auctions of about {SIZES['bids']} bids each.")
        print("No experience is used." if no_experience else _about_experience(), end="\n\n")
        with Stream(cores=cores, seed=seed, store=store, experience=not no_experience) as stream:
            cores = stream.rules.cores
            raced, raced_seconds = _timed(stream, auctions, f"paceline on {cores} cores")
        print("\nThe same auctions with plain HiGHS: its defaults, on one thread.\n")
        with Stream(name="plain", cores=1, policy="seeds", store=store) as stream:
            plain, _ = _timed(stream, auctions, "plain HiGHS")
            # Only the solver's own time counts against it, and none of our work around it.
            runs = [run for row in stream.store.races(stream.name) for run in row.race.runs]
            plain_seconds = sum(run.seconds for run in runs)
            agreeing = sum(
                _agree(*pair, stream.lineup.gap) for pair in zip(raced, plain, strict=True)
            )
    ratio = plain_seconds / raced_seconds
    print(f"\nplain HiGHS  {plain_seconds:6.1f} s")
    print(f"paceline     {raced_seconds:6.1f} s on {cores} cores: {ratio:.1f} times as fast")
    print(f"{agreeing} of {count} optima agree within HiGHS's gap.")
    return 0 if agreeing == count else EXIT_FAILED


def _about_experience() -> str:
    if any(known.example.source == FAMILY for known in Experience.shipped(["highs"]).known):
        return (
            "The shipped experience includes other auctions of this family, so paceline has a "
            "head start.\nTo watch it learn from nothing, add --no-experience."
        )
    return "The shipped experience holds no auction of this family."


def _timed(stream: Stream, paths: Sequence[Path], title: str) -> tuple[list[Answer], float]:
    began = time.monotonic()
    with chdir(paths[0].parent):  # so that the rows show no scratch folder
        answers = list(show((stream.solve(path.name) for path in paths), len(paths), title))
    return answers, time.monotonic() - began


def _agree(first: Answer, second: Answer, gap: float) -> bool:
    if first.objective is None or second.objective is None:
        return False
    close = abs(first.objective - second.objective) <= gap * max(first.objective, second.objective)
    return close and first.status is second.status is Status.OPTIMAL
