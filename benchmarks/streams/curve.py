"""Total time and CPU cost of one generated stream from 2 to 64 simulated cores.

python -m benchmarks.streams.curve [--quick] [--count 40] [--policies react champion]
"""

from dataclasses import replace

import cyclopts

from benchmarks import ledger
from benchmarks.streams import catalogue
from benchmarks.streams.contenders import measure
from benchmarks.tables import CURVE_CORES, print_curve


def main(
    *,
    policies: ledger.Names = ("react", "champion"),
    count: int = 40,
    seeds: int = 1,
    quick: bool = False,
):
    """Every simulated core costs a real run, so the stream is short unless --count says more."""
    stream = replace(catalogue.plan("highs-regions"), count=4 if quick else count)
    plain = sum(measure(stream, "plain", 1, 0)["seconds"])
    print_curve(
        f"{stream.count} instances of {stream.name} on simulated cores, {seeds} seed(s). "
        f"One thread of the plain solver takes {plain:.1f} s.",
        CURVE_CORES[:2] if quick else CURVE_CORES,
        policies,
        lambda policy, cores: [
            sum(measure(stream, policy, cores, seed)["seconds"]) for seed in range(seeds)
        ],
    )


if __name__ == "__main__":
    cyclopts.run(main)
