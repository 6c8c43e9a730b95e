"""Where a race stands: which claims hold, what the answer is, and who has won."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from paceline.errors import SolutionError
from paceline.records import RESERVE, Aim, Claim, Config, Ending, Entry, Race, Run, Status
from paceline.referee import WITH_SOLUTION, WITHOUT_OPTIMUM, Referee
from paceline.tracks.base import Cause, End, Event

_BLAMELESS = (Cause.REFUSED, Cause.NO_SEAT, Cause.CUT_OFF)
_CONCLUSIVE = (Status.OPTIMAL, *WITHOUT_OPTIMUM)


@dataclass(slots=True)
class Lane:
    """One run of the race. Its claims have all been examined."""

    number: int
    entry: Entry
    started: float
    best: Claim | None = None  # its best solution
    bound: float | None = None
    end: End | None = None
    relieved: bool = False  # stopped in mid-race, to make room for another run
    reserve: bool = False  # started in mid-race, in place of another run

    @property
    def status(self) -> Status | None:
        """Of its final claim."""
        return self.end.claim.status if self.end and self.end.claim else None

    @property
    def seconds(self) -> float:
        return self.end.seconds if self.end else 0.0


@dataclass(frozen=True, slots=True)
class Verdict:
    """The answer for the caller."""

    claim: Claim
    lane: Lane | None = None  # that it comes from
    note: str = ""  # the cause of an error, or a claim that was left unconfirmed


class Scoreboard:
    def __init__(
        self,
        referee: Referee,
        aim: Aim,
        defaults: Sequence[Config],
        trusts: Callable[[Config, Status], bool],
    ) -> None:
        self._referee, self._aim, self._defaults, self._trusts = referee, aim, defaults, trusts
        self.lanes: list[Lane] = []
        self._witness: Verdict | None = None  # the best checked solution of any run

    def take(self, event: Event) -> Lane:
        """Have the referee examine what a run says, and note it in that run's lane."""
        lane = self.lanes[event.run]
        try:
            claim = event.claim and self._referee.examine(event.claim)
        except SolutionError as error:
            claim = None
            if isinstance(event, End):
                event = replace(event, cause=Cause.CRASHED, note=f"its result is wrong: {error}")
        if claim:
            self.offer(claim, lane)
        if isinstance(event, End):
            lane.end = replace(event, claim=claim)
        return lane

    def offer(self, claim: Claim, lane: Lane | None = None) -> None:
        """Note an examined claim's solution and bound."""
        if lane and claim.bound is not None:
            lane.bound = claim.bound
        if claim.status not in WITH_SOLUTION:
            return
        cost = self._referee.cost
        if lane and (lane.best is None or cost(claim) <= cost(lane.best)):
            lane.best = claim
        if claim.checked and (self._witness is None or cost(claim) < cost(self._witness.claim)):
            self._witness = Verdict(claim, lane)

    def running(self) -> list[Lane]:
        return [lane for lane in self.lanes if lane.end is None]

    def has_tried(self, config: Config) -> bool:
        cut_short = Cause.NO_SEAT, Cause.STOPPED
        return any(
            lane.entry.config == config and not (lane.end and lane.end.cause in cut_short)
            for lane in self.lanes
        )

    def finishers(self) -> list[Lane]:
        """The runs with a conclusive claim that stands, fastest first."""
        standing = self._standing()
        accepted = {
            lane.status
            for lane in standing
            if lane.status is Status.OPTIMAL or self._is_believed(lane)
        }
        if Status.OPTIMAL in accepted:
            accepted = {Status.OPTIMAL}
        return [lane for lane in standing if lane.status in accepted]

    def is_decided(self) -> bool:
        return self._aim is Aim.RUNTIME and bool(self.finishers())

    def awaits_defaults(self) -> bool:
        """Whether a claim of infeasible or unbounded still has to be confirmed."""
        return bool(self._standing()) and not self.finishers()

    def needs_defaults(self) -> bool:
        """Whether a claim awaits confirmation or all runs have failed, with no defaults at work."""
        running = self.running()
        if any(lane.entry.config in self._defaults for lane in running) or self.finishers():
            return False
        return self.awaits_defaults() or not (running or self._went_the_distance())

    def confirmed(self) -> list[tuple[Config, Status]]:
        """Claims of infeasible or unbounded by other configs that the defaults have agreed to."""
        claims = [(lane.entry.config, lane.status) for lane in self.finishers()]
        agreed = {status for config, status in claims if config in self._defaults}
        return [
            (config, status)
            for config, status in claims
            if status in WITHOUT_OPTIMUM and status in agreed and config not in self._defaults
        ]

    def verdict(self, out_of_time: bool) -> Verdict:
        if finishers := self.finishers():
            lane = finishers[0]
            assert lane.end and lane.end.claim
            return Verdict(lane.end.claim, lane)
        held = [Verdict(lane.best, lane) for lane in self._sound() if lane.best]
        held += [self._witness] if self._witness and (self._sound() or out_of_time) else []
        note = "; ".join(
            f"a run claims {lane.status}, which the defaults have not confirmed"
            for lane in self._standing()[:1]
        )
        if held and (self._went_the_distance() or out_of_time):
            best = min(held, key=lambda verdict: self._referee.cost(verdict.claim))
            claim = replace(best.claim, status=Status.FEASIBLE, bound=self._bound(best.claim))
            return Verdict(claim, best.lane, note)
        if self._went_the_distance() or not self.lanes or (out_of_time and (note or self._sound())):
            return Verdict(Claim(Status.TIMEOUT, bound=self._bound(None)), note=note)
        # The defaults' failure is the one that the user would have met without us.
        tried = [lane for lane in self.lanes if not lane.relieved] or self.lanes
        failed = [lane for lane in tried if lane.status not in WITHOUT_OPTIMUM] or tried
        lane = max(failed, key=lambda lane: lane.entry.config in self._defaults)
        cause = self._run(lane, []).note
        return Verdict(Claim(Status.ERROR), lane, "; ".join(filter(None, (note, cause))))

    def race(self, features: Mapping[str, float]) -> Race:
        """The record for the policy. A run that has not ended counts as stopped."""
        finishers = self.finishers()
        if finishers and self._aim is Aim.RUNTIME:
            scores = {lane.number: lane.seconds for lane in finishers}
        else:
            holders = [*finishers, *self._sound()]
            scores = {lane.number: self._referee.cost(lane.best) for lane in holders if lane.best}
        least = min(scores.values(), default=None)
        winners = tuple(sorted(number for number, score in scores.items() if score == least))
        runs = tuple(self._run(lane, finishers) for lane in self.lanes)
        return Race(runs, winners, features, self._referee.instance.sense)

    def _standing(self) -> list[Lane]:
        """The runs with a conclusive claim that nothing contradicts, fastest first."""
        conclusive = [lane for lane in self.lanes if lane.status in _CONCLUSIVE]
        standing = [lane for lane in conclusive if not self._contradiction(lane)]
        if self._aim is Aim.QUALITY:
            return sorted(standing, key=lambda x: self._referee.cost(x.best) if x.best else 0.0)
        return sorted(standing, key=lambda lane: lane.seconds)

    def _sound(self) -> list[Lane]:
        """The runs that did nothing wrong, but came to no conclusion."""
        return [
            lane
            for lane in self.lanes
            if lane.status not in _CONCLUSIVE
            and (lane.end is None or lane.end.cause in (Cause.RETURNED, Cause.STOPPED))
        ]

    def _went_the_distance(self) -> bool:
        """Whether a sound run was left to use all its time, so that not every run has failed."""
        return any(not lane.relieved for lane in self._sound())

    def _is_believed(self, lane: Lane) -> bool:
        config = lane.entry.config
        return config in self._defaults or bool(lane.status and self._trusts(config, lane.status))

    def _contradiction(self, lane: Lane) -> str | None:
        if not (lane.end and lane.end.claim):
            return None
        if lane.status in WITHOUT_OPTIMUM and lane.entry.config not in self._defaults:
            for other in self.lanes:
                if other.entry.config in self._defaults and other.status is Status.OPTIMAL:
                    return f"it claims {lane.status}, but the defaults solve the instance"
        if self._witness is None:
            return None
        return self._referee.contradiction(lane.end.claim, self._witness.claim)

    def _bound(self, best: Claim | None) -> float | None:
        """The tightest bound of a sound run that the best solution does not refute."""
        bounds = [
            lane.bound
            for lane in self._sound()
            if lane.bound is not None and not (best and self._referee.beats(best, lane.bound))
        ]
        return max(bounds, key=lambda bound: bound * self._referee.instance.sense, default=None)

    def _run(self, lane: Lane, finishers: list[Lane]) -> Run:
        end = lane.end or End(lane.number, Cause.STOPPED, 0.0)
        ending, note = Ending.STOPPED, end.note or RESERVE * lane.reserve
        if end.cause in _BLAMELESS:
            ending = Ending.LOST
        elif end.cause is Cause.CRASHED:
            ending = Ending.FAILED
        elif contradiction := self._contradiction(lane):
            ending, note = Ending.VOID, contradiction
        elif any(lane is other for other in finishers) or (self._aim is Aim.QUALITY and lane.best):
            ending = Ending.FINISHED
        elif lane.status in WITHOUT_OPTIMUM:
            ending, note = Ending.FAILED, f"its claim of {lane.status} was not confirmed"
        objective = lane.best.objective if lane.best else None
        return Run(lane.entry, ending, end.seconds, end.cpu_seconds, objective, lane.bound, note)
