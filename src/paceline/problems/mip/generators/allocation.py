"""Models that give each job, item or customer to someone."""

from collections.abc import Iterable

import numpy as np

from paceline.problems.mip.generators.lp_text import LpText

BIN_SIZE = 150
BIN_COST = 50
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


def bin_packing(rng: np.random.Generator, items: int) -> str:
    """Each bin in use has the same cost, and each item a small handling cost in each bin."""
    sizes = rng.integers(20, 71, items)
    model = LpText()
    used = [model.binary(f"bin{number}", BIN_COST) for number in range(_first_fit(sizes))]
    holds = [
        [model.binary(f"{name}_item{item}", int(rng.integers(10))) for item in range(items)]
        for name in used
    ]
    for item in range(items):
        model.require({contents[item]: 1 for contents in holds}, "=", 1)
    for name, contents in zip(used, holds, strict=True):
        model.require({**dict(zip(contents, sizes, strict=True)), name: -BIN_SIZE}, "<=", 0)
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


def _first_fit(sizes: Iterable[int]) -> int:
    """A number of bins that is sure to be enough."""
    rooms: list[int] = []
    for size in sizes:
        if max(rooms, default=0) < size:
            rooms.append(BIN_SIZE)
        rooms[next(place for place, room in enumerate(rooms) if room >= size)] -= size
    return len(rooms)
