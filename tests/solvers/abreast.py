"""A race of ready solvers in which no run is stopped before it has done its work."""

import pickle

from paceline import Stream
from paceline.records import Entry
from paceline.solvers.registry import load_solver
from paceline.tracks.kernel import flush_output
from tests.actors import fixed
from tests.processes import eventually


def race_abreast(names, choices, instance, notes):
    """Race the defaults under each of `choices`. The answer, and each run's claim and log."""

    class Chosen(fixed("")):
        def __init__(self, rules):
            self.space, self.champion = rules.space, rules.space.default

        def pick(self, features):
            return [Entry(self.space.repair(choice), seed) for seed, choice in enumerate(choices)]

    runs = len(choices)
    with Stream([_waiting(name, runs, notes) for name in names], cores=runs, policy=Chosen) as both:
        answer = both.solve(instance)
    return answer, [pickle.loads((notes / f"{seed}.run").read_bytes()) for seed in range(runs)]


def _waiting(name, runs, notes):
    class Waiting(type(load_solver(name))):
        def solve(self, instance, job, folder, report):
            try:
                claim = super().solve(instance, job, folder, lambda _: None)
                flush_output()
                log = (folder / "log").read_text()
                (notes / f"{job.seed}.run").write_bytes(pickle.dumps((claim, log)))
            finally:
                (notes / f"{job.seed}.done").touch()
            eventually(lambda: len(list(notes.glob("*.done"))) == runs)
            return claim

    return Waiting()
