"""The four kinds of parameter."""

from __future__ import annotations

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, Self

import numpy as np

from paceline.errors import UsageError
from paceline.records import Value

STEP = 0.2  # the standard deviation of a step to a neighbour, as a share of the range


def as_number(value: Any) -> int | float | None:
    """The finite number that a value is or spells, if any. Whole numbers stay exact."""
    with suppress(ValueError, TypeError, OverflowError):
        number = float(value)
        if math.isfinite(number):
            exact = isinstance(value, int) or str(value).strip().lstrip("+-").isdigit()
            return int(value) if exact else number
    return None


class Parameter(ABC):
    """A name, the values that it may take, and its default."""

    name: str
    default: Value
    size: float  # how many values it has
    switch: str | None = None  # what precedes its value on a command line, if its file says so

    @abstractmethod
    def contains(self, value: object) -> bool:
        """Whether this is one of its values, exactly as a config holds it."""

    @abstractmethod
    def find(self, value: object) -> Value | None:
        """The value that is meant, however it is spelled: "3" for 3, or True for "true"."""

    @abstractmethod
    def to_unit(self, value: Any) -> float:
        """The value's place in [0, 1]. Discrete values sit in the middles of their cells."""

    @abstractmethod
    def from_unit(self, unit: float) -> Value:
        """The value at a place in [0, 1]. A place beyond either end gives that end."""

    @abstractmethod
    def values(self) -> Sequence[Value]:
        """Every value. Only for a parameter of finite size."""

    @abstractmethod
    def pinned(self, value: object) -> Self:
        """A copy that has only this value."""

    @property
    @abstractmethod
    def domain(self) -> str:
        """Its values, in words."""

    def parse(self, value: object) -> Value:
        """As `find`, but a value outside the domain is an error."""
        found = self.find(value)
        if found is None:
            raise UsageError(f"'{self.name}' cannot be {value}, which is outside {self.domain}")
        return found

    def code(self, value: Value) -> float:
        """The number that stands for the value in `Space.encode`."""
        return self.to_unit(value)

    def neighbour(self, value: Value, rng: np.random.Generator) -> Value:
        """A nearby value, which differs unless the parameter has only one."""
        unit, step = self.to_unit(value), rng.normal(0.0, STEP)
        # The doubling leaves a wide cell, and the change of sign leaves an end of the range.
        for factor in (1, -1, 2, -2, 4, -4, 16, -16, 1e9, -1e9):
            if (other := self.from_unit(unit + factor * step)) != value:
                return other
        return value

    def with_default(self, value: object) -> Self:
        changed = copy.copy(self)
        changed.default = self.parse(value)
        return changed

    def renamed(self, name: str) -> Self:
        changed = copy.copy(self)
        changed.name = name
        return changed

    def _set_default(self, default: object) -> None:
        found = self.find(default)
        if found is None:
            raise UsageError(f"'{self.name}' has default {default}, outside {self.domain}")
        self.default = found

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}, default {self.default!r} in {self.domain}>"


class Choice(Parameter):
    """One of a list of values. Without a default, it is the first."""

    def __init__(self, name: str, choices: Iterable[Value], default: Value | None = None) -> None:
        self.name = name
        self._set_choices(tuple(choices))
        if isinstance(choices, str) or not self.choices:
            raise UsageError(f"'{name}' needs a list of one or more choices")
        if len(self.index) < len(self.choices):
            raise UsageError(f"'{name}' has the same value twice in {self.domain}")
        self._set_default(self.choices[0] if default is None else default)

    def _set_choices(self, choices: tuple[Value, ...]) -> None:
        if not all(isinstance(choice, Value) for choice in choices):
            raise UsageError(f"the choices of '{self.name}' must be text, numbers or booleans")
        self.choices, self.size = choices, len(choices)
        self.index: dict[object, int] = {choice: place for place, choice in enumerate(choices)}

    def contains(self, value: object) -> bool:
        return value in self.index

    def find(self, value: object) -> Value | None:
        if isinstance(value, Value) and value in self.index:
            return self.choices[self.index[value]]
        text, number = str(value).strip().lower(), as_number(value)
        for choice in self.choices:
            if str(choice).lower() == text or (number is not None and as_number(choice) == number):
                return choice
        return None

    def to_unit(self, value: Value) -> float:
        return (self.index[value] + 0.5) / self.size

    def from_unit(self, unit: float) -> Value:
        return self.choices[0 if unit <= 0 else -1 if unit >= 1 else int(unit * self.size)]

    def values(self) -> Sequence[Value]:
        return self.choices

    def pinned(self, value: object) -> Self:
        changed = self.with_default(value)
        changed._set_choices((changed.default,))
        return changed

    @property
    def domain(self) -> str:
        return f"its choices {{{', '.join(map(str, self.choices))}}}"


class Categorical(Choice):
    """Choices in no order."""

    def code(self, value: Value) -> float:
        return self.index[value]

    def neighbour(self, value: Value, rng: np.random.Generator) -> Value:
        count = len(self.choices)
        return self.choices[(self.index[value] + 1 + int(rng.random() * (count - 1))) % count]


class Ordinal(Choice):
    """Choices in order, such as low, medium, high."""


class Range(Parameter):
    """A number from `low` to `high`, both included. Without a default, it is the middle."""

    _margin: float  # how far the scale reaches beyond each end

    def __init__(
        self, name: str, low: Value, high: Value, default: Value | None = None, log: bool = False
    ) -> None:
        self.name, self.log = name, log
        first, last = self._cast(low), self._cast(high)
        if first is None or last is None or first > last or math.isinf(float(last) - first):
            kind = "whole" if self._margin else "finite"
            raise UsageError(
                f"'{name}' has range [{low}, {high}]; give two {kind} numbers, the lower first"
            )
        if log and first <= 0:
            raise UsageError(f"'{name}' is on a log scale, so its range must start above 0")
        self._set_range(first, last)
        self._set_default(self.from_unit(0.5) if default is None else default)

    def _set_range(self, low: float, high: float) -> None:
        self.low, self.high = low, high
        self.size = high - low + 1 if self._margin else math.inf if low < high else 1
        start, end = low - self._margin, high + self._margin
        if self.log:
            start, end = math.log(start), math.log(end)
        self._start, self._width = start, end - start

    @abstractmethod
    def _cast(self, value: object) -> float | None:
        """The value as this kind of number, if it is one."""

    def find(self, value: Any) -> Value | None:
        number = value if type(value) is type(self.low) else self._cast(value)
        return number if number is not None and self.low <= number <= self.high else None

    def to_unit(self, value: float) -> float:
        if not self._width:
            return 0.5
        return ((math.log(value) if self.log else value) - self._start) / self._width

    def pinned(self, value: object) -> Self:
        changed = self.with_default(value)
        assert not isinstance(changed.default, str)
        changed._set_range(changed.default, changed.default)
        return changed

    def values(self) -> Sequence[Value]:
        return range(int(self.low), int(self.high) + 1) if self._margin else (self.low,)

    @property
    def domain(self) -> str:
        return f"its range {'of whole numbers ' * bool(self._margin)}[{self.low}, {self.high}]"


class Integer(Range):
    """A whole number."""

    _margin = 0.5  # so that the ends are drawn as often as their neighbours

    def _cast(self, value: object) -> int | None:
        number = as_number(value)
        return int(number) if number is not None and number == int(number) else None

    def contains(self, value: object) -> bool:
        return type(value) is int and self.low <= value <= self.high

    def from_unit(self, unit: float) -> float:
        if not 0 < unit < 1:
            return self.high if unit >= 1 else self.low
        place = self._start + unit * self._width
        value = round(math.exp(place) if self.log else place)
        return self.low if value < self.low else self.high if value > self.high else value


class Real(Range):
    """A real number."""

    _margin = 0.0
    digits: int | None = None  # the decimal places of drawn values, if its file limits them

    def _cast(self, value: object) -> float | None:
        number = as_number(value)
        return None if number is None else float(number)

    def contains(self, value: object) -> bool:
        return isinstance(value, float | int) and self.low <= value <= self.high

    def from_unit(self, unit: float) -> float:
        if not 0 < unit < 1:
            return self.high if unit >= 1 else self.low
        place = self._start + float(unit) * self._width
        value = math.exp(place) if self.log else place
        if self.digits is not None:
            value = round(value, self.digits)
        return self.low if value < self.low else self.high if value > self.high else value
