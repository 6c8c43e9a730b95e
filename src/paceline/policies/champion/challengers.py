"""Proposing configs that may beat the champion, and choosing the team that races."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from paceline.policies.champion.levels import Floats, Levels
from paceline.policies.champion.memory import Known
from paceline.policies.champion.model import Forecast
from paceline.records import Config
from paceline.space import ListedSpace

DARING = 0.7  # how much of a weight's doubt a proposal bets on
SHORTEST = 0.3  # of the stride
SUCCESS = 0.35  # the share of their races that new configs should win
STRIDE_RATE = 0.4
_DRAWS = 192


class Scout:
    """Draws weights that the model finds plausible, and follows each to a config."""

    def __init__(self, levels: Levels, know: Callable[[Config], Known]) -> None:
        self._levels, self._space, self._know = levels, levels.space, know
        listed = self._space.configs if isinstance(self._space, ListedSpace) else []
        self.stride = 1.0
        """The largest share of the parameters that one proposal changes."""
        self._listed = [know(config) for config in listed]
        self._listed_rows = np.array([known.row for known in self._listed])

    def propose(
        self,
        parents: Sequence[Config],
        weights: tuple[Floats, Floats],
        count: int,
        rng: np.random.Generator,
    ) -> list[Known]:
        """Configs that may repeat. The first parent is the champion, the others are the best."""
        if not self._levels.size:
            return []
        mean, spread = weights
        daring = DARING * np.linspace(0.0, 2.0, count)[:, None]
        draws = mean + daring * spread * rng.standard_normal((count, len(mean)))
        if self._listed:
            best_two = np.argpartition(draws @ self._listed_rows.T, 1)[:, :2]
            return [self._listed[place] for place in best_two.ravel().tolist()]
        champion, *others = parents
        configs = [
            *self._climb(champion, draws, rng),
            self._space.mutate(champion, rng, 1),  # reaches the values between the levels
            *(self._space.crossover(champion, other, rng) for other in others),
        ]
        return [self._know(config) for config in configs if config is not None]

    def note(self, won: bool) -> None:
        """Censored times do not say how bad a long step was, so its length follows its success."""
        stride = self.stride * math.exp(STRIDE_RATE * (won - SUCCESS))
        self.stride = min(max(stride, 2 / (len(self._levels.names) + 2)), 1.0)

    def _climb(
        self, base: Config, draws: Floats, rng: np.random.Generator
    ) -> Iterator[Config | None]:
        """For each draw, `base` with the changes that the draw likes best, up to a stride."""
        levels, parameters = self._levels, self._space.parameters
        # Back to the default is one more move for each parameter, with no effect.
        moves = [*levels.moves, *((name, parameters[name].default) for name in levels.names)]
        owners = np.append(levels.owners, np.arange(len(levels.names)))
        by_owner = levels.owners[:, None] == np.arange(len(levels.names))
        present = (draws * levels.encode(base)) @ by_owner
        effects = np.pad(draws @ levels.move_rows.T, ((0, 0), (0, len(levels.names))))
        gains = present[:, owners] - effects
        kept = self._space.changes(base)
        shares = self.stride * rng.uniform(SHORTEST, 1.0, len(draws))
        most = np.ceil(shares * len(levels.names)).astype(int)
        for gain, order, steps in zip(gains, np.argsort(-gains), most.tolist(), strict=True):
            changes: Config = {}
            for move in order[: max(1, np.count_nonzero(gain > 1e-9))].tolist():
                name, value = moves[move]
                if name not in changes:
                    changes[name] = value
                    # A change to an inactive parameter is free: it counts only if switched on.
                    if (steps := steps - (name in base)) <= 0:
                        break
            yield self._space.repair(kept | changes)


def rank_team(
    forecast: Forecast, size: int, curiosity: float, rng: np.random.Generator
) -> tuple[list[int], list[float]]:
    """The configs that, beside the first, most shorten the race, and the log time saved so far.

    Each is chosen for the draws in which those before it are slow, so near-copies gain little.
    With a `curiosity` above 1, doubt counts for more than it gains in this race: it also teaches.
    """
    covariance = (curiosity**2 * forecast.doubt + forecast.luck)[1:, 1:]
    factor = np.linalg.cholesky(covariance + 1e-6 * np.eye(len(covariance)))
    normals = rng.standard_normal((len(covariance), _DRAWS // 2))
    times = np.exp(np.minimum(forecast.mean[1:, None] + factor @ np.hstack([normals, -normals]), 0))
    best = np.ones(_DRAWS)
    team: list[int] = []
    savings = [0.0]
    for _ in range(min(size, len(times))):
        # Once no draw is left to improve, the forecast's mean decides.
        scores = np.minimum(times, best).mean(axis=1) + 1e-6 * forecast.mean[1:]
        scores[team] = np.inf
        team.append(int(scores.argmin()))
        best = np.minimum(best, times[team[-1]])
        savings.append(-math.log(best.mean()))
    return [place + 1 for place in team], savings
