"""What follows an answer: ranking the runs, learning, and now and then an audit."""

import math
import threading
from contextlib import ExitStack, suppress
from dataclasses import replace

from paceline.arena import Arena
from paceline.audit import Case, audit
from paceline.cancel import Cancel
from paceline.errors import CancelledError, UsageError
from paceline.ledger import Ledger
from paceline.practice import Practice
from paceline.racing import Racing
from paceline.records import Status

_SETTLES_AT_ONCE = 0.005  # seconds: a late starter that needs less is not worth a second commit


class Aftermath:
    """`measure` is the share of answers to audit. Setting `closing` ends the audits under way."""

    def __init__(
        self, arena: Arena, ledger: Ledger, learns: bool, measure: float, practice: Practice | None
    ) -> None:
        if not 0 <= measure <= 1:
            raise UsageError(f"the share of instances to measure must be from 0 to 1: {measure}")
        self._arena, self._ledger, self._practice = arena, ledger, practice
        self._learns, self._measure = learns, measure
        self.closing = Cancel()
        self._answered = 0
        self._threads: set[threading.Thread] = set()

    def conclude(self, racing: Racing, case: Case, cores: int, held: ExitStack) -> None:
        """Add the runs to the case's record, and commit it. What would keep the caller waiting goes
        on in a thread of its own, which takes over `held`: the race's heat and its cores."""
        audited = self._is_sampled() and case.claim.status is not Status.ERROR
        settled = racing.seconds_to_settle() < _SETTLES_AT_ONCE
        if settled:
            self._settle(racing, case)
        else:
            row = case.record.row
            case.record.row = replace(row, race=racing.board.race(row.race.features))
            self._ledger.write(case.record)

        def finish(still_held: ExitStack) -> None:
            with still_held, suppress(CancelledError):
                if not settled:
                    self._settle(racing, case)
                if audited:
                    self._measure_plain(racing, case, cores)
            self._threads.discard(thread)

        if audited or not settled:
            thread = threading.Thread(target=finish, args=[held.pop_all()], name="paceline")
            self._threads.add(thread)
            thread.start()

    def wait(self) -> None:
        for thread in list(self._threads):
            thread.join()

    def _is_sampled(self) -> bool:
        """Evenly spaced, and half way through each stretch, so as to favour no part of a stream."""
        self._answered += 1
        before, after = (
            self._measure * count + 0.5 for count in (self._answered - 1, self._answered)
        )
        return math.floor(after) > math.floor(before)

    def _measure_plain(self, racing: Racing, case: Case, cores: int) -> None:
        # Practice audits only the champion's wins, so its times would flatter the report's sample.
        instance, record = racing.referee.instance, case.record
        seconds = audit(case, instance, self._arena, self._ledger, cores, self.closing)
        record.row = replace(record.row, plain_seconds=seconds)
        self._ledger.write(record)

    def _settle(self, racing: Racing, case: Case) -> None:
        record = case.record
        race = racing.settle(record.row.race.features)
        record.row, record.confirmed = replace(record.row, race=race), racing.board.confirmed()
        # Where every run fails, the instance is the likely cause and not the configs.
        teaches = self._learns and case.claim.status is not Status.ERROR
        self._ledger.write(record, race if teaches else None)
        if self._practice is not None:
            self._practice.remember(case, racing.referee.instance)
