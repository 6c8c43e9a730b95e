"""Combinatorial auctions after the `regions` and `arbitrary` distributions of CATS.

See Leyton-Brown, Pearson and Shoham, "Towards a universal test suite for combinatorial auction
algorithms", EC 2000. The constants are CATS's defaults, with uniform private values.
"""

from dataclasses import dataclass
from math import isqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paceline.errors import UsageError
from paceline.problems.mip.cats import format_auction
from paceline.problems.mip.model import Floats

MAX_COMMON_VALUE = 100
MAX_PRIVATE_VALUE = 50
MAX_SUBSTITUTES = 5
MISSING_EDGE_CHANCE = 0.1
DIAGONAL_CHANCE = 0.2
ONE_MORE_GOOD_CHANCE = 0.9
JUMP_CHANCE = 0.05
ADDITIVITY = 0.2
BUDGET_FACTOR = 1.5
RESALE_FACTOR = 0.5
_MAX_BIDDERS_PER_BID = 20


def regions(rng: np.random.Generator, goods: int, bids: int) -> str:
    """Bidders want goods that are neighbours on a map."""
    return _auction(rng, _draw_map(rng, goods), JUMP_CHANCE, bids)


def arbitrary(rng: np.random.Generator, goods: int, bids: int) -> str:
    """Every pair of goods has an affinity of its own."""
    affinity = np.triu(rng.random((goods, goods)), 1)
    return _auction(rng, affinity + affinity.T, 0.0, bids)


class Bid(NamedTuple):
    price: float
    goods: frozenset[int]

    def dominates(self, other: "Bid") -> bool:
        return self.price >= other.price and self.goods <= other.goods


@dataclass(frozen=True)
class Market:
    rng: np.random.Generator
    affinity: Floats
    jump_chance: float
    common_values: Floats

    def draw_bidder(self) -> list[Bid]:
        """One bid and its substitutes, of which the bidder wants at most one."""
        goods = len(self.common_values)
        private = self.rng.uniform(-MAX_PRIVATE_VALUE, MAX_PRIVATE_VALUE, goods)
        weights = private + MAX_PRIVATE_VALUE
        size = min(int(self.rng.geometric(1 - ONE_MORE_GOOD_CHANCE)), goods)
        first = self._grow(self._pick(weights[np.newaxis]), size, weights)
        bundles = np.vstack([first, self._grow(first[0], size, weights)])
        common = self.common_values[bundles].sum(axis=1)
        prices = common + private[bundles].sum(axis=1) + size ** (1 + ADDITIVITY)
        if prices[0] <= 0:
            return []
        affordable = (prices > 0) & (prices <= BUDGET_FACTOR * prices[0])
        ranked = np.argsort(-prices)
        ranked = ranked[(affordable & (common >= RESALE_FACTOR * common[0]))[ranked]]
        distinct = {frozenset(bundles[place].tolist()): prices[place] for place in (0, *ranked)}
        return [Bid(price, bundle) for bundle, price in distinct.items()][: 1 + MAX_SUBSTITUTES]

    def _grow(self, starts: NDArray[np.intp], size: int, weights: Floats) -> NDArray[np.intp]:
        """From each starting good, a bundle of `size` goods. All are grown side by side."""
        bundles = [starts]
        free = np.ones((len(starts), len(weights)), dtype=bool)
        pull = np.zeros(free.shape)
        for _ in range(size - 1):
            free[np.arange(len(starts)), bundles[-1]] = False
            pull += self.affinity[bundles[-1]]
            chances = pull * weights * free
            jumps = (self.rng.random(len(starts)) < self.jump_chance) | ~chances.any(axis=1)
            chances[jumps] = free[jumps]
            bundles.append(self._pick(chances))
        return np.column_stack(bundles)

    def _pick(self, chances: Floats) -> NDArray[np.intp]:
        """One column of each row, in proportion to its chance."""
        running = chances.cumsum(axis=1)
        drawn = self.rng.random((len(running), 1)) * running[:, -1:]
        return np.asarray(np.argmax(running > drawn, axis=1))


class Book:
    """The bids that no other dominates.

    A bidder's substitutes share a dummy good, so only a bid that stands alone can dominate.
    """

    def __init__(self) -> None:
        self.alone: list[Bid] = []
        self.groups: list[list[Bid]] = []

    def __len__(self) -> int:
        return len(self.alone) + sum(map(len, self.groups))

    def add(self, bids: list[Bid]) -> None:
        bids = [bid for bid in bids if not any(other.dominates(bid) for other in self.alone)]
        if len(bids) > 1:
            self.groups.append(bids)
        elif bids:
            dominates = bids[0].dominates
            self.alone = [bid for bid in self.alone if not dominates(bid)] + bids
            weakened = [group for group in self.groups if any(map(dominates, group))]
            self.groups = [group for group in self.groups if group not in weakened]
            for group in weakened:
                self.add(group)

    def text(self, goods: int) -> str:
        bids = [(bid.price, sorted(bid.goods)) for bid in self.alone]
        for dummy, group in enumerate(self.groups, start=goods):
            bids += [(bid.price, [*sorted(bid.goods), dummy]) for bid in group]
        return format_auction(goods, len(self.groups), bids)


def _auction(rng: np.random.Generator, affinity: Floats, jump_chance: float, bids: int) -> str:
    goods = len(affinity)
    market = Market(rng, affinity, jump_chance, rng.uniform(1, MAX_COMMON_VALUE, goods))
    book = Book()
    for _ in range(_MAX_BIDDERS_PER_BID * bids):
        book.add(market.draw_bidder())
        if len(book) >= bids:
            return book.text(goods)
    raise UsageError(f"{goods} goods are too few for {bids} bids of which none dominates another")


def _draw_map(rng: np.random.Generator, goods: int) -> Floats:
    """Which goods are neighbours, on the largest square grid that they fill."""
    side = isqrt(goods)
    cells = np.arange(side * side).reshape(side, side)
    joined = np.zeros((goods, goods))
    while side > 1 and not joined[cells.ravel()].any(axis=1).all():
        diagonal = rng.random((side - 1, side - 1))
        for here, there, chosen in [
            (cells[:-1], cells[1:], rng.random((side - 1, side)) >= MISSING_EDGE_CHANCE),
            (cells[:, :-1], cells[:, 1:], rng.random((side, side - 1)) >= MISSING_EDGE_CHANCE),
            (cells[:-1, :-1], cells[1:, 1:], diagonal < DIAGONAL_CHANCE / 2),
            (cells[:-1, 1:], cells[1:, :-1], diagonal > 1 - DIAGONAL_CHANCE / 2),
        ]:
            joined[here[chosen], there[chosen]] = joined[there[chosen], here[chosen]] = 1
    return joined
