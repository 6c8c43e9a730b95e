"""What holds for every ready solver of MIPs."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from paceline.problems.mip import Mip
from paceline.records import Sense, Status
from paceline.solvers.base import Job
from paceline.solvers.registry import load_solver
from tests.solvers.direct import (
    INF,
    dense,
    integers,
    knapsack,
    lp_solvers,
    mip_solvers,
    own_process,
    run,
)


@pytest.fixture
def solve(call, name):
    def checked_claim(instance, **terms):
        claim, _ = call(run, name, instance, Job({}, **terms))
        if claim.solution is not None:
            objective = instance.check(claim.solution, 1e-5).objective
            assert claim.objective == pytest.approx(objective, abs=1e-6)
        return claim

    return checked_claim


def objectives(name, instance, configs):
    claims = (run(name, instance, Job(c, seed))[0] for seed, c in enumerate(configs))
    return [(c.status, instance.check(c.solution, 1e-5).objective) for c in claims]


@mip_solvers
def test_no_sampled_settings_change_the_answer(call, name):
    mip = knapsack(items=12, resources=1)
    points = np.array(list(product((0, 1), repeat=12)))
    best = (points @ mip.cost)[points @ mip.coefficients <= mip.row_upper[0]].max()
    configs = load_solver(name).space.sample(np.random.default_rng(0), 200)
    assert call(objectives, name, mip, configs) == [(Status.OPTIMAL, pytest.approx(best))] * 200


@mip_solvers
def test_incumbents_are_reported_with_true_objectives_and_bounds(call, name):
    mip = replace(knapsack(items=18, resources=3), offset=1000.0)
    claim, reported = call(run, name, mip)
    assert reported
    for incumbent in reported:
        assert incumbent.objective == pytest.approx(mip.check(incumbent.solution, 1e-5).objective)
        assert incumbent.bound is None or incumbent.bound >= claim.objective - 1e-6


@mip_solvers
def test_the_seed_changes_the_search_and_the_same_seed_repeats_it(call, name):
    def search(seed):
        claim, reported = call(run, name, knapsack(items=22, resources=4), Job({}, seed))
        return claim.nodes, *(incumbent.objective for incumbent in reported)

    first = search(0)
    assert search(0) == first
    assert any(search(seed) != first for seed in (1, 2, 3, 2**30 - 1))


@mip_solvers
def test_a_wide_gap_ends_the_search_early(solve):
    claim = solve(knapsack(items=150, resources=20), gap=0.2)
    assert claim.status is Status.OPTIMAL
    assert claim.objective < claim.bound <= 1.25 * claim.objective


@mip_solvers
def test_a_run_that_is_cut_short_keeps_its_start(call, name):
    mip = knapsack(items=150, resources=20)
    start = np.zeros(150)
    start[:5] = 1
    claim, reported = call(run, name, mip, Job({}, time_limit=0.4, start=start))
    assert claim.status in (Status.FEASIBLE, Status.TIMEOUT)
    assert all(c.objective >= mip.objective(start) - 1e-6 for c in reported)


@mip_solvers
def test_a_start_is_used(solve):
    # No search finds a solution to these equations in reasonable time.
    rng = np.random.default_rng(0)
    matrix, start = rng.integers(1, 100, (8, 70)), rng.integers(0, 2, 70).astype(float)
    sides = {"row_lower": matrix @ start, "row_upper": matrix @ start}
    mip = dense(matrix, cost=np.zeros(70), upper=1, integrality=1, **sides)
    assert solve(mip, start=start, time_limit=20).status is Status.OPTIMAL
    assert solve(mip, time_limit=0.05).status is Status.TIMEOUT


@mip_solvers
def test_several_threads_give_the_same_answer(name):
    mip = knapsack(items=15, resources=2)
    with own_process() as call:  # HiGHS fixes its number of threads at its first solve
        claim, _ = call(run, name, mip, Job({}, threads=2))
    points = np.array(list(product((0, 1), repeat=15)))
    fits = (points @ mip.coefficients.reshape(2, 15).T <= mip.row_upper).all(axis=1)
    assert claim.objective == pytest.approx((points[fits] @ mip.cost).max())


SMALL_MODELS = {
    "sense and constant": (
        Mip.build(cost=[1], upper=3, integrality=1, offset=10, sense=Sense.MAX),
        13,
    ),
    "no variables": (Mip.build(cost=[], offset=2), 2),
    "no objective": (integers([[1, 1]], cost=[0, 0], row_lower=3), 0),
    "range, low end": (integers([[2, 2]], cost=[1, 1], row_lower=3, row_upper=7), 2),
    "range, high end": (integers([[2, 2]], cost=[-1, -1], row_lower=3, row_upper=7), -3),
    "free and empty rows": (integers([[1], [0]], cost=[-1], row_upper=[INF, 1]), -9),
    "free variable": (
        integers([[1]], cost=[1], lower=-INF, upper=INF, row_lower=-4.5, row_upper=2),
        -4,
    ),
    "decimals": (integers([[0.1, 0.7]], cost=[-0.01, -0.08], row_upper=2.3), -0.26),
    "fractional bounds": (integers([[1, 1]], cost=[1, -1], lower=0.5, upper=3.5), -2),
    "semi-integer, off": (integers([[1]], cost=[-1], lower=5, integrality=3, row_upper=4), 0),
    "semi-integer, on": (integers([[1]], cost=[1], lower=5, integrality=3, row_lower=1), 5),
    "rows conflict": (
        integers([[1, 1]] * 2, cost=[1, 1], row_lower=[3, 0], row_upper=[9, 2]),
        None,
    ),
    "no integer fits": (integers([[2]], cost=[1], row_lower=0.2, row_upper=0.8), None),
    "empty row is broken": (integers([[0]], cost=[1], row_lower=1), None),
    "bounds cross": (integers([[1]], cost=[1], lower=10), None),
    "sides cross": (integers([[1]], cost=[1], row_lower=3, row_upper=2), None),
}


@mip_solvers
@pytest.mark.parametrize("case", SMALL_MODELS)
def test_small_models_keep_their_meaning(solve, case):
    mip, objective = SMALL_MODELS[case]
    claim = solve(mip)
    assert claim.status is (Status.INFEASIBLE if objective is None else Status.OPTIMAL)
    assert claim.objective == pytest.approx(objective)


@lp_solvers
@pytest.mark.parametrize("upper", [8, INF])
@pytest.mark.parametrize(("least", "objective"), [(0, 0), (0.5, 2.5), (3.25, 3.25)])
def test_a_semi_continuous_variable_is_zero_or_within_its_bounds(solve, upper, least, objective):
    mip = dense([[1]], cost=[1], lower=2.5, upper=upper, integrality=2, row_lower=least)
    assert solve(mip).objective == pytest.approx(objective)


@lp_solvers
@pytest.mark.parametrize("integrality", [0, 1])
@pytest.mark.parametrize(("least", "status"), [(1, Status.UNBOUNDED), (3, Status.INFEASIBLE)])
def test_infeasible_is_told_from_unbounded(solve, integrality, least, status):
    matrix = [[0, 1, 1, 0], [0, 0, 1, 1], [0, 1, 0, 1], [0, 1, 1, 1]]
    sides = {"row_lower": [least] * 3 + [-INF], "row_upper": [INF] * 3 + [4]}
    assert (
        solve(dense(matrix, cost=[-1, 0, 0, 0], integrality=integrality, **sides)).status is status
    )


def lp_claims(name, lp, configs):
    return [run(name, lp, Job(config))[0] for config in configs]


@lp_solvers
@pytest.mark.parametrize("sense", Sense)
def test_an_lps_duals_are_the_slopes_of_its_objective_under_any_settings(call, name, sense):
    # The rows are a range that binds above, one with a single entry, an equation and a slack one.
    lp = dense(
        [[1, 1, 0], [2, 0, 0], [0, -1, 1], [1, 1, 1]],
        cost=sense * np.array([-5, -3, 1]),
        row_lower=[1, -INF, 1, 0],
        row_upper=[4, 2, 1, INF],
        sense=sense,
    )
    space = load_solver(name).space
    configs = [space.default, *space.sample(np.random.default_rng(0), 20)]
    for claim in call(lp_claims, name, lp, configs):
        assert claim.objective == pytest.approx(sense * -10)
        assert claim.duals == pytest.approx(sense * np.array([-2, -1.5, 1, 0]), abs=1e-6)
