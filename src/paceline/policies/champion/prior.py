"""What the model believes before any race, with or without advice from other streams."""

import math
from collections.abc import Sequence

import numpy as np

from paceline.policies.base import State
from paceline.policies.champion.levels import Floats, Levels
from paceline.records import Aim, Effect

# The variance that each part starts from, and is drawn back to.
PARTS = {
    "linear": 0.03,  # of one change, in a space of USUAL_PARAMETERS
    "smooth": 0.02,
    "similar": 0.25,  # these three are relative to the effect that holds everywhere
    "recent": 0.1,
    "this_instance": 0.15,
    "hardness_similar": 0.2,
    "hardness_linear": 0.2,
    "hardness_recent": 0.05,
    "hardness_own": 0.25,
    "noise": 0.06,
}
USUAL_PARAMETERS = 20
SIZE_POWER = 0.7  # in a larger space, each parameter is expected to matter less
# These three are shares of one change's standard deviation. Most parameters say how much of some
# optional work is done, and a stream tends to want less of all of it, or more.
HARM = 0.06  # expected of any change
EFFORT_COST = 0.2  # expected of turning a parameter up, and saved by turning it down
EFFORT_SPREAD = 0.25  # of that cost, which all parameters share, so that each race teaches it
SMOOTH_REACH = 2.0
ADVICE_TRUST = 0.8  # the share of the advised effects that is expected to hold here
ADVICE_HALF_LIFE = 60  # races
ADVICE_SPREAD = 0.8  # how far this stream may lean toward any one of the others
ADVICE_REST = 0.5  # the share of the usual variance that advice leaves unexplained


class Prior:
    """What is believed of each column's weight before any race, and of the sizes of the parts."""

    def __init__(self, levels: Levels, aim: Aim) -> None:
        self.levels = levels
        crowding = min(1.0, USUAL_PARAMETERS / max(len(levels.names), 1)) ** SIZE_POWER
        self.usual_parts = PARTS | {"linear": PARTS["linear"] * crowding}
        self.parts = dict(self.usual_parts)
        self.importance = np.ones(len(levels.names))
        sizes = levels.heights * math.sqrt(self.usual_parts["linear"])
        # Less the average, since the side says nothing in a space whose changes all go one way.
        sides = levels.sides - (np.average(levels.sides, weights=sizes) if levels.size else 0)
        # Where every run takes the same time, less work is no reason to expect a gain.
        self._usual_mean = sizes * (HARM + EFFORT_COST * (aim is Aim.RUNTIME) * sides)
        self._effort = EFFORT_SPREAD * sizes * sides
        self.advise([])

    def advise(self, lessons: Sequence[tuple[float, Sequence[Effect]]]) -> None:
        """Expect what these streams found, in any mixture, and doubt most where they differ."""
        self._advised_mean = np.zeros(self.levels.size)
        self._advised_directions = np.zeros((self.levels.size, 0))
        self._advised_importance = np.ones(len(self.levels.names))
        if lessons and self.levels.size:
            shares = np.array([share for share, _ in lessons]) / sum(share for share, _ in lessons)
            weights = np.array([self.levels.weights(effects) for _, effects in lessons])
            consensus = shares @ weights
            departures = np.sqrt(shares)[:, None] * (weights - consensus)
            self._advised_mean = ADVICE_TRUST * consensus
            self._advised_directions = ADVICE_SPREAD * np.vstack([0.5 * consensus, departures]).T
            sizes = np.bincount(self.levels.owners, shares @ weights**2)
            self._advised_importance = ADVICE_REST * (0.6 + 0.4 * sizes / max(sizes.mean(), 1e-12))
        self.discount(races=0, lost_to_defaults=0)

    def discount(self, races: int, lost_to_defaults: int) -> None:
        """Advice fades as the stream's own results arrive, and quickly if they speak against it."""
        heed = 0.5 ** (races / ADVICE_HALF_LIFE + lost_to_defaults)
        self.mean = self._usual_mean + heed * self._advised_mean
        self.directions = np.column_stack([self._effort, heed * self._advised_directions])
        """Along each of these columns the weights vary together."""
        self.usual_importance = 1 + heed * (self._advised_importance - 1)

    @property
    def variances(self) -> Floats:
        importance = self.importance * self.usual_importance
        return np.asarray(self.parts["linear"] * importance[self.levels.owners])

    def covariances(self, rows: Floats, others: Floats) -> tuple[Floats, Floats, Floats]:
        """Between the effects of two sets of configs: the linear, shared and smooth parts."""
        variances = self.variances
        linear = (rows * variances) @ others.T
        shared = (rows @ self.directions) @ (others @ self.directions).T
        distances = (rows**2 @ variances)[:, None] + others**2 @ variances - 2 * linear
        reach = SMOOTH_REACH * self.parts["linear"] * math.sqrt(max(len(self.levels.names), 1))
        return linear, shared, self.parts["smooth"] * np.exp(-distances / reach)

    def state(self) -> State:
        importance = dict(zip(self.levels.names, self.importance.tolist(), strict=True))
        return {"parts": dict(self.parts), "importance": importance}

    def restore(self, state: State) -> None:
        self.parts = {name: state["parts"][name] for name in PARTS}
        self.importance = np.array([state["importance"].get(n, 1.0) for n in self.levels.names])
