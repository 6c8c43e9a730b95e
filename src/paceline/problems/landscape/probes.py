"""Brief local searches, and the problem-independent features that they yield.

Probes are seeded and their budgets count moves, so an instance always gets the same features.
docs/features.md defines each of them.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from paceline.problems.landscape.base import Array, Landscape
from paceline.records import Features

# In the nanoseconds of `Landscape.effort`.
FIRST_WORK, BEST_WORK, SCAN_WORK = 40e6, 15e6, 2e6
FIRST_DESCENTS, BEST_DESCENTS = 8, 2
MAX_STEPS, MAX_RISES = 1 << 15, 1 << 17

UNIT = "temperature_unit"
SPREAD_WEIGHT = 1.5  # gives structured QAP about the same best coefficient as the other classes
SCALE_FREE = "relative_"  # the prefix of the features that no change of cost units alters


@dataclass(frozen=True, slots=True)
class Descent:
    objective: float  # where it ended
    steps: Array  # a row a step: its gain, and the moves tried, improving and level
    spent: int  # moves tried
    converged: bool
    rises: Array  # the cost changes last seen, a row an element

    @property
    def gains(self) -> Array:
        return self.steps[:, 0]

    @property
    def late_gains(self) -> Array:
        return self.gains[len(self.gains) * 3 // 4 :]

    @property
    def uphill(self) -> Array:
        return self.rises[self.rises > 0]

    @property
    def cheapest_uphill(self) -> Array:
        """Of each element. The top tenth are cut down, so that no remote city sets the scale."""
        cheapest = self.rises.min(axis=1, where=self.rises > 0, initial=np.inf)
        cheapest = np.sort(cheapest[np.isfinite(cheapest)])
        return (
            np.minimum(cheapest, cheapest[len(cheapest) * 9 // 10]) if cheapest.size else cheapest
        )


def descend(landscape: Landscape, rng: np.random.Generator, first: bool, budget: int) -> Descent:
    """Go downhill from a random solution, by first or best improvement, trying `budget` moves."""
    from paceline.problems.landscape.kernels import descender

    elements, choices = landscape.moves
    solution = landscape.random_solution(rng)
    rises = np.empty(min(elements, MAX_RISES // choices + 1) * choices)
    steps = np.empty((MAX_STEPS, 4))
    made, spent, converged = descender(landscape)(
        solution, landscape.data(solution), landscape.moves, first, budget, rises, steps
    )
    end = float(landscape.objective(solution))
    width = min(choices, spent)
    seen = rises[: spent // width * width].reshape(-1, width)
    return Descent(end, steps[:made].copy(), spent, converged, seen)


def survey(landscape: Landscape) -> Features:
    """The forty features, the scale-free ones and the unit of temperature, as far as known."""
    elements, choices = landscape.moves
    features = {"elements": float(elements), "neighbours": float(elements * choices)}
    if 0 in landscape.moves:
        return features
    rng = np.random.default_rng(0)
    budget = min(elements * choices, int(SCAN_WORK / landscape.effort) + 1)
    around = descend(landscape, rng, False, budget).rises.ravel()
    first = _descents(landscape, rng, True, FIRST_WORK, FIRST_DESCENTS)
    best = _descents(landscape, rng, False, BEST_WORK, BEST_DESCENTS)
    with np.errstate(all="ignore"):  # what is undefined comes out as NaN, and is left out
        features |= _named("random_", _around_random_solution(around))
        for prefix, descents in (("first_", first), ("best_", best)):
            features |= _named(prefix, _average([_along(each) for each in descents]))
        features |= _scale_free(features, first)
    return {name: float(value) for name, value in features.items() if np.isfinite(value)}


def _descents(
    landscape: Landscape, rng: np.random.Generator, first: bool, work: float, most: int
) -> list[Descent]:
    """One descent, and more while the budget is likely to see them through."""
    budget = int(work / landscape.effort) + 1
    descents: list[Descent] = []
    while not descents or (len(descents) < most and budget > 2 * descents[0].spent):
        descents.append(descend(landscape, rng, first, budget))
        budget -= descents[-1].spent
    return descents


def _around_random_solution(rises: Array) -> Features:
    return {
        "improving_share": _mean(rises < 0),
        "plateau_share": _mean(rises == 0),
        "mean_change": _mean(abs(rises)),
        "change_deviation": _deviation(abs(rises)),
        "largest_change": abs(rises).max(),
        "best_gain": -rises.min(),
    }


def _along(descent: Descent) -> Features:
    _, tried, improving, level = descent.steps.T
    return {
        "converged": descent.converged,
        "steps": len(descent.steps),
        "moves_tried": descent.spent,
        "objective": descent.objective,
        "total_gain": descent.gains.sum(),
        "mean_gain": _mean(descent.gains),
        "gain_deviation": _deviation(descent.gains),
        "late_gain": _mean(descent.late_gains),
        "improving_share": _mean(improving / tried),
        "improving_deviation": _deviation(improving / tried),
        "plateau_moves": _mean(level),
        "plateau_share": _mean(level / tried),
        "plateau_deviation": _deviation(level / tried),
        "final_plateau_share": _mean(descent.rises == 0),
        "final_mean_uphill": _mean(descent.uphill),
        "final_uphill_deviation": _deviation(descent.uphill),
    }


def _scale_free(features: Features, first: list[Descent]) -> Features:
    """The unit of temperature, and ratios that change little with an instance's size.

    A walk must be warm enough to climb out of a local optimum and, where optima differ far more
    than that climb (as in structured QAP), to pass from one to another. The greater need counts.
    """
    raw = {name: np.float64(value) for name, value in features.items()}
    cheapest = np.concatenate([each.cheapest_uphill for each in first])
    climb = _mean(cheapest)
    optima = [each.objective for each in first if each.converged]
    spread = np.std(optima, ddof=1) / raw["elements"] ** 0.5 if len(optima) >= 3 else np.nan
    ratios = {
        "steps": raw["first_steps"] / raw["elements"],
        "sweeps": raw["first_moves_tried"] / raw["neighbours"],
        "plateau_at_random": raw["random_plateau_share"],
        "plateau_at_optimum": raw["first_final_plateau_share"],
        "change_spread": raw["random_change_deviation"] / raw["random_mean_change"],
        "gain_spread": raw["first_gain_deviation"] / raw["first_mean_gain"],
        "uphill_spread": raw["first_final_uphill_deviation"] / raw["first_final_mean_uphill"],
        "climb_spread": _deviation(cheapest) / climb,
        "cheap_moves": np.mean([(each.uphill <= climb).sum() / len(each.rises) for each in first]),
        "late_gain": raw["first_late_gain"] / climb,
        "optimum_spread": spread / climb,
    }
    return {UNIT: np.fmax(climb, SPREAD_WEIGHT * spread), **_named(SCALE_FREE, ratios)}


def _named(prefix: str, features: Features) -> Features:
    return {prefix + name: value for name, value in features.items()}


def _average(descents: list[Features]) -> Features:
    return {name: _mean(np.array([each[name] for each in descents])) for name in descents[0]}


def _mean(values: Array) -> Any:
    """NaN for no values, without the warning of `numpy.mean`."""
    return values.sum(dtype=np.float64) / values.size


def _deviation(values: Array) -> Any:
    return np.sqrt(_mean((values - _mean(values)) ** 2))
