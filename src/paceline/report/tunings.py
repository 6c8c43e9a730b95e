"""What a tuning has gained over the defaults, on its test instances."""

from collections.abc import Iterator

import numpy as np

from paceline.records import Aim
from paceline.report.verdict import (
    NOTHING_BETTER,
    Basis,
    Figure,
    Line,
    Plot,
    Verdict,
    running_mean,
    time_figures,
)
from paceline.report.wording import count
from paceline.store import Purpose, StreamRow
from paceline.store.history import History, Records
from paceline.tuning.comparison import compare


def judge_tuning(stream: StreamRow, history: History, since: float) -> Verdict:
    """Of the latest tuning under this name, which began at the Unix time `since`."""
    pairs = np.array(list(_test_pairs(history, since)))
    if not len(pairs):
        headline = "The tuned config has not been tested." if stream.champion else NOTHING_BETTER
        explanation = (
            "A config is chosen for doing well on the training instances, so they cannot say how "
            "much it gains. With --test, a tuning compares its result with the defaults on others."
        )
        return Verdict("open", headline, explanation)
    timed = stream.aim is Aim.RUNTIME
    if timed:
        costs = np.where(pairs["finished"], pairs["seconds"], np.inf)
    else:
        costs = pairs["objective"] * history.races["sense"][pairs["race"]]
    test = compare(costs.tolist())
    tested = count(test.instances, "test instance")
    figures = [Figure("Won and lost", f"{test.wins:,} : {test.losses:,}", f"on {tested}")]
    explanation = (
        f"The tuned config and the defaults each ran on {tested}, with the same seed. "
        f"Wilcoxon's signed-rank test gives p = {test.p_value:.2g}."
    )
    whole = np.isfinite(costs).all(axis=1)
    plots: list[Plot] = []
    if whole.any():
        remark = f"on the {count(int(whole.sum()), 'instance')} where both have a result"
        more, plots = (_by_time if timed else _by_quality)(pairs[whole], remark)
        figures = [*more, *figures]
    if test.verdict == "better":
        headline = f"Yes: the tuned config beats the defaults on {test.wins:,} of {tested}."
        return Verdict("yes", headline, explanation, figures, plots)
    if test.verdict == "worse":
        headline = "No: the tuned config lost its test, so nothing better was found."
        return Verdict("no", headline, explanation, figures, plots)
    headline = "Not clearly: the test cannot tell the tuned config from the defaults."
    return Verdict("open", headline, explanation, figures, plots)


def _test_pairs(history: History, since: float) -> Iterator[Records]:
    """The tuned config's run and the defaults' run on each test instance."""
    races, runs = history.races, history.runs
    runs = runs[((races["purpose"] == Purpose.TEST) & (races["at"] >= since))[runs["race"]]]
    for race in np.split(runs, np.flatnonzero(np.diff(runs["race"])) + 1):
        # A run that lost its machine is made again, so the last of each is the one that counts.
        tuned, defaults = race[race["config"] != 0], race[race["config"] == 0]
        if len(tuned) and len(defaults):
            yield np.concatenate([tuned[-1:], defaults[-1:]])


def _by_time(pairs: Records, remark: str) -> tuple[list[Figure], list[Plot]]:
    tuned, defaults = pairs["seconds"].T
    figures = time_figures(tuned.sum(), defaults.sum(), remark, Basis.MEASURED)
    line = Line("saved", np.arange(1, len(pairs) + 1), np.cumsum(defaults - tuned))
    return figures, [
        _averages("Cumulative average time", "seconds", pairs["seconds"]),
        Plot("Cumulative time saved", "seconds", [line], "test instances"),
    ]


def _by_quality(pairs: Records, remark: str) -> tuple[list[Figure], list[Plot]]:
    tuned, defaults = pairs["objective"].mean(axis=0)
    remark = f"against the defaults' {defaults:.6g}, {remark}"
    figure = Figure("Mean objective", f"{tuned:.6g}", remark, Basis.MEASURED)
    return [figure], [_averages("Cumulative average objective", "objective", pairs["objective"])]


def _averages(title: str, unit: str, values: Records) -> Plot:
    x, (tuned, defaults) = np.arange(1, len(values) + 1), map(running_mean, values.T)
    lines = [Line("tuned", x, tuned), Line("defaults", x, defaults, is_baseline=True)]
    return Plot(title, unit, lines, "test instances")
