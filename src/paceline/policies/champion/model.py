"""A Gaussian process for log time, learned from races in which only the winner's time is known.

    log time = hardness(instance) + effect(config, instance) + noise

A config's effect is a sum over its changed parameters, plus a smooth part for their interplay. It
holds partly everywhere, partly on similar instances, partly for the time being, and partly on this
one instance. The size of each part, and how much each parameter matters, are learned too. A stopped
run says only that it needed longer; expectation propagation turns that into a Gaussian.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paceline.policies.champion.levels import Floats, Levels
from paceline.policies.champion.memory import Memory, Window
from paceline.records import Effect

# The variance that each part starts from, and is drawn back to.
PARTS = {
    "linear": 0.04,  # of one change, in a space of USUAL_PARAMETERS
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
SIZE_POWER = 0.7
HARM, HARM_SPREAD = 0.15, 0.3  # of a change, as shares of one change's standard deviation
PARALLEL_GAIN, PARALLEL_SPREAD = 0.1, 0.5
DRIFT_RACES = 60
SIMILAR_REACH = 1.0
SMOOTH_REACH = 2.0
TRIVIAL_SHARE = 0.02  # of the mean time: the noise of a race this short counts double
PART_PULL, IMPORTANCE_PULL = 1.0, 1.0
STEP = 0.5
FARTHEST = 30.0  # times its usual value, up or down, that a variance may move
ADVICE_TRUST, ADVICE_SPREAD, ADVICE_REST = 0.8, 0.8, 0.5
_LEVEL_VARIANCE = 4.0
_erfc = np.frompyfunc(math.erfc, 1, 1)


class Prior:
    """What is believed of each column's weight before any race, and of the sizes of the parts."""

    def __init__(self, levels: Levels) -> None:
        self.levels = levels
        crowding = min(1.0, USUAL_PARAMETERS / max(len(levels.names), 1)) ** SIZE_POWER
        self.usual_parts = PARTS | {"linear": PARTS["linear"] * crowding}
        self.parts = dict(self.usual_parts)
        self.usual_importance = np.ones(len(levels.names))
        self.importance = self.usual_importance.copy()
        harm = levels.heights * math.sqrt(self.usual_parts["linear"])
        self._harm = self.mean = HARM * harm
        self._harm_direction = self.directions = HARM_SPREAD * harm[:, None]
        """Along each of these columns the weights vary together."""

    def advise(self, lessons: Sequence[tuple[float, Sequence[Effect]]]) -> None:
        """Expect what these streams found, in any mixture, and doubt most where they differ."""
        self.mean, self.directions = self._harm, self._harm_direction
        self.usual_importance = np.ones(len(self.levels.names))
        if not lessons or not self.levels.size:
            return
        shares = np.array([share for share, _ in lessons]) / sum(share for share, _ in lessons)
        weights = np.array([self.levels.weights(effects) for _, effects in lessons])
        consensus = shares @ weights
        departures = np.sqrt(shares)[:, None] * (weights - consensus)
        self.mean = ADVICE_TRUST * consensus + self._harm
        spread = ADVICE_SPREAD * np.vstack([0.5 * consensus, departures]).T
        self.directions = np.hstack([self._harm_direction, spread])
        sizes = np.bincount(self.levels.owners, shares @ weights**2)
        self.usual_importance = ADVICE_REST * (0.6 + 0.4 * sizes / max(sizes.mean(), 1e-12))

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


@dataclass(frozen=True, slots=True)
class Forecast:
    """The log times of some configs on one instance, each less that of the first."""

    mean: Floats
    doubt: Floats  # the covariance that more races would remove
    luck: Floats  # the covariance that they would not

    @property
    def spread(self) -> Floats:
        return np.sqrt(np.maximum(np.diag(self.doubt), 1e-12))


class Model:
    """The belief about one instance, from the runs of a window."""

    def __init__(self, prior: Prior, memory: Memory, window: Window) -> None:
        self._prior, self._memory, self._window = prior, memory, window
        self._runs = runs = memory.runs[window.places]
        numbers, self._configs = np.unique(runs["config"], return_inverse=True)
        rows = [memory.configs[number].row for number in numbers.tolist()]
        self._rows = np.array(rows).reshape(len(rows), prior.levels.size)
        self._effects = dict(
            zip(
                ("linear", "shared", "smooth"),
                prior.covariances(self._rows, self._rows),
                strict=True,
            )
        )
        self._scopes, self._hardness = _race_covariances(window, prior.parts)
        scope = 1 + sum(self._scopes.values(), np.zeros(()))
        self._effect = _spread(sum(self._effects.values(), np.zeros(())), self._configs)
        self._scope = _spread(scope, window.races)
        self._scope_here = scope[-1, window.races]
        self._own_scope = scope[-1, -1] - prior.parts["this_instance"]
        self._parallel = PARALLEL_SPREAD * runs["parallel"]
        hardness = sum(self._hardness.values(), np.full((), _LEVEL_VARIANCE))
        self._covariance = self._effect * self._scope + _spread(hardness, window.races)
        if self._parallel.any():
            self._covariance += np.outer(self._parallel, self._parallel)
        stakes = runs["stake"]
        trivial = TRIVIAL_SHARE * memory.runs["stake"].mean() / stakes if len(runs) else stakes
        self._noise = prior.parts["noise"] * (1 + np.minimum(trivial, 20))
        self._expected = (self._rows @ prior.mean)[self._configs] - PARALLEL_GAIN * runs["parallel"]
        self._expected += (runs["time"] - self._expected).mean() if len(runs) else 0.0
        self._solve()

    def _solve(self) -> None:
        runs = self._runs
        self._site_variances = np.where(runs["exact"], self._noise, runs["site_variance"])
        self._inverse = np.linalg.inv(self._covariance + np.diag(self._site_variances))
        self._pull = self._inverse @ (runs["site_mean"] - self._expected)

    def refine(self) -> None:
        """One round of expectation propagation, whose sites the memory keeps for the next fit."""
        runs, precisions = self._runs, np.diag(self._inverse)
        others_mean = runs["site_mean"] - self._pull / precisions
        others_variance = np.maximum(1 / precisions - self._site_variances, 1e-9)
        spread = np.sqrt(others_variance + self._noise)
        margin = np.clip((others_mean - runs["time"]) / spread, -6.0, 4.0)
        tail = _erfc(-margin / math.sqrt(2)).astype(np.float64)
        hazard = math.sqrt(2 / math.pi) * np.exp(-(margin**2) / 2) / tail
        stopped = ~runs["exact"]
        variance = spread**2 / (hazard * (hazard + margin)) - others_variance
        runs["site_mean"][stopped] = (others_mean + spread / (hazard + margin))[stopped]
        runs["site_variance"][stopped] = np.maximum(variance, self._noise)[stopped]
        self._memory.runs[self._window.places] = runs

    def refit(self) -> None:
        self.refine()
        self._solve()

    def adapt(self) -> None:
        """Move the prior's variances one step toward those that explain the races best."""
        prior, window = self._prior, self._window
        # The evidence's slope in a part's log variance is its inner product with `slope`, halved.
        slope = np.outer(self._pull, self._pull) - self._inverse
        of_config = np.eye(len(self._rows))[self._configs]
        of_race = np.eye(len(window.ages))[window.races]
        both = np.stack([slope, self._inverse])
        by_config = of_config.T @ (both * self._scope) @ of_config
        views = [
            (by_config, {name: self._effects[name] for name in ("linear", "smooth")}),
            (of_race.T @ (both * self._effect) @ of_race, self._scopes),
            (of_race.T @ both @ of_race, self._hardness),
            (both.diagonal(axis1=1, axis2=2), {"noise": self._noise}),
        ]
        by_column = ((by_config @ self._rows) * self._rows).sum(axis=1) * prior.variances
        for view, parts in views:
            for name, covariance in parts.items():
                rise, weight = view.reshape(2, -1) @ covariance.ravel()
                ratio = prior.parts[name] / prior.usual_parts[name]
                prior.parts[name] *= float(_step(rise, weight, ratio, PART_PULL))
        rise, weight = (np.bincount(prior.levels.owners, each) for each in by_column)
        prior.importance *= _step(rise, weight, prior.importance, IMPORTANCE_PULL)

    def forecast(self, rows: Floats) -> Forecast:
        prior = self._prior
        among = _against_first(sum(prior.covariances(rows, rows), np.zeros(())))
        toward = sum(prior.covariances(rows, self._rows), np.zeros(()))
        toward = (toward - toward[0])[:, self._configs] * self._scope_here
        mean = (rows - rows[0]) @ prior.mean + toward @ self._pull
        doubt = self._own_scope * among - toward @ self._inverse @ toward.T
        noise = _against_first(prior.parts["noise"] * np.eye(len(rows)))
        return Forecast(mean, doubt, prior.parts["this_instance"] * among + noise)

    def weights(self) -> tuple[Floats, Floats]:
        """The mean and the standard deviation of each column's weight in the linear part."""
        prior, directions = self._prior, self._prior.directions
        toward = (self._rows * prior.variances + self._rows @ directions @ directions.T).T
        toward = toward[:, self._configs] * self._scope_here
        before = self._own_scope * (prior.variances + (directions**2).sum(axis=1))
        variances = before - ((toward @ self._inverse) * toward).sum(axis=1)
        return prior.mean + toward @ self._pull, np.sqrt(np.maximum(variances, 0.0))

    def parallel_effect(self) -> tuple[float, float]:
        """The mean and standard deviation of what giving one run every core adds to log time."""
        toward = PARALLEL_SPREAD * self._parallel
        variance = PARALLEL_SPREAD**2 - toward @ self._inverse @ toward
        return float(toward @ self._pull - PARALLEL_GAIN), math.sqrt(max(variance, 0.0))


def _race_covariances(
    window: Window, parts: dict[str, float]
) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """Between races: how far a config's effect carries over, and how alike their hardness is."""
    products = window.contexts @ window.contexts.T
    norms = np.diag(products)
    similar = np.exp((2 * products - norms - norms[:, None]) / SIMILAR_REACH)
    recent = np.exp(-abs(window.ages - window.ages[:, None]) / DRIFT_RACES)
    own = np.eye(len(norms))
    scopes = {"similar": similar, "recent": recent, "this_instance": own}
    hardness = {
        "hardness_similar": similar,
        "hardness_linear": products,
        "hardness_recent": recent,
        "hardness_own": own,
    }
    return (
        {name: parts[name] * shape for name, shape in scopes.items()},
        {name: parts[name] * shape for name, shape in hardness.items()},
    )


def _spread(matrix: Floats, places: np.ndarray) -> Floats:
    """From a matrix over configs or races to one over runs."""
    return matrix.take(places, 0).take(places, 1)


def _against_first(covariance: Floats) -> Floats:
    return np.asarray(covariance - covariance[0] - covariance[:, :1] + covariance[0, 0])


def _step(rise: Floats, weight: Floats, ratio: Floats | float, pull: float) -> Floats:
    """A factor for a variance that stands at `ratio` times its usual value."""
    change = STEP * (rise - pull * np.log(ratio)) / (np.maximum(weight, 0.0) + pull + 1)
    factor = np.exp(np.clip(change, -0.5, 0.5))
    return np.asarray(np.clip(factor, 1 / (FARTHEST * ratio), FARTHEST / ratio))
