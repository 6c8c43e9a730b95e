import pickle
import re
from pathlib import Path

import numpy as np
import pytest

from paceline.problems.landscape import probes
from paceline.problems.landscape.flowshop import FlowShop
from paceline.problems.landscape.probes import SCALE_FREE, UNIT, survey
from paceline.problems.landscape.qap import Qap
from paceline.problems.landscape.tsp import Tsp
from tests.problems.landscape.makers import MAKERS, make


@pytest.mark.parametrize("kind", MAKERS)
def test_every_problem_has_the_same_forty_features_and_eleven_scale_free_ones(kind):
    features = make(kind, 15).features()
    assert features.keys() == make("TSP", 15).features().keys()
    scale_free = [name for name in features if name.startswith(SCALE_FREE)]
    assert (len(features) - len(scale_free) - 1, len(scale_free)) == (40, 11)


def test_every_feature_is_documented():
    page = (Path(__file__).parents[3] / "docs" / "features.md").read_text(encoding="utf-8")
    named = set(re.findall(r"`(\w+)`", page))
    for name in make("TSP", 15).features():
        assert name in named or re.sub("^(first|best)_", "", name) in named


def test_other_cost_units_scale_the_temperature_and_leave_scale_free_features_alone():
    plain = make("asymmetric QAP", 20)
    before, after = plain.features(), Qap(plain.a * 1000, plain.b).features()
    assert after[UNIT] == pytest.approx(1000 * before[UNIT])
    for name in (name for name in before if name.startswith(SCALE_FREE)):
        assert after[name] == pytest.approx(before[name])


def test_an_instance_always_gets_the_same_features():
    assert survey(make("makespan", 20)) == survey(make("makespan", 20))


def test_one_remote_city_does_not_set_the_temperature():
    cities = np.random.default_rng(0).uniform(0, 1000, (80, 2))
    remote = Tsp(np.vstack([cities, [1e8, 0]]))
    assert remote.features()[UNIT] < 1.5 * Tsp(cities).features()[UNIT]


def test_a_flat_landscape_is_all_plateau_and_has_no_undefined_feature():
    features = FlowShop(np.ones((8, 3), int)).features()
    assert features["random_plateau_share"] == 1
    assert features[UNIT] == 0
    assert np.isfinite(list(features.values())).all()


def test_probes_keep_to_their_budget_on_a_large_instance():
    shop = FlowShop(np.random.default_rng(0).integers(1, 99, (2000, 50)))
    features = shop.features()
    assert not features["first_converged"]
    assert features["first_moves_tried"] <= probes.FIRST_WORK / shop.effort + 1
    assert features[UNIT] > 0


def test_a_pickled_instance_is_not_probed_again(monkeypatch):
    landscape = make("TSP", 20)
    features = landscape.features()
    monkeypatch.delattr(probes, "survey")
    assert pickle.loads(pickle.dumps(landscape)).features() == features
