"""The streams: a solver, and the generated instances that it gets."""

import hashlib
import time
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from benchmarks import ledger
from paceline.problems.families import FAMILIES
from paceline.solvers.highs import Highs
from paceline.solvers.registry import load_solver

REPORT_SEED, DEVELOPMENT_SEED = 7001, 7002  # of the instances; nothing else uses either
QUICK_COUNT = 10

# The mean sizes at which one thread of a solver takes about 0.2 s (small) and 0.5-1 s (full).
SIZES = {
    ("highs", "regions"): ({"goods": 52, "bids": 240}, {"goods": 68, "bids": 330}),
    ("highs", "facility-location"): (
        {"customers": 23, "facilities": 12},
        {"customers": 44, "facilities": 22},
    ),
    ("highs", "independent-set"): ({"nodes": 66}, {"nodes": 90}),
    ("highs", "set-cover"): ({"elements": 160, "sets": 270}, {"elements": 220, "sets": 390}),
    ("scip", "arbitrary"): ({"goods": 30, "bids": 113}, {"goods": 34, "bids": 138}),
    ("scip", "set-cover"): ({"elements": 135, "sets": 230}, {"elements": 165, "sets": 285}),
    ("cplex", "regions"): ({"goods": 87, "bids": 430}, {"goods": 150, "bids": 780}),
    ("cplex", "independent-set"): ({"nodes": 106}, {"nodes": 137}),
    ("cplex", "set-cover"): ({"elements": 240, "sets": 385}, {"elements": 370, "sets": 620}),
    ("cadical", "random-3sat"): ({"variables": 202}, {"variables": 228}),
}

MAIN = {
    "highs-regions": ("highs", ["regions"], "random"),
    "cplex-regions": ("cplex", ["regions"], "random"),
    "scip-arbitrary": ("scip", ["arbitrary"], "random"),
    "highs-facilities": ("highs", ["facility-location"], "random"),
    "scip-set-cover": ("scip", ["set-cover"], "random"),
    "cadical-3sat": ("cadical", ["random-3sat"], "random"),
    "highs-mixed": ("highs", ["independent-set", "set-cover", "facility-location"], "random"),
    "cplex-shift": ("cplex", ["independent-set", "set-cover"], "family"),
}
THREE = tuple(MAIN)[:3]  # for the comparisons that cost too much to make on all
DEFAULTS_BEST, LONG = "defaults-best", "highs-long"


class Handicapped(Highs):
    """HiGHS whose defaults are best by construction: any other config only takes 50% longer."""

    def solve(self, instance, job, folder, report):
        started = time.process_time()
        claim = super().solve(instance, replace(job, config=self.space.default), folder, report)
        until = started + (time.process_time() - started) * (1.5 if self.changes(job.config) else 1)
        while time.process_time() < until:
            pass
        return claim


@dataclass(frozen=True)
class StreamPlan:
    name: str
    solver: str
    sizes: dict  # by family; each family gets an equal share of the instances
    count: int
    limit: int  # seconds for a race
    seed: int
    order: str = "random"  # or "family" for one after the other, or a size to sort by
    spread: float = 0.05

    @property
    def groups(self):
        return {FAMILIES[family].group for family in self.sizes}

    def load_solver(self):
        return Handicapped() if self.solver == "handicapped" else load_solver(self.solver)

    @cached_property
    def files(self):
        """Each is named by its content, so a changed generator cannot pass for the old one."""
        names = [[*self.sizes][p * len(self.sizes) // self.count] for p in range(self.count)]
        rng = np.random.default_rng(self.seed)
        plans = [
            (FAMILIES[name], own, FAMILIES[name].draw_sizes(own, self.sizes[name], self.spread))
            for name, own in zip(names, rng.spawn(self.count), strict=True)
        ]
        if self.order == "random":
            rng.shuffle(plans)
        elif self.order != "family":
            plans.sort(key=lambda plan: plan[2][self.order])
        return [_save(family.make(own, **sizes), family.suffix) for family, own, sizes in plans]

    @cached_property
    def space_hash(self):
        space = self.load_solver().space
        rules = [*space.constraints.conditions.values(), *space.constraints.forbidden]
        parameters = [(repr(p), getattr(p, "log", False)) for p in space.parameters.values()]
        return ledger.digest(parameters, [rule.text for rule in rules])

    @cached_property
    def folder(self):
        """Of its results. Other instances or another limit give another folder."""
        content = ledger.digest(self.limit, [file.name for file in self.files])
        return ledger.CACHE / "streams" / f"{self.name}-{content}"


def _save(content, suffix):
    path = ledger.CACHE / "instances" / (hashlib.sha256(content).hexdigest()[:20] + suffix)
    if not path.exists() or path.stat().st_size != len(content):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return path


@cache
def plan(name, scale="small", develop=False):
    """`scale` is quick, small or full."""
    seed = DEVELOPMENT_SEED if develop else REPORT_SEED
    if name == LONG:
        sizes = {"facility-location": {"customers": 134, "facilities": 67}}
        return StreamPlan(name, "highs", sizes, 2 if scale == "quick" else 30, 300, seed)
    solver, families, order = MAIN["highs-regions" if name == DEFAULTS_BEST else name]
    return StreamPlan(
        name,
        "handicapped" if name == DEFAULTS_BEST else solver,
        {family: SIZES[solver, family][scale == "full"] for family in families},
        QUICK_COUNT if scale == "quick" else 120,
        40 if scale == "full" else 10,
        seed,
        order,
    )
