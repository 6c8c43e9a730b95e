"""Small instances of every shape that the evaluations treat differently."""

import numpy as np

from paceline.problems.landscape.flowshop import TOTAL_COMPLETION_TIME, FlowShop
from paceline.problems.landscape.qap import Qap
from paceline.problems.landscape.tsp import EXPLICIT, Tsp


def square(rng, size, symmetric=False):
    """With negative entries, and a diagonal."""
    matrix = rng.integers(-20, 100, (size, size))
    return matrix + matrix.T if symmetric else matrix


def times(rng, size):
    return rng.integers(0, 30, (size, rng.integers(1, 7)))


MAKERS = {
    "symmetric QAP": lambda rng, n: Qap(square(rng, n, True), square(rng, n, True)),
    "QAP, first asymmetric": lambda rng, n: Qap(square(rng, n), square(rng, n, True)),
    "QAP, second asymmetric": lambda rng, n: Qap(square(rng, n, True), square(rng, n)),
    "asymmetric QAP": lambda rng, n: Qap(square(rng, n), square(rng, n)),
    "makespan": lambda rng, n: FlowShop(times(rng, n)),
    "total completion time": lambda rng, n: FlowShop(times(rng, n), TOTAL_COMPLETION_TIME),
    "TSP": lambda rng, n: Tsp(rng.uniform(0, 100, (n, 2))),
    "asymmetric TSP": lambda rng, n: Tsp(square(rng, n), EXPLICIT),
}


def make(name, size, seed=0):
    return MAKERS[name](np.random.default_rng(seed), size)
