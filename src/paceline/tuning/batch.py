"""Runs on one instance that each go on to their own end, a few at a time."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from paceline.errors import PacelineError
from paceline.lineup import Lineup
from paceline.problems.base import Instance
from paceline.racing import Terms
from paceline.records import Claim, Config, Entry, Status
from paceline.referee import WITH_SOLUTION, WITHOUT_OPTIMUM, Referee
from paceline.scoreboard import Lane, Scoreboard
from paceline.solvers.base import Job
from paceline.tracks.base import Cause, Heat

_MOST_RESTARTS = 3


@dataclass(frozen=True, slots=True)
class Order:
    entry: Entry
    time_limit: float | None  # that the run is told
    stop_after: float | None
    restarts: int = 0


@dataclass(slots=True)
class Evidence:
    """What the referee has learned about an instance, over all its batches."""

    witness: Claim | None = None  # the best checked solution
    claims: list[tuple[Config, Claim]] = field(default_factory=list)  # that it might yet refute
    defaults_say: Status | None = None


class Batch:
    def __init__(
        self, heat: Heat, lineup: Lineup, instance: Instance, terms: Terms, evidence: Evidence
    ) -> None:
        self._heat, self._lineup, self._terms, self._evidence = heat, lineup, terms, evidence
        gap = lineup.gap if terms.gap is None else terms.gap
        self._referee = Referee(instance, gap, lineup.tolerance)
        self.board = Scoreboard(
            self._referee,
            lineup.aim,
            lineup.defaults,
            trusts=lambda _, status: status is evidence.defaults_say,
        )
        if evidence.witness:
            self.board.offer(evidence.witness)

    def run(self, orders: Sequence[Order], width: int, on_end: Callable[[], None]) -> None:
        waiting, live = deque(orders), dict[int, Order]()
        while waiting or live:
            while waiting and len(live) < width:
                order = waiting.popleft()
                live[self._start(order)] = order
            if (event := self._heat.next_event(None)) is None:
                continue
            if (end := self.board.take(event).end) is None:
                continue
            order = live.pop(event.run)
            if end.cause is Cause.NO_SEAT and live:
                width = len(live)
                waiting.appendleft(order)
            elif end.cause in (Cause.NO_SEAT, Cause.CUT_OFF):
                if order.restarts == _MOST_RESTARTS:
                    raise PacelineError(f"{end.note}; the same call resumes the tuning")
                waiting.appendleft(replace(order, restarts=order.restarts + 1))
            on_end()

    def _start(self, order: Order) -> int:
        entry, memory = order.entry, self._terms.memory_limit
        solver, config = self._lineup.resolve(entry.config)
        job = Job(config, entry.seed, entry.threads, order.time_limit, memory, self._referee.gap)
        number = self._heat.start(solver, job)
        self.board.lanes.append(Lane(number, entry, self._heat.now()))
        if order.stop_after is not None:
            self._heat.stop(number, order.stop_after)
        return number

    def needs_defaults(self) -> bool:
        """Whether a claim of infeasible or unbounded awaits their word."""
        return (
            self._evidence.defaults_say is None
            and not self.board.has_tried(self._lineup.space.default)
            and any(lane.status in WITHOUT_OPTIMUM for lane in self.board.lanes)
            and not self.board.finishers()
        )

    def conclude(self) -> list[Config]:
        """Add to the evidence, and return the configs whose earlier claims it now refutes."""
        evidence, referee = self._evidence, self._referee
        held = [evidence.witness, *(lane.best for lane in self.board.lanes)]
        checked = [claim for claim in held if claim and claim.checked]
        witness = evidence.witness = min(checked, key=referee.cost, default=None)
        refuted = [
            config
            for config, claim in evidence.claims
            if witness and referee.contradiction(claim, witness)
        ]
        for lane in self.board.lanes:
            if not (claim := lane.end and lane.end.claim):
                continue
            if lane.entry.config in self._lineup.defaults:
                if evidence.defaults_say not in (*WITH_SOLUTION, *WITHOUT_OPTIMUM):
                    evidence.defaults_say = claim.status
            elif claim.status is Status.OPTIMAL and claim.checked:
                evidence.claims.append(
                    (lane.entry.config, replace(claim, solution=None, duals=None))
                )
        return refuted
