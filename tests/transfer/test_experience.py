import pytest

from paceline.space import Integer, Space
from paceline.transfer.archive import MOST_FEATURES, Example
from paceline.transfer.experience import STREAM, Experience, Known


def test_constraints_are_not_lost_in_transfer():
    space = Space(
        [Integer("a", 1, 60, 1), Integer("b", 1, 60, 2)], forbidden=["a >= b", "a * b >= 100"]
    )
    taught = [(9, 10), (1, 60), (30, 5), (50, 60), (2, 49), (20, 20)]
    experience = Experience(
        Known("mine", STREAM, Example(f"s{n}", f"g{n}", {"size": n}, {"a": a, "b": b}, 2.0, 99))
        for n, (a, b) in enumerate(taught)
    )
    for size in range(len(taught)):
        advice = experience.advise("mine", space, {"size": size})
        assert advice.configs
        for config in filter(None, (*advice.configs, advice.safe)):
            assert config["a"] < config["b"]
            assert config["a"] * config["b"] < 100


def advised(features):
    examples = (Example("s", "g", each, {"a": 7}) for each in features)
    experience = Experience(Known("mine", STREAM, example) for example in examples)
    return experience, experience.advise("mine", Space([Integer("a", 1, 9, 1)]), {"size": 1.0})


@pytest.mark.filterwarnings("error")
def test_huge_features_do_not_overflow():
    _, advice = advised([{"size": 1.7e308}, {"size": -1.7e308}])
    assert advice.configs == [{"a": 7}]


def test_examples_with_features_of_their_own_do_not_blow_up_the_table():
    experience, advice = advised(
        {f"{n}.{k}": k for k in range(99)} | {"size": n} for n in range(50)
    )
    archive = experience.archive("mine")
    assert archive.table.shape == (50, MOST_FEATURES)
    assert "size" in archive.names
    assert advice.configs == [{"a": 7}]
