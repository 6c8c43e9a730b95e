"""Models in which a yes-or-no decision opens the way for a continuous one."""

import numpy as np

from paceline.problems.mip.generators.lp_text import LpText
from paceline.problems.mip.generators.selection import random_edges

MACHINE_LOAD = 0.8
EXTRA_LINKS_PER_NODE = 3
SPINNING_RESERVE = 1.1
SHORTAGE_COST = 200  # for each unit; the last resort that keeps a model feasible


def lot_sizing(rng: np.random.Generator, products: int, periods: int) -> str:
    """Products share a machine, with set-up costs and times (Trigeiro and others, 1989)."""
    demands = rng.integers(20, 181, (products, periods))
    setup_times = rng.integers(10, 51, products)
    capacity = round((demands.sum() / periods + setup_times.sum() / 2) / MACHINE_LOAD)
    model = LpText()
    loads = [{model.continuous(f"overtime{t}", SHORTAGE_COST): -1.0} for t in range(periods)]
    for product, demand in enumerate(demands):
        setup_cost, holding_cost = int(rng.integers(200, 1001)), int(rng.integers(1, 6))
        carried: dict[str, float] = {}
        for t in range(periods):
            made = model.continuous(f"make{product}_{t}")
            stock = model.continuous(f"stock{product}_{t}", holding_cost)
            set_up = model.binary(f"setup{product}_{t}", setup_cost)
            model.require({**carried, made: 1, stock: -1}, "=", demand[t])
            model.require({made: 1, set_up: -demand[t:].sum()}, "<=", 0)
            loads[t] |= {made: 1, set_up: setup_times[product]}
            carried = {stock: 1}
    for load in loads:
        model.require(load, "<=", capacity)
    return model.text()


def network_design(rng: np.random.Generator, nodes: int, commodities: int) -> str:
    """Multicommodity flow over capacitated arcs that each cost a fixed charge to open."""
    nodes = max(nodes, 2)
    demands = rng.integers(5, 26, commodities)
    ring = [(node, (node + 1) % nodes) for node in range(nodes)]
    links = random_edges(rng, nodes, EXTRA_LINKS_PER_NODE)
    places = rng.random((nodes, 2))
    model = LpText()
    balances: list[list[dict[str, float]]] = [[{} for _ in range(nodes)] for _ in demands]
    for tail, head in sorted({*ring, *links, *(link[::-1] for link in links)}):
        length = 1 + round(20 * float(np.linalg.norm(places[tail] - places[head])))
        is_open = model.binary(f"arc{tail}_{head}", length * int(rng.integers(20, 41)))
        flows = [model.continuous(f"flow{tail}_{head}_{k}", length) for k in range(commodities)]
        # The ring alone can carry everything.
        capacity = demands.sum() if (tail, head) in ring else int(rng.integers(20, 61))
        model.require({**dict.fromkeys(flows, 1), is_open: -capacity}, "<=", 0)
        for balance, flow in zip(balances, flows, strict=True):
            balance[tail][flow], balance[head][flow] = 1, -1
    for balance, demand in zip(balances, demands, strict=True):
        source, sink = rng.choice(nodes, 2, replace=False)
        for node, terms in enumerate(balance):
            model.require(terms, "=", {source: demand, sink: -demand}.get(node, 0))
    return model.text()


def unit_commitment(rng: np.random.Generator, units: int, periods: int) -> str:
    """Power plants follow a day's demand, with start-up costs, ramps and minimum up times."""
    capacities = rng.integers(50, 401, units)
    day = 0.55 - 0.25 * np.cos(np.linspace(0, 2 * np.pi, periods)) + rng.normal(0, 0.04, periods)
    model = LpText()
    bought = [model.continuous(f"buy{t}", SHORTAGE_COST) for t in range(periods)]
    rented = [model.continuous(f"rent{t}", SHORTAGE_COST) for t in range(periods)]
    plants = [_add_plant(model, rng, unit, size, periods) for unit, size in enumerate(capacities)]
    for t, demand in enumerate(np.rint(day * capacities.sum())):
        model.require({bought[t]: 1} | {power[t]: 1 for _, power in plants}, "=", demand)
        spinning = {on[t]: size for (on, _), size in zip(plants, capacities, strict=True)}
        model.require(
            {bought[t]: 1, rented[t]: 1} | spinning, ">=", round(SPINNING_RESERVE * demand)
        )
    return model.text()


def _add_plant(
    model: LpText, rng: np.random.Generator, unit: int, capacity: int, periods: int
) -> tuple[list[str], list[str]]:
    """Returns the variables that say, for each period, whether it is on and what it produces."""
    fuel, idling, starting = rng.integers([15, 3, 5], [36, 9, 21]) * [1, capacity, capacity]
    least, up_time = round(capacity * rng.uniform(0.3, 0.6)), int(rng.integers(2, 7))
    on = [model.binary(f"on{unit}_{t}", idling) for t in range(periods)]
    power = [model.continuous(f"power{unit}_{t}", fuel) for t in range(periods)]
    starts: list[str] = []
    for t in range(periods):
        model.require({power[t]: 1, on[t]: -capacity}, "<=", 0)
        model.require({power[t]: 1, on[t]: -least}, ">=", 0)
        if t > 0:
            starts.append(model.binary(f"start{unit}_{t}", starting))
            model.require({on[t]: 1, on[t - 1]: -1, starts[-1]: -1}, "<=", 0)
            model.require({**dict.fromkeys(starts[-up_time:], 1), on[t]: -1}, "<=", 0)
            model.require({power[t]: 1, power[t - 1]: -1}, "<=", least)
    return on, power
