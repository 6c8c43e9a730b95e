"""A solver that does as each config says, in real processes, on a real instance."""

import os
import signal
import time
from pathlib import Path

import numpy as np

import paceline
from paceline.errors import SeatRefusedError
from paceline.problems.mip import MipReader
from paceline.records import Aim, Claim, Entry, Status
from paceline.solvers.base import Installation
from paceline.space import Categorical, Space

ROOT = Path(__file__).parents[1]
MODEL = "minimize\n obj: x\nsubject to\n least: x >= {}\nbounds\n x <= 1000000\ngeneral\n x\nend\n"


def write_model(folder, optimum=17, name="model.lp"):
    """Minimise an integer x that is at least `optimum`."""
    (folder / name).write_text(MODEL.format(optimum))
    return folder / name


class Actor:
    """Its one parameter is a script, such as "hold 17; sleep 1; optimal 17". The first is the
    default. With ACTOR_PIDS set, each run leaves a file there, named after its process id."""

    name, aim, parallel, reader = "actor", Aim.RUNTIME, False, MipReader()

    def __init__(self, *scripts):
        self.space = Space([Categorical("script", scripts)])

    def warm(self, settings):
        return Installation()

    def solve(self, instance, job, folder, report):
        if pids := os.environ.get("ACTOR_PIDS"):
            Path(pids, str(os.getpid())).write_text(repr(job.time_limit))
        for step in job.config["script"].split(";"):
            verb, *numbers = step.split()
            if claim := getattr(self, verb)(report, *map(float, numbers)):
                return claim
        return None

    def sleep(self, report, seconds):
        time.sleep(seconds)

    def spin(self, report):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        while True:
            time.sleep(1)

    def hold(self, report, x, bound=None):
        report(Claim(Status.FEASIBLE, np.array([x]), x, bound))

    def optimal(self, report, x, stated=None):
        return Claim(Status.OPTIMAL, np.array([x]), x if stated is None else stated, x)

    def infeasible(self, report):
        return Claim(Status.INFEASIBLE)

    def unbounded(self, report):
        return Claim(Status.UNBOUNDED)

    def crash(self, report):
        print("last words", flush=True)
        os.kill(os.getpid(), signal.SIGKILL)

    def vanish(self, report):
        os._exit(0)

    def unseated(self, report):
        raise SeatRefusedError("no seat")

    def eat(self, report, mebibytes):
        np.ones(int(mebibytes) << 17)

    def chatter(self, report):
        print("chatter " * 20_000)


def fixed(*scripts):
    """A policy that always enters these scripts, and keeps the races that it is told of."""

    class Fixed:
        races = []  # noqa: RUF012

        def __init__(self, rules):
            self.champion = {"script": scripts[0]}

        def pick(self, features):
            return [Entry({"script": script}, 0) for script in scripts]

        def learn(self, race):
            self.races.append(race)

        def state(self):
            return {}

        def restore(self, state):
            pass

    return Fixed


def stream_of(*scripts, defaults=None, **options):
    """A stream that races `scripts`, and its list of races. By default the first is the default."""
    policy = fixed(*scripts)
    solver = Actor(*dict.fromkeys((defaults or scripts[0], *scripts)))
    return paceline.Stream(solver, cores=len(scripts), policy=policy, **options), policy.races


def race(folder, *scripts, optimum=17, **options):
    """The answer of one race, and how its runs ended."""
    stream, races = stream_of(*scripts, **options)
    with stream:
        answer = stream.solve(write_model(folder, optimum))
    return answer, races[0] if races else None


def endings(race):
    return [run.ending for run in race.runs]
