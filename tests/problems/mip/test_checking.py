import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from paceline.errors import InstanceError, SolutionError
from paceline.problems.mip import Mip, VariableType
from tests.problems.mip.samples import dense, sample

TOLERANCE = 1e-6


def test_the_objective_is_recomputed_with_its_constant():
    checked = sample().check([1, 3], TOLERANCE)
    assert checked.objective == 17
    assert checked.parts == ("rows", "bounds", "integrality", "objective")


def test_integrality_is_not_reported_as_checked_for_an_lp():
    assert "integrality" not in dense([[1]]).check([0.5], TOLERANCE).parts


@pytest.mark.parametrize(
    ("solution", "complaint"),
    [
        ([2, 3], r"row 'room' is 5, outside \[-inf, 4.5\]"),
        ([0, 3.1], r"variable 'y' is 3.1, outside \[0, 3\]"),
        ([-1, 0], "variable 'x' is -1"),
        ([0.5, 0], "'x' is 0.5, which is not an integer"),
        ([0, np.nan], "'y' is nan"),
        ([-np.inf, 0], "'x' is -inf"),
        ([0], "1 values for 2 variables"),
        (None, "1 values for 2 variables"),
        (["a", "b"], "not a list of numbers"),
    ],
)
def test_a_wrong_solution_is_refused_with_what_it_breaks(solution, complaint):
    with pytest.raises(SolutionError, match=complaint):
        sample().check(solution, TOLERANCE)


def test_the_tolerance_grows_with_the_size_of_a_row():
    balance = dense([[1e9, -1e9]], row_lower=0, row_upper=0)
    balance.check([1, 1 + 1e-7], TOLERANCE)
    with pytest.raises(SolutionError):
        balance.check([1, 1 + 1e-5], TOLERANCE)


def test_a_big_m_that_is_switched_off_excuses_nothing():
    with pytest.raises(SolutionError, match="row"):
        dense([[1, -1e9]], row_upper=0).check([0.01, 0], TOLERANCE)


def test_a_semi_variable_is_zero_or_within_its_bounds():
    types = [VariableType.SEMI_CONTINUOUS, VariableType.SEMI_INTEGER]
    mip = dense([[1, 1]], lower=2, upper=5, integrality=types)
    mip.check([0, 0], TOLERANCE)
    mip.check([2.5, 3], TOLERANCE)
    for wrong in ([1, 0], [0, 1], [0, 2.5], [6, 0]):
        with pytest.raises(SolutionError):
            mip.check(wrong, TOLERANCE)


@given(arrays(int, (4, 3), elements=st.integers(-1, 1)), arrays(int, 3, elements=st.integers(0, 2)))
def test_the_check_agrees_with_a_dense_product_even_with_empty_rows(matrix, point):
    mip = dense(matrix, row_lower=-1, row_upper=1)
    assert (mip.activities(point) == matrix @ point).all()
    if (np.abs(matrix @ point) <= 1).all():
        mip.check(point, TOLERANCE)
    else:
        with pytest.raises(SolutionError):
            mip.check(point, TOLERANCE)


@pytest.mark.parametrize(
    "parts", [{"cost": [np.nan]}, {"offset": np.inf}, {"upper": np.nan}, {"row_lower": np.nan}]
)
def test_a_model_with_a_number_that_is_none_is_refused(parts):
    with pytest.raises(InstanceError, match="number"):
        dense([[1]], **parts)


def test_names_survive_pickling_as_one_string():
    names = [f"x{number}" for number in range(1000)]
    mip = pickle.loads(pickle.dumps(Mip.build(cost=np.ones(1000), column_names=names)))
    assert dict(mip.values(np.arange(1000))) == dict(zip(names, range(1000), strict=True))


def test_repeated_names_are_replaced_so_that_no_value_hides_another():
    mip = Mip.build(cost=[1, 1], column_names=["x", "x"])
    assert dict(mip.values([3, 4])) == {"c0": 3, "c1": 4}
