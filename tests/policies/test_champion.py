"""The default policy, on seeded models of a solver's time."""

import math
from dataclasses import replace

import numpy as np
import pytest

from paceline.policies.advice import Advice
from paceline.policies.base import Rules
from paceline.policies.champion import Champion
from paceline.policies.champion.levels import Levels
from paceline.records import Aim, Ending, Race, Run, Sense
from paceline.space import Categorical, Integer, Ordinal, Space
from tests.policies.races import SPACE, SWITCH, race

WIDE = Space([Categorical(f"p{place}", (0, 1, 2), 0) for place in range(20)])


def follow(policy, log_time, count, features=lambda place: {}):
    """Race on instances that differ in hardness, with noise. Returns each race's entries."""
    rng, picks = np.random.default_rng(0), []
    for place in range(count):
        given, hardness = features(place), rng.normal(0, 0.4)
        picks.append(entries := policy.pick(given))
        times = [math.exp(hardness + log_time(e, place) + rng.normal(0, 0.1)) for e in entries]
        winner = int(np.argmin(times))
        runs = tuple(
            Run(entry, Ending.FINISHED if p == winner else Ending.STOPPED, times[winner])
            for p, entry in enumerate(entries)
        )
        policy.learn(Race(runs, (winner,), given))
    return picks


def helped_by_two(entry, place):
    config = entry.config
    return -0.7 * (config["p3"] == 1) - 0.7 * (config["p11"] == 2) + 1.0 * (config["p5"] != 0)


def test_it_finds_the_changes_that_help_among_many_that_do_not():
    follow(policy := Champion(Rules(WIDE, 2)), helped_by_two, 80)
    assert [policy.champion[name] for name in ("p3", "p11", "p5")] == [1, 2, 0]


@pytest.mark.parametrize("seed", range(3))
def test_defaults_that_are_best_stay_champion(seed):
    policy = Champion(Rules(WIDE, 2, seed=seed))
    follow(policy, lambda entry, _: 0.4 * (entry.config != WIDE.default), 60)
    assert policy.champion == WIDE.default


def test_the_defaults_race_until_beaten_and_are_checked_again_later():
    picks = follow(Champion(Rules(WIDE, 2)), helped_by_two, 100)
    raced = [any(entry.config == WIDE.default for entry in entries) for entries in picks]
    assert raced[0]
    assert 0 < sum(raced[50:]) < 10


def test_a_leader_that_won_by_luck_soon_meets_the_defaults_again_and_gives_way():
    def log_time(entry, place):
        return (entry.config != WIDE.default) * (-3 if place == 0 else 0.5)

    picks = follow(Champion(Rules(WIDE, 2)), log_time, 30)
    assert picks[1][0].config != WIDE.default
    assert all(WIDE.default in (first.config, second.config) for first, second in picks[3:6])
    assert picks[-1][0].config == WIDE.default


@pytest.mark.parametrize("wanted", [-1, 1])
def test_it_soon_learns_whether_a_stream_wants_its_parameters_turned_down_or_up(wanted):
    space = Space([Ordinal(f"p{place}", (-1, 0, 1), 0) for place in range(60)])
    policy = Champion(Rules(space, 2))
    picks = follow(policy, lambda entry, _: -0.04 * wanted * sum(entry.config.values()), 30)
    assert wanted * sum(picks[-1][0].config.values()) > 25


@pytest.mark.parametrize(
    ("parameter", "sides"),
    [
        (Ordinal("p", ("low", "usual", "high"), "usual"), [-1, 1]),
        (Categorical("p", ("2", "-1", "0"), "0"), [1, -1]),
        (Categorical("p", (False, True), True), [-1]),
        (Categorical("p", ("on", "auto", "OFF", "barrier"), "auto"), [1, -1, 0]),
        (Categorical("p", ("none", "luby"), "none"), [1]),
    ],
)
def test_a_change_turns_its_parameter_down_or_up_where_its_values_have_an_order(parameter, sides):
    assert Levels(Space([parameter])).sides.tolist() == sides


def test_a_mixed_stream_gets_a_leader_for_each_kind_of_instance():
    def log_time(entry, place):
        return 1.5 * (entry.config["switch"] != bool(place % 2))

    picks = follow(Champion(Rules(SWITCH, 2)), log_time, 60, lambda place: {"kind": place % 2})
    assert [entries[0].config["switch"] for entries in picks[-10:]] == [False, True] * 5


def test_it_follows_drift_that_no_feature_shows():
    policy = Champion(Rules(SWITCH, 2))
    picks = follow(policy, lambda entry, place: entry.config["switch"] == (place >= 60), 120)
    assert [picks[place][0].config["switch"] for place in (59, 119)] == [True, False]


@pytest.mark.parametrize(("effect", "least", "most"), [(-1.5, 25, 30), (0.5, 0, 2)])
def test_the_solvers_parallel_mode_is_used_only_where_it_is_faster(effect, least, most):
    policy = Champion(Rules(WIDE, 4, parallel=True))
    picks = follow(policy, lambda entry, _: effect * (entry.threads == 4), 80)
    assert least <= sum(entries[0].threads == 4 for entries in picks[40:]) <= most


def test_it_learns_from_objectives_when_the_aim_is_quality():
    policy = Champion(Rules(SPACE, 3, aim=Aim.QUALITY))
    for _ in range(40):
        runs = [
            Run(entry, Ending.FINISHED, 5.0, objective=entry.config["rate"])
            for entry in policy.pick({})
        ]
        best = max(range(3), key=lambda place: runs[place].objective)
        policy.learn(Race(tuple(runs), (best,), sense=Sense.MAX))
    assert policy.champion["rate"] > 0.9


def test_the_last_relief_is_the_defaults():
    entry = follow(Champion(Rules(WIDE, 2)), helped_by_two, 30)[-1][-1]
    moments = []
    while entry.relief:
        moments.append(entry.relief.after)
        entry = entry.relief.entry
    assert (entry.config, moments) == (WIDE.default, sorted(set(moments)))
    assert len(moments) > 1


def test_a_config_that_always_fails_is_retired():
    policy = Champion(Rules(SWITCH, 2))
    for _ in range(4):
        policy.learn(race(entries := policy.pick({}), 0, endings={1: Ending.FAILED}))
    assert [entry.config for entry in entries] == [SWITCH.default] * 2


def test_a_lesson_gives_a_new_stream_its_first_challenger_and_bad_advice_is_unlearned():
    follow(teacher := Champion(Rules(WIDE, 4)), helped_by_two, 60)
    effects = teacher.lesson().effects
    pupil, misled = Champion(Rules(WIDE, 2, seed=1)), Champion(Rules(WIDE, 2, seed=1))
    pupil.advise(Advice(effects=[(1.0, effects)]))
    defaults, challenger = pupil.pick({})
    assert (defaults.config, helped_by_two(challenger, 0)) == (WIDE.default, -1.4)
    misled.advise(Advice(effects=[(1.0, [(name, value, -size) for name, value, size in effects])]))
    follow(misled, helped_by_two, 80)
    assert helped_by_two(replace(challenger, config=misled.champion), 0) < 0


def test_one_core_leaves_the_defaults_only_for_safe_advice():
    policy, other = Champion(Rules(SWITCH, 1)), {"switch": True}
    policy.advise(Advice(configs=[other]))
    assert policy.pick({})[0].config == SWITCH.default
    policy.advise(Advice(configs=[other], safe=other))
    assert policy.pick({})[0].config == other


def test_effects_survive_the_way_to_weights_and_back():
    levels = Levels(Space([Integer("n", 1, 1000, 30, log=True), Categorical("c", ("a", "b"))]))
    weights = np.random.default_rng(0).normal(size=levels.size)
    foreign = [("gone", 1, 5.0), ("n", 5000, 5.0)]
    assert levels.weights([*levels.effects(weights), *foreign]) == pytest.approx(weights)


def test_advice_on_a_value_next_to_the_default_does_no_harm():
    policy = Champion(Rules(SPACE, 2))
    policy.advise(Advice(effects=[(1.0, [("rate", 0.5 + 1e-13, -5.0)])]))
    assert all(len(entries) == 2 for entries in follow(policy, lambda *_: 0.0, 10))


def test_the_defaults_race_on_an_instance_unlike_any_before():
    def features(place):
        return dict.fromkeys("abc", place % 3 + 100 * (place == 30))

    picks = follow(Champion(Rules(WIDE, 2)), helped_by_two, 31, features)
    assert [entries[1].config == WIDE.default for entries in picks[-2:]] == [False, True]
