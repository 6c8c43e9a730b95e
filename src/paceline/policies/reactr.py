"""ReACTR: a pool larger than a race, ranked by TrueSkill-style ratings, that breeds its best."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from paceline.errors import UsageError
from paceline.policies.base import Rules, State
from paceline.policies.roster import Roster, standings
from paceline.records import Config, Entry, Race

# In units of a new config's uncertainty, with TrueSkill's usual proportions.
NOISE = 0.5  # of one performance
DRIFT = 0.01  # of a skill between two races
LEADERS = 2  # race every time, if that leaves a place for another
PARENTS = 5  # at most, and only from the upper half


@dataclass(slots=True)
class Rated:
    """A config, and a Gaussian belief about its skill."""

    config: Config
    mean: float = 0.0
    variance: float = 1.0

    def beat(self, loser: "Rated") -> None:
        """Update both beliefs by matching the moments of their truncated difference."""
        self.variance += DRIFT**2
        loser.variance += DRIFT**2
        spread = math.sqrt(2 * NOISE**2 + self.variance + loser.variance)
        lead = (self.mean - loser.mean) / spread
        surprise = math.sqrt(2 / math.pi) * math.exp(-(lead**2) / 2) / math.erfc(-lead / 2**0.5)
        for rated, sign in ((self, 1), (loser, -1)):
            rated.mean += sign * surprise * rated.variance / spread
            rated.variance *= 1 - surprise * (surprise + lead) * rated.variance / spread**2


class Reactr:
    """Races the leaders of a pool against others drawn from it at random.

    The pool holds `size` configs, or twice as many as a race if that is more.

    A config leaves when it is in the lower half and its rating's standard deviation has fallen to
    the share `certainty` of a newcomer's. Its successor is random with probability `explore`, and
    otherwise a child of two of the best, with the share `mutation` of its parameters changed.
    """

    def __init__(
        self,
        rules: Rules,
        size: int = 6,
        certainty: float = 0.75,
        explore: float = 0.25,
        mutation: float = 0.1,
    ) -> None:
        if size < 2 or not all(0 <= share <= 1 for share in (certainty, explore, mutation)):
            raise UsageError(
                "reactr needs a size of at least 2, and certainty, explore and mutation in [0, 1]"
            )
        self._rules, self._roster = rules, Roster(rules)
        self._size = max(size, 2 * rules.width)
        self._certainty, self._explore, self._mutation = certainty, explore, mutation
        self.pool = [Rated(rules.space.default)]
        """The best first."""
        self._fill()

    @property
    def champion(self) -> Config:
        return self.pool[0].config

    def pick(self, features: Mapping[str, float]) -> list[Entry]:
        leaders = max(1, min(LEADERS, self._rules.width - 1))
        others = self._configs()[leaders:]
        drawn = self._roster.rng.permutation(len(others))[: self._rules.width - leaders]
        return self._roster.entries(self._configs()[:leaders] + [others[p] for p in sorted(drawn)])

    def learn(self, race: Race) -> None:
        self._roster.bar_void_runs(race)
        winners, losers = standings(race, self._configs())
        for winner in winners:
            for loser in losers:
                self.pool[winner].beat(self.pool[loser])
        self.pool = [rated for rated in self.pool if self._roster.allows(rated.config)]
        self._fill()
        for place in range(len(self.pool) // 2, len(self.pool)):
            if self.pool[place].variance <= self._certainty**2 and (heir := self._successor()):
                self.pool[place] = Rated(heir[0])
        self._rank()

    def _successor(self) -> list[Config]:
        """A config that is not in the pool, or none if the space has run out."""
        space, rng, configs = self._rules.space, self._roster.rng, self._configs()
        if len(configs) > 1 and rng.random() >= self._explore:
            mother, father = rng.choice(np.clip(len(configs) // 2, 2, PARENTS), 2, replace=False)
            child = space.crossover(configs[mother], configs[father], rng)
            if changes := int(rng.binomial(len(child), self._mutation)):
                child = space.mutate(child, rng, changes)
            if child not in configs and self._roster.allows(child):
                return [child]
        return self._roster.fresh(1, taken=configs)

    def _configs(self) -> list[Config]:
        return [rated.config for rated in self.pool]

    def _fill(self) -> None:
        self.pool += map(Rated, self._roster.fresh(self._size - len(self.pool), self._configs()))
        self.pool = self.pool or [Rated(self._rules.space.default)]
        self._rank()

    def _rank(self) -> None:
        self.pool.sort(key=lambda rated: -rated.mean)

    def state(self) -> State:
        return self._roster.state() | {
            "pool": [self._rules.space.changes(rated.config) for rated in self.pool],
            "ratings": [[rated.mean, rated.variance] for rated in self.pool],
        }

    def restore(self, state: State) -> None:
        self._roster.restore(state)
        revived = self._roster.revive(state["pool"])
        self.pool = [Rated(config, *state["ratings"][p]) for p, config in revived.items()]
        del self.pool[self._size :]
        self._fill()
