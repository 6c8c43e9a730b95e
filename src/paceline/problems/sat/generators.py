"""Families of formulas. Each takes a random generator and a size, and gives DIMACS text."""

from functools import reduce
from itertools import combinations
from math import isqrt

import numpy as np

from paceline.errors import UsageError
from paceline.problems.sat.circuits import Circuit
from paceline.problems.sat.cnf import Cnf
from paceline.problems.sat.dimacs import as_dimacs

MAX_PRIME_BITS = 48  # primes are found by trial division


def random_3sat(rng: np.random.Generator, variables: int) -> str:
    """Uniform random 3-SAT just past the threshold, where most formulas are unsatisfiable."""
    count = round(4.5 * variables)
    chosen = np.array([rng.choice(max(variables, 3), 3, replace=False) + 1 for _ in range(count)])
    return _text((chosen * rng.choice([-1, 1], chosen.shape)).tolist())


def colouring(rng: np.random.Generator, vertices: int) -> str:
    """Four colours for a random graph whose degrees are all near ten, which is mostly too many."""
    colour = np.arange(1, 4 * vertices + 1).reshape(vertices, 4)
    clauses = colour.tolist()
    ends = rng.permutation(np.repeat(np.arange(vertices), 10)).reshape(-1, 2)
    for edge in np.unique(np.sort(ends[ends[:, 0] != ends[:, 1]]), axis=0):
        clauses += (-colour[edge].T).tolist()
    return _text(clauses)


def pigeonhole(rng: np.random.Generator, holes: int) -> str:
    """One pigeon too many, each with a random choice of five holes. Unsatisfiable."""
    choices = min(5, holes)
    sits = np.arange(1, (holes + 1) * choices + 1).reshape(holes + 1, choices)
    hole = np.array([rng.choice(holes, choices, replace=False) for _ in sits])
    clauses = sits.tolist()
    for shared in range(holes):
        clauses += map(list, combinations((-sits[hole == shared]).tolist(), 2))
    return _text(clauses)


def parity(rng: np.random.Generator, bits: int) -> str:
    """The parity of some bits, taken in two orders, differs. Unsatisfiable."""
    circuit = Circuit()
    inputs = circuit.inputs(bits)
    first, second = (reduce(circuit.differ, rng.permutation(inputs).tolist()) for _ in range(2))
    circuit.clauses += [[first], [-second]]
    return _text(circuit.clauses)


def miter(rng: np.random.Generator, bits: int) -> str:
    """Two differently wired multipliers disagree on a product of `bits` bits. Unsatisfiable."""
    circuit = Circuit()
    x, y = circuit.inputs(bits // 2), circuit.inputs(bits - bits // 2)
    first, second = circuit.multiply(x, y, rng), circuit.multiply(x, y, rng)
    circuit.clauses.append(list(map(circuit.differ, first, second)))
    return _text(circuit.clauses)


def factoring(rng: np.random.Generator, bits: int) -> str:
    """Find two primes of `bits` bits each from their product. Satisfiable."""
    if bits > MAX_PRIME_BITS:
        raise UsageError(f"a factor may have at most {MAX_PRIME_BITS} bits, not {bits}")
    number = _prime(rng, bits) * _prime(rng, bits)
    circuit = Circuit()
    outputs = circuit.multiply(circuit.inputs(bits), circuit.inputs(bits), rng)
    circuit.clauses += [[out if number >> place & 1 else -out] for place, out in enumerate(outputs)]
    return _text(circuit.clauses)


def quasigroup(rng: np.random.Generator, order: int) -> str:
    """Complete a Latin square that has equally many holes in each row. Satisfiable."""
    square = _latin_square(rng, order)
    is_hole = _latin_square(rng, order) < round(1.75 * order**0.55)
    lines: dict[tuple[str, int, int], list[int]] = {}
    variable = 0
    for row, column in np.argwhere(is_hole).tolist():
        missing = np.intersect1d(square[row, is_hole[row]], square[is_hole[:, column], column])
        for symbol in missing.tolist():
            variable += 1
            for line in ("cell", row, column), ("row", row, symbol), ("column", column, symbol):
                lines.setdefault(line, []).append(variable)
    at_most_one = [[-a, -b] for line in lines.values() for a, b in combinations(line, 2)]
    return _text([*lines.values(), *at_most_one])


def _text(clauses: list[list[int]]) -> str:
    return as_dimacs(Cnf.from_clauses(clauses))


def _prime(rng: np.random.Generator, bits: int) -> int:
    while True:
        number = int(rng.integers(1 << bits - 1, 1 << bits)) | 1
        if all(number % divisor for divisor in range(3, isqrt(number) + 1, 2)):
            return number


def _latin_square(rng: np.random.Generator, order: int) -> np.ndarray:
    """Each row is a random matching of columns to the symbols that they still lack."""
    from scipy.optimize import linear_sum_assignment

    cost = np.zeros((order, order))
    rows = []
    for _ in range(order):
        columns, symbols = linear_sum_assignment(cost + rng.random(cost.shape))
        cost[columns, symbols] = np.inf
        rows.append(symbols)
    return np.array(rows)
