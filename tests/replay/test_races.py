import json

import numpy as np
import pytest

from paceline.cli import main
from paceline.policies.react import React
from paceline.policies.registry import POLICIES
from paceline.records import Ending
from paceline.replay import read_table, replay_table


@pytest.fixture
def times(tmp_path):
    path = tmp_path / "times.csv"
    path.write_text("instance,x,Default,y\na,5,3,9\nb,0,0,4\nc,10,inf,12\nd,8,9,2.5\n")
    return path


def lines(capsys, *arguments):
    assert main(["replay", *map(str, arguments), "--json"]) == 0
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_a_race_of_every_column_takes_the_best_time_or_the_cutoff(times, capsys):
    found = lines(capsys, times, "--cutoff", 10, "--cores", 3, "--policy", "react")
    assert [(line["instance"], line["status"], line["seconds"]) for line in found] == [
        ("a", "optimal", 3),
        ("b", "optimal", 0),
        ("c", "timeout", 10),
        ("d", "optimal", 2.5),
    ]
    assert (found[2]["config"], found[3]["config"]) == (None, {"column": "y"})
    assert all(line["checked"] == [] for line in found)


def test_the_policy_sees_the_winners_time_and_only_that_the_others_took_longer(times):
    seen = []

    class Watched(React):
        def learn(self, race):
            seen.append(race)

    list(replay_table(read_table(times), Watched, cutoff=10, cores=3))
    assert [{run.seconds for run in race.runs} for race in seen] == [{3}, {0}, {10}, {2.5}]
    assert [len(race.winners) for race in seen] == [1, 2, 0, 1]
    assert [run.ending for run in seen[0].runs] == [Ending.FINISHED] + [Ending.STOPPED] * 2


@pytest.mark.parametrize("policy", POLICIES)
def test_every_policy_starts_from_the_default_column_or_the_same_drawn_one(times, capsys, policy):
    def first(policy, seed):
        options = "--cutoff", 10, "--cores", 1, "--policy", policy, "--seed", seed
        return lines(capsys, times, *options)[0]["column"]

    assert first(policy, 1) == "Default"
    times.write_text(times.read_text().replace("Default", "z"))
    drawn = [first(policy, seed) for seed in range(6)]
    assert drawn == [first("seeds", seed) for seed in range(6)]
    assert len(set(drawn)) > 1


def test_shuffling_changes_the_order_by_the_seed_alone(times, capsys):
    options = times, "--cutoff", 10, "--shuffle", "--seed", 3, "--policy"
    one, other = ([x["instance"] for x in lines(capsys, *options, p)] for p in ("react", "seeds"))
    assert one == other != sorted(one) == list("abcd")


def test_the_summary_sets_the_policy_beside_the_columns(times, capsys, store_path):
    assert main(["replay", str(times), "--cutoff", "10", "--cores", "3", "--policy", "react"]) == 0
    rows = [line.split()[-3:] for line in capsys.readouterr().out.splitlines()[2:6]]
    assert [row[0] for row in rows] == ["15.50", "22.00", "22.00", "15.50"]
    assert not store_path.exists()


@pytest.mark.parametrize("wrong", ["--cutoff=0", "--cutoff=nan", "--cores=0", "--seed=-1"])
def test_a_wrong_option_is_a_wrong_call(times, capsys, wrong):
    cutoff = [] if "cutoff" in wrong else ["--cutoff=10"]
    assert main(["replay", str(times), wrong, *cutoff]) == 2
    assert wrong.partition("=")[0] + " must" in capsys.readouterr().err


def test_react_on_the_spear_table_lies_between_the_best_and_the_defaults(public_data):
    folder = public_data / "runtimes" / "spear_swv"
    table = read_table(folder / "runtimes.csv.xz", folder / "configs.csv", folder / "features.csv")
    races = replay_table(table, React, cutoff=300, cores=6, shuffle=True)
    assert table.seconds.min(axis=1).mean() == pytest.approx(0.49, abs=0.01)
    assert 0.49 < np.mean([race.seconds for race in races]) < table.seconds[:, 0].mean()
