"""python -m benchmarks.streams [--quick] [--contenders NAME...] [--streams NAME...] [--again]"""

from itertools import product
from typing import Literal

import cyclopts

from benchmarks import ledger
from benchmarks.streams import catalogue
from benchmarks.streams.contenders import measure, retime
from benchmarks.streams.report import Results, print_report

SIMULATED = ("plain", "react", "rtac", "seeds", "reactr", "smac")
LIVE = ("parallel", "live-champion", "experienced")


def main(
    *,
    contenders: ledger.Names = (),
    streams: ledger.Names = (),
    cores: int = 2,
    seeds: int = 3,
    scale: Literal["small", "full"] = "full",
    develop: bool = False,
    quick: bool = False,
    show: bool = False,
    again: bool = False,
):
    """Measure what is not yet kept, and print all that is.

    Parameters
    ----------
    contenders
        Those to measure, as benchmarks/streams/contenders.py lists them. By default, all.
    streams
        By default the eight main ones, or three of them on more than 2 cores, where every
        contender is simulated. There are also defaults-best and highs-long.
    scale
        The plain solver takes 0.5-1 s an instance at full scale, and about 0.2 s at small.
    develop
        Use the instances for working on a policy, which are not those that are reported.
    quick
        Ten instances of one stream, one seed and no peers.
    show
        Measure nothing.
    again
        Make a sample of every result's runs again, to take the machine's drift out of the tables.
    """
    usual = (*SIMULATED, *LIVE) if cores == 2 else (*SIMULATED, "champion")
    wanted = contenders or (("plain", "react", "live-champion") if quick else usual)
    names = streams or (
        catalogue.THREE[:1] if quick else catalogue.MAIN if cores == 2 else catalogue.THREE
    )
    plans = [catalogue.plan(name, "quick" if quick else scale, develop) for name in names]
    chosen = range(1 if quick else seeds)
    for seed in () if show else chosen:
        for contender in wanted:
            for stream in plans:
                if contender != "parallel" or stream.load_solver().parallel:
                    measure(stream, contender, cores, seed)
    shown = (*usual, "champion", *wanted)
    for stream in plans if again else ():
        retime(stream, product(("parallel", *shown), [cores], chosen))
    print_report(Results(plans, shown, cores, chosen))


if __name__ == "__main__":
    cyclopts.run(main)
