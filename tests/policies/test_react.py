import pytest

from paceline.policies.base import Rules
from paceline.policies.react import React
from paceline.records import Ending, Entry
from tests.policies.races import SPACE, race


def win(policy, *places, times=1):
    """The configs at these places of the pool win."""
    for _ in range(times):
        policy.learn(race([Entry(config, 0) for config in policy.pool], *places))


def test_a_warm_start_holds_the_defaults_and_a_cold_start_does_not():
    warm, cold = React(Rules(SPACE, 3)), React(Rules(SPACE, 3), start="cold")
    assert warm.pool[0] == warm.champion == SPACE.default
    assert SPACE.default not in cold.pool
    assert len(warm.pool) == len(cold.pool) == 3


def test_the_papers_example_ten_wins_against_twenty_is_weak():
    policy = React(Rules(SPACE, 2))
    p, rival = policy.pool
    for _ in range(10):
        win(policy, 0)
        win(policy, 1)
    win(policy, 1, times=9)
    assert policy.scores.tolist() == [[0, 10], [19, 0]]
    assert policy.pool == [p, rival]

    win(policy, 1)
    assert policy.pool[0] == policy.champion == rival
    assert policy.pool[1] not in (p, rival)
    assert policy.scores.tolist() == [[0, 0], [0, 0]]


@pytest.mark.parametrize("m", [1, 3, 10])
def test_a_config_that_never_wins_is_replaced_at_its_mth_loss(m):
    policy = React(Rules(SPACE, 2), m=m)
    loser = policy.pool[1]
    win(policy, 0, times=m - 1)
    assert loser in policy.pool
    win(policy, 0)
    assert loser not in policy.pool


def test_r_sets_the_ratio_of_wins_to_losses():
    policy = React(Rules(SPACE, 2), m=2, r=5)
    loser = policy.pool[1]
    win(policy, 1)
    win(policy, 0, times=4)
    assert loser in policy.pool
    win(policy, 0)
    assert loser not in policy.pool


def test_tied_winners_score_against_the_losers_and_not_against_each_other():
    policy = React(Rules(SPACE, 3))
    win(policy, 0, 2)
    assert policy.scores.tolist() == [[0, 1, 0], [0, 0, 0], [0, 1, 0]]


def test_a_cull_clears_the_scores_of_the_weak_alone():
    policy = React(Rules(SPACE, 3), m=3)
    first, _, third = policy.pool
    win(policy, 2, times=2)
    win(policy, 0, times=3)
    assert policy.pool[:2] == [first, third]
    assert policy.scores.tolist() == [[0, 3, 0], [2, 0, 0], [0, 0, 0]]


def test_a_failed_run_loses_and_a_lost_run_does_not():
    policy = React(Rules(SPACE, 3))
    policy.learn(race(policy.pick({}), 0, endings={1: Ending.FAILED, 2: Ending.LOST}))
    assert policy.scores[0].tolist() == [0, 1, 0]
