from dataclasses import replace

import numpy as np
import pytest

from paceline.records import RESERVE, Aim, Ending, Entry, Race, Run, Sense
from paceline.report.duels import hold_duels
from paceline.space import Categorical, Space
from paceline.store import Purpose
from paceline.store.history import read_history
from tests.report.streams import FAST, race, raced_by_policy, row, stored

INERT = {"inert": "on"}


def duels(rows, aim=Aim.RUNTIME):
    with stored(rows) as store:
        return hold_duels(read_history(store, "mine"), aim)


def named(rows, aim=Aim.RUNTIME):
    return {(each.parameter, each.helps) for each in duels(rows, aim) if each.matters}


def test_a_setting_that_wins_or_loses_its_duels_is_named():
    rows = [row(race((FAST, 1), ({}, 2))), row(race(({"cuts": 9}, 3), ({}, 2)))] * 20
    assert named(rows) == {("mode", True), ("cuts", False)}


def test_a_few_wins_are_not_enough():
    assert named([row(race((FAST, 1), ({}, 2)))] * 6) == set()


def test_an_inert_parameter_that_rides_along_with_the_champion_gets_no_credit():
    rows = [row(race((FAST | INERT, 1), ({}, 2)))] * 500
    assert named(rows) == set()
    assert named(rows + [row(race((FAST | INERT, 1), (INERT, 2)))] * 20) == {("mode", True)}


def test_many_seeds_of_one_side_do_not_tilt_a_duel():
    rng = np.random.default_rng(0)
    rows = [row(race(*zip([INERT] + [{}] * 7, rng.random(8), strict=True))) for _ in range(500)]
    assert named(rows) == set()


def test_a_hair_s_breadth_that_always_goes_to_one_side_is_a_draw():
    runs = Run(Entry(INERT, 0), Ending.FINISHED, 1.0), Run(Entry({}, 0), Ending.FINISHED, 1.001)
    assert [(d.won, d.drawn, d.matters) for d in duels([row(Race(runs, (0,)))] * 99)] == [
        (0, 99, False)
    ]


def test_a_run_that_was_stopped_sooner_has_not_lost():
    runs = Run(Entry(INERT, 0), Ending.FINISHED, 2.0), Run(Entry({}, 0), Ending.STOPPED, 1.0)
    assert duels([row(Race(runs, (0,)))] * 50) == []


def test_a_reserve_that_overtakes_an_unlucky_run_gets_no_credit():
    reserve = Run(Entry(INERT, 0), Ending.FINISHED, 1.0, note=RESERVE)
    assert duels([row(Race((Run(Entry({}, 0), Ending.STOPPED, 5.0), reserve), (1,)))] * 50) == []


def test_the_lucky_run_that_practice_tries_to_beat_is_left_out():
    assert duels([row(race((INERT, 1), ({}, 2)), purpose=Purpose.PRACTICE)] * 50) == []


@pytest.mark.parametrize(("sense", "helps"), [(Sense.MAX, True), (Sense.MIN, False)])
def test_for_quality_the_objective_decides(sense, helps):
    both = race((FAST, 1), ({}, 1))
    runs = tuple(replace(run, objective=x) for run, x in zip(both.runs, (9.0, 5.0), strict=True))
    assert named([row(Race(runs, (0,), sense=sense))] * 20, Aim.QUALITY) == {("mode", helps)}


def test_duels_agree_with_comparing_every_two_runs():
    rng = np.random.default_rng(1)
    pool = [{name: int(rng.integers(2)) for name in "abc" if rng.random() < 0.5} for _ in range(60)]
    pool = list({tuple(config.items()): config for config in pool}.values())
    races = [
        race(*((pool[p], rng.random()) for p in rng.permutation(len(pool))[:6])) for _ in range(99)
    ]
    expected = {}
    for each in races:
        winner = set(each.runs[each.winners[0]].entry.config.items())
        for other in (set(run.entry.config.items()) for run in each.runs):
            if len(winner ^ other) == 1:
                expected.setdefault(*(winner ^ other), [0, 0])[other > winner] += 1
    found = {(d.parameter, d.value): [d.won, d.lost] for d in duels(list(map(row, races)))}
    assert found == expected != {}


@pytest.mark.parametrize("seed", range(3))
def test_an_inert_parameter_is_not_named_when_the_policy_chooses_the_races(seed):
    names = ["real", "inert 1", "inert 2"]
    space = Space([Categorical(name, ("off", "on"), "off") for name in names])
    rng = np.random.default_rng(seed)

    def seconds(config):
        return (1 if config["real"] == "on" else 3) * rng.lognormal(0, 0.2)

    assert named(raced_by_policy(space, seconds, 80, cores=6, seed=seed)) == {("real", True)}


def test_ablation_tells_what_matters_from_what_rides_along_in_a_wide_space():
    space = Space([Categorical(f"p{place}", ("off", "on"), "off") for place in range(12)])
    rng = np.random.default_rng(0)

    def seconds(config):
        return (1 if config["p7"] == "on" else 3) * rng.lognormal(0, 0.3)

    rows = raced_by_policy(space, seconds, 60, cores=2, seed=0, ablating=80)
    assert named(rows) == {("p7", True)}
