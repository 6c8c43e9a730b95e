import itertools
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paceline.errors import UsageError
from paceline.space import Categorical, Integer, Ordinal, Real, Space, load_space
from paceline.space.pcs import read_pcs

OLD_PCS = """\
search {2-opt, tabu} [tabu]  # a comment
tenure [1, 100] [10]il
noise[0,1][0.5]
Conditionals:
tenure | search in {tabu}
Forbidden:
{search=tabu, tenure=1}
"""
NEW_PCS = """\
tenure | search != 2-opt
search categorical {2-opt, tabu} [tabu]
tenure integer [1, 100] [10] log
noise real [0, 1] [0.5]
{search == tabu && tenure < 2}
"""


@pytest.fixture
def load(tmp_path):
    def load(text, name="space.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return load_space(tmp_path / name)

    return load


@pytest.mark.parametrize("text", [OLD_PCS, NEW_PCS, "\ufeff" + OLD_PCS.replace("\n", "\r\n\r\n")])
def test_both_pcs_syntaxes_give_the_same_space(load, text):
    space = load(text, "é space.PCS")
    assert list(space.parameters.values()) == [
        Categorical("search", ["2-opt", "tabu"], "tabu"),
        Integer("tenure", 1, 100, 10, log=True),
        Real("noise", 0, 1, 0.5),
    ]
    assert space.repair({"search": "2-opt"}) == {"search": "2-opt", "noise": 0.5}
    assert space.repair({"tenure": 1}) is None


def test_and_or_and_chains_have_one_meaning_everywhere(load):
    conditions = {"b": "a == 1", "c": "b != 1", "d": "c == 1 || a == 0 && e == 1"}
    pcs = [f"{name} categorical {{0, 1}} [0]" for name in "abcde"]
    pcs += [f"{name} | {condition}" for name, condition in conditions.items()]
    irace = [
        f'{name} "" c (0, 1)' + (f" | {conditions[name]}" if name in conditions else "")
        for name in "abcde"
    ]
    python = Space([Categorical(name, ["0", "1"]) for name in "abcde"], conditions)
    spaces = [load("\n".join(pcs)), load("\n".join(irace)), python]
    for a, b, c, d, e in itertools.product([0, 1], repeat=5):
        active = {"a": True, "b": a, "c": a and not b, "e": True}
        active["d"] = (active["c"] and c) or (not a and e)
        for space in spaces:
            config = space.repair({"a": a, "b": b, "c": c, "d": d, "e": e})
            assert set(config) == {name for name in active if active[name]}


def test_several_pcs_conditions_on_one_parameter_must_all_hold(load):
    assert load("a {0,1} [0]\nb {0,1} [0]\nc {0,1} [0]\nc | a in {1}\nc | b in {1}").size == 5


def test_thousands_of_conditions_on_one_parameter_do_not_nest(load):
    assert load("a {0,1} [0]\nb {0,1} [0]\n" + "b | a in {1}\n" * 2000).size == 3


def test_a_pcs_ordinal_compares_by_rank(load):
    space = load("o ordinal {9, 5, 1} [9]\nc {0, 1} [0]\nc | o > 5")
    assert ["c" in space.repair({"o": value}) for value in (9, 5, 1)] == [False, False, True]


def test_a_pcs_file_may_forbid_by_arithmetic(load):
    space = load("a-1 [1, 20] [1]i\nb [1, 20] [2]i\n{ (a-1 >= b) || a-1 * b >= 100 }")
    assert [bool(space.repair({"a-1": a, "b": 19})) for a in (5, 6, 19)] == [True, False, False]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("restarts [1, 100] [500]i", "'restarts' has default 500, outside"),
        ("b {x, y}", "cannot read"),
        ("b real [0, 1] [0] please", "cannot read"),
        ("b categorical [0, 1] [0]", "cannot read"),
        ("b {x,, y} [x]", "a value is missing"),
        ("a {x} [x]", "declared twice"),
        ("b | a in {x}", "no parameter 'b'"),
        ("a | a in {x}", "circle"),
        ("a | ", "ends too soon"),
        ("{a=z}", "'a' cannot be z"),
        ("{a=y", "must end with"),
        ("b\0", "zero byte"),
        ("{a=x}", "defaults are forbidden"),
        ("#" * 200_000, "at most"),
    ],
    ids=lambda text: text[:30],
)
def test_a_malformed_pcs_line_is_an_error_with_its_number(load, line, cause):
    with pytest.raises(UsageError, match=rf"space\.txt:3: .*{re.escape(cause)}"):
        load(f"a {{x, y}} [x]\n\n{line}\n")


@given(st.lists(st.integers(1, 10**12), min_size=3, max_size=3), st.sampled_from(["", " ", "\t "]))
def test_spacing_in_a_pcs_line_does_not_matter(numbers, gap):
    low, default, high = sorted(numbers)
    line = gap.join(map(str, ["n", "[", low, ",", high, "]", "[", default, "]", "il"]))
    assert read_pcs([("", line)]).parameters["n"] == Integer("n", low, high, default, log=True)


def test_a_file_without_parameters_is_refused(load):
    with pytest.raises(UsageError, match="declares no parameter"):
        load("# nothing\n")


def test_an_irace_file_gives_kinds_switches_and_digits(load):
    space = load(
        'mode "--" o ("very low", \'a,#b\', high)  # it\'s a comment\n'
        'n "--n " i,log (1, 100) | (mode == "high") | mode %in% c("very low")\n'
        'x "-x=" r (0, 1)\n'
        "[forbidden]\nx > 0.4\n[global]\ndigits = 1\n"
    )
    assert isinstance(space.parameters["mode"], Ordinal)
    assert space.parameters["mode"].choices == ("very low", "a,#b", "high")
    assert [each.switch for each in space.parameters.values()] == ["--", "--n ", "-x="]
    assert space.parameters["n"].log
    assert space.is_valid(space.default)
    drawn = {each["x"] for each in space.sample(np.random.default_rng(0), 200)}
    assert drawn == {0, 0.1, 0.2, 0.3, 0.4}


def test_a_dependent_bound_holds_and_needs_its_parameter(load):
    space = load(
        'kept "" i (1, "min(size, 6) * 2")\nsize "" i (1, 9) | use == 1\nuse "" c (0, 1)\n'
    )
    assert space.parameters["kept"].high == 12
    assert space.default == {"use": "0"}
    assert space.size == 1 + sum(min(size, 6) * 2 for size in range(1, 10))


def test_a_separate_forbidden_file_allows_what_is_inactive(tmp_path):
    (tmp_path / "parameters.txt").write_text('a "" c (0, 1)\nb "" c (0, 1) | a == 1\n')
    (tmp_path / "forbidden.txt").write_text("# never\nb != 1\n")
    space = load_space(tmp_path / "parameters.txt", tmp_path / "forbidden.txt")
    assert (space.size, space.is_valid({"a": "0"})) == (2, True)


def test_a_forbidden_file_is_never_dropped_in_silence(tmp_path):
    (tmp_path / "a.json").write_text('{"hyperparameters": []}')
    with pytest.raises(UsageError, match="only with an irace file"):
        load_space(Space(), "forbidden.txt")
    (tmp_path / "forbidden.txt").touch()
    with pytest.raises(UsageError, match=r"a\.json:1: .*--switch"):
        load_space(tmp_path / "a.json", tmp_path / "forbidden.txt")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('b "" x (0, 1)', "cannot read"),
        ('b "" i (0, 1, 2)', "a lower and an upper bound"),
        ('b "" i (0.5, 3)', "whole numbers"),
        ('b "" r,log (1e-8, 1e-5)', "raise 'digits'"),
        ('b "" c,log (0, 1)', "log scale"),
        ('b "" c (0, 1,)', "cannot read the values"),
        ('b "" i (0, "b")', "circle"),
        ('b "" i (0, "c")', "no parameter 'c'"),
        ('b "" c (0, 1) | grepl("x", a)', "function 'grepl'"),
        ('a "" c (0, 1)', "declared twice"),
    ],
)
def test_a_malformed_irace_line_is_an_error_with_its_number(load, line, cause):
    with pytest.raises(UsageError, match=rf"space\.txt:2: .*{re.escape(cause)}"):
        load(f'a "" c (x, y)\n{line}\n')


def test_every_public_space_loads_and_breeds_valid_configs(public_data):
    patterns = ["**/*.pcs", "spaces/configspace/*", "spaces/irace/*/*param*", "spaces/irace/dep*/*"]
    paths = [path for pattern in patterns for path in public_data.glob(pattern)]
    assert len(paths) >= 27
    rng = np.random.default_rng(0)
    for path in paths:
        space = load_space(path)
        drawn = space.sample(rng, 10)
        drawn += [space.crossover(space.mutate(each, rng, 3), drawn[0], rng) for each in drawn]
        assert all(map(space.is_valid, [space.default, *drawn])), path
