"""The answer to "is this helping, and by how much?", and the wording of its numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
NOTHING_BETTER = "So far, nothing better was found than the defaults."


class Basis(StrEnum):
    """What a number rests on."""

    MEASURED = "measured"
    ESTIMATE = "estimate"
    LOWER_BOUND = "lower bound"


@dataclass(frozen=True, slots=True)
class Figure:
    label: str
    value: str
    remark: str = ""
    basis: Basis | None = None


@dataclass(frozen=True, slots=True)
class Line:
    label: str
    x: NDArray[Any]
    y: Floats
    is_baseline: bool = False
    basis: Basis = Basis.MEASURED


@dataclass(frozen=True, slots=True)
class Plot:
    title: str
    unit: str
    lines: Sequence[Line]
    counts: str = "instances"  # what the horizontal axis does


@dataclass(frozen=True, slots=True)
class Verdict:
    tone: Literal["yes", "no", "open"]
    headline: str
    explanation: str
    figures: Sequence[Figure] = ()
    plots: Sequence[Plot] = ()


def running_mean(values: Floats) -> Floats:
    return np.cumsum(values) / np.arange(1, len(values) + 1)


def time_unit(seconds: float) -> tuple[float, str]:
    """The size in seconds and the name of the unit that suits such a time."""
    units = [(2 * 86400, 86400, "days"), (7200, 3600, "h"), (600, 60, "min"), (0.9995, 1, "s")]
    return next(((s, u) for least, s, u in units if abs(seconds) >= least), (1e-3, "ms"))


def duration(seconds: float) -> str:
    size, unit = time_unit(seconds)
    return f"{seconds / size:.3g} {unit}".replace("-", "\N{MINUS SIGN}")


def times(ratio: float) -> str:
    return f"{ratio:,.{2 if ratio < 10 else 0}f}\N{MULTIPLICATION SIGN}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
