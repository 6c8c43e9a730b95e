"""SciPy's own tests of `milp`, from the installed package, run against `paceline.milp`."""

import warnings
from functools import partial

import pytest
import scipy.optimize

import paceline

with warnings.catch_warnings(action="ignore", category=pytest.PytestUnknownMarkWarning):
    from scipy.optimize.tests import test_milp as suite

EXCLUDED = {
    "test_milp_options": "SciPy does not run it either, and it reads HiGHS's own log",
    "test_milp_timeout_16545": "SciPy expects it to fail: it needs a solution within 0.1 s",
    "test_large_numbers_gh20116": "SciPy expects it to fail: it ignores the integer tolerance",
    "test_milp_6": "SciPy runs it only on request, as it is very slow",
    "test_mip_rel_gap_passdown": "SciPy runs it only on request, as it is very slow",
    "test_three_constraints_16878": "it needs the same one of several optima: see the next test",
}


@pytest.mark.parametrize("name", [name for name in vars(suite) if name.startswith("test_")])
def test_scipys_own_test_passes(name, monkeypatch):
    if name in EXCLUDED:
        pytest.skip(EXCLUDED[name])
    monkeypatch.setattr(suite, "milp", paceline.milp)
    monkeypatch.setattr(scipy.optimize, "milp", paceline.milp)  # one test imports it afresh
    getattr(suite, name)()


def test_a_frozen_stream_gives_the_same_one_of_several_optima(monkeypatch):
    with paceline.Stream("highs", freeze=True) as stream:
        monkeypatch.setattr(suite, "milp", partial(paceline.milp, stream=stream))
        suite.test_three_constraints_16878()
