"""Numbers that describe a formula, estimated from samples of bounded size.

Names that start with ``log_`` are sizes. The rest lie in [0, 1] whatever the size.
"""

import math

import numpy as np
from numpy.typing import NDArray

from paceline.records import Features

_SAMPLED_CLAUSES = 2000
_SAMPLED_LITERALS = 16000
_LITERALS_PER_CLAUSE = 16


def describe(
    variables: int, literals: NDArray[np.int32], clause_start: NDArray[np.int64]
) -> Features:
    clauses = len(clause_start) - 1
    features = {
        "log_variables": math.log10(1 + variables),
        "log_clauses": math.log10(1 + clauses),
        "log_literals": math.log10(1 + len(literals)),
    }
    if len(literals):
        features["constrainedness"] = clauses / (clauses + 10 * variables)
        features |= _clause_shapes(variables, literals, clause_start)
        features |= _occurrences(variables, literals)
    return {name: float(value) for name, value in features.items()}


def _sample(population: int, count: int) -> NDArray[np.int64]:
    """One position from each of `count` equal stretches: a fixed step could follow a pattern."""
    if population <= count:
        return np.arange(population)
    edges = np.linspace(0, population, count + 1).astype(np.int64)
    return np.random.default_rng(0).integers(edges[:-1], edges[1:])


def _clause_shapes(
    variables: int, literals: NDArray[np.int32], clause_start: NDArray[np.int64]
) -> Features:
    chosen = _sample(len(clause_start) - 1, _SAMPLED_CLAUSES)
    length = clause_start[chosen + 1] - clause_start[chosen]
    # Repeating its last literal pads a clause to full width and keeps its extremes.
    offsets = np.minimum(np.arange(_LITERALS_PER_CLAUSE), length[:, None] - 1)
    table = literals[clause_start[chosen, None] + offsets]
    positive = ((table > 0) & (np.arange(_LITERALS_PER_CLAUSE) < length[:, None])).sum(axis=1)
    return {
        "unit_clauses": np.mean(length == 1),
        "binary_clauses": np.mean(length == 2),
        "ternary_clauses": np.mean(length == 3),
        "long_clauses": np.mean(length > 6),
        "horn_clauses": np.mean(positive <= 1),
        "negative_clauses": np.mean(positive == 0),
        "positive_clauses": np.mean(table.min(axis=1) > 0),
        "clause_span": np.mean(np.ptp(np.abs(table), axis=1)) / variables,
    }


def _occurrences(variables: int, literals: NDArray[np.int32]) -> Features:
    """Pairs of occurrences of one variable tell of the degrees, even in a thin sample."""
    sample = literals[_sample(len(literals), _SAMPLED_LITERALS)]
    same_variable, same_literal = _equal_pairs(np.abs(sample)), _equal_pairs(sample)
    features = {"positive_literals": float(np.mean(sample > 0))}
    if same_variable:
        share = len(sample) / len(literals)
        squared_degrees = same_variable / share**2 + len(literals)
        features["degree_evenness"] = min(1.0, len(literals) ** 2 / variables / squared_degrees)
        features["sign_agreement"] = same_literal / same_variable
    return features


def _equal_pairs(values: NDArray[np.int32]) -> int:
    counts = np.unique(values, return_counts=True)[1]
    return int(counts @ (counts - 1))
