import math
import subprocess
import sys
import time
from pathlib import Path

import pytest

import paceline
from paceline.errors import SolutionError, UsageError
from paceline.records import Claim, Status
from paceline.solvers.base import Job
from paceline.space import Integer, Space

SPACE = Space([Integer("k", 1, 9, 3)])


def call(function, report=print, **options):
    solver = paceline.FunctionSolver(function, SPACE, **options)
    return solver.solve(solver.reader.convert("instance"), Job({"k": 2}, seed=5), Path(), report)


@pytest.mark.parametrize(
    ("result", "aim", "claim"),
    [
        (None, "runtime", Claim(Status.OPTIMAL)),
        (0, "runtime", Claim(Status.OPTIMAL, objective=0)),
        (2.5, "quality", Claim(Status.FEASIBLE, objective=2.5)),
        (Claim(Status.INFEASIBLE), "runtime", Claim(Status.INFEASIBLE)),
    ],
)
def test_a_function_may_return_nothing_an_objective_or_a_claim(result, aim, claim):
    assert call(lambda *_: result, aim=aim) == claim


@pytest.mark.parametrize("result", [None, math.nan, -math.inf, False, "3", [1]])
def test_what_is_no_objective_fails_the_run(result):
    with pytest.raises(SolutionError):
        call(lambda *_: result, aim="quality")


def test_a_generator_reports_each_result_and_ends_with_its_last():
    def improve(instance, config, seed):
        yield from (seed, config["k"])

    seen = []
    assert call(improve, seen.append) == Claim(Status.OPTIMAL, objective=2)
    assert seen == [Claim(Status.FEASIBLE, objective=5), Claim(Status.FEASIBLE, objective=2)]


def test_a_yielded_claim_without_a_solution_is_no_incumbent():
    seen, claim = [], Claim(Status.INFEASIBLE)
    assert call(lambda *_: (each for each in [claim]), seen.append) == claim
    assert not seen


@pytest.mark.parametrize("options", [{"aim": "speed"}, {"sense": "up"}])
def test_an_unknown_aim_or_sense_is_refused(options):
    with pytest.raises(UsageError, match="aim is"):
        paceline.FunctionSolver(print, SPACE, **options)


def test_a_closure_gets_a_path_or_any_object_and_nothing_counts_as_checked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("word").write_text("peloton")
    extra = 100

    def length(instance, config, seed):
        size = len(instance.read_text() if isinstance(instance, Path) else instance)
        return Claim(Status.OPTIMAL, {"size": size}, size + extra)

    with paceline.Stream(paceline.FunctionSolver(length, SPACE), cores=2) as stream:
        from_file, from_object = stream.solve("word"), stream.solve({1, 2}, out="out")
        absent = stream.solve("absent")
    assert (from_file.objective, from_file.values, from_file.checked) == (107, {"size": 7}, ())
    assert from_object.solution_file.read_text() == "{'size': 2}\n"
    assert absent.error == "absent: No such file or directory"


def test_what_a_generator_has_yielded_counts_at_the_time_limit():
    def endless(instance, config, seed):
        yield from (1, 7)
        time.sleep(600)

    solver = paceline.FunctionSolver(endless, SPACE, aim="quality", sense="max")
    with paceline.Stream(solver, cores=1) as stream:
        answer = stream.solve(0, time_limit=1.5)
    assert (answer.status, answer.objective) == (Status.FEASIBLE, 7)


def test_an_exception_is_the_answers_error():
    with paceline.Stream(paceline.FunctionSolver(lambda n, *_: 1 / n, SPACE), cores=2) as stream:
        assert "ZeroDivisionError" in stream.solve(0).error


SCRIPT = """
import paceline
from paceline.records import Claim, Status

class Tour:
    def __init__(self, length):
        self.length = length

def halve(tour, config, seed):
    return Claim(Status.OPTIMAL, Tour(tour.length / 2))

with paceline.Stream(paceline.FunctionSolver(halve, paceline.Space()), cores=1) as stream:
    answer = stream.solve(Tour(10))
    assert isinstance(answer.solution, Tour) and answer.solution.length == 5, answer
"""


def test_a_script_without_a_main_guard_may_use_its_own_classes():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
