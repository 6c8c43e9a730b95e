"""Calling a solver without a race, in a process that holds no other solver's library."""

import os
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pytest

from paceline.problems.mip import Mip
from paceline.records import Sense
from paceline.solvers.base import Job
from paceline.solvers.registry import load_solver

MIP_SOLVERS = ["highs", "scip", "cplex", "gurobi", "cpsat"]
LP_SOLVERS = MIP_SOLVERS[:-1]
SOLVERS = [*MIP_SOLVERS, "cadical"]
INF = np.inf
every_solver = pytest.mark.parametrize("name", SOLVERS)
mip_solvers = pytest.mark.parametrize("name", MIP_SOLVERS)
lp_solvers = pytest.mark.parametrize("name", LP_SOLVERS)


@contextmanager
def own_process():
    """Gives `call(function, *arguments)`."""
    with ProcessPoolExecutor(1, get_context("spawn"), _silence) as pool:
        yield lambda function, *arguments: pool.submit(function, *arguments).result()


def _silence():
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def warm(name, settings):
    return load_solver(name).warm(settings)


def run(name, instance, job=None):
    """The claim, and the incumbents reported on the way."""
    reported, job = [], job or Job({})
    job = replace(job, time_limit=job.time_limit or 20)  # a test that fails must not hang
    claim = load_solver(name).solve(instance, job, Path(), reported.append)
    return claim, reported


def dense(matrix, **parts):
    matrix = np.array(matrix, float)
    rows, columns = np.nonzero(matrix)
    return Mip.build(
        row_start=np.searchsorted(rows, np.arange(len(matrix) + 1)),
        column_index=columns,
        coefficients=matrix[rows, columns],
        **parts,
    )


def knapsack(items, resources, seed=0):
    rng = np.random.default_rng(seed)
    weights = rng.integers(10, 100, (resources, items))
    profits = weights.sum(axis=0) // resources + rng.integers(0, 20, items)
    capacities = weights.sum(axis=1) // 2
    return dense(
        weights, cost=profits, upper=1, integrality=1, row_upper=capacities, sense=Sense.MAX
    )


def integers(matrix, **parts):
    return dense(matrix, **{"integrality": 1, "upper": 9} | parts)
