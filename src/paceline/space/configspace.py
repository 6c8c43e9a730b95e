"""ConfigSpace's objects and, through ConfigSpace, its JSON and YAML files.

Priors and weights are left out: only the ranges, scales, defaults and rules are taken.
"""

import io
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from paceline.errors import UsageError, not_installed
from paceline.records import Value
from paceline.space.expressions import (
    Expression,
    Lookup,
    Operation,
    Rule,
    compare,
    is_among,
    joined,
    number_of,
)
from paceline.space.lines import MAX_FILE_BYTES, errors_at
from paceline.space.parameters import Categorical, Choice, Integer, Ordinal, Parameter, Real
from paceline.space.space import Space
from paceline.textfiles import format_suffix, read_text

_RULE_CLASS = re.compile(r"(?:Forbidden)?(\w+?)(Condition|Clause|Relation|Conjunction)")
_SYMBOLS = {
    "Equals": "==",
    "NotEquals": "!=",
    "LessThan": "<",
    "LessThanEquals": "<=",
    "GreaterThan": ">",
    "GreaterThanEquals": ">=",
}


def read_configspace(path: Path) -> Space:
    # ConfigSpace 1.2 writes this tag on some YAML lists, and then refuses to read it.
    text = io.StringIO(read_text(path, max_bytes=MAX_FILE_BYTES).replace(" !!python/tuple", ""))
    text.name = str(path)  # for YAML's error messages
    try:
        from ConfigSpace import ConfigurationSpace

        is_json = format_suffix(path) == ".json"
        read = ConfigurationSpace.from_json if is_json else ConfigurationSpace.from_yaml
        with warnings.catch_warnings(action="ignore"):  # about files from its older releases
            source = read(text)
    except ImportError:
        raise not_installed(f"ConfigSpace, which reads {path},", "configspace") from None
    except Exception as error:  # it passes on whatever its decoders raise
        cause = f"{type(error).__name__}: {error}"
        raise UsageError(f"{path}: ConfigSpace cannot read it: {cause}") from error
    with errors_at(f"{path}: "):
        if not len(source):
            raise UsageError("declares no parameter under 'hyperparameters'")
        return convert(source)


def convert(source: Any) -> Space:
    if not hasattr(source, "forbidden_clauses"):
        raise UsageError(
            "a space is a Space, a ConfigurationSpace or the path of a file,"
            f" not a {type(source).__name__}"
        )
    parameters = {name: _parameter(each) for name, each in source.items()}
    return Space(
        parameters.values(),
        {
            condition.child.name: Rule(_expression(condition, parameters), str(condition))
            for condition in source.conditions
        },
        [Rule(_expression(clause, parameters), str(clause)) for clause in source.forbidden_clauses],
    )


def _plain(value: Any) -> Value:
    """A choice such as None or a tuple becomes its text, because a config is plain data."""
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, Value) else str(value)


def _parameter(source: Any) -> Parameter:
    default = _plain(source.default_value)
    if hasattr(source, "lower"):
        number = Integer if "Integer" in type(source).__name__ else Real
        return number(source.name, _plain(source.lower), _plain(source.upper), default, source.log)
    if hasattr(source, "sequence"):
        return Ordinal(source.name, map(_plain, source.sequence), default)
    return Categorical(source.name, map(_plain, getattr(source, "choices", [default])), default)


def _expression(rule: Any, parameters: Mapping[str, Parameter]) -> Expression:
    match = _RULE_CLASS.fullmatch(type(rule).__name__)
    if not match or match[1] not in (*_SYMBOLS, "In", "And", "Or"):
        raise UsageError(f"ConfigSpace's {type(rule).__name__} is not supported")
    relation, kind = match.groups()
    if kind == "Conjunction":
        return joined(relation.lower(), (_expression(part, parameters) for part in rule.components))
    if kind == "Relation":
        return _relation(
            _SYMBOLS[relation], parameters[rule.left.name], parameters[rule.right.name]
        )
    parameter = parameters[(rule.parent if kind == "Condition" else rule.hyperparameter).name]
    if relation == "In":
        return is_among(parameter, map(_plain, rule.values))
    return compare(parameter, _SYMBOLS[relation], str(_plain(rule.value)))  # text: by rank


def _relation(symbol: str, *sides: Parameter) -> Expression:
    """ConfigSpace compares the values themselves, so text goes by the alphabet, not by rank."""
    is_text = all(
        isinstance(side, Choice) and all(isinstance(choice, str) for choice in side.choices)
        for side in sides
    )
    as_they_are = is_text or symbol == "=="
    return Operation(symbol, tuple(Lookup(s.name) if as_they_are else number_of(s) for s in sides))
