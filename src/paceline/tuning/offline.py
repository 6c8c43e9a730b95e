"""`paceline.tune`: iterated racing on a real track, recorded in the store."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from paceline.arena import Arena
from paceline.errors import InstanceError, UsageError
from paceline.ledger import log, open_store
from paceline.lineup import Lineup
from paceline.policies.base import Rules
from paceline.racing import Terms
from paceline.records import Aim, Config, Value
from paceline.solvers.command import CommandSolver
from paceline.solvers.registry import SolverChoice, load_solvers
from paceline.store import Purpose
from paceline.tracks.base import Track
from paceline.tracks.reusing import ReusingTrack
from paceline.tuning.comparison import Comparison, compare
from paceline.tuning.evaluator import Evaluator
from paceline.tuning.iterated import SEEDS, Standing, iterated_race
from paceline.tuning.journal import Journal
from paceline.tuning.plan import Plan
from paceline.tuning.race import Method, Trial
from paceline.tuning.scoring import ByObjective, ByTime, Scoring


@dataclass(frozen=True, slots=True)
class Tuning:
    """What a tuning has found."""

    name: str  # in the store
    best: Config  # the defaults, if nothing better was found
    changes: Config  # where `best` differs from the defaults
    elites: tuple[Config, ...]  # the last race's survivors, the best first
    runs: int
    configs: int
    test: Comparison | None  # None without test instances, or if the defaults won the tuning
    errors: tuple[str, ...]  # why instances were left out


def tune(
    solver: SolverChoice = "highs",
    instances: Iterable[object] = (),
    *,
    budget: int | None = None,
    test: Iterable[object] = (),
    scenario: str | Path | None = None,
    deterministic: bool = False,
    progress: Callable[[Standing], None] = lambda standing: None,
    name: str | None = None,
    cores: int | None = None,
    threads: int = 1,
    store: str | Path | None = None,
    seed: int | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    gap: float | None = None,
    settings: Mapping[str, Value] | None = None,
    config: str | Path | None = None,
    track: Track | None = None,
    cluster: Any = None,
) -> Tuning:
    """Find the config that does best on `instances`, in at most `budget` runs.

    It is then compared with the defaults on the instances in `test`. An irace `scenario` file takes
    the place of the solver, and supplies what is not given. `progress` is called after each batch
    of runs. The arguments from `name` on are those of `Stream`. After an interruption, the same
    call resumes.
    """
    terms = Terms(time_limit, memory_limit, gap)
    plan = Plan(solver, _listed(instances), _listed(test), budget, 0, cores, deterministic)
    if scenario is not None:
        from paceline.tuning.scenario import read_scenario

        plan = read_scenario(Path(scenario), plan, time_limit)
    if seed is not None:
        plan = replace(plan, seed=seed)
    solvers = load_solvers(plan.solver)
    with ExitStack() as held:
        opened = held.enter_context(open_store(store))
        if not (track or cluster) and all(isinstance(each, CommandSolver) for each in solvers):
            track = held.enter_context(closing(ReusingTrack()))
        arena = held.enter_context(closing(Arena(solvers, settings, config, track, cluster)))
        lineup = arena.lineup
        name = name or f"{lineup.name}-tuning"
        scoring = plan.scoring or _scoring(lineup, time_limit)
        cores = arena.cores(plan.cores, threads, memory_limit)
        width = Rules(lineup.space, cores, threads, seed=plan.seed).width
        digests = plan.digest(lineup, terms, threads), plan.contents(lineup.reader)
        journal = Journal(opened, name, lineup, *digests)
        sources = [*plan.instances, *plan.test]
        evaluator = Evaluator(arena, journal, sources, terms, scoring, width, threads)
        held.callback(journal.commit)
        return _Tuner(plan, lineup, evaluator, journal, progress).run(name)


def _listed(instances: Iterable[object]) -> list[object]:
    return [instances] if isinstance(instances, str | os.PathLike) else list(instances)


def _scoring(lineup: Lineup, time_limit: float | None) -> Scoring:
    if time_limit is None and lineup.needs_time_limit:
        raise UsageError(f"'{lineup.name}' aims at quality, so it needs a --time-limit")
    return ByTime(time_limit) if lineup.aim is Aim.RUNTIME else ByObjective(time_limit)


class _Tuner:
    def __init__(
        self,
        plan: Plan,
        lineup: Lineup,
        evaluator: Evaluator,
        journal: Journal,
        progress: Callable[[Standing], None],
    ) -> None:
        self._plan, self._lineup, self._space = plan, lineup, lineup.space
        self._evaluator, self._journal, self._progress = evaluator, journal, progress
        self._standing = Standing(0, 0, 0, (self._space.default,))

    def run(self, name: str) -> Tuning:
        plan, journal, default = self._plan, self._journal, self._space.default
        if plan.budget is None:
            raise UsageError("say how many runs the tuning may make, with --budget")
        errors: list[str] = []
        places = range(len(plan.instances) + len(plan.test))
        training = self._evaluator.readable(places[: len(plan.instances)], errors)
        testing = self._evaluator.readable(places[len(plan.instances) :], errors)
        if errors and not training:
            raise InstanceError(errors[0])
        for error in errors:
            log.warning("Left out: %s", error)
        standing = self._search(training, plan.budget)
        elites = tuple(each for each in standing.elites if not journal.is_barred(each))
        best, test = elites[0] if elites else default, None
        journal.champion = best
        if testing and best != default:
            test = self._test(best, testing)
            if test.verdict == "worse" or journal.is_barred(best):
                best = journal.champion = default
        journal.finish()
        changes = self._space.changes(best)
        return Tuning(
            name, best, changes, elites, standing.runs, standing.configs, test, tuple(errors)
        )

    def _search(self, training: Sequence[int], budget: int) -> Standing:
        def evaluate(trials: Sequence[Trial]) -> list[float]:
            placed = [replace(trial, instance=training[trial.instance]) for trial in trials]
            costs = self._evaluator.costs(placed, Purpose.TUNING)
            self._observe(replace(self._standing, runs=self._standing.runs + len(trials)))
            return costs

        plan, timed = self._plan, self._lineup.aim is Aim.RUNTIME
        starts = [each for each in map(self._space.repair, plan.starts) if each is not None]
        return iterated_race(
            self._space,
            evaluate,
            len(training),
            budget,
            seed=plan.seed,
            starts=[*self._lineup.defaults, *starts],
            method=plan.method or Method(by_mean=timed, capping=timed),
            deterministic=plan.deterministic,
            observe=self._observe,
        )

    def _observe(self, standing: Standing) -> None:
        self._standing = standing
        if not self._journal.is_barred(standing.best):
            self._journal.champion = standing.best
        self._progress(standing)

    def _test(self, best: Config, testing: Sequence[int]) -> Comparison:
        seeds = np.random.default_rng([self._plan.seed, 1]).integers(SEEDS, size=len(testing))
        pairs = [
            [Trial(1, best, place, seed), Trial(2, self._space.default, place, seed)]
            for place, seed in zip(testing, seeds.tolist(), strict=True)
        ]
        return compare([self._evaluator.costs(pair, Purpose.TEST) for pair in pairs])
