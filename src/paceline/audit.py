"""Solving an instance again with the plain solver: to time it, and to test the answer given."""

import logging
from contextlib import closing
from dataclasses import dataclass, replace

from paceline.arena import Arena
from paceline.cancel import Cancel
from paceline.ledger import Ledger, Record
from paceline.problems.base import Instance
from paceline.racing import Racing, Terms
from paceline.records import Claim, Ending, Entry, Race, Status
from paceline.referee import Referee

log = logging.getLogger("paceline")


@dataclass(frozen=True, slots=True)
class Case:
    """What was asked and answered for an instance."""

    terms: Terms
    claim: Claim
    record: Record


def audit(
    case: Case, instance: Instance, arena: Arena, ledger: Ledger, cores: int, cancel: Cancel
) -> float | None:
    """Return the plain solver's time, and bar the race's winner if that was wrong.

    The plain solver is the better of one thread and the solver's own parallel mode on `cores`.
    """
    terms, plain_seconds = case.terms, None
    for threads in sorted({1, cores if arena.lineup.parallel else 1}):
        with closing(arena.track.heat(instance)) as heat:
            racing = Racing(heat, arena.lineup, instance, terms)
            verdict = racing.decide([Entry(arena.lineup.space.default, 0, threads)], cancel)
        if verdict.claim.status is Status.ERROR or not racing.board.lanes:
            break
        refute(case, verdict.claim, racing.referee, ledger)
        seconds = racing.board.lanes[0].seconds
        plain_seconds = min(seconds, plain_seconds or seconds)
        terms = replace(terms, time_limit=plain_seconds or None)
    return plain_seconds


def refute(case: Case, later: Claim, referee: Referee, ledger: Ledger) -> None:
    """If a later solution contradicts the answer that was given, say so and bar its config."""
    record, race = case.record, case.record.row.race
    if not race.winners or not (reason := referee.contradiction(case.claim, later)):
        return
    log.warning("%s: the answer that was given is wrong: %s", record.row.instance, reason)
    runs = tuple(
        replace(run, ending=Ending.VOID, note=reason) if position in race.winners else run
        for position, run in enumerate(race.runs)
    )
    note = f"solved again, this answer proved wrong: {reason}"
    record.row = replace(record.row, race=replace(race, runs=runs, winners=()), note=note)
    ledger.write(record, Race(tuple(runs[position] for position in race.winners), ()))
