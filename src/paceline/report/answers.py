"""What a stream's callers have gained over the plain solver, in time or in quality."""

import numpy as np

from paceline.records import Aim, Status
from paceline.report.verdict import (
    NOTHING_BETTER,
    Basis,
    Figure,
    Floats,
    Line,
    Plot,
    Verdict,
    running_mean,
    time_figures,
)
from paceline.report.wording import count, duration, times
from paceline.store import Purpose, StreamRow
from paceline.store.history import History, Records

SMALLEST_SAMPLE = 5
_SHORTEST_SECONDS = 1e-6
_OVERHEAD = "Paceline's times include reading and checking, and the plain solver's do not."
_HOW_TO_MEASURE = "With --measure 0.1, every tenth instance is solved again by the plain solver."


def judge_answers(stream: StreamRow, history: History) -> Verdict:
    races, runs = history.races, history.runs
    answered = (races["purpose"] == Purpose.ANSWER) & (races["status"] != Status.ERROR)
    if not answered.any():
        return Verdict("open", "No instance has been answered yet.", "")
    # The best of several seeds of the defaults would be a race already, so only the first counts.
    own = runs[(runs["config"] == 0) & answered[runs["race"]]]
    own = own[np.unique(own["race"], return_index=True)[1]]
    own = own[own["finished"] | own["stopped"]]
    own["race"] = (np.cumsum(answered) - 1)[own["race"]]
    races = races[answered]
    if stream.aim is Aim.QUALITY:
        return _by_quality(races, own)
    waits = np.maximum(races["seconds"], _SHORTEST_SECONDS)
    plain = np.maximum(races["plain_seconds"], _SHORTEST_SECONDS)
    if np.isfinite(plain).sum() >= min(SMALLEST_SAMPLE, len(races)):
        return _by_sample(waits, plain)
    return _by_defaults_in_races(waits, plain, own, bool(stream.champion))


def speedup_interval(waits: Floats, plain: Floats) -> tuple[float, float]:
    """About 95%, for the ratio of the sums: a jackknife on its logarithm, with Student's t."""
    from scipy.special import stdtrit

    without_each = np.log((plain.sum() - plain) / (waits.sum() - waits))
    error = np.sqrt((len(waits) - 1) * without_each.var())
    factor, ratio = np.exp(stdtrit(len(waits) - 1, 0.975) * error), plain.sum() / waits.sum()
    return float(ratio / factor), float(ratio * factor)


def _by_sample(waits: Floats, plain: Floats) -> Verdict:
    """`plain` is NaN outside the sample."""
    sampled = np.isfinite(plain)
    size, places = int(sampled.sum()), np.arange(sampled.argmax(), len(waits))
    basis = Basis.MEASURED if sampled.all() else Basis.ESTIMATE
    ratios = np.nancumsum(plain)[places] / np.cumsum(waits * sampled)[places]
    waited = np.cumsum(waits)[places]
    ratio, saved = float(ratios[-1]), waited * (ratios - 1)
    low, high, spread = 0.0, np.inf, "too few instances for an interval"
    if size >= SMALLEST_SAMPLE:
        low, high = speedup_interval(waits[sampled], plain[sampled])
        spread = f"95% interval {times(low)} to {times(high)}"
    about = "" if sampled.all() else "an estimated "
    sample = f"{size:,} of {count(len(waits), 'instance')}"
    carried = "" if sampled.all() else ", and the ratio on those is carried over to the rest"
    explanation = f"The plain solver has solved {sample} again{carried}. {_OVERHEAD}"
    figures = time_figures(waited[-1], waited[-1] * ratio, spread, basis)
    plots = _time_plots(
        waits,
        [Line("plain solver", places + 1, waited * ratios / (places + 1), True, basis)],
        Line("saved", places + 1, saved, basis=basis),
    )
    if low > 1:
        headline = f"Yes: answers come {about}{times(ratio)} as fast as from the plain solver."
        return Verdict("yes", headline, explanation, figures, plots)
    if high < 1:
        headline = f"No: answers take {about}{times(1 / ratio)} as long as with the plain solver."
        return Verdict("no", headline, explanation, figures, plots)
    headline = f"Not clearly: {about}{times(ratio)} the plain solver's speed, which may be chance."
    return Verdict("open", headline, explanation, figures, plots)


def _by_defaults_in_races(waits: Floats, plain: Floats, own: Records, improved: bool) -> Verdict:
    """A stopped run would have needed longer than it had, which is all that is known of it."""
    headline = "The gain has not been measured yet." if improved else NOTHING_BETTER
    exact = np.isfinite(plain)
    own = own[~exact[own["race"]]]
    plain[own["race"]], exact[own["race"]] = own["seconds"], own["finished"]
    places = np.flatnonzero(np.isfinite(plain))
    if not len(places):
        explanation = f"The defaults have not run to a result in any race. {_HOW_TO_MEASURE}"
        return Verdict("open", headline, explanation, (), _time_plots(waits, [], None))
    stopped = len(places) - int(exact.sum())
    basis = Basis.LOWER_BOUND if stopped else Basis.MEASURED
    saved = np.cumsum(plain[places] - waits[places])
    where = f"on the {count(len(places), 'instance')} where the defaults ran"
    explanation = (
        "Nobody knows how long a stopped run of the defaults would have taken, so the time saved "
        "below counts all of paceline's overhead and none of its gain. "
        * bool(stopped)
        + f"{_OVERHEAD} {_HOW_TO_MEASURE}"
    )
    value = f"{'≥ ' if stopped else ''}{duration(saved[-1])}"
    remark = f"of {len(places):,}; another run had won or taken over, or the time was up"
    figures = [
        Figure("Time saved", value, where, basis),
        Figure("Defaults stopped", f"{stopped:,}", remark),
    ]
    # An average over other instances than paceline's would invite a false comparison.
    everywhere = len(places) == len(waits)
    baseline = [Line("defaults", places + 1, running_mean(plain), True, basis)] * everywhere
    plots = _time_plots(waits, baseline, Line("saved", places + 1, saved, basis=basis))
    return Verdict("open", headline, explanation, figures, plots)


def _time_plots(waits: Floats, baseline: list[Line], saved: Line | None) -> list[Plot]:
    ours = Line("paceline", np.arange(1, len(waits) + 1), running_mean(waits))
    average = Plot("Cumulative average time", "seconds", [ours, *baseline])
    return [average, Plot("Cumulative time saved", "seconds", [saved])] if saved else [average]


def _by_quality(races: Records, own: Records) -> Verdict:
    """Every run gets the whole time limit, so a run of the defaults is a full measurement."""
    own = own[np.isfinite(own["objective"]) & np.isfinite(races["objective"][own["race"]])]
    if not len(own):
        explanation = "The defaults have not found a solution in any race to compare with."
        return Verdict("open", "The gain has not been measured yet.", explanation)
    met = races[own["race"]]
    gains = (own["objective"] - met["objective"]) * met["sense"]
    sizes = np.maximum(abs(own["objective"]), abs(met["objective"]))
    percent = running_mean(100 * gains / np.where(sizes > 0, sizes, 1))
    better, compared = int((gains > 0).sum()), count(len(own), "race")
    explanation = (
        f"This stream aims at quality, so it saves no time. The defaults found a solution in "
        f"{compared} of {len(races):,}, and only those are compared. The answer is the best of all "
        "runs, so part of the gain is the luck of having several."
    )
    figures = [
        Figure("Objective better by", f"{percent[-1]:.3g}%", "on average", Basis.MEASURED),
        Figure("Better answers", f"{better:,}", f"in {compared}", Basis.MEASURED),
    ]
    line = Line("better than the defaults", own["race"] + 1, percent)
    plots = [Plot("Cumulative average gain", "% of the objective", [line])]
    plots += _time_plots(races["seconds"], [], None)
    if len(own) < SMALLEST_SAMPLE:
        headline = (
            f"Too early to say: the answer has beaten the defaults in {better} of {compared}."
        )
        return Verdict("open", headline, explanation, figures, plots)
    if not better:
        return Verdict("no", "No: no answer has beaten the defaults.", explanation, figures, plots)
    headline = f"Yes: the answer has beaten the defaults in {better:,} of {compared}."
    return Verdict("yes", headline, explanation, figures, plots)
