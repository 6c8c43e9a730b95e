"""The rules of one race, the same on every track."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from paceline.cancel import Cancel
from paceline.errors import UsageError
from paceline.lineup import Lineup
from paceline.problems.base import Instance
from paceline.records import Aim, Claim, Config, Entry, Race, Status
from paceline.referee import Referee
from paceline.scoreboard import Lane, Scoreboard, Verdict
from paceline.solvers.base import Job
from paceline.tracks.base import Cause, End, Event, Heat

GRACE_SECONDS = 0.3  # after the time limit, for a run to hand over what it holds
_MOST_RESTARTS = 3
_CLOCK_SLACK = 1e-6  # a simulated clock that is moved to a time may round to just before it
_MOST_EVENTS_AT_ONCE = 256  # so that a flood of incumbents cannot put off the time limit


@dataclass(frozen=True, slots=True)
class Terms:
    """What the caller asks of a race."""

    time_limit: float | None = None  # from the start of the race
    memory_limit: int | None = None  # bytes for each run
    gap: float | None = None  # by default the solver's own
    start: Any = None  # a known solution

    def __post_init__(self) -> None:
        if self.memory_limit is not None and not 0 < self.memory_limit < 1 << 62:
            raise UsageError(f"the memory limit must be above 0, not {self.memory_limit}")
        if self.time_limit is not None and not self.time_limit > 0:
            raise UsageError(f"the time limit must be above 0, not {self.time_limit}")
        if self.gap is not None and not 0 <= self.gap < math.inf:
            raise UsageError(f"the gap must be 0 or more, not {self.gap}")

    def after(self, seconds: float) -> "Terms":
        """The terms that are left once `seconds` have been spent."""
        if self.time_limit is None:
            return self
        return replace(self, time_limit=max(self.time_limit - seconds, math.ulp(0.0)))


class Racing:
    """One race on `heat`: `decide` gives the caller's answer, then `settle` gives the record.

    `trusts(config, status)` says whether the defaults have confirmed an earlier claim of
    infeasible or unbounded by that config.
    """

    def __init__(
        self,
        heat: Heat,
        lineup: Lineup,
        instance: Instance,
        terms: Terms,
        trusts: Callable[[Config, Status], bool] = lambda *_: False,
    ) -> None:
        self._heat, self._lineup, self._terms = heat, lineup, terms
        gap = lineup.gap if terms.gap is None else terms.gap
        self.referee = Referee(instance, gap, lineup.tolerance)
        self.board = Scoreboard(self.referee, lineup.aim, lineup.defaults, trusts)
        self._began = heat.now()
        self._deadline = self._began + (math.inf if terms.time_limit is None else terms.time_limit)
        self._spares = list(lineup.defaults)
        self._restarts = 0
        self._entered = 0
        self._allowance = 0.0
        if terms.start is not None:
            self.board.offer(self.referee.examine(Claim(Status.FEASIBLE, terms.start)))

    def decide(self, entries: Sequence[Entry], cancel: Cancel | None = None) -> Verdict:
        """Race until an answer stands, and stop the other runs."""
        cancel = cancel or Cancel()
        for entry in entries:
            self._start(entry)
        self._entered = len(self.board.lanes)
        with cancel.calling(self._heat.interrupt):
            while not self.board.is_decided():
                next_relief = self._relieve()
                self._call_on_defaults(entries[0])
                left = self._deadline + GRACE_SECONDS - self._heat.now()
                if left <= 0 or not self.board.running():
                    self._stop_all()
                    self._wait_for_all()
                    break
                left = min(left, max(next_relief - self._heat.now(), 0.0))
                self._take_ready(None if math.isinf(left) else left)
                cancel.raise_if_set()
        verdict = self.board.verdict(out_of_time=self._heat.now() >= self._deadline)
        self._stop_all()
        return verdict

    def seconds_to_settle(self) -> float:
        """About how long the late starters still have to beat the winner's time."""
        now = self._heat.now()
        starts = [lane.started for lane in self.board.running() if self._may_still_win(lane)]
        return max([0.0, *(started + self._allowance - now for started in starts)])

    def settle(self, features: Mapping[str, float]) -> Race:
        """Wait until every run has ended, and rank them by their own times."""
        self._wait_for_all()
        return self.board.race(features)

    def _start(self, entry: Entry, reserve: bool = False) -> None:
        left = self._deadline - self._heat.now()
        if left <= 0:
            return
        solver, config = self._lineup.resolve(entry.config)
        job = Job(
            config,
            entry.seed,
            entry.threads,
            time_limit=None if math.isinf(left) else left,
            memory_limit=self._terms.memory_limit,
            gap=self.referee.gap,
            start=self._terms.start,
        )
        number = self._heat.start(solver, job)
        self.board.lanes.append(Lane(number, entry, self._heat.now(), reserve=reserve))

    def _relieve(self) -> float:
        """Hand over the cores whose time has come. Returns when the next is due."""
        due = [math.inf]
        for lane in self.board.running():
            relief = lane.entry.relief
            if relief is None or lane.relieved or self.board.awaits_defaults():
                continue
            # With less than half of the time left, a fresh run would not catch up.
            if (when := self._began + relief.after) > (self._began + self._deadline) / 2:
                continue
            if when > self._heat.now() + _CLOCK_SLACK:
                due.append(when)
                continue
            lane.relieved = True
            self._heat.stop(lane.number)
            self._start(relief.entry, reserve=True)
            due.append(when)  # so that the new run's own relief is looked at next
        return min(due)

    def _call_on_defaults(self, like: Entry) -> None:
        """Start the defaults to confirm a claim, or because every other run has failed."""
        while self._spares and self.board.needs_defaults():
            config = self._spares.pop(0)
            if not self.board.has_tried(config):
                self._start(replace(like, config=config, relief=None))

    def _stop_all(self) -> None:
        """A run that was entered late may still win, so it gets the winner's time of its own."""
        if self._lineup.aim is Aim.RUNTIME:
            self._allowance = min((lane.seconds for lane in self.board.finishers()), default=0.0)
        for lane in self.board.running():
            self._heat.stop(lane.number, self._allowance if self._may_still_win(lane) else 0.0)

    def _may_still_win(self, lane: Lane) -> bool:
        return lane.number < self._entered and not lane.relieved

    def _wait_for_all(self) -> None:
        self._restarts = _MOST_RESTARTS
        while self.board.running():
            self._take_ready(None)

    def _take_ready(self, timeout: float | None) -> None:
        # All that has arrived is taken before any claim is judged: it may hold the refutation.
        for _ in range(_MOST_EVENTS_AT_ONCE):
            if (event := self._heat.next_event(timeout)) is None:
                return
            self._take(event)
            if not self.board.running():
                return
            timeout = 0.0

    def _take(self, event: Event) -> None:
        lane = self.board.take(event)
        if isinstance(event, End) and event.cause is Cause.CUT_OFF:
            self._restart_if_needed(lane.entry)

    def _restart_if_needed(self, entry: Entry) -> None:
        needed = entry == self.board.lanes[0].entry or entry.config in self._lineup.defaults
        if needed and self._restarts < _MOST_RESTARTS:
            self._restarts += 1
            self._start(entry)
