"""The answer to "is this helping, and by how much?"."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from paceline.report.wording import duration, times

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


def time_figures(ours: float, plain: float, remark: str, basis: Basis) -> list[Figure]:
    """From paceline's and the plain solver's total times. `remark` is on the speed-up."""
    return [
        Figure("Speed-up", times(plain / ours), remark, basis),
        Figure("Time saved", duration(plain - ours), f"of {duration(plain)}", basis),
    ]
