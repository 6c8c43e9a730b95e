import subprocess
import sys

import highspy
import numpy as np
import pytest

from paceline.errors import InstanceError
from paceline.problems.mip import MipReader, VariableType
from tests.problems.mip.samples import LP, MPS, contents, matrix_of, sample

convert = MipReader().convert


def load(library, path):
    """The library's own model of a file, or an empty model."""
    module = pytest.importorskip(library)
    if library == "gurobipy":
        return module.read(str(path)) if path else module.Model()
    make, read = {
        "highspy": ("Highs", "readModel"),
        "pyscipopt": ("Model", "readProblem"),
        "cplex": ("Cplex", "read"),
    }[library]
    model = getattr(module, make)()
    if path:
        getattr(model, read)(str(path))
    return model


@pytest.fixture
def model_of(tmp_path):
    def model_of(library, text=LP):
        (tmp_path / "a.lp").write_text(text)
        return load(library, tmp_path / "a.lp")

    return model_of


LIBRARIES = ["highspy", "pyscipopt", "gurobipy", "cplex"]


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_model_keeps_its_sense_constant_bounds_and_names(tmp_path, library):
    (tmp_path / "a.mps").write_text(MPS)
    assert contents(convert(load(library, tmp_path / "a.mps"))) == contents(sample())


@pytest.mark.parametrize("held", ["ensureRowwise", "ensureColwise"])
@pytest.mark.parametrize("shape", [(300, 200), (3, 40_000)])
def test_a_large_highs_matrix_arrives_whole_and_stays_as_it_is_held(held, shape):
    rng, highs = np.random.default_rng(0), highspy.Highs()
    matrix = rng.integers(3, size=shape).astype(float)
    matrix[1] = 0
    highs.addVars(shape[1], np.zeros(shape[1]), np.ones(shape[1]))
    for row in matrix:
        highs.addRow(0, 1, np.count_nonzero(row), np.flatnonzero(row), row[row != 0])
    getattr(highs, held)()
    before = highs.getLp().a_matrix_.format_
    assert np.array_equal(matrix_of(convert(highs)), matrix)
    assert highs.getLp().a_matrix_.format_ == before


@pytest.mark.parametrize("library", LIBRARIES)
def test_an_empty_model_is_taken(library):
    mip = convert(load(library, None))
    assert (mip.rows, mip.columns) == (0, 0)


@pytest.mark.parametrize("library", LIBRARIES)
def test_each_kind_of_row_and_a_free_variable_arrive(model_of, library):
    rows = "a: x + y >= 1\n b: x - y = 2\n c: 3 x <= 9"
    mip = convert(
        model_of(library, f"Minimize\n x + y\nSubject To\n {rows}\nBounds\n y free\nEnd\n")
    )
    assert mip.is_lp
    assert (mip.lower.tolist(), mip.upper.tolist()) == ([0, -np.inf], [np.inf, np.inf])
    assert (mip.row_lower.tolist(), mip.row_upper.tolist()) == ([1, 2, -np.inf], [np.inf, 2, 9])
    assert matrix_of(mip).tolist() == [[1, 1], [1, -1], [3, 0]]


@pytest.mark.parametrize("library", ["highspy", "gurobipy", "cplex"])
def test_a_semi_continuous_variable_keeps_its_type(model_of, library):
    text = LP.replace(" y <= 3", " 1 <= y <= 3").replace("End", "Semi-continuous\n y\nEnd")
    assert convert(model_of(library, text)).integrality[1] == VariableType.SEMI_CONTINUOUS


@pytest.mark.parametrize("library", ["pyscipopt", "gurobipy", "cplex"])
@pytest.mark.parametrize(
    ("old", "new", "part"),
    [
        ("End", "SOS\n s: S1:: x:1 y:2\nEnd", "SOS"),
        ("Bounds", " q: [ y ^2 ] <= 4\nBounds", "quadratic|nonlinear"),
        ("+ 10", "+ [ - y ^2 ] / 2", "quadratic|nonlinear"),
        ("Bounds\n x <= 9", " i: z = 1 -> y <= 2\nBounds\n x <= 9", "indicator"),
    ],
)
def test_what_cannot_be_carried_is_refused_by_name(model_of, library, old, new, part):
    text = LP.replace("General", "Binary\n z\nGeneral").replace("x + y <=", "x + y + z <=")
    with pytest.raises(InstanceError, match=part):
        convert(model_of(library, text.replace(old, new)))


def test_a_model_built_row_by_row_in_highspy_arrives():
    highs = highspy.Highs()
    x, y = highs.addIntegral(ub=9), highs.addVariable(ub=3)
    highs.addConstr(x + 2 * y <= 4)
    assert matrix_of(convert(highs)).tolist() == [[1, 2]]


def test_cplex_ranges_reach_either_way_from_their_side(model_of):
    model = model_of("cplex")
    model.linear_constraints.add([[[0], [1]]] * 2, "RR", [5, 5], [2, -2])
    mip = convert(model)
    assert (mip.row_lower[1:].tolist(), mip.row_upper[1:].tolist()) == ([5, 3], [7, 5])


def test_a_cplex_callback_is_refused(model_of):
    model = model_of("cplex")
    model.set_callback(object(), pytest.importorskip("cplex").callbacks.Context.id.candidate)
    with pytest.raises(InstanceError, match="callback"):
        convert(model)


def test_scip_columns_keep_their_order_and_repeats_are_summed_even_after_a_solve():
    model = load("pyscipopt", None)
    y, x = model.addVar("y", ub=1), model.addVar("x", vtype="B")
    model.addConsCoeff(model.addCons(x + y <= 1), x, 2)
    model.setObjective(x + 5, "maximize")
    model.optimize()
    mip = convert(model)
    assert (list(mip.column_names), mip.cost.tolist(), mip.offset) == (["y", "x"], [0, 1], 5)
    assert matrix_of(mip).tolist() == [[1, 3]]


def test_a_scip_handler_of_lazy_constraints_is_refused(model_of):
    model = model_of("pyscipopt")
    handler = pytest.importorskip("pyscipopt").Conshdlr()
    model.includeConshdlr(handler, "subtours", "", needscons=False)
    with pytest.raises(InstanceError, match="subtours"):
        convert(model)


def test_anything_else_is_refused_without_importing_a_solver():
    script = """
import sys
from paceline.problems.mip import MipReader
try:
    MipReader().convert({})
except ValueError as error:
    print(error, {"highspy", "pyscipopt", "gurobipy", "cplex", "scipy"} & set(sys.modules))
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.startswith("cannot take a dict")
    assert output.endswith("set()\n")
