"""The way of an instance: features, pick, race, answer, and then learn and store."""

import math
import os
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from paceline.aftermath import Aftermath
from paceline.answer import Answer, answer_of
from paceline.arena import Arena, name_of
from paceline.audit import Case
from paceline.cancel import Cancel
from paceline.coach import Coach
from paceline.delivery import Delivery
from paceline.errors import InstanceError, UsageError
from paceline.ledger import Ledger, Record
from paceline.pipeline import in_order
from paceline.policies.base import PolicyFactory, Rules
from paceline.policies.registry import load_policy, policy_name
from paceline.practice import DEFAULT_DISK_BYTES, Practice
from paceline.problems.base import Instance
from paceline.racing import Racing, Terms
from paceline.records import Config, Entry, Features, Race, Status, Value
from paceline.resources import CoreBudget
from paceline.solvers.registry import SolverChoice
from paceline.store import RaceRow, Store
from paceline.store_access import StoreAccess
from paceline.tracks.base import Track
from paceline.transfer.experience import Experience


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
        experience: bool | Experience = True,
        practice: bool = False,
        practice_bytes: int = DEFAULT_DISK_BYTES,
        measure: float = 0.0,
        features: Callable[[Any], Mapping[str, float]] | None = None,
        track: Track | None = None,
        cluster: Any = None,
    ) -> None:
        self._terms = Terms(time_limit, memory_limit, gap)
        self._freeze, self._features = freeze, features
        self._delivery, self._owner = Delivery(), os.getpid()
        factory = load_policy(policy) if isinstance(policy, str) else policy
        with ExitStack() as started:
            self._access = access = started.enter_context(closing(StoreAccess(store)))
            self._arena = arena = Arena(solver, settings, config, track, cluster)
            started.callback(arena.close)
            self.lineup = lineup = arena.lineup
            self.name = name or lineup.name
            cores = arena.cores(cores, threads, memory_limit)
            self.rules = Rules(
                lineup.space,
                cores,
                threads,
                lineup.aim,
                lineup.parallel,
                seed,
                rivals=lineup.rivals,
            )
            picker = factory(self.rules)
            coach = Coach(access.store, self.name, lineup, picker, not freeze and experience)
            self._ledger = Ledger(access, self.name, lineup, picker, policy_name(policy), coach)
            started.callback(self._ledger.close)
            self._practice = None
            if practice and not freeze:
                self._practice = Practice(arena, self._ledger, self.rules, practice_bytes)
                started.callback(self._practice.close)
            self._aftermath = Aftermath(arena, self._ledger, not freeze, measure, self._practice)
            self._budget = CoreBudget(cores, threads, partial(getattr, arena.track, "cores", cores))
            self._closer = weakref.finalize(self, _close, started.pop_all(), self._owner)

    @property
    def store(self) -> Store:
        """Raises StoreError while the store cannot be opened."""
        return self._access.open()

    @property
    def champion(self) -> Config:
        """The config with the best proven record."""
        return self._ledger.champion

    @property
    def most_races(self) -> int:
        """How many instances can race at once. Further calls of `solve` wait for their turn."""
        return self._budget.most_races

    def solve(
        self,
        instance: object,
        *,
        time_limit: float | None = None,
        gap: float | None = None,
        start: Any = None,
        out: str | Path | None = None,
        cancel: Cancel | None = None,
        name: str | None = None,
    ) -> Answer:
        """Race a file or an in-memory model. A bad instance gives an answer of status `error`.

        `name` stands for the instance in the answer and the store, in place of its path.
        """
        terms = self.terms_for(time_limit, gap)
        cancel = cancel or Cancel()
        with ExitStack() as held:
            held.enter_context(self._aftermath.closing.calling(cancel.set))
            if self._practice is not None:
                held.enter_context(self._practice.paused())
            cores = held.enter_context(self._budget.share(cancel))
            name, began = name or name_of(instance), time.monotonic()
            try:
                problem, features = self._take(instance, terms.time_limit, cancel)
                terms = replace(terms, start=self._arena.starting_solution(problem, start))
                heat = held.enter_context(closing(self._arena.track.heat(problem)))
            except (InstanceError, TimeoutError) as error:
                return self._give_up(instance, name, began, error)
            entries = self._pick(features, cores)
            left = terms.after(time.monotonic() - began)
            racing = Racing(heat, self.lineup, problem, left, self._ledger.trusts)
            verdict = racing.decide(entries, cancel)
            seconds = time.monotonic() - began
            answer = answer_of(name, seconds, problem, verdict, self.lineup.defaults, entries[0])
            if out is not None:
                answer = self._delivery.deliver(answer, problem, heat, verdict.lane, Path(out))
            record = Record(_row(answer, Race((), (), features)))
            self._aftermath.conclude(racing, Case(terms, verdict.claim, record), cores, held)
            return answer

    def solve_all(
        self,
        instances: Iterable[object],
        *,
        time_limit: float | None = None,
        gap: float | None = None,
        start: Any = None,
        out: str | Path | None = None,
    ) -> Iterator[Answer]:
        """Answers in the order of `instances`. With many cores, several race at once."""
        solve = partial(self.solve, time_limit=time_limit, gap=gap, start=start, out=out)
        return in_order(lambda each, cancel: solve(each, cancel=cancel), instances, self.most_races)

    def terms_for(self, time_limit: float | None, gap: float | None) -> Terms:
        """Those of a race with these arguments. Raises the UsageError that `solve` would."""
        if not self._closer.alive or self._owner != os.getpid():
            raise UsageError("this stream is closed, or belongs to the process that opened it")
        given: dict[str, Any] = {"time_limit": time_limit, "gap": gap}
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
            return [Entry(self.champion, self.rules.seed, self.rules.threads)]
        first, *others = self._ledger.pick(features)
        if first.threads > cores:
            return [replace(first, threads=cores)]
        return [first, *others[: cores // first.threads - 1]]

    def _give_up(self, source: object, name: str, began: float, error: Exception) -> Answer:
        seconds = time.monotonic() - began
        if isinstance(error, TimeoutError):
            answer = Answer(name, Status.TIMEOUT, seconds, note="the time ran out while reading")
        else:
            cause = str(error).replace(name_of(source), name)
            answer = Answer(name, Status.ERROR, seconds, error=cause)
        self._ledger.write(Record(_row(answer, Race((), ()))))
        return answer

    def close(self) -> None:
        """Finish recording, and end every process that the stream has started."""
        if self._owner != os.getpid():
            return
        try:
            self._aftermath.wait()
        finally:
            self._aftermath.closing.set()
            self._budget.wait_until_idle()
            self._closer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is not None:
            self._aftermath.closing.set()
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
