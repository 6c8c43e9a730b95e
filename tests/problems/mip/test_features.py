import math

import numpy as np
import pytest

from paceline.problems.mip import Mip
from paceline.records import Sense
from tests.problems.mip.samples import dense, matrix_of, sample

COLUMNS = {"integrality": [1, 1, 1, 0, 0], "upper": [1, 1, 1, 9, 9]}


@pytest.mark.parametrize(
    ("kind", "row", "sides"),
    [
        ("packing", [1, 1, 1, 0, 0], {"row_upper": 1}),
        ("packing", [-1, -1, 0, 0, 0], {"row_lower": -1}),
        ("covering", [1, 1, 1, 0, 0], {"row_lower": 1}),
        ("partitioning", [1, 1, 0, 0, 0], {"row_lower": 1, "row_upper": 1}),
        ("knapsack", [3, 4, 5, 0, 0], {"row_upper": 8}),
        ("variable_bound", [-9, 0, 0, 1, 0], {"row_upper": 0}),
        ("mixed", [-9, 0, 0, 1, 1], {"row_upper": 0}),
        ("continuous", [0, 0, 0, 1, 1], {"row_upper": 3}),
    ],
)
def test_a_row_has_exactly_one_type(kind, row, sides):
    features = dense([row], **COLUMNS, **sides).features()
    del features["equality_rows"], features["log_rows"]
    assert [name for name in features if name.endswith("_rows") and features[name]] == [
        f"{kind}_rows"
    ]


def test_maximising_a_profit_is_the_same_as_minimising_its_negative():
    profit = dense([[1, 2]], cost=[3, 4], sense=Sense.MAX)
    assert profit.features() == dense([[1, 2]], cost=[-3, -4]).features()


@pytest.mark.parametrize("mip", [sample(), Mip.build(cost=[]), dense([[0]])])
def test_every_feature_is_finite_and_all_but_the_sizes_lie_between_0_and_1(mip):
    features = mip.features()
    assert features.keys() == sample().features().keys()
    for name, value in features.items():
        assert 0 <= value <= (math.inf if name.startswith("log_") else 1)


def test_a_sample_of_a_large_periodic_model_gives_the_shares_of_its_period():
    period = dense([[1, 1, 0, 0, 0], [-9, 0, 0, 1, 0]], **COLUMNS, row_upper=1)
    large = dense(np.tile(matrix_of(period), (5000, 1)), **COLUMNS, row_upper=1).features()
    assert large["log_rows"] == pytest.approx(math.log(10_000))
    assert large["packing_rows"] == pytest.approx(0.5, abs=0.05)


def test_the_one_binary_at_the_end_of_a_long_row_is_seen():
    mip = dense([[1] * 999 + [-50]], integrality=[0] * 999 + [1], upper=1, row_upper=0)
    assert mip.features()["mixed_rows"] == 1
