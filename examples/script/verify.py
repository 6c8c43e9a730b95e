"""A checker: exits with 0 only if the piles really differ by the claimed amount."""

import sys
from pathlib import Path

instance, solution, claimed = sys.argv[1:]
numbers = map(int, Path(instance).read_text().split())
piles = Path(solution).read_text().split()
difference = abs(sum(n if pile == "A" else -n for n, pile in zip(numbers, piles, strict=True)))
if difference != float(claimed):
    sys.exit(f"the piles differ by {difference}, not by {claimed}")
