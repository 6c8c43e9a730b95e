"""A Gaussian process for log time, learned from races in which only the winner's time is known.

    log time = hardness(instance) + effect(config, instance) + noise

A config's effect is a sum over its changed parameters, plus a smooth part for their interplay. It
holds partly everywhere, partly on similar instances, partly for the time being, and partly on this
one instance. The size of each part, and how much each parameter matters, are learned too. A stopped
run says only that it needed longer; expectation propagation turns that into a Gaussian.
"""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paceline.policies.champion.levels import Floats
from paceline.policies.champion.memory import Known, Memory, Window
from paceline.policies.champion.prior import Prior

# Where all that ran were slow, the instances may be hard or the configs bad for them. Censored
# times cannot tell, so this share of the variance in hardness is also granted to the configs.
BLAME = 0.3
PARALLEL_SPREAD = 0.5  # in log time, of giving one run every core
DRIFT_RACES = 60  # over which what holds for the time being fades
TRIVIAL_SHARE = 0.15  # of the mean time: the noise of a race this short counts double
STEP = 0.5  # of a variance toward its best value, at each adaptation
IMPORTANCE_PULL = 0.3  # toward the usual; it is weak, because a few parameters often do it all
FARTHEST = 30.0  # times its usual value, up or down, that a variance may move
# Of its usual variance. Or early bad luck teaches that no change matters, and none is tried again.
LEAST_LINEAR = 0.6
_LEVEL_VARIANCE = 4.0
_FEW_RUNS = 96  # so few that a second fit is cheap, and that the newest race matters much
_erfc = np.frompyfunc(math.erfc, 1, 1)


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
        # A copy, because `adapt` goes on to change the original.
        self._prior, self._memory, self.window = copy.copy(prior), memory, window
        self._runs = runs = memory.runs[window.places]
        numbers, self._configs = np.unique(runs["config"], return_inverse=True)
        rows = [memory.configs[number].row for number in numbers.tolist()]
        self._rows = np.array(rows).reshape(len(rows), prior.levels.size)
        self._parallel = PARALLEL_SPREAD * runs["parallel"]
        self._covariance = self._assemble() + np.outer(self._parallel, self._parallel)
        usual_stake = memory.runs["stake"].mean() if len(runs) else 0.0
        triviality = np.minimum(TRIVIAL_SHARE * usual_stake / runs["stake"], 20)
        self._noise = prior.parts["noise"] * (1 + triviality)
        effects = (self._rows @ prior.mean)[self._configs]
        self._level = (runs["time"] - effects).mean() if len(runs) else 0.0
        self._expected = self._level + effects
        self._solve()
        if 0 < len(runs) <= _FEW_RUNS:
            self.refine()
            self._solve()

    def _assemble(self) -> Floats:
        """The prior covariance of the runs' log times. Its parts are kept for what follows."""
        prior, races = self._prior, self.window.races
        linear, shared, smooth = prior.covariances(self._rows, self._rows)
        self._effects = {"linear": linear, "smooth": smooth}
        self._scopes, self._hardness = _race_covariances(self.window, prior.parts)
        scope = sum(self._scopes.values(), np.ones(()))
        hardness = sum(self._hardness.values(), np.full((), _LEVEL_VARIANCE))
        self._blame = BLAME * self._hardness["hardness_similar"] / prior.parts["smooth"]
        self._effect = _spread(linear + shared + smooth, self._configs)
        self._scope = _spread(scope, races)
        self._scope_here, self._hardness_here = scope[-1, races], hardness[-1]
        self._own_scope = scope[-1, -1] - prior.parts["this_instance"]
        blamed = _spread(smooth, self._configs) * _spread(self._blame, races)
        return self._effect * self._scope + blamed + _spread(hardness, races)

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
        self._memory.runs[self.window.places] = runs

    def adapt(self, prior: Prior) -> None:
        """Move the prior's variances one step toward those that explain the races best."""
        window, adapted = self.window, {}
        # The evidence's slope in a part's log variance is its inner product with `slope`, halved.
        slope = np.outer(self._pull, self._pull) - self._inverse
        of_config = np.eye(len(self._rows))[self._configs]
        of_race = np.eye(len(window.ages))[window.races]
        both = np.stack([slope, self._inverse])
        by_config = of_config.T @ (both * self._scope) @ of_config
        views = [
            (by_config, self._effects),
            (of_race.T @ (both * self._effect) @ of_race, self._scopes),
            (of_race.T @ both @ of_race, self._hardness),
            (both.diagonal(axis1=1, axis2=2), {"noise": self._noise}),
        ]
        by_column = ((by_config @ self._rows) * self._rows).sum(axis=1) * prior.variances
        for view, parts in views:
            for name, covariance in parts.items():
                rise, weight = view.reshape(2, -1) @ covariance.ravel()
                ratio = prior.parts[name] / prior.usual_parts[name]
                adapted[name] = prior.parts[name] * float(_step(rise, weight, ratio))
        rise, weight = np.array([np.bincount(prior.levels.owners, each) for each in by_column])
        least = LEAST_LINEAR * prior.usual_parts["linear"]
        prior.parts = adapted | {"linear": max(adapted["linear"], least)}
        prior.importance = prior.importance * _step(rise, weight, prior.importance, IMPORTANCE_PULL)

    def _toward(self, rows: Floats) -> Floats:
        """The covariance between these configs' effects on this instance and each run."""
        linear, shared, smooth = self._prior.covariances(rows, self._rows)
        blamed = smooth[:, self._configs] * self._blame[-1, self.window.races]
        return np.asarray((linear + shared + smooth)[:, self._configs] * self._scope_here + blamed)

    def _among(self, rows: Floats) -> tuple[Floats, Floats]:
        """The prior covariance of these configs here: what can be learned, and what is luck."""
        linear, shared, smooth = self._prior.covariances(rows, rows)
        effect, parts = linear + shared + smooth, self._prior.parts
        luck = parts["this_instance"] * effect + parts["noise"] * np.eye(len(rows))
        return self._own_scope * effect + self._blame[-1, -1] * smooth, luck

    def forecast(self, configs: Sequence[Known]) -> Forecast:
        rows = np.array([known.row for known in configs])
        toward = self._toward(rows)
        toward -= toward[0].copy()
        learnable, luck = map(_against_first, self._among(rows))
        mean = (rows - rows[0]) @ self._prior.mean + toward @ self._pull
        return Forecast(mean, learnable - toward @ self._inverse @ toward.T, luck)

    def log_time(self, config: Known) -> tuple[float, float]:
        """The mean and standard deviation of a config's own log time on this instance."""
        rows = config.row[None]
        toward = self._toward(rows)[0] + self._hardness_here[self.window.races]
        before = sum(self._among(rows), self._hardness_here[-1])[0, 0]
        mean = self._level + config.row @ self._prior.mean + toward @ self._pull
        return float(mean), math.sqrt(max(before - toward @ self._inverse @ toward, 0.0))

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
        return float(toward @ self._pull), math.sqrt(max(variance, 1e-12))


def _race_covariances(
    window: Window, parts: dict[str, float]
) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """Between races: how far a config's effect carries over, and how alike their hardness is."""
    products = window.contexts @ window.contexts.T
    norms = np.diag(products)
    similar = np.exp(2 * products - norms - norms[:, None])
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


def _step(rise: Floats, weight: Floats, ratio: Floats | float, pull: float = 1.0) -> Floats:
    """A factor for a variance that stands at `ratio` times its usual value."""
    change = STEP * (rise - pull * np.log(ratio)) / (np.maximum(weight, 0.0) + 2 * pull)
    factor = np.exp(np.clip(change, -0.5, 0.5))
    return np.asarray(np.clip(factor, 1 / (FARTHEST * ratio), FARTHEST / ratio))
