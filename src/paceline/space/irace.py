"""irace's parameter and forbidden files."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from paceline.errors import UsageError
from paceline.space.constraints import Constraints
from paceline.space.expressions import Lookup, Operation, Rule, both, names_in
from paceline.space.grammar import parse_expression
from paceline.space.lines import errors_at, read_lines
from paceline.space.parameters import Categorical, Integer, Ordinal, Parameter, Real, as_number
from paceline.space.space import Space

DIGITS = 4  # irace's default
MAX_BOUND_PARAMETERS = 8

_QUOTED = r""""[^"]*+"|'[^']*+'"""
_DECLARATION = re.compile(
    rf"""(?P<name>[^\s"']++)\s*+(?P<switch>{_QUOTED})\s*+(?P<kind>[coir])(?P<log>\s*,\s*log)?\s*+"""
    rf"""\((?P<domain>(?:{_QUOTED}|[^|"'])*)\)\s*+(?:\|(?P<condition>.*))?""",
    re.IGNORECASE,
)
_ITEM = re.compile(rf"""\s*+({_QUOTED}|[^,"']++)\s*+(?:,(?!\s*$)|$)""")


class _Declaration(NamedTuple):
    place: str
    name: str
    switch: str
    kind: str
    log: bool
    domain: list[str]
    condition: str | None

    @property
    def dependent_bounds(self) -> dict[str, str]:
        """Each bound that is an expression, under the comparison that would break it."""
        bounds = zip("<>", self.domain, strict=True) if self.kind in "ir" else ()
        return {symbol: bound for symbol, bound in bounds if as_number(bound) is None}


def read_irace(path: Path, forbidden_file: Path | None = None, digits: int = DIGITS) -> Space:
    """The files name no defaults, so these are first choices and middles of ranges, if allowed.

    A bound that depends on other parameters becomes the widest range that it can give, and a rule
    that forbids values beyond it.
    """
    sections = _sections(read_lines(path))
    if not sections[""]:
        raise UsageError(f"{path}: declares no parameter")
    sections["[forbidden]"] += read_lines(forbidden_file) if forbidden_file else []
    for place, text in sections["[global]"]:
        if not (setting := re.fullmatch(r"digits\s*=\s*(\d\d?)", text)):
            raise UsageError(f"{place}cannot read '{text}'; [global] takes only  digits = N")
        digits = int(setting[1])
    declarations = _declarations(sections[""])
    parameters = _parameters(declarations, digits)
    conditions: dict[str, Rule] = {}
    forbidden = [_rule(*line, parameters) for line in sections["[forbidden]"]]
    for name, declared in declarations.items():
        if declared.condition is not None:
            conditions[name] = _rule(declared.place, declared.condition.strip(), parameters)
        for symbol, bound in declared.dependent_bounds.items():
            limit = _rule(declared.place, bound, parameters).expression
            beyond = Operation(symbol, (Lookup(name), limit))
            forbidden.append(Rule(beyond, f"{name} {symbol} {bound}", declared.place))
            known = _rule(declared.place, f"!is.na({bound})", parameters)
            conditions[name] = both(conditions.get(name), known)
    defaults = {name: parameter.default for name, parameter in parameters.items()}
    Constraints(parameters, conditions, forbidden).redraw(defaults, np.random.default_rng(0))
    allowed = [parameter.with_default(defaults[name]) for name, parameter in parameters.items()]
    return Space(allowed, conditions, forbidden)


def _sections(lines: Sequence[tuple[str, str]]) -> dict[str, list[tuple[str, str]]]:
    sections: dict[str, list[tuple[str, str]]] = {"": [], "[forbidden]": [], "[global]": []}
    current = sections[""]
    for place, text in lines:
        if text.lower() in sections:
            current = sections[text.lower()]
        else:
            current.append((place, text))
    return sections


def _declarations(lines: Sequence[tuple[str, str]]) -> dict[str, _Declaration]:
    declarations: dict[str, _Declaration] = {}
    for place, text in lines:
        if not (match := _DECLARATION.fullmatch(text)):
            raise UsageError(
                f"{place}cannot read '{text}'; a parameter is written as"
                '  name "--switch " i,log (1, 100) | condition'
            )
        name, kind, log = match["name"], match["kind"].lower(), bool(match["log"])
        with errors_at(place):
            domain = _items(match["domain"])
            if name in declarations:
                raise UsageError(f"'{name}' is declared twice")
            if kind in "ir" and len(domain) != 2:
                raise UsageError(f"'{name}' needs a lower and an upper bound")
            if kind in "co" and log:
                raise UsageError(f"'{name}' has choices, so it cannot be on a log scale")
        switch = match["switch"][1:-1]
        declarations[name] = _Declaration(
            place, name, switch, kind, log, domain, match["condition"]
        )
    return declarations


def _items(text: str) -> list[str]:
    items, position = [], 0
    while position < len(text):
        if not (match := _ITEM.match(text, position)):
            raise UsageError(f"cannot read the values ({text})")
        item, position = match[1].strip(), match.end()
        items.append(item[1:-1] if item[0] in "\"'" else item)
    return items


def _parameters(declarations: Mapping[str, _Declaration], digits: int) -> dict[str, Parameter]:
    needs = {
        name: declarations.keys() & re.findall(r"[\w.]+", " ".join(each.dependent_bounds.values()))
        for name, each in declarations.items()
    }
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        cycle = error.args[1]
        raise UsageError(
            f"{declarations[cycle[0]].place}the bounds go in a circle: {' -> '.join(cycle)}"
        ) from None
    parameters: dict[str, Parameter] = {}
    for name in order:
        with errors_at(declarations[name].place):
            parameters[name] = _parameter(declarations[name], parameters, digits)
        parameters[name].switch = declarations[name].switch
    return {name: parameters[name] for name in declarations}


def _parameter(declared: _Declaration, known: Mapping[str, Parameter], digits: int) -> Parameter:
    if declared.kind in "co":
        return (Categorical if declared.kind == "c" else Ordinal)(declared.name, declared.domain)
    low, high = min(_reach(declared.domain[0], known)), max(_reach(declared.domain[1], known))
    if declared.kind == "i":
        low = math.ceil(low) if "<" in declared.dependent_bounds else low
        high = math.floor(high) if ">" in declared.dependent_bounds else high
        return Integer(declared.name, low, high, log=declared.log)
    real = Real(declared.name, low, high, log=declared.log)
    if low < high and round(low, digits) == round(high, digits):
        raise UsageError(
            f"'{declared.name}' has only one value at {digits} decimal places; raise 'digits'"
        )
    real.digits = digits
    return real.with_default(real.from_unit(0.5))


def _reach(bound: str, parameters: Mapping[str, Parameter]) -> list[float]:
    """The values of a bound on a grid over the parameters that it depends on, ends included."""
    if (number := as_number(bound)) is not None:
        return [number]
    expression = parse_expression(bound, parameters)
    names = sorted(set(names_in(expression)))
    if len(names) > MAX_BOUND_PARAMETERS:
        raise UsageError(f"a bound may depend on at most {MAX_BOUND_PARAMETERS} parameters")
    units = np.linspace(0, 1, round(1024 ** (1 / max(len(names), 1)))).tolist()
    axes = [set(map(parameters[name].from_unit, units)) for name in names]
    values = [
        as_number(expression.evaluate(dict(zip(names, point, strict=True))))
        for point in itertools.product(*axes)
    ]
    if None in values:
        raise UsageError(f"the bound '{bound}' is not always a finite number")
    return [value for value in values if value is not None]


def _rule(place: str, text: str, parameters: Mapping[str, Parameter]) -> Rule:
    with errors_at(place):
        return Rule(parse_expression(text, parameters), text, place)
