import pytest

from paceline.policies.base import Rules
from paceline.policies.reactr import Rated, Reactr
from tests.policies.races import SPACE, drive, race


def test_a_first_win_moves_ratings_as_trueskill_without_draws_does():
    winner, loser = Rated({}), Rated({})
    winner.beat(loser)
    unit = 25 / 3  # TrueSkill's scale starts at 25 with this standard deviation
    assert (25 + unit * winner.mean, 25 + unit * loser.mean) == pytest.approx(
        (29.205, 20.795), 1e-4
    )
    assert unit * winner.variance**0.5 == pytest.approx(7.195, 1e-4)


def test_the_two_best_race_every_time_beside_others_of_the_pool():
    policy = Reactr(Rules(SPACE, 4))
    drive(policy, 10)
    picks = [[entry.config for entry in policy.pick({})] for _ in range(10)]
    assert all(pick[:2] == [rated.config for rated in policy.pool[:2]] for pick in picks)
    assert any(pick[2:] != picks[0][2:] for pick in picks)


def test_without_mutation_or_exploration_newcomers_inherit_every_value():
    policy = Reactr(Rules(SPACE, 4), size=8, certainty=0.9, explore=0, mutation=0)
    founders = [rated.config for rated in policy.pool]
    while not (children := [rated.config for rated in policy.pool if rated.config not in founders]):
        drive(policy, 1)
    assert any(all(any(f[k] == v for f in founders) for k, v in c.items()) for c in children)


def test_defaults_that_always_win_stay_champion():
    policy = Reactr(Rules(SPACE, 2))
    for _ in range(200):
        policy.learn(race(policy.pick({}), 0))
    assert policy.champion == SPACE.default
