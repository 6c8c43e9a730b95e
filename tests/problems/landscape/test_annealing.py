from itertools import permutations
from types import ModuleType

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paceline.problems.landscape.annealing import Annealer, RestartingAnnealer
from paceline.problems.landscape.flowshop import FlowShop
from paceline.problems.landscape.kernels import _call_tree
from paceline.problems.landscape.numbers import LARGEST
from paceline.problems.landscape.probes import UNIT, descend
from paceline.problems.landscape.qap import Qap
from tests.problems.landscape.makers import MAKERS, make

every_kind = pytest.mark.parametrize("kind", MAKERS)
seeds = st.integers(0, 2**30)


@every_kind
@given(size=st.integers(4, 19), seed=seeds)
def test_each_moves_cost_change_equals_full_recomputation(kind, size, seed):
    landscape, rng = make(kind, size, seed), np.random.default_rng(seed)
    solution = landscape.random_solution(rng)
    data = landscape.data(solution)
    for element, choice in rng.integers(landscape.moves, size=(6, 2)).tolist():
        expected = landscape.objective(solution) + landscape.change(solution, data, element, choice)
        landscape.apply(solution, data, element, choice)
        assert landscape.check(solution).objective == expected


@every_kind
@given(
    size=st.integers(1, 40), seed=seeds, ordered=st.booleans(), heat=st.sampled_from([0, 9, 1e4])
)
def test_the_compiled_walks_running_cost_equals_full_recomputation(kind, size, seed, ordered, heat):
    landscape = make(kind, size, seed)
    annealer = Annealer(landscape, seed)
    annealer.advance(500, heat, ordered)
    assert annealer.best_objective == landscape.check(annealer.best).objective


def test_the_largest_entries_do_not_overflow():
    rng = np.random.default_rng(0)
    a = rng.choice([1 - LARGEST, LARGEST - 1], (9, 9))
    b = rng.integers(0, 99, (9, 9))
    for landscape in (Qap(a, b + b.T), Qap(b + b.T, a), FlowShop(abs(a) - b)):
        annealer = Annealer(landscape, 0)
        annealer.advance(2000, 1e8, False)
        assert annealer.best_objective == landscape.objective(annealer.best)


@every_kind
@pytest.mark.parametrize("size", [1, 2, 3, 6])
def test_a_warm_walk_finds_the_optimum_of_a_tiny_instance(kind, size):
    landscape = make(kind, size)
    annealer = Annealer(landscape, 0)
    annealer.advance(20_000, landscape.features().get(UNIT, 1), False)
    orders = map(np.array, permutations(range(size)))
    assert annealer.best_objective == min(map(landscape.objective, orders))


@pytest.mark.parametrize("ordered", [False, True])
def test_a_walk_does_not_depend_on_how_its_moves_are_divided(ordered):
    landscape = make("TSP", 40)
    whole, pieces = Annealer(landscape, 3), Annealer(landscape, 3)
    whole.advance(5000, 4.0, ordered)
    for count in (1, 7, 992, 4000):
        pieces.advance(count, 4.0, ordered)
    assert whole.best.tolist() == pieces.best.tolist()


def test_restarts_free_a_frozen_walk_however_its_moves_are_divided():
    landscape, count = make("asymmetric QAP", 14), 1_000_000
    frozen = Annealer(landscape, 0)
    whole, pieces = RestartingAnnealer(landscape, 0), RestartingAnnealer(landscape, 0)
    frozen.advance(count, 0.0, False)
    whole.advance(count, 0.0, False)
    for _ in range(8):
        pieces.advance(count // 8, 0.0, False)
    assert whole.leader.best.tolist() == pieces.leader.best.tolist()
    assert landscape.objective(whole.leader.best) < frozen.best_objective


def test_an_uphill_move_passes_as_often_as_the_metropolis_rule_says():
    # Two jobs have two orders, 4 apart, so a walk spends e^(-4/T) as long in the worse one.
    landscape = FlowShop(np.array([[1, 5], [5, 1]]))
    annealer = Annealer(landscape, 0)
    worse = []
    for _ in range(5000):
        annealer.advance(3, 4.0, False)
        worse.append(annealer._above_best > 0)
    assert np.mean(worse) == pytest.approx(1 / (1 + np.e), abs=0.02)


def test_a_hot_walk_never_returns_worse_than_its_start():
    landscape = make("TSP", 30)
    cool = Annealer(landscape, 0)
    cool.advance(100_000, 2.0, False)
    hot = Annealer(landscape, 1, start=cool.best)
    hot.advance(10_000, 1e6, False)
    assert hot.best_objective <= cool.best_objective


@every_kind
@pytest.mark.parametrize("first", [True, False])
def test_a_descent_ends_where_no_move_improves(kind, first):
    landscape = make(kind, 12)
    descent = descend(landscape, np.random.default_rng(5), first, 10**6)
    start = landscape.objective(landscape.random_solution(np.random.default_rng(5)))
    assert descent.converged
    assert descent.rises.shape == landscape.moves
    assert descent.rises.min() >= 0
    assert start - descent.gains.sum() == descent.objective


def test_an_edited_helper_or_constant_changes_the_name_of_the_cached_code():
    def digest(constant, body):
        scope = {}
        exec(f"C = {constant}\ndef helper(x): return {body}\ndef f(x): return helper(x)", scope)
        return _call_tree(scope["f"])[1]

    assert digest(1, "x + C") == digest(1, "x + C")
    assert len({digest(1, "x + C"), digest(2, "x + C"), digest(1, "x - C")}) == 3


@pytest.mark.parametrize(
    "source", ["def f(x, weight=WEIGHT): return weight * x", "def f(x): return settings.weight * x"]
)
def test_an_edited_default_or_constant_of_another_module_changes_that_name_too(source):
    def digest(weight):
        scope = {"WEIGHT": weight, "settings": ModuleType("settings")}
        scope["settings"].weight = weight
        exec(source, scope)
        return _call_tree(scope["f"])[1]

    assert digest(1) == digest(1) != digest(2)
