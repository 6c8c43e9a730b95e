"""Models that give each task, node or customer to someone."""

import numpy as np

from paceline.problems.mip.generators.lp_text import LpText
from paceline.problems.mip.generators.selection import random_edges

COLOURING_DEGREE = 6
CAPACITY_PER_DEMAND = 3


def assignment(rng: np.random.Generator, jobs: int, agents: int) -> str:
    """Generalised assignment, where the agent who needs less time for a job charges more."""
    times = rng.integers(5, 26, (agents, jobs))
    costs = 40 - times + rng.integers(-10, 11, times.shape)
    # The capacities leave room for this one assignment, so that there is always a solution.
    planted = np.resize(np.arange(agents), jobs)
    hurried = times[planted, np.arange(jobs)] = rng.integers(5, 20, jobs)
    model = LpText()
    does = [
        [model.binary(f"agent{agent}_job{job}", cost) for job, cost in enumerate(row)]
        for agent, row in enumerate(costs)
    ]
    for job in range(jobs):
        model.require({row[job]: 1 for row in does}, "=", 1)
    for agent, row in enumerate(does):
        capacity = hurried[planted == agent].sum()
        model.require(dict(zip(row, times[agent], strict=True)), "<=", capacity)
    return model.text()


def colouring(rng: np.random.Generator, nodes: int) -> str:
    """The fewest colours for a random graph, in the assignment model with its symmetry."""
    edges = random_edges(rng, nodes, COLOURING_DEGREE)
    colours = range(_greedy_colour_count(nodes, edges))
    model = LpText()
    used = [model.binary(f"colour{colour}", 1) for colour in colours]
    has = [[model.binary(f"node{node}_{name}") for name in used] for node in range(nodes)]
    for choices in has:
        model.require(dict.fromkeys(choices, 1), "=", 1)
    for one, other in edges:
        for colour in colours:
            model.require({has[one][colour]: 1, has[other][colour]: 1, used[colour]: -1}, "<=", 0)
    return model.text()


def facility_location(rng: np.random.Generator, customers: int, facilities: int) -> str:
    """Capacitated, after Cornuejols, Sridharan and Thizy (1991)."""
    demands = rng.integers(5, 36, customers)
    capacities = rng.uniform(10, 160, facilities)
    rents = np.rint(rng.uniform(100, 110, facilities) * np.sqrt(capacities))
    capacities = np.ceil(capacities * CAPACITY_PER_DEMAND * demands.sum() / capacities.sum())
    distances = np.linalg.norm(rng.random((facilities, 1, 2)) - rng.random((customers, 2)), axis=2)
    model = LpText()
    is_open = [model.binary(f"open{facility}", rent) for facility, rent in enumerate(rents)]
    serves = [
        [model.continuous(f"serve{facility}_{customer}", cost) for customer, cost in enumerate(row)]
        for facility, row in enumerate(np.round(10 * distances * demands, 2))
    ]
    for customer in range(customers):
        model.require({shares[customer]: 1 for shares in serves}, "=", 1)
    for opened, shares, capacity in zip(is_open, serves, capacities, strict=True):
        model.require({**dict(zip(shares, demands, strict=True)), opened: -capacity}, "<=", 0)
        for share in shares:
            model.require({share: 1, opened: -1}, "<=", 0)
    return model.text()


def _greedy_colour_count(nodes: int, edges: list[tuple[int, int]]) -> int:
    """Enough colours. Each edge names its lower node first, and the edges are sorted."""
    earlier: list[list[int]] = [[] for _ in range(nodes)]
    for one, other in edges:
        earlier[other].append(one)
    colours: list[int] = []
    for neighbours in earlier:
        taken = {colours[neighbour] for neighbour in neighbours}
        colours.append(min(set(range(len(taken) + 1)) - taken))
    return max(colours) + 1
