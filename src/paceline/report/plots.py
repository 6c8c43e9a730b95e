"""Plots as SVG that can stand inside a page."""

import io
import re
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from paceline.report.verdict import Basis, Line, Plot
from paceline.report.wording import time_unit

_MOST_POINTS = 400
_OURS, _BASELINE, _CHANGE, _INK = "#0b7285", "#c2620a", "#7a5cc7", "#56616d"
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "paceline",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.edgecolor": "#c5ccd3",
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.formatter.useoffset": False,
    "grid.color": "#e8ecef",
    "ytick.left": False,
    "legend.frameon": False,
} | dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], _INK)


def draw(plot: Plot, changes: NDArray[Any]) -> str:
    """`changes` are where the champion changed. No text in a plot comes from a user."""
    plot = _in_suitable_unit(plot) if (timed := plot.unit == "seconds") else plot
    with rc_context(_STYLE):
        figure = Figure(figsize=(5.4, 2.9))
        axes: Any = figure.add_axes((0.125, 0.15, 0.85, 0.74))
        for line in plot.lines:
            _draw_line(axes, line, filled=len(plot.lines) == 1)
        if len(changes):
            marks = _thinned(changes)
            style = {"color": _CHANGE, "transform": axes.get_xaxis_transform(), "clip_on": False}
            axes.plot(marks, np.zeros(len(marks)), "^", ms=4.5, label="new champion", **style)
        axes.set(xlabel=plot.counts, ylabel=plot.unit)
        if timed and min(line.y.min() for line in plot.lines) >= 0:
            axes.set_ylim(0, 1.08 * max(line.y.max() for line in plot.lines) or 1)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.legend(loc="lower left", bbox_to_anchor=(-0.02, 1), ncols=3, columnspacing=1.2)
        text = io.StringIO()
        figure.savefig(text, format="svg", transparent=True)
    svg = text.getvalue()
    # A page needs no XML prologue, and would get the same group ids from every plot.
    return re.sub(r'(?s)<metadata>.*?</metadata>|(?<=<g) id="[^"]*"', "", svg[svg.index("<svg") :])


def _in_suitable_unit(plot: Plot) -> Plot:
    size, unit = time_unit(max(abs(line.y).max() for line in plot.lines))
    lines = [replace(line, y=line.y / size) for line in plot.lines]
    return replace(plot, unit=f"time ({unit})", lines=lines)


def _draw_line(axes: Any, line: Line, filled: bool) -> None:
    x, y, colour = _thinned(line.x), _thinned(line.y), _BASELINE if line.is_baseline else _OURS
    measured = line.basis is Basis.MEASURED
    label = line.label if measured else f"{line.label} ({line.basis})"
    dashes = "-" if measured else "--"
    axes.plot(x, y, dashes, color=colour, lw=1.8, label=label, marker="o" * (len(x) == 1))
    if filled:
        axes.fill_between(x, y, color=colour, alpha=0.08, lw=0)


def _thinned(values: NDArray[Any]) -> NDArray[Any]:
    return values.take(np.linspace(0, len(values) - 1, min(len(values), _MOST_POINTS), dtype=int))
