"""Peers as policies, so that they race on the same track as ours."""

from benchmarks import peers
from paceline.policies.roster import Roster
from paceline.records import Ending, Entry


class RtacPolicy:
    """As in a real rtac race, only the winner and its time reach it."""

    def __init__(self, rules, peer):
        self._rules, self._peer = rules, peer

    def pick(self, features):
        configs = [peers.from_flat(self._rules.space, flat) for flat in self._peer.receive()]
        return [
            Entry(config, self._rules.seed + configs[:place].count(config))
            for place, config in enumerate(configs)
        ]

    def learn(self, race):
        solved = [
            p
            for p in race.winners
            if p < self._rules.width and race.runs[p].ending is Ending.FINISHED
        ]
        self._peer.send([solved[0], race.runs[solved[0]].seconds] if solved else [None, None])


class TrainedOnce:
    """The defaults under several seeds for the first `waiting` races, and then `configs`."""

    def __init__(self, rules, configs, waiting):
        self._roster, self._configs, self._waiting = Roster(rules), configs, waiting

    def pick(self, features):
        return self._roster.entries([] if self._waiting > 0 else self._configs)

    def learn(self, race):
        self._waiting -= 1


def train_smac(bench, instances, budget, seed):
    """SMAC's incumbent after `budget` seconds of runs on the first `instances`, and their time.

    The time that SMAC itself takes to think is not counted.
    """
    space = bench.lineup.space
    settings = {"instances": instances, "budget": budget, "seed": seed, "limit": bench.limit}
    with peers.running("smac", "smac_training.py", space, **settings) as smac:
        while "incumbent" not in (trial := smac.receive()):
            entry = Entry(peers.from_flat(space, trial["config"]), 0)
            smac.send(bench.run_alone(trial["instance"], entry, trial["cap"]))
    return {"config": peers.from_flat(space, trial["incumbent"]), "seconds": trial["spent"]}
