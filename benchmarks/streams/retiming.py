"""Makes results from different hours comparable, on a machine whose speed drifts.

A virtual machine's neighbours can slow it by a third, in CPU seconds too. Runs are deterministic,
so each result keeps its winning runs. A few of every contender's are made again in turn, and
each result is scaled by how much quicker its own have become.
"""

from collections import Counter
from contextlib import closing
from itertools import zip_longest

from benchmarks.streams.simulation import Bench
from paceline.records import Entry

STRETCH = 15  # races, of which the one with the median time is run again


def samples(winners):
    """Of each race's (config, seed, threads, seconds) or None, a few, each after its place."""
    rows = [(place, *winner) for place, winner in enumerate(winners) if winner]
    stretches = (rows[first : first + STRETCH] for first in range(0, len(rows), STRETCH))
    return [sorted(each, key=lambda row: row[-1])[len(each) // 2] for each in stretches]


def paces(stream, results):
    """For each result, the factor that brings its seconds to the machine's speed now."""
    then, now = Counter(), Counter()
    with closing(Bench(stream, simulated=False)) as bench:
        for turn in zip_longest(*(samples(result["runs"]) for result in results)):
            for number, sample in enumerate(turn):
                if sample:
                    place, changes, seed, threads, seconds = sample
                    entry = Entry(bench.lineup.space.repair(changes), seed, threads)
                    then[number] += seconds
                    now[number] += bench.race(place, [entry])[0]
    return [now[number] / then[number] for number in range(len(results))]


def at_pace(result):
    pace = result.get("pace", 1.0)
    timed = result.keys() & {"seconds", "solving"}
    return result | {name: [pace * seconds for seconds in result[name]] for name in timed}
