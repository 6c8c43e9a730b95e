import subprocess
import sys

import numpy as np
import psutil
import pytest
import scipy.optimize
from scipy.sparse import csr_array

import paceline
from paceline.errors import UsageError
from paceline.plugins import shared
from tests.problems.mip.samples import market_split, matrix_of

SMALL = {"c": [-1, -2], "constraints": ([[1, 1]], 0, 4.5), "bounds": (0, 3.2)}


def hard():
    mip = market_split()
    return {
        "c": mip.cost,
        "integrality": mip.integrality,
        "bounds": (mip.lower, mip.upper),
        "constraints": (matrix_of(mip), mip.row_lower, mip.row_upper),
    }


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"integrality": [1, 0]},
        {"integrality": [2, 3], "bounds": (2.9, 4)},
        {"integrality": 1, "bounds": (3, 4)},
        {"constraints": (csr_array(([1.0, 1, 1], [0, 1, 1], [0, 3])), 0, 4.5)},
    ],
    ids=["lp", "mip", "semi", "infeasible", "repeated entry"],
)
def test_the_result_is_scipys(change):
    ours = paceline.milp(**SMALL | change)
    if "constraints" in change:  # which SciPy's own HiGHS refuses
        change = {"constraints": ([[1, 2]], 0, 4.5)}
    theirs = scipy.optimize.milp(**SMALL | change)
    assert ours.keys() == theirs.keys()
    for key in ours.keys() - {"message", "mip_node_count", "x"}:
        assert ours[key] == pytest.approx(theirs[key]), key


def test_the_time_limit_gives_the_best_so_far_which_is_no_worse_than_the_start():
    start = np.concatenate([np.zeros(40), market_split().row_lower])
    options = {"time_limit": 1e-6}
    result = paceline.milp(**hard(), options=options, x0=start)
    assert (result.status, result.success) == (1, False)
    assert result.message.startswith("Time limit")
    assert result.x.tolist() == start.tolist()
    assert options == {"time_limit": 1e-6}


def test_a_node_limit_is_told_from_the_time_limit():
    result = paceline.milp(**hard(), options={"node_limit": 1})
    assert (result.status, result.message[:15]) == (1, "Iteration limit")


def test_a_wide_gap_ends_a_hard_search():
    assert paceline.milp(**hard(), options={"mip_rel_gap": 2, "time_limit": 20}).success


def test_a_start_that_does_not_fit_is_dropped_with_a_warning():
    with pytest.warns(UserWarning, match="not used: row"):
        assert paceline.milp(**SMALL, x0=[3, 3]).success


def test_a_loop_of_calls_starts_one_stream():
    paceline.milp(**SMALL)
    started = shared._warm_stream.cache_info().misses
    assert all(paceline.milp(**SMALL).success for _ in range(3))
    assert shared._warm_stream.cache_info().misses == started


def test_the_callers_own_stream_is_used_and_takes_no_further_settings():
    with paceline.Stream("highs", cores=1) as stream:
        assert paceline.milp(**SMALL, stream=stream).success
        with pytest.raises(UsageError, match="presolve"):
            paceline.milp(**SMALL, stream=stream, options={"presolve": False})
    with pytest.raises(UsageError, match="closed"):
        paceline.milp(**SMALL, stream=stream)


def test_streams_that_are_no_longer_kept_warm_end_and_so_do_the_rest_at_exit():
    script = """
import psutil, paceline
from paceline.plugins import shared
for name in "ab":
    shared._warm_stream.cache_clear()
    paceline.milp([1], stream=name)
    print(*(child.pid for child in psutil.Process().children()))
"""
    lines = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    first, second = (set(line.split()) for line in lines)
    assert first and second and not first & second
    assert not any(psutil.pid_exists(int(pid)) for pid in second)
