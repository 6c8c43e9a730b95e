"""A tuned config against the defaults, on instances that the tuning has not seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

import numpy as np

from paceline.tuning.statistics import bounded, signed_rank_p

SIGNIFICANCE = 0.05


@dataclass(frozen=True, slots=True)
class Comparison:
    """Costs are seconds or objectives, negated where they are maximised."""

    instances: int
    wins: int  # of the tuned config
    losses: int
    tuned: float | None  # the mean cost, over the instances on which both have a result
    defaults: float | None
    p_value: float  # of Wilcoxon's two-sided signed-rank test
    verdict: Literal["better", "worse", "unclear"]


def compare(pairs: Sequence[Sequence[float]]) -> Comparison:
    """From the tuned config's and the defaults' cost on each instance. A failure loses."""
    costs = np.array(pairs, dtype=float)
    costs[np.isnan(costs)] = math.inf
    gains = np.diff(bounded(costs), axis=1).ravel()
    better, worse = signed_rank_p(gains), signed_rank_p(-gains)
    p_value = min(1.0, 2 * better, 2 * worse)
    whole = costs[np.isfinite(costs).all(axis=1)]
    return Comparison(
        len(costs),
        int((gains > 0).sum()),
        int((gains < 0).sum()),
        fmean(whole[:, 0]) if len(whole) else None,
        fmean(whole[:, 1]) if len(whole) else None,
        p_value,
        "unclear" if p_value >= SIGNIFICANCE else "better" if better < worse else "worse",
    )
