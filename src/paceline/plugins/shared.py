"""What the plug-ins share: streams that stay warm between calls, and one way to call them."""

import math
import os
import threading
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from paceline.answer import Answer
from paceline.errors import SolutionError, UsageError
from paceline.problems.mip.model import Floats, Mip
from paceline.records import Value
from paceline.stream import Stream

StreamChoice = Stream | str | None
"""The caller's own stream, or the name of a shared stream of HiGHS."""

_MOST_WARM_STREAMS = 4
_opening = threading.Lock()


@dataclass(frozen=True, slots=True)
class Outcome:
    """An answer, with what the modelling libraries ask of it."""

    answer: Answer
    out_of_time: bool  # tells the time limit from the other limits that a user can set

    def summary(self) -> str:
        answer = self.answer
        objective = "" if answer.objective is None else f", objective {answer.objective:.10g}"
        winner = f", won by the {answer.winner}" if answer.winner else ""
        return f"paceline: {answer.status}{objective}, in {answer.seconds:.2f} s{winner}"


def race(
    mip: Mip, stream: StreamChoice, options: Mapping[str, Any], start: ArrayLike | None = None
) -> Outcome:
    """Solve under `options`, which have the names that HiGHS gives them. None is no option.

    ``time_limit`` and ``mip_rel_gap`` hold for this call, ``threads`` is the budget of cores,
    and any other is pinned.
    """
    pins = {name: value for name, value in options.items() if value is not None}
    if callbacks := [name for name in pins if "callback" in name.lower() or callable(pins[name])]:
        raise UsageError(
            f"'{callbacks[0]}' cannot be carried: each run is a process of its own, "
            "so paceline takes no callbacks"
        )
    time_limit, gap = float(pins.pop("time_limit", math.inf)), pins.pop("mip_rel_gap", None)
    stream = _resolve(stream, pins)
    answer = stream.solve(
        mip,
        time_limit=None if time_limit == math.inf else time_limit,
        gap=None if gap is None else float(gap),
        start=None if start is None else _usable_start(mip, start, stream.lineup.tolerance),
    )
    return Outcome(answer, answer.seconds >= time_limit or not any(map(_is_limit, pins)))


def _is_limit(option: str) -> bool:
    return option.startswith(("mip_max_", "objective_")) or option.endswith("iteration_limit")


def _resolve(stream: StreamChoice, pins: dict[str, Value]) -> Stream:
    if isinstance(stream, Stream):
        if pins:
            raise UsageError(
                f"an open Stream cannot take the option '{next(iter(pins))}'; "
                "give it to Stream(cores=..., settings=...) instead"
            )
        return stream
    cores = int(pins.pop("threads", 0)) or None
    # A forked child needs streams of its own, and so does a caller who has changed stores.
    setting = os.getpid(), os.environ.get("PACELINE_STORE")
    with _opening:
        return _warm_stream(stream, cores, tuple(sorted(pins.items())), setting)


@lru_cache(maxsize=_MOST_WARM_STREAMS)
def _warm_stream(
    name: str | None, cores: int | None, pins: tuple[tuple[str, Value], ...], _setting: object
) -> Stream:
    """A stream closes itself once it has left the cache and nobody uses it, or at exit."""
    return Stream("highs", name=name, cores=cores, settings=dict(pins))


def _usable_start(mip: Mip, start: ArrayLike, tolerance: float) -> Floats | None:
    """As for the libraries' own solvers, a start is a hint: one that does not fit is dropped."""
    point = np.array(start, dtype=np.float64)
    if point.shape != (mip.columns,):
        raise UsageError(f"the start has {point.size} values for {mip.columns} variables")
    point = np.where(np.isnan(point), np.clip(0.0, mip.lower, mip.upper), point)
    try:
        mip.check(point, tolerance)
    except SolutionError as error:
        warnings.warn(f"the starting solution is not used: {error}", stacklevel=4)
        return None
    return point
