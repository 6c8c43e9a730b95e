import numpy as np
import pytest

from paceline.errors import UsageError
from paceline.space import Categorical, Real, Space
from paceline.transfer.archive import Archive, Example

SPACE = Space([Real("heat", 0.01, 100, 1, log=True), Categorical("order", ["random", "fixed"])])
SMALL, LARGE = {"heat": 0.1}, {"heat": 10.0, "order": "fixed"}


def family(name, centre, config, count):
    rng = np.random.default_rng(centre)
    rows = rng.normal(centre, 1, (count, 6)) * [1, 1, 1, 1e-6, 1e6, 1]
    return [
        Example(name, name, dict(zip("abcdef", row, strict=True)), config) for row in rows.tolist()
    ]


@pytest.fixture
def archive():
    return Archive(family("small", 0, SMALL, 20) + family("large", 10, LARGE, 12), "1.0")


def near(centre):
    return dict(zip("abcdef", centre * np.array([1, 1, 1, 1e-6, 1e6, 1]), strict=True))


def test_an_instance_gets_the_config_of_its_own_family(archive):
    suggestion = archive.suggest(near(10), SPACE)
    assert suggestion.config == LARGE
    assert {each.example.source for each in suggestion.neighbours[:12]} == {"large"}
    assert not suggestion.outside


def test_one_known_feature_is_enough_and_strange_ones_are_left_aside(archive):
    assert archive.suggest({"d": 1e-5, "unheard_of": 3}, SPACE).config == LARGE


def test_one_example_with_many_more_features_does_not_blur_the_others(archive):
    extra = {f"extra {number}": 1.0 for number in range(40)}
    mixed = Archive([*archive.examples, Example("s", "g", near(0) | extra, SMALL)])
    suggestion = mixed.suggest(near(10) | dict.fromkeys(extra, 2.0), SPACE)
    assert (suggestion.config, suggestion.outside) == (LARGE, False)


def test_without_features_every_example_has_an_equal_say(archive):
    suggestion = archive.suggest({}, SPACE)
    assert [each.weight for each in suggestion.neighbours] == pytest.approx([1 / 32] * 32)
    assert suggestion.config == SPACE.repair(SMALL)
    assert suggestion.outside


def test_features_beyond_the_range_are_outside(archive):
    assert archive.is_outside(near(30))


def test_a_new_mixture_of_familiar_values_is_outside(archive):
    assert archive.is_outside(near(-1) | {"a": 11, "b": 11, "c": 11})


def test_an_empty_archive_suggests_the_defaults():
    suggestion = Archive([]).suggest({"a": 1}, SPACE)
    assert (suggestion.config, suggestion.neighbours, suggestion.outside) == (
        SPACE.default,
        [],
        True,
    )


def test_a_blend_is_never_forbidden():
    space = Space([Categorical(name, [0, 1]) for name in "xyz"], forbidden=["x + y + z == 3"])
    configs = [{"x": 1, "y": 1}, {"y": 1, "z": 1}, {"x": 1, "z": 1}]
    archive = Archive(Example("s", "g", {}, config) for config in configs)
    assert archive.suggest({}, space).config == {"x": 1, "y": 1, "z": 0}


def test_values_that_the_space_no_longer_has_are_dropped():
    archive = Archive([Example("s", "g", {}, {"gone": 1, "heat": 1e9, "order": "fixed"})])
    assert archive.suggest({}, SPACE).config == {"heat": 1.0, "order": "fixed"}


def test_a_saved_archive_comes_back_equal(archive, tmp_path):
    archive.save(tmp_path / "a.json")
    loaded = Archive.load(tmp_path / "a.json")
    assert (loaded.examples, loaded.version) == (archive.examples, "1.0")


@pytest.mark.parametrize("text", ["", "[]", '{"version": "", "examples": [{"source": 1}]}'])
def test_a_file_that_is_no_archive_is_refused_by_name(tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(UsageError, match=r"a\.json: not an archive"):
        Archive.load(tmp_path / "a.json")
