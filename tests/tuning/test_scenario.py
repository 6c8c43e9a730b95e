import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import paceline
from paceline.cli import main
from paceline.errors import UsageError
from paceline.records import Ending, Entry, Run, Sense
from paceline.tuning.plan import Plan
from paceline.tuning.scenario import read_scenario
from paceline.tuning.scenario_file import Settings, read_settings

PARAMETERS = 'n "--n " i (1, 9)\nmode "--mode=" c (a, b) | n > 100\n'
# It notes its arguments, and its cost is the last of them.
RUNNER = """#!/bin/sh
for word in "$@"; do printf '%s|' "$word"; done >> calls; echo >> calls
if [ "$word" = 2 ]; then echo Inf; else echo "$word"; fi
"""


@pytest.fixture
def write(tmp_path):
    home = tmp_path / "my scenario"
    (home / "instances" / "deep").mkdir(parents=True)
    (home / "instances" / "deep" / "a b.tsp").touch()
    (home / "parameters.txt").write_text(PARAMETERS)
    (home / "list.txt").write_text("# none is a file\nfirst --optimum 12\n\nsecond\n")
    (home / "target-runner").write_text(RUNNER)
    (home / "target-runner").chmod(0o755)

    def write(text, name="scenario.txt"):
        start = 'execDir = "."\nmaxExperiments = 60\n' if name == "scenario.txt" else ""
        (home / name).write_text(start + text)
        return home / name

    return write


def calls(scenario):
    return [line.split("|")[:-1] for line in scenario.with_name("calls").read_text().splitlines()]


def test_a_seed_on_the_command_line_overrides_the_scenarios_even_if_it_is_zero(write):
    def seeds(own, *options):
        scenario = write(f'trainInstancesFile = "list.txt"\nseed = {own}')
        stream = "--stream", f"{own}{len(options)}"
        assert main(["tune", "--scenario", str(scenario), *stream, *options]) == 0
        used = {call[2] for call in calls(scenario)}
        scenario.with_name("calls").unlink()
        return used

    assert seeds(7, "--seed", "0") == seeds(0) != seeds(7)


def test_a_target_runner_gets_ids_seed_instance_words_and_active_switches(write):
    scenario = write('trainInstancesFile = "list.txt"')
    result = paceline.tune(scenario=scenario)
    made = calls(scenario)
    assert len(made) == result.runs <= 60
    assert result.best == {"n": min(int(call[-1]) for call in made if call[-1] != "2")}
    assert {(call[1], *call[3:-1]) for call in made} == {
        ("1", "first", "--optimum", "12", "--n"),
        ("2", "second", "--n"),
    }
    assert len({call[0] for call in made}) == len({(call[0], call[-1]) for call in made}) > 3
    assert all(call[2].isdigit() for call in made)


def test_with_capping_the_runner_gets_a_whole_bound_up_to_the_maximum(write):
    scenario = write('trainInstancesDir = "instances"\ncapping = TRUE\nboundMax = 50')
    paceline.tune(scenario=scenario)
    made = calls(scenario)
    assert {call[3] for call in made} == {str(scenario.with_name("instances") / "deep/a b.tsp")}
    bounds = {int(call[4]) for call in made}
    assert 0 < min(bounds) < max(bounds) == 50


def test_the_first_starting_config_is_the_baseline_of_the_test(write, capsys):
    write("n mode\n9 NA\n1 NA\n", "start.txt")
    scenario = write(
        'trainInstancesFile = "list.txt"\ntestInstancesDir = "instances"\n'
        'configurationsFile <- "start.txt"\ntargetRunnerLauncher = "sh"\n'
        'targetCmdline = "-e {targetRunner} --on {instance} {targetRunnerArgs}"'
    )
    assert main(["tune", "--scenario", str(scenario)]) == 0
    assert "Mean cost: 1, against the defaults' 9." in capsys.readouterr().out
    assert {call[0] for call in calls(scenario)} == {"--on"}


def planned(scenario):
    return read_scenario(scenario, Plan("", (), (), None, 0, None), None)


def test_a_folder_of_instances_includes_linked_folders_but_no_hidden_one(write, tmp_path):
    scenario = write('trainInstancesDir = "instances"')
    root = scenario.with_name("instances")
    for folder in (root / ".git", tmp_path / "more"):
        folder.mkdir()
        (folder / "file").touch()
    (root / "link").symlink_to(tmp_path / "more")
    found = [each.text for each in planned(scenario).instances]
    assert found == [f"{root}/deep/a b.tsp", f"{root}/link/file"]


@pytest.mark.parametrize(
    ("name", "by_mean"),
    [("F-test", False), ("friedman", False), ("T-Test", True), ("t.holm", True)],
)
def test_a_test_type_may_be_spelled_as_irace_allows(write, name, by_mean):
    scenario = write(f'trainInstancesFile = "list.txt"\ntestType = "{name}"')
    assert planned(scenario).method.by_mean == by_mean


def test_a_scenario_in_the_parent_folder_is_named_after_that_folder(write, monkeypatch):
    monkeypatch.chdir(write('trainInstancesFile = "list.txt"').with_name("instances"))
    assert planned(Path("../scenario.txt")).solver.name == "my scenario"


def test_a_runner_that_is_killed_ranks_behind_any_cost_above_the_bound(write):
    scoring = planned(write('trainInstancesFile = "list.txt"\nboundMax = 10')).scoring
    killed = Run(Entry({}, 0), Ending.STOPPED, 1.0)
    done = Run(Entry({}, 0), Ending.FINISHED, 1.0, objective=5000)
    assert scoring.cost(killed, Sense.MIN) > scoring.cost(done, Sense.MIN) == 5000


def test_an_edited_instance_of_a_scenario_is_not_resumed(write, caplog):
    def interrupt(standing):
        if standing.runs:
            raise KeyboardInterrupt

    scenario = write('trainInstancesFile = "list.txt"')
    for text in "12":
        write(text, "first")
        with pytest.raises(KeyboardInterrupt):
            paceline.tune(scenario=scenario, progress=interrupt)
    assert "starts anew" in caplog.text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('trainInstancesDir = file.path("a", "b")', "R code is not run"),
        ("seed = other", "R code is not run"),
        ("maxExperiment = 5", "not a setting"),
        ("firstTest = 1.5", "firstTest"),
        ('testType = "z-test"', "testType"),
        ('targetEvaluator = "./evaluate"', "'targetEvaluator' is not supported"),
    ],
)
def test_a_scenario_line_that_is_not_understood_is_an_error_with_its_number(write, line, cause):
    with pytest.raises(UsageError, match=rf"scenario\.txt:3: .*{re.escape(cause)}"):
        paceline.tune(scenario=write(line))


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("", "names no instance"),
        ('trainInstancesDir = "nowhere"', "holds no instance"),
        (
            'trainInstancesFile = "list.txt"\ntestInstancesFile = "instances/deep/a b.tsp"',
            "lists no",
        ),
        ('parameterFile = "instances/deep/a b.tsp"', "declares no parameter"),
        ("maxExperiments = 0\nmaxTime = 500", "give --budget"),
        ("capping = 1", "needs 'boundMax'"),
        ('trainInstancesFile = "list.txt"\ntargetRunner = "gone"', "does not exist"),
        ('configurationsFile = "list.txt"', r"list\.txt:2: there is no parameter 'first'"),
    ],
)
def test_an_incomplete_scenario_is_refused_before_any_run(write, lines, cause):
    with pytest.raises(UsageError, match=cause):
        paceline.tune(scenario=write(lines))


@given(st.text("ab #=<-'é", min_size=1), st.integers(0, 10**6), st.sampled_from(["=", " <- "]))
def test_assignments_are_read_as_written(tmp_path_factory, text, count, sign):
    path = tmp_path_factory.getbasetemp() / "assignments.txt"
    path.write_text(
        f'execDir{sign}"{text}" # why\r\nmaxExperiments{sign}{count}L;\nmpi = 0\nseed=NA'
    )
    assert read_settings(path) == Settings(exec_dir=text, max_experiments=count)


def test_every_public_scenario_is_read(public_data):
    budgets = [read_settings(path).max_experiments for path in public_data.glob("**/scenario.txt")]
    assert sorted(budgets) == [5000, 5000, 10000]
