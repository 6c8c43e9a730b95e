"""ConfigSpace is the oracle for which configs are valid."""

import warnings

import numpy as np
import pytest

from paceline.errors import UsageError
from paceline.space import Space, load_space

cs = pytest.importorskip("ConfigSpace")


@pytest.fixture
def source():
    space = cs.ConfigurationSpace()
    kind = cs.Categorical("kind", ["a", "b", "c"])
    level = cs.OrdinalHyperparameter("level", ["low", "mid", "high"])
    low, high = cs.Integer("low", (1, 9), default=1), cs.Integer("high", (1, 9), log=True)
    rate = cs.Float("rate", (0.01, 1), log=True)
    space.add(kind, level, low, high, rate, cs.Constant("fixed", "yes"))
    space.add(
        cs.NotEqualsCondition(level, kind, "a"),
        cs.OrConjunction(
            cs.GreaterThanCondition(rate, level, "low"),
            cs.AndConjunction(
                cs.InCondition(rate, kind, ["a"]), cs.LessThanCondition(rate, low, 4)
            ),
        ),
        cs.ForbiddenGreaterThanRelation(low, high),
        cs.ForbiddenAndConjunction(
            cs.ForbiddenEqualsClause(level, "high"), cs.ForbiddenInClause(kind, ["c"])
        ),
    )
    return space


def oracle_accepts(source, config):
    try:
        cs.Configuration(source, values=config)
    except ValueError:
        return False
    return True


def assert_agreement(space, source, count):
    """On our draws, on theirs, and on draws that ignore some or all of the rules."""
    rng = np.random.default_rng(0)
    source.seed(0)
    theirs = [
        {name: np.asarray(value).item() for name, value in dict(config).items()}
        for config in source.sample_configuration(count)
    ]
    unforbidden = Space(space.parameters.values(), space.constraints.conditions)
    ours = space.sample(rng, count)
    unruly = unforbidden.sample(rng, count) + Space(space.parameters.values()).sample(rng, 3)
    assert all(map(space.is_valid, theirs))
    assert all(oracle_accepts(source, config) for config in ours)
    assert list(map(space.is_valid, unruly)) == [oracle_accepts(source, each) for each in unruly]


def test_a_configspace_object_has_the_same_valid_configs(source):
    space = load_space(source)
    assert space.default == dict(source.get_default_configuration())
    assert_agreement(space, source, 200)


@pytest.mark.parametrize(
    ("left", "right"),
    [(["low", "mid", "high"],) * 2, (["a", "c"], ["d", "b"]), ([1, 10], [20, 2]), ([1, 5], (1, 4))],
)
@pytest.mark.parametrize("relation", ["Equals", "GreaterThan"])
def test_a_relation_compares_values_and_not_ranks(left, right, relation):
    source = cs.ConfigurationSpace({"right": right})
    source.add(cs.OrdinalHyperparameter("left", left, default_value=min(left)))
    source.add(getattr(cs, f"Forbidden{relation}Relation")(source["left"], source["right"]))
    assert_agreement(load_space(source), source, 40)


@pytest.mark.parametrize("name", ["space.json", "SPACE.YAML"])
def test_json_and_yaml_files_have_the_same_valid_configs(source, tmp_path, name):
    (source.to_json if name.endswith("json") else source.to_yaml)(tmp_path / name)
    assert_agreement(load_space(tmp_path / name), source, 30)


@pytest.mark.parametrize(("text", "cause"), [("{\n,", "line 2"), ("{}", "no parameter"), ("3", "")])
def test_a_broken_json_file_is_named(tmp_path, text, cause):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(UsageError, match=rf"a\.json: .*{cause}"):
        load_space(tmp_path / "a.json")


def test_a_foreign_object_is_refused():
    with pytest.raises(UsageError, match="not a dict"):
        load_space({"x": [1, 2]})


def oracle_reads(path):
    from ConfigSpace.read_and_write import pcs, pcs_new

    if path.suffix != ".pcs":
        return getattr(cs.ConfigurationSpace, f"from_{path.suffix[1:]}")(path)
    text = path.read_text()
    is_new = " categorical " in text or " real " in text or " ordinal " in text
    return (pcs_new if is_new else pcs).read(text.splitlines())


def test_public_spaces_have_the_same_valid_configs(public_data):
    paths = [*public_data.glob("**/*.pcs"), *public_data.glob("spaces/configspace/*")]
    assert len(paths) >= 21
    for path in paths:
        if path.name == "PbO-CCSAT.pcs":  # ConfigSpace cannot read its forbidden clause
            continue
        with warnings.catch_warnings(action="ignore"):
            source = oracle_reads(path)
        assert_agreement(load_space(path), source, 15)
