"""What a Dask cluster adds to a race, and how soon its losers are gone.

python -m benchmarks.cluster [--quick]

The scheduler and two workers run on this machine, so no real network is in these figures.
"""

import os
import select
import statistics
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path

import cyclopts

import paceline
from benchmarks.ledger import print_table
from paceline.records import Entry
from tests.tracks.clusters import Cluster

WINNER_SECONDS = 0.2
ADDED_TARGET_MS, GONE_TARGET_MS = 50, 200


class NumberedSeeds:
    def __init__(self, rules):
        self.champion, self.width = {}, rules.width

    def pick(self, features):
        return [Entry({}, seed) for seed in range(self.width)]

    def learn(self, race):
        pass

    def state(self):
        return {}

    def restore(self, state):
        pass


def sleeper():
    def sleep(instance, config, seed):
        """Each run holds a pipe open, which so shows the moment at which the last is gone."""
        pipe, _ballast = instance
        if seed:
            os.open(pipe, os.O_WRONLY)
            time.sleep(600)
        time.sleep(WINNER_SECONDS)
        return time.monotonic()

    return paceline.FunctionSolver(sleep, paceline.Space())


def race(stream, pipe, ballast):
    """Milliseconds beyond the winner's sleep, and from its end until no loser is left."""
    gone = []
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)

    def watch():
        if select.select([reader], [], [], 10)[0]:  # once a writer has come, and all have gone
            gone.append(time.monotonic())

    (watcher := threading.Thread(target=watch)).start()
    began = time.monotonic()
    answer = stream.solve((str(pipe), ballast))
    added = time.monotonic() - began - WINNER_SECONDS
    watcher.join()
    os.close(reader)
    return 1000 * added, 1000 * (gone[0] - answer.objective)


def measure(folder, races, runs, megabytes, cluster):
    options = {"cores": runs, "policy": NumberedSeeds, "store": folder / "store.sqlite"}
    ballast = os.urandom(megabytes * 10**6)
    with paceline.Stream(sleeper(), cluster=cluster, experience=False, **options) as stream:
        race(stream, folder / "pipe", ballast)  # warms up
        return zip(*(race(stream, folder / "pipe", ballast) for _ in range(races)), strict=True)


def main(*, quick: bool = False):
    """Race a function that sleeps 0.2 s against ones that sleep on."""
    races, rows = 3 if quick else 30, []
    with tempfile.TemporaryDirectory() as scratch, closing(Cluster(Path(scratch))) as cluster:
        os.mkfifo(cluster.folder / "pipe")
        for runs, megabytes in ((2, 0), (6, 0), (6, 10)):
            for place, address in (("local", None), ("cluster", cluster.address)):
                added, gone = measure(cluster.folder, races, runs, megabytes, address)
                figures = (f"{statistics.median(x):.1f} ({max(x):.0f})" for x in (added, gone))
                rows.append([place, runs, megabytes, *figures])
    print_table(
        f"Milliseconds, median (worst) of {races} races. The targets for a small instance on a "
        f"cluster are {ADDED_TARGET_MS} added and losers gone in {GONE_TARGET_MS}.",
        ["Track", "Runs", "Instance, MB", "Added to the race", "Losers gone after the winner ends"],
        rows,
    )


if __name__ == "__main__":
    cyclopts.run(main)
