"""Auctions in the text format of the Combinatorial Auction Test Suite."""

from collections.abc import Sequence
from itertools import chain
from math import isfinite
from pathlib import Path

import numpy as np

from paceline.errors import InstanceError
from paceline.problems.mip.model import Mip, VariableType
from paceline.records import Sense
from paceline.textfiles import read_text

_COUNTS = ("goods", "bids", "dummy")
_MAX_GOODS = 2**31 - 1


def read_auction(path: Path) -> Mip:
    """Choosing the winners: bid N is the variable ``bidN``, good N the row ``goodN``."""
    counts: dict[str, int] = {}
    bids: dict[int, tuple[float, list[int]]] = {}
    for number, line in enumerate(read_text(path, InstanceError).lower().split("\n"), start=1):
        if not (words := line.partition("%")[0].split()):
            continue
        try:
            if words[0] in _COUNTS:
                counts[words[0]] = _parse_count(words)
            else:
                _add_bid(words, counts, bids)
        except ValueError as cause:
            raise InstanceError(f"{path}:{number}: {cause}") from None
    if "bids" not in counts:
        raise InstanceError(f"{path}: empty, or not a CATS auction: it has no line 'bids N'")
    if len(bids) != counts["bids"]:
        raise InstanceError(
            f"{path}: announces {counts['bids']} bids but holds {len(bids)}; is it cut short?"
        )
    return _as_mip(bids)


def format_auction(goods: int, dummies: int, bids: Sequence[tuple[float, Sequence[int]]]) -> str:
    """The text of an auction, from each bid's price and goods."""
    lines = [f"goods {goods}", f"bids {len(bids)}", f"dummy {dummies}", ""]
    for number, (price, bundle) in enumerate(bids):
        lines.append("\t".join([str(number), f"{price:.6g}", *map(str, bundle), "#"]))
    return "\n".join([*lines, ""])


def _parse_count(words: list[str]) -> int:
    if len(words) != 2 or not words[1].isdecimal():
        raise ValueError(f"expected '{words[0]}' and a whole number")
    return int(words[1])


def _add_bid(
    words: list[str], counts: dict[str, int], bids: dict[int, tuple[float, list[int]]]
) -> None:
    if "goods" not in counts:
        raise ValueError(
            "not a CATS auction, which starts with 'goods N'; "
            "the name of an MPS or LP file must end in .mps or .lp"
        )
    if words[-1] != "#":
        raise ValueError("the bid does not end in '#'; is the file cut short?")
    try:
        number, price, bundle = int(words[0]), float(words[1]), sorted(set(map(int, words[2:-1])))
    except ValueError:
        raise ValueError("expected a bid: its number, its price, its goods and '#'") from None
    goods = min(counts["goods"] + counts.get("dummy", 0), _MAX_GOODS)
    if bundle and not 0 <= bundle[0] <= bundle[-1] < goods:
        raise ValueError(f"the bid names a good outside 0 to {goods - 1}")
    if not isfinite(price):
        raise ValueError(f"the price is {price}")
    if number in bids:
        raise ValueError(f"there is already a bid {number}")
    bids[number] = price, bundle


def _as_mip(bids: dict[int, tuple[float, list[int]]]) -> Mip:
    bundles = [bundle for _, bundle in bids.values()]
    goods = np.fromiter(chain.from_iterable(bundles), dtype=np.int32)
    bidders = np.repeat(np.arange(len(bids)), np.fromiter(map(len, bundles), dtype=np.intp))
    wanted, demand = np.unique(goods, return_counts=True)
    return Mip.build(
        sense=Sense.MAX,
        cost=[price for price, _ in bids.values()],
        upper=1,
        integrality=VariableType.INTEGER,
        row_upper=1,
        row_start=np.concatenate(([0], np.cumsum(demand))),
        column_index=bidders[np.argsort(goods, kind="stable")],
        coefficients=np.ones(len(goods)),
        column_names=[f"bid{number}" for number in bids],
        row_names=[f"good{good}" for good in wanted.tolist()],
    )
