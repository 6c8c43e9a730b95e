"""A rolling job: each evening, plan which power plants run tomorrow.

    python examples/unit_commitment.py [DAYS]

It is an ordinary PuLP model. Only the line that makes the solver knows of paceline. Run it again,
and the stream "unit-commitment" goes on from what it has learned.
"""

import math
import random
import sys
from typing import NamedTuple

import pulp

from paceline.plugins.pulp import Paceline

HOURS = range(24)
RESERVE = 1.1  # the running plants can cover this much of the demand
IMPORT_PRICE = 200  # for each MWh


class Plant(NamedTuple):
    name: str
    least: int  # MW, while it runs
    most: int
    fuel: int  # cost of a MWh
    idling: int  # cost of an hour
    starting: int  # cost of a start
    up_hours: int  # for which it stays on after a start


PLANTS = [
    Plant("lignite", 200, 450, 17, 1100, 9000, 8),
    Plant("coal_a", 140, 350, 21, 900, 5200, 6),
    Plant("coal_b", 120, 300, 22, 850, 4600, 6),
    Plant("gas_a", 90, 220, 29, 600, 1700, 4),
    Plant("gas_b", 80, 200, 30, 540, 1500, 4),
    Plant("gas_c", 60, 160, 32, 450, 1200, 3),
    Plant("turbine_a", 25, 90, 44, 300, 350, 1),
    Plant("turbine_b", 20, 70, 47, 240, 260, 1),
]


def forecast(day):
    """MW that the plants must supply in each hour: the load, less the sun."""
    rng = random.Random(day)
    load, sun = rng.uniform(1000, 1300), rng.uniform(0, 500)
    return [
        load * (1 - 0.3 * math.cos(math.pi * (hour - 3) / 12) + rng.gauss(0, 0.03))
        - sun * max(0, math.sin(math.pi * (hour - 6) / 12))
        for hour in HOURS
    ]


def plan(demand, hours_on):
    """The day's model. `hours_on` says for how long each plant has been running at midnight."""
    problem = pulp.LpProblem("unit_commitment")

    def hourly(name, **kind):
        return [problem.add_variable(f"{name}_{hour}", 0, **kind) for hour in HOURS]

    on = {plant: hourly(f"on_{plant.name}", cat="Binary") for plant in PLANTS}
    start = {plant: hourly(f"start_{plant.name}", cat="Binary") for plant in PLANTS}
    power = {plant: hourly(f"power_{plant.name}") for plant in PLANTS}
    bought = hourly("bought")
    problem += IMPORT_PRICE * pulp.lpSum(bought) + pulp.lpSum(
        p.fuel * power[p][h] + p.idling * on[p][h] + p.starting * start[p][h]
        for p in PLANTS
        for h in HOURS
    )
    for h in HOURS:
        problem += bought[h] + pulp.lpSum(power[p][h] for p in PLANTS) == demand[h]
        problem += bought[h] + pulp.lpSum(p.most * on[p][h] for p in PLANTS) >= RESERVE * demand[h]
        for p in PLANTS:
            was_on = on[p][h - 1] if h else min(hours_on[p], 1)
            started_yesterday = 0 < hours_on[p] < p.up_hours - h
            recent_starts = pulp.lpSum(start[p][max(0, h - p.up_hours + 1) : h + 1])
            problem += power[p][h] >= p.least * on[p][h]
            problem += power[p][h] <= p.most * on[p][h]
            problem += start[p][h] >= on[p][h] - was_on
            problem += on[p][h] >= recent_starts + int(started_yesterday)
    return problem, on


def main(days):
    solver = Paceline(stream="unit-commitment", timeLimit=60, msg=False)
    hours_on = dict.fromkeys(PLANTS, 0)
    for day in range(1, days + 1):
        problem, on = plan(forecast(day), hours_on)
        if problem.solve(solver) != pulp.LpStatusOptimal:
            sys.exit(f"day {day} has no plan: {pulp.LpStatus[problem.status]}")
        for plant in PLANTS:
            for running in on[plant]:
                hours_on[plant] = hours_on[plant] + 1 if running.value() > 0.5 else 0
        answer = solver.answer
        print(
            f"day {day:3}: cost {problem.objective.value():9,.0f}, "
            f"{answer.status} in {answer.seconds:.2f} s, won by the {answer.winner}"
        )


if __name__ == "__main__":
    main(days=int(sys.argv[1]) if len(sys.argv) > 1 else 30)
