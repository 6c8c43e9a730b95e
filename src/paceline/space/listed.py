"""The space of a recorded table, in which only the recorded configs exist."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from paceline.errors import UsageError
from paceline.records import Config, Value, config_key
from paceline.space.parameters import Categorical, Ordinal, Parameter, as_number
from paceline.space.space import Space

if TYPE_CHECKING:
    from numpy.typing import NDArray

_INACTIVE = -2.0  # at least 1 away from every code


class ListedSpace(Space):
    """A space whose valid configs are listed. Every move lands on the nearest listed config.

    The kinds and scales of the parameters come from `space`, or else from the values. The
    distance between configs is the sum over parameters, each counting for at most 1.
    """

    def __init__(
        self, configs: Iterable[Config], default: Config, space: Space | None = None
    ) -> None:
        unique = {config_key(config): dict(config) for config in configs}
        if config_key(default) not in unique:
            raise UsageError(f"the default config {default} is not among the listed ones")
        self.configs = list(unique.values())
        self._rows = {key: row for row, key in enumerate(unique)}
        parameters = _infer(self.configs) if space is None else space.parameters.values()
        super().__init__(
            each.with_default(default[each.name]) if each.name in default else each
            for each in parameters
        )
        self._default = dict(default)
        self.size = len(self.configs)
        self._codes = self._coded(self.configs).T.copy()  # a row a parameter, for quick sums

    def encode(self, configs: Sequence[Mapping[str, Value]]) -> NDArray[np.float64]:
        # A table may spell a value otherwise than its space does, such as 1 for "1".
        return super().encode([self._known(config) for config in configs])

    def _coded(self, configs: Sequence[Mapping[str, Value]]) -> NDArray[np.float32]:
        codes = self.encode(configs)
        return np.where(np.isnan(codes), _INACTIVE, codes).astype(np.float32)

    def _distances(self, values: Mapping[str, Value]) -> NDArray[np.float32]:
        gaps = np.abs(self._codes - self._coded([values]).T)
        distances: NDArray[np.float32] = np.minimum(gaps, 1, out=gaps).sum(axis=0)
        return distances

    def _nearest(self, distances: NDArray[np.float32], rng: np.random.Generator) -> Config:
        ties = np.flatnonzero(distances <= distances.min() + 1e-6)
        return dict(self.configs[ties[rng.integers(len(ties))]])

    def is_valid(self, config: Mapping[str, Value]) -> bool:
        return config_key(dict(config)) in self._rows

    def changes(self, config: Mapping[str, Value]) -> Config:
        """As for any space, but the whole config if its changes alone would mean another."""
        default = self._default
        changes = {name: value for name, value in config.items() if default.get(name) != value}
        return changes if self.repair(changes) == config else dict(config)

    def repair(self, values: Mapping[str, object]) -> Config:
        """The listed config nearest to the defaults with these values."""
        given = {name: value for name, value in values.items() if isinstance(value, Value)}
        for guess in (given, self._default | given):
            if (row := self._rows.get(config_key(guess))) is not None:
                return dict(self.configs[row])
        return dict(self.configs[self._distances(self._default | self._known(given)).argmin()])

    def sample(self, rng: np.random.Generator, count: int) -> list[Config]:
        return [dict(self.configs[row]) for row in rng.integers(len(self.configs), size=count)]

    def mutate(self, config: Config, rng: np.random.Generator, changes: int = 1) -> Config:
        distances = self._distances(super().mutate(self._known(config), rng, changes))
        if (row := self._rows.get(config_key(config))) is not None:
            distances[row] = np.inf
        return self._nearest(distances, rng)

    def crossover(self, first: Config, second: Config, rng: np.random.Generator) -> Config:
        names = list(self.parameters)
        parents = [(first, second)[pick] for pick in rng.integers(2, size=len(names))]
        genes = {
            name: each[name] for name, each in zip(names, parents, strict=True) if name in each
        }
        return self._nearest(self._distances(genes), rng)

    def _complete(self, values: Mapping[str, Value]) -> Config:
        return dict(values)  # the list alone says what is active

    def pin(self, values: Mapping[str, object]) -> Space:
        wanted = super().pin(values).default
        kept = [
            config
            for config in self.configs
            if all(self._known(config).get(name) == wanted[name] for name in values)
        ]
        if not kept:
            raise UsageError(f"no listed config has the values {dict(values)}")
        return ListedSpace(kept, kept[0], self).with_defaults(self._known(self._default) | wanted)

    def with_defaults(self, values: Mapping[str, object]) -> Space:
        return ListedSpace(self.configs, self.repair(values), self)

    def without(self, names: Iterable[str]) -> Space:
        gone = set(names)
        default, *configs = [
            {name: value for name, value in config.items() if name not in gone}
            for config in (self._default, *self.configs)
        ]
        return ListedSpace(configs, default, super().without(gone))


def _infer(configs: Sequence[Config]) -> list[Parameter]:
    """A column of numbers is ordinal, and any other is categorical."""
    columns: dict[str, dict[Value, None]] = {}
    for config in configs:
        for name, value in config.items():
            columns.setdefault(name, {})[value] = None
    return [
        Categorical(name, values)
        if None in map(as_number, values)
        else Ordinal(name, sorted(values, key=float))
        for name, values in columns.items()
    ]
