"""The names of a model's rows or columns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

_SEPARATOR = "\0"


@dataclass(frozen=True)
class Names:
    """Names packed into one string, so that a million of them pickle as one copy.

    A model that has no names gets the ones that HiGHS would write: ``c0, c1, ...`` or ``r0, ...``.
    """

    prefix: str
    count: int
    packed: str = ""

    @classmethod
    def of(cls, names: Sequence[str], prefix: str, count: int) -> Self:
        """The given names, unless some are missing or repeated and so identify nothing."""
        usable = len(set(names)) == count and all(names)
        return cls(prefix, count, _SEPARATOR.join(names) if usable else "")

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[str]:
        if self.packed:
            return iter(self.packed.split(_SEPARATOR))
        return (f"{self.prefix}{position}" for position in range(self.count))

    def at(self, position: int) -> str:
        return list(self)[position]


class ByName(Mapping[str, float]):
    """An array seen through its names. A caller who never looks pays nothing for them."""

    def __init__(self, names: Names, numbers: NDArray[Any]) -> None:
        self._names = names
        self._numbers = numbers

    @cached_property
    def _dict(self) -> dict[str, float]:
        numbers = np.asarray(self._numbers, dtype=float) + 0.0  # turns -0.0 into 0.0
        return dict(zip(self._names, numbers.tolist(), strict=True))

    def __getitem__(self, name: str) -> float:
        return self._dict[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._dict)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return repr(self._dict)
