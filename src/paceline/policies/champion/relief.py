"""Who takes over a challenger's cores when a race lasts far longer than expected."""

import math
from collections.abc import Sequence
from dataclasses import replace

from paceline.records import Config, Entry, Relief

RESERVES = 3  # for each place that is relieved
DOUBT = 1.75  # standard deviations beyond the leader's expected log time, for the first relief
WIDEST_SPREAD = 0.8  # or a few very long races would put off the relief that is meant for them
SOONEST = 0.1  # seconds
# As multiples of the first relief's time. One place goes to the defaults early and for long, and
# in the end for good, which bounds the harm of a leader that is hopeless on this instance.
RESERVE_TURNS = 1, 2.5, 6
TURNS_BESIDE_DEFAULTS, DEFAULTS_TURNS = (1, 16, 32), (2, 64)


def with_reliefs(
    entries: Sequence[Entry],
    places: int,
    reserves: Sequence[Config],
    defaults: Config,
    log_time: tuple[float, float],
) -> list[Entry]:
    """The entries, with reliefs for the last `places` of them."""
    mean, spread = log_time
    first = max(math.exp(mean + DOUBT * min(spread, WIDEST_SPREAD)), SOONEST)
    reserves = [config for config in reserves if config != defaults]
    kept, relieved = list(entries[:-places]), entries[-places:]
    defaults_race = any(entry.config == defaults for entry in entries)
    for place, entry in enumerate(relieved):
        own = reserves[place::places]
        turns: list[tuple[float, Config]] = list(zip(RESERVE_TURNS, own, strict=False))
        if entry.config == defaults:
            turns = []
        elif place == 0 and not defaults_race:
            turns = list(zip(TURNS_BESIDE_DEFAULTS, own, strict=False))
            turns += [(turn, defaults) for turn in DEFAULTS_TURNS[: 2 if len(own) > 1 else 1]]
        relief = None
        for turn, config in sorted(turns, key=lambda each: -each[0]):
            relief = Relief(first * turn, replace(entry, config=config, relief=relief))
        kept.append(replace(entry, relief=relief))
    return kept
