"""Every generator of instances, of every kind."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from paceline.errors import UsageError

SPREAD = 0.1
MAX_SPREAD = 0.45  # sizes lie within two deviations of their mean, and must stay positive


@dataclass(frozen=True, slots=True)
class Family:
    """Instances that are alike. The same seed gives the same files."""

    kind: str  # "mip", "sat", "qap", "flow-shop" or "tsp"
    maker: str  # "module:function" below paceline.problems: (rng, **sizes) -> str or bytes
    suffix: str
    group: str  # families of one group are too alike to show transfer from one to another
    sizes: Mapping[str, int]  # the default mean of each size
    spread_factor: float = 1.0  # below 1 where a slightly larger instance is far harder

    def make(self, rng: np.random.Generator, **sizes: int) -> bytes:
        """One file's content, with exactly these sizes, or the default for any left out."""
        content = resolve_name(f"paceline.problems.{self.maker}")(rng, **self._means(sizes))
        return content.encode() if isinstance(content, str) else bytes(content)

    def draw_sizes(
        self, rng: np.random.Generator, means: Mapping[str, int], spread: float = SPREAD
    ) -> dict[str, int]:
        """Sizes from normal distributions, whose deviation is `spread` times their mean."""
        spread *= self.spread_factor
        return {
            name: max(1, round(mean * (1 + spread * min(max(rng.normal(), -2), 2))))
            for name, mean in self._means(means).items()
        }

    def _means(self, given: Mapping[str, int]) -> dict[str, int]:
        for name, size in given.items():
            if name not in self.sizes:
                raise UsageError(f"no size is called '{name}'; choose from {', '.join(self.sizes)}")
            if size < 1:
                raise UsageError(f"the number of {name} must be at least 1, not {size}")
        return {**self.sizes, **given}


def _mip(maker: str, group: str, suffix: str = ".lp", **sizes: int) -> Family:
    return Family("mip", f"mip.generators.{maker}", suffix, group, sizes)


def _sat(maker: str, group: str, **sizes: int) -> Family:
    return Family("sat", f"sat.generators:{maker}", ".cnf", group, sizes, spread_factor=0.2)


def _landscape(kind: str, maker: str, suffix: str, **sizes: int) -> Family:
    return Family(kind, f"landscape.generators:{maker}", suffix, kind, sizes)


FAMILIES: dict[str, Family] = {
    "regions": _mip("auctions:regions", "set packing", ".cats", goods=72, bids=360),
    "arbitrary": _mip("auctions:arbitrary", "set packing", ".cats", goods=40, bids=170),
    "independent-set": _mip("selection:independent_set", "set packing", nodes=90),
    "set-cover": _mip("selection:set_cover", "set cover", elements=300, sets=500),
    "knapsack": _mip("selection:knapsack", "knapsack", items=45, resources=5),
    "assignment": _mip("allocation:assignment", "assignment", jobs=40, agents=6),
    "bin-packing": _mip("allocation:bin_packing", "assignment", items=22),
    "facility-location": _mip(
        "allocation:facility_location", "facility location", customers=35, facilities=18
    ),
    "lot-sizing": _mip("planning:lot_sizing", "lot sizing", products=6, periods=12),
    "network-design": _mip("planning:network_design", "network design", nodes=13, commodities=12),
    "unit-commitment": _mip("planning:unit_commitment", "unit commitment", units=8, periods=16),
    "random-3sat": _sat("random_3sat", "random 3-SAT", variables=208),
    "colouring": _sat("colouring", "colouring", vertices=76),
    "pigeonhole": _sat("pigeonhole", "pigeonhole", holes=16),
    "parity": _sat("parity", "parity", bits=31),
    "miter": _sat("miter", "multipliers", bits=13),
    "factoring": _sat("factoring", "multipliers", bits=16),
    "quasigroup": _sat("quasigroup", "quasigroup", order=28),
    "random-qap": _landscape("qap", "random_qap", ".dat", facilities=60),
    "structured-qap": _landscape("qap", "structured_qap", ".dat", facilities=60),
    "random-flow-shop": _landscape("flow-shop", "random_flow_shop", ".txt", jobs=50, machines=10),
    "structured-flow-shop": _landscape(
        "flow-shop", "structured_flow_shop", ".txt", jobs=50, machines=10
    ),
    "uniform-tsp": _landscape("tsp", "uniform_tsp", ".tsp", cities=150),
    "clustered-tsp": _landscape("tsp", "clustered_tsp", ".tsp", cities=150),
}


def generate(
    name: str,
    count: int,
    out: Path,
    *,
    seed: int = 0,
    sizes: Mapping[str, int] | None = None,
    spread: float = SPREAD,
    order: str = "random",
) -> list[Path]:
    """Write a stream of instances, whose file names sort in the stream's order.

    `order` is "random", or the name of a size to sort by. Each order holds the same instances.
    """
    if name not in FAMILIES:
        raise UsageError(f"no family is called '{name}'; choose from {', '.join(FAMILIES)}")
    family = FAMILIES[name]
    if order not in (orders := ("random", *family.sizes)):
        raise UsageError(f"cannot order '{name}' by '{order}'; choose from {', '.join(orders)}")
    if count < 1 or seed < 0:
        raise UsageError("the count must be at least 1, and the seed at least 0")
    if not 0 <= spread <= MAX_SPREAD:
        raise UsageError(f"the spread must be between 0 and {MAX_SPREAD}, not {spread}")
    rngs = np.random.default_rng(seed).spawn(count)
    plans = [(rng, family.draw_sizes(rng, sizes or {}, spread)) for rng in rngs]
    if order != "random":
        plans.sort(key=lambda plan: plan[1][order])
    digits = max(4, len(str(count)))
    paths = [out / f"{name}-{place:0{digits}}{family.suffix}" for place in range(1, count + 1)]
    out.mkdir(parents=True, exist_ok=True)
    for path, (rng, drawn) in zip(paths, plans, strict=True):
        path.write_bytes(family.make(rng, **drawn))
    return paths
