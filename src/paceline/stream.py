"""The way of an instance: features, pick, race, answer, and then learn and store."""

import math
import os
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from paceline.answer import Answer
from paceline.arena import Arena, name_of
from paceline.audit import Case, audit
from paceline.cancel import Cancel
from paceline.delivery import Delivery
from paceline.errors import CancelledError, InstanceError, UsageError
from paceline.ledger import Ledger, Record, open_store
from paceline.pipeline import in_order
from paceline.policies.base import PolicyFactory, Rules
from paceline.policies.registry import load_policy, policy_name
from paceline.problems.base import Instance
from paceline.racing import Racing, Terms
from paceline.records import Entry, Features, Race, Status, Value
from paceline.resources import CoreBudget
from paceline.scoreboard import Verdict
from paceline.solvers.registry import SolverChoice
from paceline.store import RaceRow
from paceline.tracks.base import Track

_SETTLES_AT_ONCE = 0.005  # seconds: a late starter that needs less is not worth a second commit


class Stream:
    """A named sequence of instances for one solver, and what has been learned from it.

    `docs/python.md` describes each argument. Threads may share a stream.
    """

    def __init__(
        self,
        solver: SolverChoice = "highs",
        *,
        name: str | None = None,
        cores: int | None = None,
        threads: int = 1,
        policy: str | PolicyFactory = "champion",
        store: str | Path | None = None,
        seed: int = 0,
        time_limit: float | None = None,
        memory_limit: int | None = None,
        gap: float | None = None,
        settings: Mapping[str, Value] | None = None,
        config: str | Path | None = None,
        freeze: bool = False,
        experience: Any = True,
        practice: bool = False,
        measure: float = 0.0,
        features: Callable[[Any], Mapping[str, float]] | None = None,
        track: Track | None = None,
        cluster: Any = None,
    ) -> None:
        self._terms = Terms(time_limit, memory_limit, gap)
        self._seed, self._freeze, self._measure, self._features = seed, freeze, measure, features
        factory = load_policy(policy) if isinstance(policy, str) else policy
        if not 0 <= measure <= 1:
            raise UsageError(f"the share of instances to measure must be from 0 to 1: {measure}")
        with ExitStack() as started:
            self.store = started.enter_context(open_store(store))
            self._arena = started.enter_context(
                closing(Arena(solver, settings, config, track, cluster))
            )
            self.lineup = lineup = self._arena.lineup
            self.name = name or lineup.name
            cores = self._arena.cores(cores, threads, memory_limit)
            self.rules = Rules(lineup.space, cores, threads, lineup.aim, lineup.parallel, seed)
            self._ledger = Ledger(
                self.store, self.name, lineup, factory(self.rules), policy_name(policy)
            )
            started.callback(self._ledger.flush)
            present = partial(getattr, self._arena.track, "cores", cores)
            self._budget = CoreBudget(cores, threads, present)
            self._closer = weakref.finalize(self, _close, started.pop_all(), os.getpid())
        self._owner = os.getpid()
        self._delivery = Delivery()
        self._afterwards: list[threading.Thread] = []
        self._closing = Cancel()
        self._answered = 0

    @property
    def champion(self) -> dict[str, Value]:
        """The config with the best proven record."""
        return dict(self._ledger.consult(lambda policy: policy.champion))

    def solve(
        self,
        instance: object,
        *,
        time_limit: float | None = None,
        gap: float | None = None,
        start: Any = None,
        out: str | Path | None = None,
        cancel: Cancel | None = None,
    ) -> Answer:
        """Race a file or an in-memory model. A bad instance gives an answer of status `error`."""
        terms = self._terms_for(time_limit, gap)
        cancel = cancel or Cancel()
        with ExitStack() as held:
            held.enter_context(self._closing.calling(cancel.set))
            cores = held.enter_context(self._budget.share(cancel))
            name, began = name_of(instance), time.monotonic()
            try:
                problem, features = self._take(instance, terms.time_limit, cancel)
                terms = replace(terms, start=self._arena.starting_solution(problem, start))
            except (InstanceError, TimeoutError) as error:
                return self._give_up(name, began, error)
            entries = self._pick(features, cores)
            heat = held.enter_context(closing(self._arena.track.heat(problem)))
            left = terms.after(time.monotonic() - began)
            racing = Racing(heat, self.lineup, problem, left, self._ledger.trusts)
            verdict = racing.decide(entries, cancel)
            answer = self._answer(name, time.monotonic() - began, problem, verdict, entries[0])
            if out is not None:
                answer = self._delivery.deliver(answer, problem, heat, verdict.lane, Path(out))
            record = Record(_row(answer, racing.board.race(features)))
            self._conclude(racing, Case(problem, terms, verdict.claim, record), cores, held)
            return answer

    def solve_all(self, instances: Iterable[object], **options: Any) -> Iterator[Answer]:
        """Answers in the order of `instances`. With many cores, several race at once."""
        return in_order(
            lambda instance, cancel: self.solve(instance, cancel=cancel, **options),
            instances,
            self._budget.most_races,
        )

    def _terms_for(self, time_limit: float | None, gap: float | None) -> Terms:
        if not self._closer.alive or self._owner != os.getpid():
            raise UsageError("this stream is closed, or belongs to the process that opened it")
        given = {"time_limit": time_limit, "gap": gap}
        terms = replace(self._terms, **{k: v for k, v in given.items() if v is not None})
        if terms.time_limit is None and self.lineup.needs_time_limit:
            raise UsageError(f"'{self.lineup.name}' aims at quality, so it needs a --time-limit")
        return terms

    def _take(
        self, source: object, timeout: float | None, cancel: Cancel
    ) -> tuple[Instance, Features]:
        problem, features = self._arena.take(source, timeout, cancel)
        if self._features is not None:
            own = self._features(source).items()
            features |= {str(k): float(v) for k, v in own if v is not None and math.isfinite(v)}
        return problem, features

    def _pick(self, features: Features, cores: int) -> list[Entry]:
        if self._freeze:
            return [Entry(self.champion, self._seed, self.rules.threads)]
        first, *others = self._ledger.consult(lambda policy: policy.pick(features))
        if first.threads > cores:
            return [replace(first, threads=cores)]
        return [first, *others[: cores // first.threads - 1]]

    def _give_up(self, name: str, began: float, error: Exception) -> Answer:
        seconds = time.monotonic() - began
        if isinstance(error, TimeoutError):
            answer = Answer(name, Status.TIMEOUT, seconds, note="the time ran out while reading")
        else:
            answer = Answer(name, Status.ERROR, seconds, error=str(error))
        self._ledger.write(Record(_row(answer, Race((), ()))))
        return answer

    def _answer(
        self, name: str, seconds: float, problem: Instance, verdict: Verdict, leader: Entry
    ) -> Answer:
        claim = verdict.claim
        if claim.status is Status.ERROR:
            return Answer(name, claim.status, seconds, error=f"{name}: {verdict.note}")
        answer = Answer(
            name,
            claim.status,
            seconds,
            claim.objective,
            claim.bound,
            checked=claim.checked,
            note=verdict.note or None,
            _problem=problem,
            _claim=claim,
        )
        if verdict.lane is None:
            return answer
        entry = verdict.lane.entry
        winner = "champion" if entry.config == leader.config else "challenger"
        if entry.config in self.lineup.defaults:
            winner = "defaults"
        return replace(answer, config=dict(entry.config), seed=entry.seed, winner=winner)

    def _conclude(self, racing: Racing, case: Case, cores: int, held: ExitStack) -> None:
        """Commit the answer. What would keep the caller waiting goes on in a thread of its own."""
        self._answered += 1
        audited = case.claim.status is not Status.ERROR and math.ceil(
            self._answered * self._measure
        ) > math.ceil((self._answered - 1) * self._measure)
        settled = racing.seconds_to_settle() < _SETTLES_AT_ONCE
        if settled:
            self._settle(racing, case)
        else:
            self._ledger.write(case.record)
        if settled and not audited:
            return

        def finish(still_held: ExitStack) -> None:
            with still_held, suppress(CancelledError):
                if not settled:
                    self._settle(racing, case)
                if audited:
                    audit(case, self._arena, self._ledger, cores, self._closing)

        thread = threading.Thread(target=finish, args=[held.pop_all()], name="paceline")
        thread.start()
        self._afterwards = [*filter(threading.Thread.is_alive, self._afterwards), thread]

    def _settle(self, racing: Racing, case: Case) -> None:
        record = case.record
        race = racing.settle(record.row.race.features)
        record.row, record.confirmed = replace(record.row, race=race), racing.board.confirmed()
        # Where every run fails, the instance is the likely cause and not the configs.
        teaches = not self._freeze and case.claim.status is not Status.ERROR
        self._ledger.write(record, race if teaches else None)

    def close(self) -> None:
        """Finish recording, and end every process that the stream has started."""
        try:
            for thread in self._afterwards:
                thread.join()
        finally:
            self._closing.set()
            self._budget.wait_until_idle()
            self._closer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is not None:
            self._closing.set()
        self.close()


def _row(answer: Answer, race: Race) -> RaceRow:
    return RaceRow(
        answer.instance,
        answer.status,
        answer.seconds,
        race,
        time.time(),
        objective=answer.objective,
        bound=answer.bound,
        checked=answer.checked,
        note=answer.error or answer.note or "",
    )


def _close(resources: ExitStack, owner: int) -> None:
    if os.getpid() == owner:  # a fork of the caller must leave them alone
        resources.close()
