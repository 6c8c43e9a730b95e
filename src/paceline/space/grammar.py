"""Reading an expression in the notation of R or Python. Nothing is evaluated as code.

Importing this module builds the parser, so it is imported only when there is text to read.
"""

import re
from collections.abc import Mapping
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput

from paceline.errors import UsageError
from paceline.space.expressions import (
    FUNCTIONS,
    Constant,
    Expression,
    Lookup,
    Operation,
    compare,
    is_among,
    number_of,
    parameter_named,
)
from paceline.space.parameters import Choice, Parameter, as_number

MAX_LENGTH = 20_000
MAX_DEPTH = 50

_PARSER = Lark(
    r"""
    ?either: each (("||" | "|" | "or") each)*
    ?each: negation (("&&" | "&" | "and") negation)*
    ?negation: ("!" | "not") negation -> opposite | comparison
    ?comparison: sum COMPARISON sum | sum
        | sum "in" items -> among | sum "not" "in" items -> not_among | sum "%in%" items -> r_among
    items: ("c" "(" | "(") _list ")" | "{" _list "}" | "[" _list "]" | STRING | NUMBER
    _list: sum ("," sum)* ","?
    ?sum: sum (PLUS | MINUS) product -> arithmetic | product
    ?product: product TIMES remainder -> arithmetic | remainder
    ?remainder: remainder MODULO signed -> arithmetic | signed
    ?signed: MINUS signed -> negative | power
    ?power: atom POWER signed -> arithmetic | atom
    ?atom: NUMBER | STRING | NAME | QUOTED_NAME | NAME "(" _list ")" -> call | "(" either ")"

    COMPARISON: "==" | "!=" | "<=" | ">=" | "<" | ">"
    PLUS: "+"
    MINUS: "-"
    TIMES: /\*(?!\*)|\//
    MODULO: "%%"
    POWER: "^" | "**"
    NUMBER: /(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?L?/
    STRING: /"[^"]*"|'[^']*'/
    NAME: /[^\W\d][\w.]*/
    QUOTED_NAME: /`[^`]+`/
    %ignore /\s+/
    """,
    start="either",
    parser="lalr",
)
_TRUTHS = {"TRUE": True, "True": True, "FALSE": False, "False": False}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_Node = Tree[Token] | Token


def parse_expression(text: str, parameters: Mapping[str, Parameter]) -> Expression:
    """Read an expression over `parameters`, or raise UsageError."""
    if len(text) > MAX_LENGTH:
        raise UsageError(f"an expression may have at most {MAX_LENGTH} characters")
    quoted = _quote_odd_names(text, parameters)
    try:
        tree = _PARSER.parse(quoted)
    except UnexpectedInput as error:
        ended = getattr(getattr(error, "token", None), "type", "") == "$END"
        cause = "it ends too soon" if ended else f"unexpected '{quoted[error.pos_in_stream :]}'"
        raise UsageError(f"cannot read '{text}': {cause}") from None
    return _Builder(parameters).build(tree, 0)


def _quote_odd_names(text: str, parameters: Mapping[str, Parameter]) -> str:
    """Put names such as var-decay in backquotes, so that they are not read as arithmetic."""
    odd = [name for name in parameters if name in text and not name.isidentifier()]
    if not odd:
        return text
    names = "|".join(map(re.escape, sorted(odd, key=len, reverse=True)))
    pattern = rf""""[^"]*"|'[^']*'|`[^`]*`|(?<![\w.])({names})(?![\w.])"""
    return re.sub(pattern, lambda match: f"`{match[1]}`" if match[1] else match[0], text)


class _Builder:
    """Turns a parse tree into an expression, checking each name and value on the way."""

    def __init__(self, parameters: Mapping[str, Parameter]) -> None:
        self.parameters = parameters

    def build(self, node: _Node, depth: int) -> Expression:
        """A number or a truth value."""
        if depth > MAX_DEPTH:
            raise UsageError(f"an expression may be nested at most {MAX_DEPTH} deep")
        if isinstance(node, Token):
            return self.leaf(node)
        match node.data, node.children:
            case "comparison", [left, symbol, right]:
                return self.comparison(left, str(symbol), right, depth + 1)
            case "among", [left, Tree(children=items)]:
                return self.among(left, items, depth + 1)
            case "not_among", [left, Tree(children=items)]:
                return Operation("not", (self.among(left, items, depth + 1),))
            case "r_among", [left, Tree(children=items)]:  # in R, NA %in% c(1, 2) is FALSE
                return Operation("is.true", (self.among(left, items, depth + 1),))
            case "call", [name, *arguments]:
                return self.call(str(name), arguments, depth + 1)
            case "arithmetic", [left, symbol, right]:
                return self.operation(str(symbol).replace("**", "^"), [left, right], depth + 1)
            case "negative", [_, operand]:
                return Operation("-", (Constant(0), self.build(operand, depth + 1)))
        logic = {"either": "or", "each": "and", "opposite": "not"}[node.data]
        return self.operation(logic, node.children, depth + 1)

    def operation(self, symbol: str, operands: list[_Node], depth: int) -> Operation:
        return Operation(symbol, tuple(self.build(operand, depth) for operand in operands))

    def leaf(self, token: Token) -> Expression:
        if parameter := self.parameter(token):
            return number_of(parameter)
        if (number := as_number(self.constant(token))) is not None:
            return Constant(number)
        if token.type in ("STRING", "NUMBER"):
            raise UsageError(f"{token} is used as a number, but is not a finite one")
        return number_of(parameter_named(token.strip("`"), self.parameters))

    def parameter(self, node: _Node) -> Parameter | None:
        if isinstance(node, Token) and node.type in ("NAME", "QUOTED_NAME"):
            return self.parameters.get(node.strip("`"))
        return None

    def constant(self, node: _Node) -> Any:
        """What a node spells out, if anything. A word that names no parameter is text."""
        match node:
            case Token(type="NUMBER"):
                return as_number(node.removesuffix("L"))
            case Token(type="STRING"):
                return str(node[1:-1])
            case Token(type="NAME") if node not in self.parameters:
                return _TRUTHS.get(node, str(node))
            case Tree(data="negative", children=[_, Token(type="NUMBER") as number]):
                return as_number("-" + number.removesuffix("L"))
        return None

    def comparison(self, left: _Node, symbol: str, right: _Node, depth: int) -> Expression:
        first, second = self.parameter(left), self.parameter(right)
        if first and (value := self.constant(right)) is not None:
            return compare(first, symbol, value)
        if second and (value := self.constant(left)) is not None:
            return compare(second, _MIRRORED[symbol], value)
        if isinstance(first, Choice) and isinstance(second, Choice):
            if symbol in ("==", "!="):
                return Operation(symbol, (_comparable(first), _comparable(second)))
            if first.choices == second.choices and None in map(as_number, first.choices):
                ranks = Lookup(first.name, first.index), Lookup(second.name, second.index)
                return Operation(symbol, ranks)
        return self.operation(symbol, [left, right], depth)

    def among(self, left: _Node, items: list[_Node], depth: int) -> Expression:
        values = [self.constant(item) for item in items]
        if (parameter := self.parameter(left)) and None not in values:
            return is_among(parameter, values)
        return Operation("or", tuple(self.comparison(left, "==", item, depth) for item in items))

    def call(self, name: str, arguments: list[_Node], depth: int) -> Expression:
        if name not in FUNCTIONS and name not in ("is.na", "as.numeric"):
            known = ", ".join([*FUNCTIONS, "as.numeric", "is.na"])
            raise UsageError(f"the function '{name}' is not supported; these are: {known}")
        if (len(arguments) > 1) != (name in ("min", "max")):
            wanted = "two or more arguments" if len(arguments) == 1 else "one argument"
            raise UsageError(f"the function '{name}' takes {wanted}")
        if name == "as.numeric":
            return self.build(arguments[0], depth)
        if name == "is.na" and (parameter := self.parameter(arguments[0])):
            return Operation(name, (Lookup(parameter.name),))
        return self.operation(name, arguments, depth)


def _comparable(parameter: Choice) -> Lookup:
    """Its choices in a form in which "1" equals "1.0"."""
    numbers = {choice: as_number(choice) for choice in parameter.choices}
    table = {choice: choice if number is None else number for choice, number in numbers.items()}
    return Lookup(parameter.name, table)
