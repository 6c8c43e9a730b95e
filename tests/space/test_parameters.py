from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paceline.errors import UsageError
from paceline.space import Categorical, Integer, Ordinal, Real

ORDERED = [
    Integer("n", -3, 7),
    Integer("n", 1, 10**6, log=True),
    Integer("n", 0, 2**63 - 1),
    Real("x", -1, 1),
    Real("x", 1e-9, 10, log=True),
    Ordinal("o", ["low", "mid", "high"]),
]


@pytest.mark.parametrize("parameter", ORDERED, ids=repr)
@given(unit=st.floats(-1, 2))
def test_any_place_gives_a_value_that_maps_back_to_itself(parameter, unit):
    value = parameter.from_unit(unit)
    assert parameter.contains(value)
    assert 0 <= parameter.to_unit(value) <= 1
    assert parameter.from_unit(parameter.to_unit(value)) == pytest.approx(value, abs=1e-12)


@pytest.mark.parametrize("parameter", [*ORDERED, Categorical("c", [1, 2])], ids=repr)
@given(unit=st.floats(0, 1), seed=st.integers(0, 99))
def test_a_neighbour_is_another_value(parameter, unit, seed):
    value = parameter.from_unit(unit)
    neighbour = parameter.neighbour(value, np.random.default_rng(seed))
    assert neighbour != value
    assert parameter.contains(neighbour)


def test_the_middle_of_a_log_scale_is_the_geometric_mean():
    assert Real("x", 0.01, 100, log=True).default == pytest.approx(1)


def test_the_ends_of_an_integer_range_are_drawn_as_often_as_the_rest():
    units = (np.arange(300) + 0.5) / 300
    assert Counter(map(Integer("n", 1, 3).from_unit, units)) == {1: 100, 2: 100, 3: 100}


@pytest.mark.parametrize(
    ("parameter", "given", "meant"),
    [
        (Integer("n", 1, 2000), "1e3", 1000),
        (Integer("n", 0, 2**63), str(2**63 - 1), 2**63 - 1),
        (Real("x", 0, 2), 1, 1.0),
        (Categorical("c", ["true", "false"]), False, "false"),
        (Categorical("c", [True, False]), "TRUE", True),
        (Categorical("c", ["0.5", "1.0"]), 1, "1.0"),
        (Categorical("c", ["a", "A"]), "A", "A"),
    ],
)
def test_a_value_is_found_however_it_is_spelled(parameter, given, meant):
    found = parameter.parse(given)
    assert (found, type(found)) == (meant, type(meant))


@pytest.mark.parametrize("value", ["1.5", 11, "nan", "many", None, [1]])
def test_a_value_outside_the_domain_is_refused_with_the_domain(value):
    with pytest.raises(UsageError, match=r"'n' cannot be .*\[1, 10\]"):
        Integer("n", 1, 10).parse(value)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Integer("n", 5, 1), "the lower first"),
        (lambda: Integer("n", 0.5, 3), "whole numbers"),
        (lambda: Real("x", 0, float("inf")), "finite numbers"),
        (lambda: Real("x", 0, 1, log=True), "above 0"),
        (lambda: Real("x", 0, 1, 2), "default 2, outside"),
        (lambda: Categorical("c", []), "one or more"),
        (lambda: Categorical("c", "yes"), "a list"),
        (lambda: Categorical("c", ["a", "a"]), "twice"),
        (lambda: Categorical("c", [None]), "text, numbers or booleans"),
    ],
)
def test_an_impossible_parameter_is_refused(make, cause):
    with pytest.raises(UsageError, match=cause):
        make()
