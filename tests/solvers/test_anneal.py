import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from paceline import Stream
from paceline.cli import main
from paceline.errors import UsageError
from paceline.problems.families import generate
from paceline.problems.landscape.tsp import Tsp
from paceline.records import Status
from paceline.solvers.anneal import Anneal
from paceline.solvers.base import Job
from paceline.transfer.archive import Archive
from tests.problems.landscape.makers import make

ROOT = Path(__file__).parents[2]
# The least makespan is 12, with the second job last, where the completion times add up to 29.
SHOP = "3 2\n0 1 1 5\n0 2 1 1\n0 4 1 5\n"


def solve(landscape, config, solver=None, **job):
    reported = []
    claim = (solver or Anneal()).solve(landscape, Job(config, **job), Path(), reported.append)
    return claim, reported


def run_python(*arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_budget_of_moves_gives_the_same_answer_every_time():
    landscape = make("TSP", 60)
    first, again, other = (solve(landscape, {"moves": 20_000}, seed=seed)[0] for seed in (1, 1, 2))
    assert first.solution.tolist() == again.solution.tolist() != other.solution.tolist()


def test_the_default_config_runs_the_archives_suggestion():
    landscape, space = make("makespan", 30), Anneal().space
    suggested = Archive.shipped("anneal").suggest(landscape.features(), space).config
    assert suggested["exploration"] != space.default["exploration"]
    claims = (solve(landscape, each | {"moves": 5000})[0] for each in (space.default, suggested))
    assert len({claim.solution.tobytes() for claim in claims}) == 1


def test_a_temperature_that_is_set_alone_is_used(capsys):
    solver = Anneal().with_settings({"temperature": "2.5"})
    config = solver.space.with_defaults({"temperature": 2.5}).default
    solve(make("TSP", 20), config | {"moves": 1}, solver)
    assert "at 2.5 units" in capsys.readouterr().out


def test_incumbents_are_reported_on_the_way_and_check_out():
    landscape = make("TSP", 200)
    claim, reported = solve(landscape, {}, time_limit=0.5)
    objectives = [landscape.check(each.solution).objective for each in (*reported, claim)]
    assert reported
    assert objectives == sorted((each.objective for each in (*reported, claim)), reverse=True)


def test_an_instance_without_moves_is_answered_without_waiting():
    claim, _ = solve(Tsp(np.array([[0.0, 0], [3, 0], [3, 4]])), {}, time_limit=1e6)
    assert claim.objective == 12


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"cooling": 1}, "no setting 'cooling'; it has exploration, temperature, objective"),
        ({"objective": "tardiness"}, "makespan, total_completion_time"),
        ({"moves": 0}, "'moves' cannot be 0"),
    ],
)
def test_a_wrong_setting_is_refused_with_the_right_ones(settings, message):
    with pytest.raises(UsageError, match=message):
        Stream("anneal", settings=settings)


def test_written_settings_read_back_with_the_default_temperature_too(tmp_path):
    solver, config = Anneal(), {"exploration": "ordered", "temperature": 0.15}
    (tmp_path / "a.set").write_text(solver.write_settings(config))
    assert solver.read_settings(tmp_path / "a.set") == {n: str(v) for n, v in config.items()}


def test_the_command_line_chooses_a_flow_shops_objective(tmp_path, capsys):
    (tmp_path / "shop.txt").write_text(SHOP)
    settings = "--set", "objective=total_completion_time", "--set", "moves=1e4"
    assert main(["solve", str(tmp_path / "shop.txt"), *settings, "--cores", "2", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["status"], answer["objective"]) == (Status.FEASIBLE, 24)
    assert answer["checked"] == ["permutation", "total_completion_time"]


def test_a_race_is_run_and_checked_without_numba_in_the_callers_process(tmp_path):
    (path,) = generate("uniform-tsp", 1, tmp_path, sizes={"cities": 30})
    script = f"""
import sys, paceline
with paceline.Stream("anneal", cores=2, settings={{"moves": 10_000}}) as stream:
    answer = stream.solve({str(path)!r}, out={str(tmp_path)!r})
print(answer.status, {{"numba", "sklearn"}} & set(sys.modules))
"""
    assert run_python("-c", script) == "feasible set()\n"
    assert list(tmp_path.rglob("*.tour"))


def test_a_problem_of_ones_own_takes_under_fifty_lines():
    example = ROOT / "examples" / "max_cut.py"
    assert len(example.read_text().splitlines()) < 50
    assert run_python(str(example)) == "400.0\n"
