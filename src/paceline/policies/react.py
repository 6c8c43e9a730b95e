"""Algorithm 1 of Fitzgerald, Malitsky, O'Sullivan and Tierney, "ReACT: Real-Time Algorithm
Configuration through Tournaments" (2014). The numbers in the margin are its lines.

The caller runs the loop of line 6, and the tournament of line 7 between `pick` and `learn`.
"""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from paceline.errors import UsageError
from paceline.policies.base import Rules, State
from paceline.policies.roster import Roster, standings
from paceline.records import Config, Entry, Race


class React:
    """Races a pool of configs, one a core, and replaces the weak with random ones.

    A config is weak when another has at least `m` wins over it, and at least `r` times as many
    wins over it as losses to it. A warm start puts the solver's defaults in the first pool.
    """

    def __init__(
        self, rules: Rules, start: Literal["warm", "cold"] = "warm", m: int = 10, r: float = 2.0
    ) -> None:
        if not (m >= 1 and 1 <= r < np.inf):
            raise UsageError(f"react needs m and r of at least 1, but has m={m} and r={r}")
        self._rules, self._roster, self._m, self._r = rules, Roster(rules), m, r
        self.pool: list[Config] = [rules.space.default] if start == "warm" else []  # 2
        self.scores = np.zeros((len(self.pool), len(self.pool)), int)  # 5
        self._wins = np.zeros(len(self.pool), int)  # only to name a champion
        self._fill()  # 3, 4

    @property
    def champion(self) -> Config:
        return self.pick({})[0].config

    def pick(self, features: Mapping[str, float]) -> list[Entry]:
        return self._roster.entries([self.pool[p] for p in np.argsort(-self._wins, kind="stable")])

    def learn(self, race: Race) -> None:
        self._roster.bar_void_runs(race)
        winners, losers = standings(race, self.pool)  # 7
        self._wins[winners] += 1
        self.scores[np.ix_(winners, losers)] += 1  # 8, 9, 10
        beats = (self.scores >= self._m) & (self.scores >= self._r * self.scores.T)
        weak = [column.any() for column in beats.T]  # 11
        self._keep([p for p, c in enumerate(self.pool) if not weak[p] and self._roster.allows(c)])
        self._fill()  # 14, 15

    def _keep(self, kept: list[int]) -> None:
        self.pool = [self.pool[p] for p in kept]  # 12
        self.scores = self.scores[np.ix_(kept, kept)]  # 13
        self._wins = self._wins[kept]

    def _fill(self) -> None:
        new = self._roster.fresh(self._rules.width - len(self.pool), taken=self.pool)
        self.pool += new
        self.scores = np.pad(self.scores, (0, len(new)))
        self._wins = np.pad(self._wins, (0, len(new)))

    def state(self) -> State:
        return self._roster.state() | {
            "pool": [self._rules.space.changes(config) for config in self.pool],
            "scores": self.scores.tolist(),
            "wins": self._wins.tolist(),
        }

    def restore(self, state: State) -> None:
        self._roster.restore(state)
        revived = self._roster.revive(state["pool"])
        kept = sorted(sorted(revived, key=lambda p: -state["wins"][p])[: self._rules.width])
        self.pool = [revived[p] for p in kept]
        self.scores = np.array(state["scores"], int, ndmin=2)[np.ix_(kept, kept)]
        self._wins = np.array(state["wins"], int)[kept]
        self._fill()
