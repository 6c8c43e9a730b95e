"""What each plug-in adds to its library's own call of HiGHS.

python -m benchmarks.plugins [--quick]

The models are LPs whose first basis is optimal, and presolve is off on both sides, so that what is
timed is mostly the way there and back.
"""

import os
import statistics
import sys
import tempfile
import time
from functools import partial

import highspy
import numpy as np
import pulp
import pyomo.environ as pyo
import scipy.optimize
import scipy.sparse

import paceline
import paceline.plugins.pyomo
from benchmarks import ledger
from paceline.plugins.pulp import Paceline

SMALL_TARGET_MS = 30
LARGE_TARGET_SHARE = 0.2
ROOM = 1000  # in each row, which is more than it can use


def draw(size, per_row):
    """Minimise the sum of `size` numbers from 0 to 1, under as many rows that never bind."""
    rng = np.random.default_rng(0)
    columns = np.array([rng.choice(size, per_row, replace=False) for _ in range(size)])
    return columns, rng.integers(1, 10, columns.shape).astype(float)


def as_matrix(columns, weights):
    starts = np.arange(len(columns) + 1) * columns.shape[1]
    return scipy.sparse.csr_array((weights.ravel(), columns.ravel(), starts), (len(columns),) * 2)


def scipy_calls(columns, weights):
    model = {"bounds": (0, 1), "options": {"presolve": False}}
    model["constraints"] = scipy.optimize.LinearConstraint(as_matrix(columns, weights), ub=ROOM)
    cost = np.ones(len(columns))
    return partial(scipy.optimize.milp, cost, **model), partial(paceline.milp, cost, **model)


def pulp_calls(columns, weights):
    problem = pulp.LpProblem("benchmark")
    x = [problem.add_variable(f"x{column}", 0, 1) for column in range(len(columns))]
    problem += pulp.lpSum(x)
    for row, values in zip(columns.tolist(), weights.tolist(), strict=True):
        problem += (
            pulp.LpAffineExpression(zip(map(x.__getitem__, row), values, strict=True)) <= ROOM
        )
    solvers = (solver(msg=False, presolve="off") for solver in (pulp.HiGHS, Paceline))
    return [partial(problem.solve, solver) for solver in solvers]


def pyomo_calls(columns, weights):
    model = pyo.ConcreteModel()
    model.x = pyo.Var(range(len(columns)), bounds=(0, 1))
    model.goal = pyo.Objective(expr=sum(model.x.values()))
    model.rows = pyo.ConstraintList()
    for row, values in zip(columns.tolist(), weights.tolist(), strict=True):
        model.rows.add(sum(w * model.x[j] for j, w in zip(row, values, strict=True)) <= ROOM)
    # A new solver each time: Pyomo's own would keep the model, and hand over only what changed.
    return [
        lambda name=name: pyo.SolverFactory(name).solve(model, options={"presolve": "off"})
        for name in ("highs", "paceline")
    ]


def bare_solve_seconds(columns, weights):
    """Of HiGHS alone, once it holds the model."""
    highs, size, matrix = highspy.Highs(), len(columns), as_matrix(columns, weights)
    highs.silent()
    highs.addVars(size, np.zeros(size), np.ones(size))
    highs.changeColsCost(size, np.arange(size), np.ones(size))
    highs.setOptionValue("presolve", "off")
    sides = np.full(size, -np.inf), np.full(size, ROOM)
    highs.addRows(size, *sides, matrix.nnz, matrix.indptr[:-1], matrix.indices, matrix.data)
    return seconds(highs.run)


def seconds(call):
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def compare(calls, repeats):
    """Median milliseconds of the library's own call and of ours, taken in turn."""
    times = [[1000 * seconds(call) for call in calls] for _ in range(repeats)]
    return map(statistics.median, zip(*times, strict=True))


def main(quick):
    libraries = {"SciPy": scipy_calls, "PuLP": pulp_calls, "Pyomo": pyomo_calls}
    small, large = draw(20, 5), draw(2000 if quick else 20_000, 50)
    paceline.milp(
        [1], options={"presolve": False}
    )  # the stream starts once, as it does in a user's loop
    rows = []
    for name, calls in libraries.items():
        direct, ours = compare(calls(*small), 9 if quick else 51)
        rows.append([name, *map(ledger.number, (direct, ours, ours - direct))])
    ledger.print_table(
        f"A model of 100 nonzeros, median ms. The target is at most {SMALL_TARGET_MS} ms added.",
        ["Library", "Direct", "paceline", "Added"],
        rows,
    )
    solve = 1000 * statistics.median(bare_solve_seconds(*large) for _ in range(3))
    rows = []
    for name, calls in libraries.items():
        direct, ours = compare(calls(*large), 1 if quick else 5)
        cells = map(ledger.number, (direct, direct - solve, ours))
        rows.append([name, *cells, f"{(ours - direct) / (direct - solve):+.0%}"])
    ledger.print_table(
        f"A model of {large[0].size:,} nonzeros, median ms. The hand-over is the direct call less "
        f"highspy's own solve ({solve:.0f} ms). The target is at most {LARGE_TARGET_SHARE:+.0%}.",
        ["Library", "Direct", "Its hand-over", "paceline", "Added, as a share of the hand-over"],
        rows,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ["PACELINE_STORE"] = f"{folder}/store.sqlite"
        main(quick="--quick" in sys.argv)
