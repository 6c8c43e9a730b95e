import pytest

from paceline.errors import UsageError
from paceline.policies.base import Rules
from paceline.policies.registry import load_policy
from tests.policies.races import SPACE, race


def test_options_follow_the_name():
    policy = load_policy("ReACT:start=cold, m=1, r=1.5")(Rules(SPACE, 2))
    winner, loser = policy.pool
    policy.learn(race(policy.pick({}), 0))
    assert winner != SPACE.default
    assert loser not in policy.pool


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("best", "choose from champion, react, reactr, seeds"),
        ("react:k=1", "no option 'k'; it has start, m, r"),
        ("seeds:m=1", "it has none"),
        ("react:m=many", "'many' does not fit m"),
        ("react:start=hot", "'hot' does not fit start"),
        ("react:r=nan", "at least 1"),
        ("react:m=0", "at least 1"),
        ("reactr:explore=2", r"in \[0, 1\]"),
    ],
)
def test_a_wrong_name_or_option_is_refused_with_the_way_out(text, message):
    with pytest.raises(UsageError, match=message):
        load_policy(text)(Rules(SPACE, 2))
