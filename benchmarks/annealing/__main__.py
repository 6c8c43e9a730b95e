"""python -m benchmarks.annealing [PART...] [--quick]"""

import argparse
import os
from pathlib import Path

from benchmarks.annealing import archive, lab, public, speed, study, transfer

MEASUREMENTS = ("transfer", "public", "speed")


def main() -> None:
    parser = argparse.ArgumentParser(description="The annealer's benchmarks, as Markdown tables.")
    parser.add_argument(
        "parts",
        nargs="*",
        help=f"of {', '.join(MEASUREMENTS)} (the default is all); or archive, "
        "which rebuilds the shipped archive",
    )
    parser.add_argument("--quick", action="store_true", help="a smoke test, at a tiny budget")
    parser.add_argument("--data", type=Path, default=os.environ.get("PACELINE_TEST_DATA"))
    parser.add_argument("--figures", type=Path, default=lab.CACHE.parent)
    options = parser.parse_args()
    budget = study.QUICK if options.quick else study.FULL
    parts = {
        "transfer": lambda: transfer.main(budget, options.figures),
        "public": lambda: public.main(options.data, options.quick),
        "speed": lambda: speed.main(options.quick),
        "archive": archive.main,
    }
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no part is called {unknown.pop()}")
    for name in options.parts or MEASUREMENTS:
        if name == "public" and not options.data:
            print("skipping the public instances: give --data or set PACELINE_TEST_DATA")
        else:
            parts[name]()


if __name__ == "__main__":
    main()
