from paceline.space import Integer, Space
from paceline.transfer.archive import Example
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
