"""Drawing new configs around the elites."""

from collections.abc import Sequence

import numpy as np

from paceline.records import Config, Value, config_key
from paceline.space import Categorical, Parameter, Space

FULL_WIDTH = 0.5  # of the normal around a parent's value, as a share of the range
LEAST_WIDTH = 1e-4
MAX_MISSES = 200  # draws in a row that give nothing new, after which the space has run out


class Breeder:
    """Gives each config at most once."""

    def __init__(self, space: Space, rng: np.random.Generator) -> None:
        self._space, self._rng = space, rng
        self.dimension = max(1, sum(each.size > 1 for each in space.parameters.values()))
        self._seen: set[object] = set()
        self._width = FULL_WIDTH
        self._loyalty = 0.0  # the chance that a category is inherited, not drawn

    def is_new(self, config: Config) -> bool:
        """Whether the config has not been met before. From now on, it has."""
        known = len(self._seen)
        self._seen.add(config_key(config))
        return len(self._seen) > known

    def narrow(self, brood: int, progress: float) -> None:
        """Close in on the elites, as `progress` goes from 0 to 1."""
        self._width = max(LEAST_WIDTH, self._width * max(brood, 1) ** (-1 / self.dimension))
        # With the ceiling, most children still differ from their parent in some category.
        ceiling = 0.2 ** (1 / self.dimension)
        self._loyalty = min(ceiling, self._loyalty + (1 - self._loyalty) * progress)

    def breed(self, elites: Sequence[Config], count: int) -> list[Config]:
        """Up to `count` new configs: uniform without elites, else each around one of them."""
        weights = np.arange(len(elites), 0, -1)
        children: list[Config] = []
        misses = 0
        while len(children) < count and misses < MAX_MISSES:
            if elites and misses < MAX_MISSES // 2:
                parent = elites[self._rng.choice(len(elites), p=weights / weights.sum())]
                child = self._child(parent)
            else:
                child = self._space.sample(self._rng, 1)[0]
            if child is not None and self.is_new(child):
                children.append(child)
                misses = 0
                continue
            misses += 1
            if child is not None and misses > 2:  # the children have collapsed onto one another
                self._width = min(FULL_WIDTH, self._width * 1.5)
                self._loyalty *= 0.9
        return children

    def _child(self, parent: Config) -> Config | None:
        parameters = self._space.parameters.values()
        values = {each.name: self._near(each, parent.get(each.name)) for each in parameters}
        return self._space.repair(values)

    def _near(self, parameter: Parameter, value: Value | None) -> Value:
        if value is None:
            return parameter.from_unit(self._rng.random())
        if isinstance(parameter, Categorical):
            is_loyal = self._rng.random() < self._loyalty
            return value if is_loyal else parameter.from_unit(self._rng.random())
        centre = parameter.to_unit(parameter.parse(value))
        while not 0 <= (unit := self._rng.normal(centre, self._width)) <= 1:
            pass
        return parameter.from_unit(unit)
