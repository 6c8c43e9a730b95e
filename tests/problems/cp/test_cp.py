from itertools import product

import numpy as np
import pytest

from paceline import Stream
from paceline.errors import InstanceError, SolutionError, UsageError
from paceline.problems.cp import CpReader
from paceline.problems.cp.constraints import HOLDS
from paceline.records import Sense, Status
from tests.problems.cp.models import race_in_memory_and_from_files, with_solutions
from tests.solvers.direct import own_process

TWO = 'variables { name: "x" domain: [0, 1, 4, 6] } variables { domain: [0, 1] }\n'


@pytest.fixture(scope="module")
def call():
    with own_process() as call:
        yield call


@pytest.fixture
def read(tmp_path):
    def problem(content, name="model.pbtxt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return CpReader().read(tmp_path / name)

    return problem


def passes(problem, point):
    try:
        return bool(problem.check(point, 0))
    except SolutionError:
        return False


@pytest.mark.parametrize("kind", HOLDS)
def test_the_check_passes_exactly_the_solutions_that_cpsat_enumerates(call, kind):
    problem, solutions = call(with_solutions, kind)
    points = list(product(*(range(v.domain[0], v.domain[-1] + 1) for v in problem.proto.variables)))
    assert {point for point in points if passes(problem, point)} == solutions
    assert len(solutions) < len(points)
    assert kind in problem.check(min(solutions), 0).parts


def test_a_model_is_raced_from_memory_and_from_both_kinds_of_file(call, tmp_path):
    expected = Status.OPTIMAL, 24, {"x": 5, "y": 4}, ("domains", "all_diff", "objective")
    assert call(race_in_memory_and_from_files, tmp_path) == [expected] * 3


def test_models_without_an_objective_a_solution_or_a_meaning_get_their_status(read):
    with Stream("cpsat", cores=1) as stream:
        answer = stream.solve(read(TWO))
        assert (answer.status, answer.objective) == (Status.OPTIMAL, None)
        assert stream.solve(read(TWO + "constraints { bool_or {} }")).status is Status.INFEASIBLE
        malformed = read(TWO + "constraints { bool_or { literals: 7 } }")
        assert "CP-SAT refuses this model" in stream.solve(malformed).error


def test_a_kind_that_we_cannot_check_is_not_reported_as_checked(read):
    problem = read(TWO + "constraints { dummy_constraint { vars: 0 } }")
    assert problem.check([4, 0], 0).parts == ("domains",)


@pytest.mark.parametrize(
    ("text", "point", "cause"),
    [
        ("", [2, 0], "'x' is 2, outside its domain"),
        ("", [0.5, 0], "not an integer"),
        ("assumptions: -2", [0, 1], "assumption"),
        ("objective { vars: 0 coeffs: 1 domain: [0, 4] }", [5, 0], "objective is outside"),
        ("constraints { bool_or { literals: 7 } }", [0, 0], "malformed"),
    ],
)
def test_the_check_names_what_is_broken(read, text, point, cause):
    with pytest.raises(SolutionError, match=cause):
        read(TWO + text).check(point, 0)


def test_a_floating_point_objective_keeps_its_sense_and_constant(read):
    problem = read(
        TWO + "floating_point_objective { vars: 0 coeffs: 0.5 offset: 1 maximize: true }"
    )
    assert (problem.sense, problem.check([5, 0], 0).objective) == (Sense.MAX, 3.5)


def test_a_solution_file_reads_back_and_a_short_one_is_refused(read, tmp_path):
    problem = read(TWO)
    path = problem.write_solution(np.array([5, 1]), tmp_path / "model")
    assert problem.values(problem.read_solution(path)) == {"x": 5, "#1": 1}
    path.write_text("solution: [5]")
    with pytest.raises(UsageError, match="each of 2 variables"):
        problem.read_solution(path)


def test_features_count_the_kinds_of_constraint(read):
    features = read(TWO + "constraints { bool_or {} } constraints { linear {} }").features()
    assert (features["booleans"], features["linear_constraints"]) == (0.5, 0.5)


def test_a_cut_or_foreign_file_is_refused(read):
    binary = read(TWO).proto.SerializeToString()
    for content in binary[:-1], b"", b"\xf8\x01\x01", b"NAME model\nROWS\n":
        with pytest.raises(InstanceError, match=r"model\.pb: "):
            read(content, "model.pb")
    with pytest.raises(InstanceError, match=r"model\.pbtxt:2:"):
        read(TWO + "rows {}")
