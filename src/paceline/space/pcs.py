"""PCS files, in the syntax of ParamILS and in that of SMAC 2.10 and later."""

import re
from collections.abc import Mapping, Sequence

from paceline.errors import UsageError
from paceline.space.expressions import (
    Expression,
    Rule,
    both,
    compare,
    is_among,
    joined,
    parameter_named,
)
from paceline.space.lines import errors_at
from paceline.space.parameters import Categorical, Integer, Ordinal, Parameter, Real
from paceline.space.space import Space, add_parameter

_DECLARATION = re.compile(
    r"(?P<name>[^\s{}\[\]|,=]++)\s*+(?P<kind>[a-z]*+)\s*+"
    r"(?:\{(?P<choices>[^{}]*+)\}|\[(?P<low>[^,\]]*+),(?P<high>[^,\]]*+)\])"
    r"\s*+\[(?P<default>[^\]]*+)\]\s*+(?P<flags>log|il|li|i|l|)",
    re.IGNORECASE,
)
_CLAUSE = re.compile(
    r"(?P<name>[^\s{}<>=!(]++)(?:\s++in\s*+\{(?P<values>[^{}]*+)\}"
    r"|\s*+(?P<symbol>[=!<>]=|[=<>])\s*+(?P<value>[^\s{}()]++))"
)
_HEADINGS = ("conditionals:", "forbidden:")


def read_pcs(lines: Sequence[tuple[str, str]]) -> Space:
    """Several conditions for one parameter must all hold."""
    parameters: dict[str, Parameter] = {}
    rule_lines = []
    for place, text in lines:
        if text.startswith("{") or "|" in text.partition("{")[0]:
            rule_lines.append((place, text))
        elif text.lower() not in _HEADINGS:
            with errors_at(place):
                add_parameter(parameters, _parameter(text))
    conditions: dict[str, Rule] = {}
    forbidden = []
    for place, text in rule_lines:
        with errors_at(place):
            if text.startswith("{"):
                forbidden.append(Rule(_forbidden(text, parameters), text, place))
            else:
                child, condition = map(str.strip, text.split("|", 1))
                name = parameter_named(child, parameters).name
                rule = Rule(_condition(condition, parameters), condition, place)
                conditions[name] = both(conditions.get(name), rule)
    return Space(parameters.values(), conditions, forbidden)


def _parameter(text: str) -> Parameter:
    if match := _DECLARATION.fullmatch(text):
        name, default = match["name"], match["default"].strip()
        kind, flags = match["kind"].lower(), match["flags"].lower()
        if match["choices"] is None and kind in ("", "integer", "real"):
            number = Integer if kind == "integer" or "i" in flags else Real
            return number(name, match["low"].strip(), match["high"].strip(), default, "l" in flags)
        # ParamILS marks lists of numbers with i and l too, where they change nothing.
        if match["choices"] is not None and kind in ("", "categorical", "ordinal"):
            choice = Ordinal if kind == "ordinal" else Categorical
            return choice(name, _items(match["choices"]), default)
    raise UsageError(
        f"cannot read '{text}'; a parameter is written as  name categorical {{a, b}} [a]"
        "  or  name integer [1, 100] [10] log"
    )


def _items(text: str) -> list[str]:
    items = [item.strip() for item in text.split(",")]
    if "" in items:
        raise UsageError(f"a value is missing in {{{text}}}")
    return items


def _forbidden(text: str, parameters: Mapping[str, Parameter]) -> Expression:
    if not text.endswith("}"):
        raise UsageError(f"'{text}' must end with }}")
    inner = text[1:-1]
    if re.search(r"[<>!(&|{]|==", inner):
        return _condition(inner, parameters)
    return joined("and", (_condition(clause, parameters) for clause in _items(inner)))


def _condition(text: str, parameters: Mapping[str, Parameter]) -> Expression:
    """Plain clauses are read here, because their values are bare words such as 2-opt."""
    alternatives = []
    for alternative in text.split("||"):
        clauses = [_clause(clause.strip(), parameters) for clause in alternative.split("&&")]
        if None in clauses:
            from paceline.space.grammar import parse_expression

            return parse_expression(text.strip(), parameters)
        alternatives.append(joined("and", filter(None, clauses)))
    return joined("or", alternatives)


def _clause(text: str, parameters: Mapping[str, Parameter]) -> Expression | None:
    match = _CLAUSE.fullmatch(text)
    if not match or match["name"] not in parameters:
        return None
    parameter, value = parameters[match["name"]], match["value"]
    if value is None:
        return is_among(parameter, _items(match["values"]))
    if match["symbol"] == "=":
        return compare(parameter, "==", parameter.parse(value))
    return None if parameter.find(value) is None else compare(parameter, match["symbol"], value)
