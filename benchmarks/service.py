"""What the service adds to a race, and whether every job ends once through a kill.

python -m benchmarks.service [--quick]

What is added is the client's whole wait, less the time that the same instance takes through
`Stream.solve`. Both race the defaults under two seeds, in turns, so that they do the same work.
"""

import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

import cyclopts

import paceline
from benchmarks.ledger import number, print_table
from paceline.store import Purpose, Store
from tests.service.serving import Service, knapsack, send_through_a_kill

ADDED_TARGET_MS = 20
PAUSE_SECONDS = 0.05  # lets what follows an answer end before the next timing


def milliseconds(call, *arguments):
    time.sleep(PAUSE_SECONDS)
    began = time.perf_counter()
    call(*arguments)
    return 1000 * (time.perf_counter() - began)


def added_time(folder, count):
    path, direct, served = folder / "model.lp", [], []
    with (
        paceline.Stream(cores=2, policy="seeds", store=folder / "direct.sqlite") as stream,
        Service(folder / "served.sqlite", "--policy", "seeds") as service,
    ):

        def post(content):
            assert service.send("/solve", content).json()["status"] == "optimal"

        for seed in range(count):
            content, _ = knapsack(seed)
            path.write_bytes(content)
            direct.append(milliseconds(stream.solve, path))
            served.append(milliseconds(post, content))
    added = [ours - plain for ours, plain in zip(served, direct, strict=True)]
    medians = [statistics.median(each) for each in (direct, served, added)]
    row = [*map(number, [*medians, statistics.quantiles(added, n=10)[-1]]), ADDED_TARGET_MS]
    header = ["Stream.solve", "POST /solve", "Added", "Added, 90th percentile", "Target"]
    print_table(f"Median milliseconds over {count} small knapsacks", header, [row])


def through_a_kill(folder, clients, jobs):
    store = folder / "killed.sqlite"
    with Service(store, "--gap", 0) as service:
        began = time.perf_counter()
        outcomes, unfinished = send_through_a_kill(service, clients, jobs)
        seconds = time.perf_counter() - began
    right = sum(
        each["status"] == "optimal" and round(each["objective"]) == knapsack(place)[1]
        for place, each in outcomes.items()
    )
    with Store(store) as opened:
        raced = Counter(r.instance for r in opened.races("highs") if r.purpose is Purpose.ANSWER)
    header = "Clients|Jobs|Unfinished at the kill|Right answers|Raced to the end twice|Seconds"
    row = [clients, jobs, unfinished, right, raced.total() - len(raced), number(seconds)]
    print_table("With SIGKILL and a restart half way", header.split("|"), [row])
    if right != jobs:
        raise SystemExit(f"{jobs - right} jobs have not ended with the right answer")


def main(quick: bool = False):
    with tempfile.TemporaryDirectory() as folder:
        added_time(Path(folder), 30 if quick else 200)
        through_a_kill(Path(folder), 20, 60 if quick else 500)


if __name__ == "__main__":
    cyclopts.run(main)
