"""Models that choose a subset."""

import numpy as np

from paceline.problems.mip.generators.lp_text import LpText

MEAN_DEGREE = 8
SETS_PER_ELEMENT = 20


def independent_set(rng: np.random.Generator, nodes: int) -> str:
    """The heaviest set of nodes that no edge of a random graph joins."""
    model = LpText("Maximize")
    chosen = [model.binary(f"node{node}", int(rng.integers(50, 101))) for node in range(nodes)]
    for one, other in random_edges(rng, nodes, MEAN_DEGREE):
        model.require({chosen[one]: 1, chosen[other]: 1}, "<=", 1)
    return model.text()


def set_cover(rng: np.random.Generator, elements: int, sets: int) -> str:
    """The cheapest sets that hold every element between them."""
    model = LpText()
    chosen = [model.binary(f"set{number}", int(rng.integers(1, 101))) for number in range(sets)]
    for _ in range(elements):
        size = min(2 + rng.poisson(SETS_PER_ELEMENT - 2), sets)
        model.require({chosen[number]: 1 for number in rng.choice(sets, size, False)}, ">=", 1)
    return model.text()


def knapsack(rng: np.random.Generator, items: int, resources: int) -> str:
    """Several capacities, with profits that follow the weights (Chu and Beasley, 1998)."""
    weights = rng.integers(1, 1001, (resources, items))
    profits = np.rint(weights.mean(axis=0) + 500 * rng.random(items))
    model = LpText("Maximize")
    chosen = [model.binary(f"item{item}", profit) for item, profit in enumerate(profits)]
    for row in weights:
        model.require(dict(zip(chosen, row, strict=True)), "<=", row.sum() // 2)
    return model.text()


def random_edges(rng: np.random.Generator, nodes: int, degree: float) -> list[tuple[int, int]]:
    """A graph of this mean degree, or the complete graph if that is sparser."""
    wanted = min(round(nodes * degree / 2), nodes * (nodes - 1) // 2)
    edges: set[tuple[int, int]] = set()
    while len(edges) < wanted:
        pairs = np.sort(rng.integers(nodes, size=(wanted - len(edges), 2))).tolist()
        edges.update((one, other) for one, other in pairs if one != other)
    return sorted(edges)
