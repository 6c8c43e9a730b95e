"""Which settings mattered, judged only by duels.

A duel is two runs of one race whose configs differ in one setting: one has it, the other has that
parameter's default. If the parameter is inert, either run is as likely to win, however the policy
came to choose them and whatever else they share. A setting that rides along with the champion thus
earns nothing from the champion's wins, as it would in a regression or a tree.

The evidence is a likelihood ratio, which by Ville's inequality passes 1/a with a chance of at most
a, also when the policy decides from earlier duels which ones to hold next.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paceline.records import Aim, Config, Value
from paceline.store import Purpose
from paceline.store.history import History, Records

MOST_DOUBT = 0.05
# Runs that start in turn on a shared machine are not quite equal, so an inert setting is allowed to
# win this share of its duels, and times that are this close count for neither side.
INERT_SHARE = 0.6
CLOSE = 0.05
_REAL_SHARES = np.array([0.7, 0.8, 0.9, 0.99])

Integers = NDArray[np.int64]


@dataclass(frozen=True, slots=True)
class Duels:
    """A setting's record against its parameter's default."""

    parameter: str
    value: Value
    won: int
    lost: int
    drawn: int
    doubt: float
    """At most this is the chance that any of the stream's inert settings looks as convincing."""

    @property
    def matters(self) -> bool:
        return self.doubt <= MOST_DOUBT

    @property
    def helps(self) -> bool:
        return self.won > self.lost


def hold_duels(history: History, aim: Aim) -> list[Duels]:
    """Of each setting that has had a duel, the most convincing first."""
    runs = _fair_runs(history)
    settings, marks, sums = _fingerprints(history.configs)
    changed, plain, setting = _find_pairs(runs["race"], sums[runs["config"]], marks)
    one, other = runs[changed], runs[plain]
    if aim is Aim.RUNTIME:
        won, lost, decided = _by_time(one, other)
    else:
        gain = (other["objective"] - one["objective"]) * history.races["sense"][one["race"]]
        won, lost, decided = gain > 0, gain < 0, np.isfinite(gain)
    wins, losses, held = (
        np.bincount(setting[which], minlength=len(settings)) for which in (won, lost, decided)
    )
    tested = np.flatnonzero(held)
    wins, losses, held = wins[tested], losses[tested], held[tested]
    doubts = _doubts(np.maximum(wins, losses), held)
    columns = (each.tolist() for each in (wins, losses, held - wins - losses, doubts))
    found = [Duels(*settings[place], *row) for place, *row in zip(tested, *columns, strict=True)]
    return sorted(found, key=lambda duels: (duels.doubt, -abs(duels.won - duels.lost)))


def _fair_runs(history: History) -> Records:
    """At most one run of a config in a race, so that no two duels of a setting share a run."""
    runs = history.runs
    # Practice starts from the best earlier run on its instance, which was chosen for being lucky.
    carried_over = (history.races["purpose"] == Purpose.PRACTICE)[runs["race"]]
    runs = runs[~(carried_over & (runs["position"] == 0))]
    # A reserve starts only where the others are slow, and is stopped too soon ever to lose.
    runs = runs[~runs["reserve"]]
    runs = runs[
        np.unique(runs["race"] * len(history.configs) + runs["config"], return_index=True)[1]
    ]
    return np.asarray(runs[runs["finished"] | runs["stopped"]])


def _fingerprints(configs: list[Config]) -> tuple[list[tuple[str, Value]], Integers, Integers]:
    """All settings, a random 64-bit mark for each, and each config's sum of marks.

    Two configs differ in one setting just if their sums differ by its mark.
    """
    places: dict[tuple[str, Value], int] = {}
    used = [places.setdefault(item, len(places)) for config in configs for item in config.items()]
    marks = np.sort(np.frombuffer(np.random.default_rng(0).bytes(8 * len(places)), np.int64))
    sums = np.zeros(len(configs), np.int64)
    np.add.at(sums, np.repeat(np.arange(len(configs)), list(map(len, configs))), marks[used])
    return list(places), marks, sums


def _find_pairs(races: Integers, sums: Integers, marks: Integers) -> Integers:
    """Three rows: the run with a setting, the run without it, and the setting."""
    found = [np.empty((3, 0), np.int64)]
    for distance in range(1, np.bincount(races).max(initial=0)):
        first = np.flatnonzero(races[distance:] == races[:-distance])
        for one, other in ((first, first + distance), (first + distance, first)):
            difference = sums[one] - sums[other]
            setting = marks.searchsorted(difference) % len(marks)
            is_duel = marks[setting] == difference
            found.append(np.stack([one[is_duel], other[is_duel], setting[is_duel]]))
    return np.concatenate(found, axis=1)


def _by_time(one: Records, other: Records) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Won, lost and decided. A stopped run has lost only if it had as long as the other took."""
    ahead = one["finished"] & (one["seconds"] <= other["seconds"])
    behind = other["finished"] & (other["seconds"] <= one["seconds"])
    close = abs(one["seconds"] - other["seconds"]) <= CLOSE * one["seconds"]
    drawn = one["finished"] & other["finished"] & close
    return ahead & ~drawn, behind & ~drawn, ahead | behind


def _doubts(best: Integers, held: Integers) -> NDArray[np.float64]:
    """Bonferroni's bound over every setting and both directions. A draw counts against."""
    logs = np.outer(best, np.log(_REAL_SHARES / INERT_SHARE))
    logs += np.outer(held - best, np.log((1 - _REAL_SHARES) / (1 - INERT_SHARE)))
    evidence = np.logaddexp.reduce(logs, axis=1) - np.log(len(_REAL_SHARES))
    return np.asarray(np.exp(np.minimum(0, np.log(max(1, 2 * len(held))) - evidence)))
