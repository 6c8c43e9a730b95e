"""The tests that drop configs from a race.

Each takes costs with a row for each task and a column for each config. They are written on
`scipy.special`, because importing `scipy.stats` takes longer than many a whole tuning.
"""

import numpy as np
from numpy.typing import NDArray

Costs = NDArray[np.float64]
MAX_EXACT_PAIRS = 100


def ranks(costs: Costs) -> Costs:
    """The rank of each cost in its row, from 1. Ties share the mean of their ranks."""
    rows = [
        ordered.searchsorted(row, "left") + ordered.searchsorted(row, "right") + 1
        for row, ordered in zip(costs, np.sort(costs, axis=1), strict=True)
    ]
    return np.reshape(rows, costs.shape) / 2


def bounded(costs: Costs) -> Costs:
    """Each infinite cost replaced by one well above the rest of its row, so that means exist."""
    finite = np.isfinite(costs)
    worst = np.where(finite.any(axis=1), costs.max(axis=1, where=finite, initial=-np.inf), 0.0)
    return np.where(finite, costs, (worst + np.abs(worst) + 1)[:, None])


def worse_by_rank(costs: Costs, confidence: float) -> NDArray[np.bool_]:
    """Friedman's test, then Conover's comparison with the best; for two configs, Wilcoxon's."""
    from scipy.special import chdtrc, stdtrit

    tasks, count = costs.shape
    if count == 2:
        differences = np.diff(bounded(costs), axis=1).ravel()
        losses = [signed_rank_p(-differences), signed_rank_p(differences)]
        return np.array(losses) < (1 - confidence) / 2
    ranked = ranks(costs)
    sums = ranked.sum(axis=0)
    spread = (ranked**2).sum() - tasks * count * (count + 1) ** 2 / 4
    between = (count - 1) * ((sums - tasks * (count + 1) / 2) ** 2).sum()
    if spread == 0 or chdtrc(count - 1, between / spread) >= 1 - confidence:
        return np.zeros(count, dtype=bool)
    freedom = (tasks - 1) * (count - 1)
    error = np.sqrt(max(0.0, 2 * (tasks * (ranked**2).sum() - (sums**2).sum()) / freedom))
    return np.asarray(sums - sums.min() > stdtrit(freedom, (1 + confidence) / 2) * error)


def worse_by_mean(costs: Costs, confidence: float) -> NDArray[np.bool_]:
    """A paired t-test of each config against the one with the best mean."""
    from scipy.special import stdtrit

    tasks, finite = len(costs), bounded(costs)
    differences = finite - finite[:, [finite.mean(axis=0).argmin()]]
    error = differences.std(axis=0, ddof=1) / np.sqrt(tasks)
    return np.asarray(differences.mean(axis=0) > stdtrit(tasks - 1, (1 + confidence) / 2) * error)


def signed_rank_p(differences: Costs) -> float:
    """Wilcoxon's one-sided p-value for the differences being above zero. Zeros are left out."""
    differences = differences[differences != 0]
    doubled = (2 * ranks(np.abs(differences)[None])[0]).astype(int)  # whole, even in ties
    observed = doubled[differences > 0].sum()
    if len(doubled) > MAX_EXACT_PAIRS:
        from scipy.special import ndtr

        return float(ndtr((doubled.sum() - 2 * observed) / np.linalg.norm(doubled)))
    chances = np.zeros(doubled.sum() + 1)
    chances[0] = 1.0
    for rank in doubled:
        chances = (chances + np.roll(chances, rank)) / 2
    return float(chances[observed:].sum())
