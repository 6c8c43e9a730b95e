"""What conditions and forbidden combinations mean, whatever file they came from.

The logic has three values, as in R and SQL. An inactive parameter is unknown (None), and so is
all that is computed from it, except that `unknown or true` is true and `unknown and false` is
false. A rule applies only when it is true.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from paceline.errors import UsageError
from paceline.records import Value
from paceline.space.parameters import Choice, Ordinal, Parameter, as_number

COMPARISONS: dict[str, Callable[..., Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%%": operator.mod,
    "^": math.pow,
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "ceiling": math.ceil,
    "floor": math.floor,
    "max": max,
    "min": min,
    "round": round,
    "trunc": math.trunc,
}
_OPERATIONS = COMPARISONS | ARITHMETIC | FUNCTIONS | {"not": operator.not_}


class Constant(NamedTuple):
    value: Any

    def evaluate(self, config: Mapping[str, Value]) -> Any:
        return self.value


class Lookup(NamedTuple):
    """A parameter's value or, given a table, what that value stands for."""

    name: str
    table: Mapping[Any, Any] | None = None

    def evaluate(self, config: Mapping[str, Value]) -> Any:
        value = config.get(self.name)
        return value if self.table is None else self.table.get(value)


class Operation(NamedTuple):
    symbol: str
    operands: tuple[Expression, ...]

    def evaluate(self, config: Mapping[str, Value]) -> Any:
        if self.symbol in ("and", "or"):
            decisive = self.symbol == "or"
            result: bool | None = not decisive
            for operand in self.operands:
                if (value := operand.evaluate(config)) is None:
                    result = None
                elif bool(value) is decisive:
                    return decisive
            return result
        values = [operand.evaluate(config) for operand in self.operands]
        if self.symbol == "is.na":
            return values[0] is None
        if self.symbol == "is.true":
            return bool(values[0])
        if self.symbol == "provided":
            return values[0] if values[1] else None
        try:
            return None if None in values else _OPERATIONS[self.symbol](*values)
        except ZeroDivisionError:
            return values[0] * math.inf if self.symbol == "/" and values[0] else None
        except (OverflowError, ValueError):
            return None


Expression = Constant | Lookup | Operation


class Rule(NamedTuple):
    """An expression, with the words and the place that errors quote."""

    expression: Expression
    text: str
    place: str = ""  # such as "solver.pcs:12: "


def joined(symbol: str, parts: Iterable[Expression]) -> Expression:
    """The "and" or the "or" of one or more parts."""
    operands = tuple(parts)
    return operands[0] if len(operands) == 1 else Operation(symbol, operands)


def both(first: Rule | None, second: Rule) -> Rule:
    """The rule that applies when both do."""
    if first is None:
        return second
    parts: tuple[Expression, ...] = (first.expression,)
    if isinstance(first.expression, Operation) and first.expression.symbol == "and":
        parts = first.expression.operands  # kept flat, however many rules are joined
    expression = joined("and", (*parts, second.expression))
    return Rule(expression, f"({first.text}) && ({second.text})", second.place)


def names_in(expression: Expression) -> Iterator[str]:
    if isinstance(expression, Lookup):
        yield expression.name
    elif isinstance(expression, Operation):
        for operand in expression.operands:
            yield from names_in(operand)


def substitute(expression: Expression, replace: Callable[[Lookup], Expression]) -> Expression:
    if isinstance(expression, Operation):
        operands = tuple(substitute(operand, replace) for operand in expression.operands)
        return Operation(expression.symbol, operands)
    return replace(expression) if isinstance(expression, Lookup) else expression


def parameter_named(name: str, parameters: Mapping[str, Parameter]) -> Parameter:
    if name in parameters:
        return parameters[name]
    from difflib import get_close_matches

    hint = "".join(f"; did you mean '{close}'?" for close in get_close_matches(name, parameters, 1))
    raise UsageError(f"there is no parameter '{name}'{hint}")


def number_of(parameter: Parameter) -> Lookup:
    """A parameter as a number, which choices such as "10" also are."""
    if not isinstance(parameter, Choice):
        return Lookup(parameter.name)
    table = {choice: as_number(choice) for choice in parameter.choices}
    if None in table.values():
        raise UsageError(f"'{parameter.name}' is used as a number, but not all its choices are")
    return Lookup(parameter.name, table)


def is_among(parameter: Parameter, values: Iterable[object]) -> Expression:
    if not isinstance(parameter, Choice):
        return joined("or", (compare(parameter, "==", value) for value in values))
    wanted = {parameter.parse(value) for value in values}
    return Lookup(parameter.name, {choice: choice in wanted for choice in parameter.choices})


def compare(parameter: Parameter, symbol: str, value: object) -> Expression:
    """A parameter against a constant. An ordinal's choice, given as text, compares by rank."""
    by_rank = isinstance(parameter, Ordinal) and isinstance(value, str)
    if isinstance(parameter, Choice) and (by_rank or symbol in ("==", "!=")):
        rank, holds = parameter.index[parameter.parse(value)], COMPARISONS[symbol]
        table = {choice: holds(place, rank) for choice, place in parameter.index.items()}
        return Lookup(parameter.name, table)
    if (number := as_number(value)) is None:
        raise UsageError(f"'{parameter.name} {symbol}' needs a number, not '{value}'")
    return Operation(symbol, (number_of(parameter), Constant(number)))
