import pickle

import numpy as np
import pytest

from paceline.errors import UsageError
from paceline.space import Categorical, Integer, ListedSpace, Space

CONFIGS = [
    {"rule": "a", "size": 1},
    {"rule": "a", "size": 9},
    {"rule": "b", "size": 5, "extra": 0.5},
    {"rule": "c"},
    {"rule": "c", "size": 1},
]
DECLARED = Space(
    [Categorical("rule", ["c", "b", "a"]), Integer("size", 0, 10), Categorical("extra", ["0.5"])]
)


@pytest.fixture(params=[None, DECLARED], ids=["inferred", "declared"])
def space(request):
    return pickle.loads(pickle.dumps(ListedSpace(CONFIGS * 2, CONFIGS[0], request.param)))


def test_only_listed_configs_are_valid(space):
    assert (space.size, space.default) == (5, CONFIGS[0])
    assert all(map(space.is_valid, CONFIGS))
    assert not space.is_valid({"rule": "b", "size": 1})


def test_every_move_lands_on_a_listed_config(space):
    rng = np.random.default_rng(0)
    for config in space.sample(rng, 40):
        mutant = space.mutate(config, rng, 2)
        assert mutant != config
        assert all(each in CONFIGS for each in (mutant, space.crossover(config, mutant, rng)))


def test_repair_finds_the_nearest_listed_config(space):
    assert space.repair({"rule": "b", "size": 5, "unknown": 1}) == CONFIGS[2]
    assert [space.repair(space.changes(config)) for config in CONFIGS] == CONFIGS


def test_pinning_keeps_the_configs_that_match(space):
    pinned = space.pin({"rule": "c"})
    assert (pinned.configs, pinned.default) == (CONFIGS[3:], CONFIGS[4])


def test_dropping_a_parameter_merges_configs(space):
    assert space.without(["size"]).size == 3


def test_the_default_must_be_listed():
    with pytest.raises(UsageError, match="not among the listed"):
        ListedSpace(CONFIGS, {"rule": "z"})
