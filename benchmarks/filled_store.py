"""A store with a long history, for measuring what grows with it. Its races are made up."""

import os
import time

import numpy as np

from benchmarks.ledger import CACHE
from paceline.records import Ending, Entry, Race, Run, Status
from paceline.solvers.registry import load_solver
from paceline.store import RaceRow, Store, StreamRow
from paceline.store.database import FORMAT_VERSION

REIGN = 2000  # races between changes of the champion


def kept_store(races):
    path = CACHE / f"report-{races}-format-{FORMAT_VERSION}.sqlite"
    if not path.exists():
        draft = path.with_suffix(f".{os.getpid()}.draft")
        fill_store(draft, races)
        draft.replace(path)
    return path


def fill_store(path, races, stream="highs", width=4, seed=0):
    """Add races of `width` runs to a HiGHS stream, and leave its policy's state as it is.

    Each race has one config that is new, and every tenth has a time of the plain solver.
    """
    space, rng = load_solver("highs").space, np.random.default_rng(seed)
    pool = [space.changes(space.mutate(space.default, rng, 6)) for _ in range(200)]
    settings = sorted({item for config in pool for item in config.items()}, key=repr)
    began, champion = time.time() - 60 * races, {}
    with Store(path) as store, store.transaction():
        row = StreamRow(stream, "highs", "champion", defaults=space.default, champion=pool[0])
        store.put_stream(store.find_stream(stream) or row)
        for number in range(races):
            if number % REIGN == 20:
                champion = pool[number // REIGN % len(pool)]
            changes = [settings[place] for place in rng.integers(len(settings), size=4)]
            configs = [champion, champion | dict(changes[:1]), champion | dict(changes[1:])]
            configs += [pool[place] for place in rng.integers(len(pool), size=width)]
            row = _race(number, configs[:width], began + 60 * number, rng)
            store.put_race(stream, row)


def _race(number, configs, at, rng):
    seconds, winner = rng.lognormal(), int(rng.integers(len(configs)))
    runs = tuple(
        Run(Entry(config, 0), Ending.FINISHED if p == winner else Ending.STOPPED, seconds, seconds)
        for p, config in enumerate(configs)
    )
    return RaceRow(
        f"made-up-{number:06}.mps",
        Status.OPTIMAL,
        seconds + 0.005,
        Race(runs, (winner,), {f"feature {place}": rng.random() for place in range(20)}),
        at,
        configs[0],
        objective=float(number),
        plain_seconds=None if number % 10 else seconds * rng.lognormal(0.4, 0.5),
    )
