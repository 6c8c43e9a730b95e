import highspy
import numpy as np
import pytest

from paceline.errors import UsageError
from paceline.problems.mip import Mip
from tests.problems.mip.samples import LP, sample

SOLUTION = [2, 7 / 3]


@pytest.fixture
def model_path(tmp_path):
    (tmp_path / "model.lp").write_text(LP)
    return str(tmp_path / "model.lp")


@pytest.fixture
def highs(model_path):
    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("threads", 1)
    highs.readModel(model_path)
    yield highs
    highs.resetGlobalScheduler(True)


@pytest.fixture
def scip(model_path):
    model = pytest.importorskip("pyscipopt").Model()
    model.hideOutput()
    model.readProblem(model_path)
    return model


def test_we_read_back_every_digit(tmp_path):
    path = sample().write_solution(np.array(SOLUTION), tmp_path / "day.1")
    assert path.name == "day.1.sol"
    assert sample().read_solution(path).tolist() == SOLUTION


def test_names_with_spaces_read_back(tmp_path):
    mip = Mip.build(cost=[1, 1], column_names=["a b", "c"])
    assert mip.read_solution(mip.write_solution(np.array([1, 20]), tmp_path / "a")).tolist() == [
        1,
        20,
    ]


def test_highs_reads_our_file(highs, tmp_path):
    path = sample().write_solution(np.array(SOLUTION), tmp_path / "a")
    assert highs.readSolution(str(path), 0).name == "kOk"
    assert highs.getSolution().col_value == SOLUTION


def test_scip_reads_our_file(scip, tmp_path):
    solution = scip.readSolFile(str(sample().write_solution(np.array(SOLUTION), tmp_path / "a")))
    assert [solution[variable] for variable in scip.getVars()] == SOLUTION
    assert scip.checkSol(solution)


@pytest.mark.parametrize("style", [0, 4], ids=["raw", "sparse"])
def test_we_read_the_file_of_highs(highs, tmp_path, style):
    highs.run()
    highs.writeSolution(str(tmp_path / "a.sol"), style)
    assert sample().read_solution(tmp_path / "a.sol").tolist() == highs.getSolution().col_value


def test_we_read_the_file_of_scip(scip, tmp_path):
    scip.optimize()
    scip.writeBestSol(str(tmp_path / "a.sol"))
    assert sample().check(sample().read_solution(tmp_path / "a.sol"), 1e-6).objective == 17


def test_a_variable_that_is_left_out_is_zero(tmp_path):
    (tmp_path / "a.sol").write_bytes("\ufeff# Objective value = 16\r\n\r\ny\t3\r\n".encode())
    assert sample().read_solution(tmp_path / "a.sol").tolist() == [0, 3]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("x 1\nz 2\n", "a.sol:2: the model has no variable 'z'"),
        ("x 1,5\n", "a.sol:1: expected a number"),
        ("x\n", "a.sol:1: expected a number"),
        ("\n", "empty"),
        ("Model status\nInfeasible\n\n# Primal solution values\nNone\n", "holds no values"),
    ],
)
def test_a_wrong_file_is_refused_with_its_line(tmp_path, text, complaint):
    (tmp_path / "a.sol").write_text(text)
    with pytest.raises(UsageError, match=complaint):
        sample().read_solution(tmp_path / "a.sol")
