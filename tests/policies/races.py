"""Races made up for tests of policies."""

import json

from paceline.records import Ending, Race, Run
from paceline.space import Categorical, Integer, Real, Space

PARAMETERS = [
    Categorical("method", ("a", "b", "c"), "a"),
    Integer("depth", 1, 100, 10),
    Real("rate", 0.0, 1.0, 0.5),
]
SPACE = Space(PARAMETERS)
SWITCH = Space([Categorical("switch", (False, True), False)])


def race(entries, *winners, endings=None):
    """The given places win in a second. The others are stopped, unless `endings` says otherwise."""
    endings = dict.fromkeys(winners, Ending.FINISHED) | (endings or {})
    runs = (Run(entry, endings.get(p, Ending.STOPPED), 1.0) for p, entry in enumerate(entries))
    return Race(tuple(runs), winners)


def seconds(config):
    """The defaults take 5.5 s and the best config 1 s."""
    return 1 + 3 * (config["method"] != "c") + 3 * config.get("rate", 0)


def drive(policy, count):
    """Run races that `seconds` decides, and return their entries."""
    picks = []
    for _ in range(count):
        entries = policy.pick({})
        times = [seconds(entry.config) for entry in entries]
        best = min(times)
        runs = tuple(
            Run(entry, Ending.FINISHED if time == best else Ending.STOPPED, best)
            for entry, time in zip(entries, times, strict=True)
        )
        policy.learn(Race(runs, tuple(p for p, time in enumerate(times) if time == best)))
        picks.append(entries)
    return picks


def stored(policy):
    return json.loads(json.dumps(policy.state(), allow_nan=False))
