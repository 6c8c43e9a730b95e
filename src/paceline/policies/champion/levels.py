"""Configs as vectors, in which the defaults are zero and each change has columns of its own."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from paceline.records import Effect, Value
from paceline.space import Categorical, Space
from paceline.space.parameters import Choice, Parameter, as_number

Floats = NDArray[np.float64]

_GRID = np.linspace(0.0, 1.0, 6)
_LARGEST_WEIGHT = 5.0
_NEAR_DEFAULT = 0.08  # on the unit scale: a level this close to the default would add nothing
_SWITCH_WORDS = dict.fromkeys(("off", "false", "no", "none", "never"), -math.inf)
_SWITCH_WORDS |= dict.fromkeys(("on", "true", "yes", "always"), math.inf)


@dataclass(frozen=True, slots=True)
class _Block:
    """One parameter's levels, which are the values worth telling apart, and its columns."""

    parameter: Parameter
    values: list[Value]  # all but the default
    columns: slice
    # Ordered parameters only: the stretch of the unit scale from each level's inner neighbour to it
    starts: Floats | None
    ends: Floats
    height: float

    def encode(self, value: Value) -> Floats:
        """A category has a column to itself. An ordered value climbs the steps from the default."""
        if self.starts is None:
            return np.array([value == level for level in self.values], np.float64)
        climbed = (self.parameter.to_unit(value) - self.starts) / (self.ends - self.starts)
        return np.clip(climbed, 0.0, 1.0) * self.height


class Levels:
    """There is a column for each level of each parameter, apart from its default."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self._blocks: dict[str, _Block] = {}
        self.moves: list[tuple[str, Value]] = []
        """The parameter and level of each column."""
        for name, parameter in space.parameters.items():
            if (block := _block(parameter, len(self.moves))).values:
                self._blocks[name] = block
                self.moves += [(name, value) for value in block.values]
        blocks = self._blocks.values()
        self.names = list(self._blocks)
        self.size = len(self.moves)
        self.owners = np.repeat(np.arange(len(blocks)), [len(block.values) for block in blocks])
        """For each column, the place of its parameter in `names`."""
        self.heights = np.array([block.height for block in blocks])[self.owners]
        self.sides = np.array([_side(space.parameters[name], value) for name, value in self.moves])
        """For each column, -1 if it turns its parameter down or off, 1 if up or on, and else 0."""
        self._codes: dict[tuple[str, Value], tuple[slice, Floats]] = {}
        self._move_rows: Floats | None = None

    def encode(self, config: Mapping[str, Value]) -> Floats:
        row = np.zeros(self.size)
        for name, value in config.items():
            if (block := self._blocks.get(name)) and value != block.parameter.default:
                columns, code = self._codes.get((name, value)) or self._code(block, value)
                row[columns] = code
        return row

    def _code(self, block: _Block, value: Value) -> tuple[slice, Floats]:
        # A table may spell a value otherwise than its space does.
        found = block.parameter.find(value)
        code = block.columns, block.encode(block.parameter.default if found is None else found)
        if len(self._codes) < 16 * self.size:
            self._codes[block.parameter.name, value] = code
        return code

    @property
    def move_rows(self) -> Floats:
        """Row i is the config that differs from the defaults by move i alone."""
        if self._move_rows is None:
            rows = [self.encode({name: value}) for name, value in self.moves]
            self._move_rows = np.array(rows).reshape(self.size, self.size)
        return self._move_rows

    def effects(self, weights: Floats) -> list[Effect]:
        """What each move adds to log time under a linear model with these weights."""
        sums = (self.move_rows @ weights).tolist()
        return [(name, value, total) for (name, value), total in zip(self.moves, sums, strict=True)]

    def weights(self, effects: Iterable[Effect]) -> Floats:
        """The inverse of `effects`. What does not fit this space is left aside."""
        given: dict[str, dict[Value, float]] = {}
        for name, value, effect in effects:
            if (block := self._blocks.get(name)) and block.parameter.find(value) is not None:
                given.setdefault(name, {})[value] = effect
        weights = np.zeros(self.size)
        for name, of_value in given.items():
            block = self._blocks[name]
            rows = np.array([self.encode({name: value})[block.columns] for value in of_value])
            weights[block.columns] = np.linalg.lstsq(rows, list(of_value.values()))[0]
        # Two values that nearly coincide would otherwise get weights of any size.
        return np.clip(weights, -_LARGEST_WEIGHT, _LARGEST_WEIGHT)


def _block(parameter: Parameter, first_column: int) -> _Block:
    values = [value for value in _levels(parameter) if value != parameter.default]
    columns = slice(first_column, first_column + len(values))
    if isinstance(parameter, Categorical) or not values:
        return _Block(parameter, values, columns, None, np.zeros(0), 1.0)
    home = parameter.to_unit(parameter.default)
    ends = np.array([parameter.to_unit(value) for value in values])
    below, above = ends[ends < home], ends[ends > home]
    starts = np.concatenate([np.append(below, home)[1:], np.append(home, above)[:-1]])
    # One step then counts for less than a change of category, and the far end of a range for more.
    return _Block(parameter, values, columns, starts, ends, max(len(below), len(above)) ** -0.25)


def _side(parameter: Parameter, value: Value) -> int:
    if not isinstance(parameter, Categorical):
        return int(np.sign(parameter.to_unit(value) - parameter.to_unit(parameter.default)))
    new, old = (_SWITCH_WORDS.get(str(v).lower(), as_number(v)) for v in (value, parameter.default))
    if new is not None and old is not None:
        return (new > old) - (new < old)
    # Any other word, such as "auto", lies between off and on.
    return (new == math.inf or old == -math.inf) - (new == -math.inf or old == math.inf)


def _levels(parameter: Parameter) -> Sequence[Value]:
    """In ascending order, if there is one."""
    if isinstance(parameter, Categorical) or parameter.size <= len(_GRID) + 2:
        return parameter.values()
    home = parameter.to_unit(parameter.default)
    near = 0.0 if isinstance(parameter, Choice) else _NEAR_DEFAULT
    return list({parameter.from_unit(unit): 0 for unit in _GRID if abs(unit - home) > near})
