"""paceline against rtac as shipped, from files to answers. It needs two idle cores.

python -m benchmarks.streams.end_to_end [--quick]
"""

from dataclasses import replace

import cyclopts

from benchmarks import ledger
from benchmarks.streams import catalogue
from benchmarks.streams.contenders import measure


def main(*, count: int = 20, quick: bool = False):
    rows = []
    for name in catalogue.THREE[: 1 if quick else None]:
        stream = replace(catalogue.plan(name), count=2 if quick else count)
        theirs, ours = (
            sum(measure(stream, contender, cores=2, seed=0)["seconds"])
            for contender in ("whole-rtac", "live-champion")
        )
        rows.append([name, stream.count, *map(ledger.number, (theirs, ours, theirs / ours))])
    ledger.print_table(
        "Wall seconds on 2 cores, one seed, without experience. rtac's time includes its fixed "
        "sleeps, and the start of a Python process for each run.",
        ["Stream", "Instances", "rtac", "paceline", "Speed-up"],
        rows,
    )


if __name__ == "__main__":
    cyclopts.run(main)
