"""Solving an instance again with the plain solver: to time it, and to test the answer given."""

from contextlib import closing
from dataclasses import dataclass, replace

from paceline.arena import Arena
from paceline.cancel import Cancel
from paceline.ledger import Ledger, Record
from paceline.problems.base import Instance
from paceline.racing import Racing, Terms
from paceline.records import Claim, Ending, Entry, Race, Status
from paceline.referee import WITH_SOLUTION


@dataclass(frozen=True, slots=True)
class Case:
    """An instance that has been answered."""

    instance: Instance
    terms: Terms
    claim: Claim
    record: Record


def audit(case: Case, arena: Arena, ledger: Ledger, cores: int, cancel: Cancel) -> None:
    """Amend the race with the plain solver's time, and bar its winner if that was wrong.

    The plain solver is the better of one thread and the solver's own parallel mode on `cores`.
    """
    terms, plain_seconds = case.terms, None
    for threads in sorted({1, cores if arena.lineup.parallel else 1}):
        with closing(arena.track.heat(case.instance)) as heat:
            racing = Racing(heat, arena.lineup, case.instance, terms)
            verdict = racing.decide([Entry(arena.lineup.space.default, 0, threads)], cancel)
        if verdict.lane is None or verdict.claim.status is Status.ERROR:
            break
        if verdict.claim.status in WITH_SOLUTION and (
            reason := racing.referee.contradiction(case.claim, verdict.claim)
        ):
            _void_winners(case.record, reason, ledger)
        plain_seconds = min(verdict.lane.seconds, plain_seconds or verdict.lane.seconds)
        terms = replace(terms, time_limit=plain_seconds)
    case.record.row = replace(case.record.row, plain_seconds=plain_seconds)
    ledger.write(case.record)


def _void_winners(record: Record, reason: str, ledger: Ledger) -> None:
    race = record.row.race
    runs = tuple(
        replace(run, ending=Ending.VOID, note=reason) if position in race.winners else run
        for position, run in enumerate(race.runs)
    )
    note = f"solved again with the defaults, this answer proved wrong: {reason}"
    record.row = replace(record.row, race=replace(race, runs=runs, winners=()), note=note)
    ledger.write(record, Race(tuple(runs[position] for position in race.winners), ()))
