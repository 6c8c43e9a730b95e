import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paceline.errors import UsageError
from paceline.space import Categorical, Integer, Real, Space
from paceline.tuning import Method, iterated_race
from paceline.tuning.race import Candidate, Race

SPACE = Space(
    [Real("x", 0, 1, 0.9), Real("y", 0, 1, 0.9), Categorical("rule", ["a", "b", "c"])],
    conditions={"y": "rule != 'a'"},
    forbidden=["x + y < 0.2"],
)
CAPPING = Method(by_mean=True, capping=True)


def distance(config):
    return abs(config["x"] - 0.3) + abs(config.get("y", 1) - 0.6) + 0.3 * (config["rule"] != "c")


class Target:
    """Instances differ in scale, runs are noisy, and every trial is kept."""

    def __init__(self, cost=distance):
        self.cost, self.trials, self.spent = cost, [], 0.0

    def __call__(self, trials):
        assert len({(trial.instance, trial.seed) for trial in trials}) == 1
        self.trials += trials
        for trial in trials:
            noise = np.random.default_rng([trial.seed, trial.config_id]).uniform(0, 0.05)
            cost = (1 + trial.instance) * (0.1 + self.cost(trial.config) + noise)
            cost = cost if trial.bound is None else min(cost, trial.bound)
            self.spent += cost
            yield cost


@pytest.mark.parametrize("method", [Method(), CAPPING])
def test_racing_gets_closer_than_random_search_with_as_many_configs(method):
    tunings = [iterated_race(SPACE, Target(), 10, 600, seed=n, method=method) for n in range(5)]
    draws = [SPACE.sample(np.random.default_rng(n), tunings[n].configs) for n in range(5)]
    random_search = sum(min(map(distance, configs)) for configs in draws)
    assert sum(distance(each.best) for each in tunings) < random_search / 2


@given(st.integers(12, 200), st.integers(1, 9), st.booleans(), st.sampled_from([Method(), CAPPING]))
def test_trials_are_valid_distinct_and_within_the_budget(budget, instances, deterministic, method):
    target = Target()
    standing = iterated_race(
        SPACE, target, instances, budget, seed=budget, method=method, deterministic=deterministic
    )
    assert 0 < standing.runs == len(target.trials) <= budget
    assert all(SPACE.is_valid(trial.config) for trial in target.trials)
    assert all(trial.bound is None or trial.bound > 0 for trial in target.trials)
    met = Counter((t.config_id, t.instance, deterministic or t.seed) for t in target.trials)
    assert set(met.values()) == {1}


def test_the_first_race_has_the_published_size():
    # Three parameters give three iterations: 600 / 3 runs, for configs that get 5 + 1 each.
    standings = []
    iterated_race(SPACE, Target(), 10, 600, observe=standings.append)
    assert (standings[0].configs, standings[0].runs <= 200) == (33, True)
    assert max(len(standing.elites) for standing in standings) <= 3


def test_the_same_seed_and_costs_give_the_same_trials():
    first, second = Target(), Target()
    assert iterated_race(SPACE, first, 5, 200) == iterated_race(SPACE, second, 5, 200)
    assert first.trials == second.trials


def test_capping_spends_less_on_slow_configs():
    capped, plain = (Target(lambda config: 100 * distance(config) ** 3) for _ in range(2))
    iterated_race(SPACE, capped, 1, 400, method=CAPPING)
    iterated_race(SPACE, plain, 1, 400, method=Method(by_mean=True))
    assert capped.spent < plain.spent / 2


@pytest.mark.parametrize("method", [Method(), CAPPING])
def test_tuning_ends_when_a_small_space_runs_out(method):
    target = Target(lambda config: 0.0)
    space = Space([Categorical("on", [False, True])])
    assert iterated_race(space, target, 3, 10**6, method=method).configs == 2
    assert len(target.trials) < 1000


def test_defaults_that_are_best_stay_best():
    space = Space([Integer("n", 0, 100, 40)])
    assert iterated_race(space, Target(lambda c: c["n"] != 40), 5, 200).best == {"n": 40}


@pytest.mark.parametrize("method", [Method(), CAPPING])
@pytest.mark.parametrize("failure", [math.nan, math.inf])
def test_failure_never_ranks_best(method, failure):
    target = Target(lambda config: failure if config["rule"] == "c" else distance(config))
    assert iterated_race(SPACE, target, 5, 300, method=method).best["rule"] == "b"


def test_an_instance_on_which_all_fail_rejects_nobody():
    def evaluate(trials):
        return [distance(trial.config) if trial.instance else math.nan for trial in trials]

    assert distance(iterated_race(SPACE, evaluate, 3, 600).best) < 0.15


def test_an_elite_keeps_its_costs_and_is_safe_until_its_tasks_are_covered():
    tasks = [(0, seed) for seed in range(8)]
    elite = Candidate(1, {"cost": 9}, dict.fromkeys(tasks, 9))
    newcomers = [Candidate(number, {"cost": number}) for number in (2, 3)]
    race = Race([elite], newcomers, lambda trials: [t.config["cost"] for t in trials], Method())
    alive = []
    for task in tasks:
        race.step(task)
        alive.append([candidate.number for candidate in race.alive])
    assert alive == [[2, 3, 1]] * 4 + [[2, 1]] * 3 + [[2]]
    assert race.runs == 8 + 5


def test_a_budget_too_small_for_a_race_is_refused():
    with pytest.raises(UsageError, match="the least is 12"):
        iterated_race(SPACE, Target(), 5, 11)
