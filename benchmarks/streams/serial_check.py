"""The serial track against real races of the same entries. It needs two idle cores.

python -m benchmarks.streams.serial_check [--quick]
"""

from contextlib import closing
from dataclasses import replace
from statistics import median

import cyclopts

from benchmarks import ledger
from benchmarks.streams import catalogue
from benchmarks.streams.simulation import Bench
from paceline.policies.base import Rules
from paceline.policies.reactr import Reactr


def paired_races(stream):
    """For each instance: the simulated seconds, the real ones, and whether the same run won."""
    with closing(Bench(stream)) as serial, closing(Bench(stream, simulated=False)) as real:
        policy, pairs = Reactr(Rules(serial.lineup.space, cores=2)), []
        for place in range(stream.count):
            entries = policy.pick({})
            simulated, _, race = serial.race(place, entries)
            measured, _, real_race = real.race(place, entries)
            policy.learn(race)
            pairs.append((simulated, measured, race.winners == real_race.winners))
        return pairs


def main(*, count: int = 30, quick: bool = False):
    rows = []
    for name in catalogue.THREE[: 1 if quick else None]:
        stream = replace(catalogue.plan(name), count=3 if quick else count)
        place = stream.folder / "serial-check.json", stream.space_hash
        if not (pairs := ledger.recall(*place)):
            busy, pairs = ledger.machine_is_busy(), paired_races(stream)
            if busy or ledger.machine_is_busy():
                name += " (on a busy machine, and not kept)"
            else:
                ledger.keep(*place, pairs)
        simulated, real, same = map(sum, zip(*pairs, strict=True))
        error = median(abs(one / other - 1) for one, other, _ in pairs)
        rows.append(
            [name, f"{simulated:.2f}", f"{real:.2f}", f"{error:.0%}", f"{same} of {len(pairs)}"]
        )
    ledger.print_table(
        "The same 2-core races, simulated in CPU seconds and really run.",
        ["Stream", "Simulated, s", "Real, s", "Median error of a race", "Same winner"],
        rows,
    )


if __name__ == "__main__":
    cyclopts.run(main)
