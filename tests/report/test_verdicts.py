import time
from dataclasses import replace

import numpy as np
import pytest

import paceline
from paceline.records import Aim, Race, Sense, Status
from paceline.report import render
from paceline.report.answers import speedup_interval
from paceline.report.chapter import write_chapter
from paceline.space import Categorical, Space
from paceline.store import Purpose, RaceRow, Store
from tests.report.streams import FAST, chapter, race, raced_by_policy, row, stored

WON = row(race((FAST, 1), ({}, 9)), champion=FAST)
MODES = Space([Categorical("mode", ("plain", "fast"), "plain")])


def figures(made):
    return {figure.label: (figure.value, figure.basis) for figure in made.figures}


def test_with_every_instance_solved_again_the_saving_is_measured():
    made = chapter([replace(WON, plain_seconds=3.0)] * 10)
    assert made.verdict.headline.startswith("Yes: answers come 3.00")
    assert figures(made)["Time saved"] == ("20 s", "measured")
    assert figures(made)["CPU time in races"][0] == "20 s"


def test_from_a_sample_the_saving_is_an_estimate():
    made = chapter([replace(WON, plain_seconds=3.0), WON] * 10)
    assert "estimated" in made.verdict.headline
    assert figures(made)["Time saved"] == ("40 s", "estimate")


def test_a_stopped_run_of_the_defaults_gives_only_a_lower_bound():
    made = chapter([WON] * 10)
    assert made.verdict.headline == "The gain has not been measured yet."
    assert figures(made)["Time saved"] == ("≥ 0 ms", "lower bound")
    assert figures(made)["Defaults stopped"] == ("10", None)
    assert "Speed-up" not in figures(made)


def test_a_finished_run_of_the_defaults_is_a_measurement():
    made = chapter([replace(row(race(({}, 1), (FAST, 2))), seconds=1.5)] * 4)
    assert figures(made)["Time saved"] == ("\N{MINUS SIGN}2 s", "measured")


def test_a_loss_is_reported_as_one():
    assert chapter([replace(WON, plain_seconds=0.5)] * 9).verdict.headline.startswith("No: ")


@pytest.mark.parametrize("plain", [[5.0], [0.5, 0.5, 0.5, 0.5, 0.5, 9.0]])
def test_one_lucky_instance_is_no_yes(plain):
    assert chapter([replace(WON, plain_seconds=each) for each in plain]).verdict.tone == "open"


def test_practice_and_errors_are_not_counted_as_answers():
    broken = RaceRow("bad.lp", Status.ERROR, 50.0, Race((), ()), 1e9, FAST)
    rows = [broken, replace(WON, purpose=Purpose.PRACTICE), replace(WON, plain_seconds=3.0)]
    assert figures(chapter(rows * 10))["Time saved"] == ("20 s", "measured")


def test_the_interval_holds_the_true_speedup_about_as_often_as_it_says():
    rng = np.random.default_rng(0)
    waits = rng.lognormal(0, 1, (1000, 20))
    plain = 2 * waits * rng.lognormal(-0.125, 0.5, waits.shape)
    intervals = map(speedup_interval, waits, plain)
    assert 0.9 < np.mean([low <= 2 <= high for low, high in intervals]) < 0.98


def test_when_the_defaults_are_best_it_says_that_nothing_better_was_found():
    space = Space([Categorical(name, ("a", "b", "c"), "a") for name in "xyz"])
    rng = np.random.default_rng(0)

    def seconds(config):
        return (1 + len(space.changes(config))) * rng.lognormal(0, 0.1)

    made = chapter(raced_by_policy(space, seconds, 40, cores=4, seed=0))
    assert made.stream.champion == {}
    assert "nothing better was found" in made.verdict.headline


def test_it_says_so_only_while_the_defaults_are_champion():
    for rows, is_said in [([WON], False), ([row(race(({}, 1)), plain_seconds=2.0)] * 9, True)]:
        with stored(rows) as store:
            assert ("nothing better was found" in render(store, store.streams())) is is_said


def test_each_change_of_the_champion_is_listed():
    rows = [replace(WON, champion=champion) for champion in ({}, FAST, FAST, {})]
    assert [(each.race, each.champion) for each in chapter(rows).reigns] == [(4, {}), (2, FAST)]


def test_for_quality_the_objective_is_compared():
    both = race((FAST, 1), ({}, 1)).runs
    runs = tuple(replace(run, objective=x) for run, x in zip(both, (100.0, 90.0), strict=True))
    made = chapter([row(Race(runs, (0,), sense=Sense.MAX), objective=100.0)] * 3, aim=Aim.QUALITY)
    assert figures(made)["Objective better by"] == ("10%", "measured")
    assert "Time saved" not in figures(made)


def cost(instance, config, seed):
    return instance + (config["mode"] == "plain")


def wait(instance, config, seed):
    time.sleep(0.3 * (config["mode"] == "plain"))


@pytest.mark.parametrize(
    ("function", "aim", "test", "headline"),
    [
        (cost, "quality", range(7), "Yes: the tuned config beats the defaults on 7 of 7"),
        (cost, "quality", (), "The tuned config has not been tested."),
        (wait, "runtime", range(7), "Yes: the tuned config beats the defaults on 7 of 7"),
    ],
)
def test_a_tuning_is_judged_on_its_test_instances_alone(store_path, function, aim, test, headline):
    solver = paceline.FunctionSolver(function, MODES, aim=aim)
    paceline.tune(solver, range(10, 16), test=test, budget=24, cores=2, time_limit=30)
    with Store(store_path) as store:
        assert write_chapter(store, *store.streams()).verdict.headline.startswith(headline)


def test_a_real_stream_that_measures_gets_a_measured_saving(store_path):
    with paceline.Stream(paceline.FunctionSolver(wait, MODES), cores=2, measure=1) as stream:
        list(stream.solve_all(range(5)))
    with Store(store_path) as store:
        made = write_chapter(store, *store.streams())
    assert made.verdict.tone == "yes"
    assert figures(made)["Time saved"][1] == "measured"
