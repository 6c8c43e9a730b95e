import itertools
import math
import pickle
import subprocess
import sys

import numpy as np
import pytest

from paceline.errors import UsageError
from paceline.records import config_key
from paceline.space import Categorical, Integer, Ordinal, Real, Space, choice_of_spaces


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def chain():
    """Children are declared before their parents."""
    return Space(
        [
            Integer("depth", 1, 3, 2),
            Ordinal("level", ["low", "high"], "high"),
            Categorical("cuts", ["off", "on"]),
        ],
        conditions={"depth": "level != 'low'", "level": "cuts == 'on'"},
    )


@pytest.fixture
def tied():
    return Space(
        [Integer("a", 1, 50, 2), Integer("b", 1, 50, 3), Real("c", 0, 1)],
        forbidden=["not a < b", "a * b >= 100"],
    )


def test_a_child_of_an_inactive_parent_is_inactive(chain):
    assert chain.default == {"cuts": "off"}
    assert chain.repair({"cuts": "on"}) == {"cuts": "on", "level": "high", "depth": 2}


@pytest.mark.parametrize(
    "config",
    [{}, {"cuts": "on"}, {"cuts": "off", "depth": 2}, {"cuts": "no"}, {"cuts": "off", "x": 1}],
)
def test_missing_inactive_foreign_and_unknown_values_are_invalid(chain, config):
    assert not chain.is_valid(config)


def test_repair_keeps_what_still_applies_after_the_space_is_edited(chain):
    old = {"cuts": "on", "level": "high", "depth": 99, "removed": 1}
    assert chain.repair(old) == {"cuts": "on", "level": "high", "depth": 2}


def test_changes_are_enough_to_rebuild_a_config(chain, rng):
    assert chain.changes(chain.repair({"cuts": "on"})) == {"cuts": "on"}
    assert all(chain.repair(chain.changes(each)) == each for each in chain.sample(rng, 30))


def test_constraints_are_not_lost_in_breeding(tied, rng):
    drawn = tied.sample(rng, 200)
    mutants = [tied.mutate(config, rng, 2) for config in drawn]
    children = [tied.crossover(*pair, rng) for pair in itertools.pairwise(drawn)]
    foreign = Space([Integer("a", 1, 60), Integer("b", 1, 60)]).sample(rng, 200)
    transferred = list(filter(None, map(tied.repair, foreign)))
    assert 0 < len(transferred) < len(foreign)
    for config in drawn + mutants + children + transferred:
        assert config["a"] < config["b"]
        assert config["a"] * config["b"] < 100


def test_hundreds_of_forbidden_pairs_do_not_stall_sampling(rng):
    space = Space(
        [Categorical(f"p{number}", [0, 1]) for number in range(200)],
        forbidden=[f"p{number} == 1 & p{number + 1} == 1" for number in range(0, 200, 2)],
    )
    assert all(map(space.is_valid, space.sample(rng, 5)))


def test_a_space_that_forbids_nearly_everything_says_so(rng):
    with pytest.raises(UsageError, match="nearly every config is forbidden"):
        Space([Real("x", 0, 1, 0)], forbidden=["x > 0"]).sample(rng, 1)


def test_a_mutation_changes_as_many_parameters_as_asked(rng):
    space = Space([Integer(name, 0, 9) for name in "abcde"])
    assert {len(space.changes(space.mutate(space.default, rng, 3))) for _ in range(20)} == {3}


def test_parameters_that_can_only_move_together_still_mutate(rng):
    space = Space([Categorical("a", [0, 1]), Categorical("b", [0, 1])], forbidden=["a != b"])
    assert space.mutate(space.default, rng) == {"a": 1, "b": 1}


def test_a_crossover_mixes_the_values_of_both_parents(rng):
    space = Space([Integer(name, 0, 9) for name in "ab"])
    children = [space.crossover({"a": 1, "b": 1}, {"a": 2, "b": 2}, rng) for _ in range(40)]
    assert {(each["a"], each["b"]) for each in children} == {(1, 1), (1, 2), (2, 1), (2, 2)}


def test_an_empty_space_has_one_config(rng):
    space = Space()
    assert (space.size, space.sample(rng, 2), space.mutate({}, rng)) == (1, [{}, {}], {})
    assert space.encode([{}]).shape == (1, 0)


def test_size_counts_each_valid_config_once(chain, tied, rng):
    assert chain.size == len(set(map(config_key, chain.sample(rng, 200)))) == 5
    assert tied.size == math.inf
    assert Space([Integer("a", 1, 3, 1), Integer("b", 1, 3)], forbidden=["a >= b"]).size == 3


def test_encoding_has_places_indices_and_gaps(chain):
    codes = chain.encode([chain.default, chain.repair({"cuts": "on"})])
    np.testing.assert_allclose(codes, [[np.nan, np.nan, 0], [0.5, 0.75, 1]])


def test_a_pinned_parameter_never_varies(chain, rng):
    pinned = chain.pin({"cuts": "on", "depth": "3"})
    assert pinned.size == 2
    assert {each.get("depth") for each in pinned.sample(rng, 30)} == {3, None}
    assert pinned.mutate(pinned.default, rng) == {"cuts": "on", "level": "low"}


def test_pinning_a_misspelled_name_suggests_the_right_one(chain):
    with pytest.raises(UsageError, match="did you mean 'cuts'"):
        chain.pin({"cut": "on"})


def test_new_defaults_leave_the_configs_as_they_were(chain):
    moved = chain.with_defaults({"cuts": "on"})
    assert (moved.default["cuts"], moved.size, chain.default["cuts"]) == ("on", 5, "off")


def test_rules_see_a_dropped_parameter_at_its_default(chain, tied):
    assert chain.without(["cuts"]).size == 1
    assert chain.without(["level"]).default == {"cuts": "off"}
    assert chain.without(["level"]).repair({"cuts": "on"}) == {"cuts": "on", "depth": 2}
    assert tied.without(["b"]).repair({"a": 3}) is None


def test_a_forbidden_default_is_refused():
    with pytest.raises(UsageError, match="defaults are forbidden by a > 1"):
        Space([Integer("a", 1, 3, 2)], forbidden=["a > 1"])


def test_a_circle_of_conditions_is_refused():
    with pytest.raises(UsageError, match="circle"):
        Space([Integer("a", 1, 3), Integer("b", 1, 3)], {"a": "b > 1", "b": "a > 1"})


def test_a_choice_of_spaces_has_the_configs_of_each(chain, tied, rng):
    mixed = choice_of_spaces("solver", {"x": chain, "y": tied})
    assert mixed.default == {"solver": "x", "x.cuts": "off"}
    assert mixed.repair({"solver": "y", "y.a": 40}) is None
    assert choice_of_spaces("solver", {"x": chain, "y": chain}).size == 10
    for config in mixed.sample(rng, 30):
        key = config.pop("solver")
        inner = {name.removeprefix(f"{key}."): value for name, value in config.items()}
        assert {"x": chain, "y": tied}[key].is_valid(inner)


def test_a_pickled_space_draws_the_same_configs(chain, tied):
    space = choice_of_spaces("solver", {"x": chain, "y": tied})
    copy = pickle.loads(pickle.dumps(space))
    assert copy.sample(np.random.default_rng(1), 9) == space.sample(np.random.default_rng(1), 9)


def test_a_plain_pcs_file_loads_without_the_expression_parser(tmp_path):
    path = tmp_path / "a.pcs"
    path.write_text("a {x, y} [x]\nb [0, 9] [1]i\nb | a == x || a in {y}\n{a=y, b=2}\n")
    code = "import sys, paceline.space as s; s.load_space(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, path], text=True).split()
    assert "paceline.space.pcs" in modules
    assert not {"lark", "ConfigSpace", "scipy"}.intersection(modules)
