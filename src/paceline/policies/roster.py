"""What every policy needs: a seeded generator, barred configs, and entries that fill the cores."""

from collections.abc import Iterable, Sequence
from itertools import cycle, islice

import numpy as np

from paceline.policies.base import Rules, State
from paceline.records import Config, Ending, Entry, Race, config_key

SEEDS = 1 << 30  # every solver takes a seed below this
# Keeps the state bounded. A space in which so many configs get barred is too large for one of the
# oldest to be drawn again.
MAX_BARRED = 512
DRAWS = (2, 16, 128)  # for each config wanted, in successive tries, before a space counts as spent


class Roster:
    """Knows which configs may race, finds new ones, and keeps them in a policy's state."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.rng = np.random.default_rng(rules.seed)
        self._barred: dict[object, Config] = {}

    def allows(self, config: Config) -> bool:
        return self.allows_key(config_key(config))

    def allows_key(self, key: object) -> bool:
        return key not in self._barred

    def bar_void_runs(self, race: Race) -> None:
        self._bar(run.entry.config for run in race.runs if run.ending is Ending.VOID)

    def fresh(self, count: int, taken: Iterable[Config] = ()) -> list[Config]:
        """Distinct random configs, neither taken nor barred: fewer if the space runs out."""
        used = {*self._barred, *map(config_key, taken)}
        count = int(min(count, self.rules.space.size - len(used)))
        found: dict[object, Config] = {}
        for draws in DRAWS:
            if len(found) >= count:
                break
            sample = self.rules.space.sample(self.rng, draws * count)
            found |= {key: config for config in sample if (key := config_key(config)) not in used}
        return list(found.values())[:count]

    def entries(self, configs: Sequence[Config]) -> list[Entry]:
        """An entry for each place in a race. Spare places repeat the configs under other seeds."""
        configs = configs or [self.rules.space.default]
        return [
            Entry(config, (self.rules.seed + place // len(configs)) % SEEDS, self.rules.threads)
            for place, config in enumerate(islice(cycle(configs), self.rules.width))
        ]

    def revive(self, stored: Iterable[Config]) -> dict[int, Config]:
        """By position, the stored configs that may race in today's space, without repeats.

        Configs are stored as `space.changes(config)`, so that they outlive an edit of the space.
        """
        first: dict[object, tuple[int, Config]] = {}
        for position, changes in enumerate(stored):
            config = self.rules.space.repair(changes)
            if config is not None and self.allows(config):
                first.setdefault(config_key(config), (position, config))
        return dict(first.values())

    def state(self) -> State:
        generator = dict(self.rng.bit_generator.state)
        return {
            # As text, because JSON readers need not take 128-bit integers.
            "rng": generator | {"state": {k: str(v) for k, v in generator["state"].items()}},
            "barred": [self.rules.space.changes(config) for config in self._barred.values()],
        }

    def restore(self, state: State) -> None:
        words = {name: int(word) for name, word in state["rng"]["state"].items()}
        self.rng.bit_generator.state = state["rng"] | {"state": words}
        self._barred = {}
        self._bar(self.revive(state["barred"]).values())

    def _bar(self, configs: Iterable[Config]) -> None:
        for config in configs:
            if config != self.rules.space.default:
                self._barred[config_key(config)] = config
            if len(self._barred) > MAX_BARRED:
                del self._barred[next(iter(self._barred))]


def standings(race: Race, pool: Sequence[Config]) -> tuple[list[int], list[int]]:
    """The positions in `pool` of the configs that won a race, and of those that lost it.

    A config wins if any of its runs does. A run that was lost with its machine counts as neither.
    """
    won = {config_key(race.runs[winner].entry.config) for winner in race.winners}
    ran = {config_key(run.entry.config) for run in race.runs if run.ending is not Ending.LOST}
    keys = [config_key(config) for config in pool]
    return (
        [position for position, key in enumerate(keys) if key in won],
        [position for position, key in enumerate(keys) if key in ran and key not in won],
    )
