"""Split numbers into two piles by local search. Writes each number's pile to piles.txt."""

import argparse
import random
import time
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("instance", type=Path)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--seconds", type=float, default=1)
parser.add_argument("--moves", type=int, default=1, help="numbers moved in one step")
parser.add_argument("--accept", choices=["better", "threshold"], default="better")
parser.add_argument("--threshold", type=float, default=2, help="how many times worse a step may be")
options = parser.parse_args()

deadline = time.monotonic() + 0.8 * options.seconds  # the checker needs some time too
rng = random.Random(options.seed)
slack = options.threshold if options.accept == "threshold" else 1
best = current = [int(word) for word in options.instance.read_text().split()]
while abs(sum(best)) > 1 and time.monotonic() < deadline:
    trial = current.copy()
    for place in rng.choices(range(len(trial)), k=rng.randint(1, options.moves)):
        trial[place] = -trial[place]  # the sign says which pile a number is in
    if abs(sum(trial)) <= slack * abs(sum(current)):
        current = trial
    if abs(sum(current)) < abs(sum(best)):
        best = current

Path("piles.txt").write_text(" ".join("A" if number > 0 else "B" for number in best))
print("difference", abs(sum(best)))
