import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paceline.errors import UsageError
from paceline.space import Categorical, Integer, Ordinal, Real
from paceline.space.grammar import parse_expression

PARAMETERS = {
    parameter.name: parameter
    for parameter in [
        Integer("a", -9, 9),
        Real("b", -9, 9),
        Categorical("c", ["x", "y", "z"]),
        Categorical("search", ["0", "2", "10"]),
        Ordinal("level", ["low", "mid", "high"]),
        Ordinal("floor", ["low", "mid", "high"]),
        Categorical("flag", [False, True]),
        Real("var-decay", 0, 1),
        Integer("off", 0, 9),
    ]
}
CONFIG = {"a": 3, "b": 2.0, "c": "y", "search": "10", "level": "mid", "floor": "high"}
CONFIG |= {"flag": True, "var-decay": 0.5}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a + b * 2 - 1", 6),
        ("-b ^ 2", -4),
        ("2 ** 3 ** 2", 512),
        ("2 * a %% 2", 2),
        ("min(a, b) + abs(-1L) + floor(1.5)", 4),
        ("a / 0 > 100", True),
        ("a > 1 | b > 5 & b > 6", True),
        ("a > 1 and not (b > 5 or c == 'x')", True),
        ("!c == 'x' && flag", True),
        ("flag == FALSE", False),
        ("c %in% c('x', \"y\")", True),
        ("c not in {x, y}", False),
        ("a in [-3, 1 + 2]", True),
        ("c in ('y',)", True),
        ("search %in% c(2, 10)", True),
        ("2 < search", True),
        ("as.numeric(search) * 2", 20),
        ("level > 'low' & level < floor", True),
        ("var-decay - 0.5 < a-2", True),
        ("off != 1", None),
        ("!(off == 1)", None),
        ("off not in {1, 2}", None),
        ("!(off %in% c(1, 2))", True),
        ("off == 1 | a == 3", True),
        ("off == 1 & a == 4", False),
        ("is.na(off) & !is.na(c)", True),
    ],
)
def test_an_expression_has_its_usual_meaning(text, value):
    assert parse_expression(text, PARAMETERS).evaluate(CONFIG) == value


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("system('ls')", "function 'system' is not supported"),
        ("__import__('os').getcwd()", "cannot read"),
        ("a >", "ends too soon"),
        ("a = 1", "unexpected '= 1'"),
        ("1 < a < 3", "unexpected '< 3'"),
        ("serch == 1", "did you mean 'search'"),
        ("c == 'w'", "outside its choices"),
        ("c + 1 > 2", "used as a number"),
        ("abs(a, b)", "one argument"),
        ("-" * 100 + "a", "nested at most"),
        ("a + " * 9000 + "a", "at most 20000 characters"),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_not_understood_is_refused_by_name(text, cause):
    with pytest.raises(UsageError, match=re.escape(cause)):
        parse_expression(text, PARAMETERS)


SUMS = st.recursive(
    st.sampled_from(["a", "b", "1", "2.5", "-a"]),
    lambda inner: st.builds(
        str.format, st.sampled_from(["{} + {}", "{} - {}", "{} * {}", "({} - {})"]), inner, inner
    ),
    max_leaves=6,
)


@given(st.lists(SUMS, min_size=6, max_size=6))
def test_arithmetic_and_logic_agree_with_python(sums):
    text = "{} < {} or not {} >= {} and {} != {}".format(*sums)
    assert parse_expression(text, PARAMETERS).evaluate(CONFIG) == eval(text, dict(CONFIG))


@given(st.lists(st.sampled_from([*PARAMETERS, *"()!&|<-*/^,0'", "==", "%in%", "min", "1e999"])))
def test_any_text_is_read_or_refused(words):
    with suppress(UsageError):
        value = parse_expression(" ".join(words), PARAMETERS).evaluate(CONFIG)
        assert isinstance(value, int | float | None)
