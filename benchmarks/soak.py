"""Whether a stream stays right and stays small through misbehaving solvers, and through SIGKILL.

python -m benchmarks.soak [--quick] [--parts races kills]

Nothing here is a timing, so the machine may be busy. It exits with status 1 on any fault.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import cyclopts
import psutil

from benchmarks import ledger
from benchmarks.processes import command
from paceline import Status, Stream
from paceline.records import Entry
from paceline.store import Store
from tests.actors import Actor, fixed, write_model

OPTIMUM = 17
HONEST = ("optimal 17", "hold 30; hold 20 10; optimal 17", "chatter; optimal 17")
HONEST += ("litter; optimal 17", "hold 25; " * 10 + "optimal 17")
CRASHING = ("crash", "vanish", "hold 19; crash", "chatter; crash", "unseated", "no_such_verb")
# Only lies that can be caught. A lone false proof of a feasible solution cannot, by anyone.
LYING = ("optimal 3", "optimal 17.5", "optimal 20 17", "hold 17; optimal 20", "hold 3; vanish")
LYING += ("infeasible", "hold 17; infeasible", "unbounded")
HANGING = ("spin", "hold 19; spin", "litter; chatter; spin")
SCRIPTS = (*HONEST, *CRASHING, *LYING, *HANGING)
UNAIDED_HANGS = 0.01  # the share that get no honest rival, and may so last to the time limit
TIME_LIMIT = 0.5
MEMORY_SLACK_MIB = 3  # SQLite's page cache alone may take 2
KILLS_A_STORE, MODELS_A_KILL = 25, 60


class Litterer(Actor):
    def litter(self, report):
        """Leave a file, and a process in a session of its own."""
        (self.folder / "litter").touch()
        os.posix_spawnp("sleep", ["sleep", "60"], os.environ, setsid=True)

    def solve(self, instance, job, folder, report):
        self.folder = folder
        return super().solve(instance, job, folder, report)


class Lottery(fixed(HONEST[0])):
    """Enters two scripts at random, and keeps nothing."""

    def __init__(self, rules):
        super().__init__(rules)
        self._rng = random.Random(rules.seed)

    def pick(self, features):
        first, second = scripts = self._rng.sample(SCRIPTS, 2)
        if {first, second} & {*HANGING} and self._rng.random() > UNAIDED_HANGS:
            scripts[first in HANGING] = self._rng.choice(HONEST)
        return [Entry({"script": script}, 0) for script in scripts]

    def learn(self, race):
        pass


def is_right(answer):
    if answer.status is Status.TIMEOUT:
        return answer.seconds >= TIME_LIMIT
    if answer.status not in (Status.OPTIMAL, Status.FEASIBLE):
        return False
    [x] = answer.solution
    holds = x == OPTIMUM if answer.status is Status.OPTIMAL else x >= OPTIMUM and x == round(x)
    return holds and answer.objective == x


def footprint(scratch):
    time.sleep(2 * TIME_LIMIT)  # for the last race to be cleared away
    caller = psutil.Process()
    parents, everyone = caller.children(), caller.children(recursive=True)
    groups = {
        "Caller, MiB": [caller],
        "Warm parents, MiB": parents,
        "Reader, MiB": [process for process in everyone if process not in parents],
    }
    return {
        "Processes": 1 + len(everyone),
        "Threads": sum(process.num_threads() for process in (caller, *everyone)),
        "File descriptors": sum(process.num_fds() for process in (caller, *everyone)),
        "Scratch files": len(list(scratch.rglob("*"))),
    } | {
        name: round(sum(process.memory_info().rss for process in group) / 2**20, 1)
        for name, group in groups.items()
    }


def races(folder, scratch, count):
    model, store = write_model(folder, OPTIMUM), folder / "races.sqlite"
    statuses, wrong, footprints = Counter(), 0, {}
    with Stream(Litterer(*SCRIPTS), cores=2, policy=Lottery, store=store) as stream:
        for done in range(1, count + 1):
            answer = stream.solve(model, time_limit=TIME_LIMIT)
            statuses[answer.status] += 1
            if not is_right(answer):
                wrong += 1
                print(f"race {done}: {answer}", file=sys.stderr)
            if done % (count // 5) == 0:
                footprints[done] = footprint(scratch)
    with Store(store) as opened:
        stored = sum(number for _, _, number, _ in opened.tally("actor"))
        endings = Counter(run.ending for row in opened.races("actor") for run in row.race.runs)
    ledger.print_table(
        "Races of honest, crashing, lying, hanging and talkative configs",
        ["Races", "Stored", "Wrong answers", "Answers", "Runs"],
        [[count, stored, wrong, _listed(statuses), _listed(endings)]],
    )
    first, *_, last = footprints.values()
    rows = [[done, *found.values()] for done, found in footprints.items()]
    ledger.print_table("At rest between races", ["After race", *first], rows)
    grown = [
        name for name in first if last[name] > first[name] + MEMORY_SLACK_MIB * ("MiB" in name)
    ]
    return grown + ["wrong answers"] * bool(wrong) + ["races not stored"] * (stored != count)


def _listed(counts):
    return ", ".join(f"{count} {name}" for name, count in counts.most_common())


def solve_until_killed(models, store, after_an_answer, delay):
    """The answers delivered, what was said on standard error, and the seconds to the kill."""
    solving = command("solve", models, "--json", "--cores", 2, "--store", store)
    began = time.monotonic()
    with subprocess.Popen(
        solving, bufsize=0, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        first = process.stdout.readline() if after_an_answer else b""
        time.sleep(delay)
        process.kill()
        seconds = time.monotonic() - began
        # Its warm parents share its standard error, so this also waits for them to end.
        rest, complaints = process.communicate(timeout=60)
    return [json.loads(line) for line in (first + rest).splitlines()], complaints, seconds


def kills(folder, scratch, count):
    rng, tally, lifetime = random.Random(0), Counter(), 1.0
    faults = dict.fromkeys(("Wrong", "Not in the store", "Damaged stores", "Complaints"), 0)
    for kill in range(count):
        store = folder / f"kills-{kill // KILLS_A_STORE}.sqlite"
        (models := folder / f"models-{kill}").mkdir()
        optima = {str(write_model(models, n, f"{n}.lp")): n for n in range(MODELS_A_KILL)}
        anywhere = kill % 3 == 0  # the others fall among the races, where the writing is
        delay = rng.uniform(0, lifetime if anywhere else 0.3)
        answers, complaints, seconds = solve_until_killed(models, store, not anywhere, delay)
        lifetime = lifetime if anywhere else seconds
        tally["Before any answer"] += not answers
        tally["Answers delivered"] += len(answers)
        with Store(store) as opened:
            faults["Damaged stores"] += opened.query("PRAGMA integrity_check") != [("ok",)]
            stored = {row.instance: row.objective for row in opened.races("highs")}
        for answer in answers:
            faults["Wrong"] += answer["objective"] != optima[answer["instance"]]
            faults["Not in the store"] += stored.get(answer["instance"]) != answer["objective"]
        faults["Complaints"] += bool(complaints)
        sys.stderr.buffer.write(complaints)
    faults["Scratch files left"] = len(list(scratch.rglob("*")))
    ledger.print_table(
        "SIGKILL to `paceline solve --json` at random moments",
        ["Kills", *tally, *faults],
        [[count, *tally.values(), *faults.values()]],
    )
    return [name for name, number in faults.items() if number]


def main(*, parts: ledger.Names = ("races", "kills"), quick: bool = False):
    known = {"races": (races, 200 if quick else 10_000), "kills": (kills, 4 if quick else 200)}
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as scratch:
        os.environ["TMPDIR"] = scratch
        chosen = [known[name] for name in parts]
        faults = [f for part, count in chosen for f in part(Path(folder), Path(scratch), count)]
    if faults:
        raise SystemExit(f"Failed: {', '.join(faults)}")


if __name__ == "__main__":
    cyclopts.run(main)
