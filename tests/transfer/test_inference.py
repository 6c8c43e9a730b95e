import numpy as np
import pytest

from paceline.errors import UsageError
from paceline.space import Categorical, Real, Space
from paceline.transfer.archive import Archive, Example
from paceline.transfer.inference import METHODS
from paceline.transfer.mercs import Mercs

SPACE = Space([Real("heat", 0.01, 100, 1, log=True), Categorical("sorted", [False, True])])


@pytest.fixture(scope="module")
def model():
    rng = np.random.default_rng(0)
    rows = [
        {
            "x": x,
            "twin": 1000 * x + rng.normal(0, 30),
            "y": 3 * x,
            "side": "low" if x < 0.5 else "up",
        }
        | {f"noise {number}": rng.random() for number in range(2)}
        for x in rng.random(150).tolist()
    ]
    return Mercs(rows)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "features", [{"a": 9.5, "b": 9.5, "c": 9.5}, {"a": 9.5, "b": 9.5, "new": 1}]
)
def test_each_method_infers_the_config_of_the_instances_family(method, features):
    rng = np.random.default_rng(0)
    examples = [
        Example("s", "g", dict(zip("abc", rng.random(3) + centre, strict=True)), config)
        for centre, config in [(0, {"heat": 0.1}), (9, {"heat": 10.0, "sorted": True})] * 15
    ]
    config = METHODS[method](Archive(examples), SPACE)(features)
    assert config["sorted"] is True
    assert 1.5 < config["heat"] < 11  # MI is drawn to the mean by trees that need "sorted"


@pytest.mark.parametrize("strategy", ["mi", "mrai"])
def test_mercs_can_be_asked_for_any_column(model, strategy):
    row = {"x": 0.9, "twin": 900, "y": 2.7, "side": "up"}
    for column, value in row.items():
        known = {name: each for name, each in row.items() if name != column}
        expected = value if column == "side" else pytest.approx(value, rel=0.15)
        assert model.predict(known, column, strategy) == expected


def test_mrai_avoids_the_trees_that_would_lean_on_a_filled_in_mean(model):
    errors = {how: abs(model.predict({"twin": 900}, "y", how) - 2.7) for how in ("mi", "mrai")}
    assert errors["mrai"] < 0.2 < errors["mi"]


def test_mrai_lowers_its_threshold_until_a_tree_qualifies(model):
    assert model.predict({}, "y", "mrai") == pytest.approx(1.5, abs=0.5)


def test_a_column_that_the_table_lacks_is_an_error(model):
    with pytest.raises(UsageError, match="no column 'z'"):
        model.predict({}, "z")
