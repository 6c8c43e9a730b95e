"""SciPy is the oracle."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from paceline.tuning.comparison import compare
from paceline.tuning.statistics import ranks, signed_rank_p, worse_by_mean, worse_by_rank

SEEDS = st.integers(0, 10_000)


def noisy_costs(seed, tasks=8, count=4):
    rng = np.random.default_rng(seed)
    return (rng.normal(size=(tasks, count)) + 0.5 * np.arange(count)).round(1)


@given(SEEDS)
def test_ranks_share_ties(seed):
    costs = noisy_costs(seed).round()
    np.testing.assert_array_equal(ranks(costs), stats.rankdata(costs, axis=1))


@given(SEEDS)
def test_nobody_is_dropped_unless_friedmans_test_is_significant(seed):
    costs = noisy_costs(seed)
    assert worse_by_rank(costs, 0.95).any() == (stats.friedmanchisquare(*costs.T).pvalue < 0.05)


def test_the_comparison_after_friedmans_test_spares_a_close_second():
    costs = np.array([[1, 2, 3, 4], [2, 1, 4, 3]] * 3, dtype=float)
    assert worse_by_rank(costs, 0.95).tolist() == [False, False, True, True]


@given(SEEDS)
def test_means_are_compared_by_paired_t_tests(seed):
    costs = noisy_costs(seed)
    best = costs[:, costs.mean(axis=0).argmin()]
    expected = [any(each != best) and stats.ttest_rel(each, best).pvalue < 0.05 for each in costs.T]
    assert worse_by_mean(costs, 0.95).tolist() == expected


@pytest.mark.parametrize("count", [3, 20, 300])
def test_signed_ranks_give_wilcoxons_p_value(count):
    differences = np.random.default_rng(count).normal(0.1, size=count)
    expected = stats.wilcoxon(differences, alternative="greater").pvalue
    assert signed_rank_p(differences) == pytest.approx(expected)


@pytest.mark.parametrize("test", [worse_by_rank, worse_by_mean])
@pytest.mark.parametrize("count", [2, 3])
def test_ties_drop_nobody_and_no_result_is_worst(test, count):
    costs = np.full((7, count), -5.0)
    assert not test(costs, 0.95).any()
    costs[:, 0] = np.inf
    assert test(costs, 0.95).tolist() == [True] + [False] * (count - 1)


def test_a_comparison_counts_a_failure_as_a_loss_and_leaves_it_out_of_the_means():
    comparison = compare([(1, 3), (2, 4), (np.nan, 9), (np.inf, np.inf)])
    assert (comparison.wins, comparison.losses, comparison.verdict) == (2, 1, "unclear")
    assert (comparison.tuned, comparison.defaults) == (1.5, 3.5)
