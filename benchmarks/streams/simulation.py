"""Races on the serial track in CPU seconds, with every run kept so that none is paid for twice."""

import pickle
import sqlite3
import zlib
from collections import Counter
from contextlib import closing
from functools import cache

from benchmarks import ledger
from paceline.cancel import Cancel
from paceline.lineup import Lineup
from paceline.policies.base import Rules
from paceline.racing import Racing, Terms
from paceline.records import Ending, Status, config_key
from paceline.solvers.base import Job
from paceline.tracks.base import Cause
from paceline.tracks.local import LocalTrack
from paceline.tracks.reading import ReadingRoom
from paceline.tracks.serial import SerialTrack
from paceline.tracks.simulated import SimulatedHeat


def winning_run(race, changes=dict):
    """What it takes to make the run again, and its seconds; None if no run finished."""
    if not race.winners or (run := race.runs[race.winners[0]]).ending is not Ending.FINISHED:
        return None
    # CPU seconds, so that what a run loses to our own process is not put down to the machine.
    seconds = run.cpu_seconds if run.entry.threads == 1 else run.seconds
    return changes(run.entry.config), run.entry.seed, run.entry.threads, seconds


class KeptRuns(SimulatedHeat):
    """Asks `heat` for a run only if the database does not know enough of it."""

    def __init__(self, heat, database, prefix, wins):
        super().__init__()
        self._heat, self._database, self._prefix, self._wins = heat, database, prefix, wins

    def promise(self, job):
        return self._wins[config_key(job.config)]

    def record(self, run, solver, job, cap):
        key = self._prefix + ledger.digest(solver.space.changes(job.config), job.seed, job.gap)
        for (packed,) in self._database.execute("SELECT trace FROM runs WHERE key = ?", [key]):
            if (trace := pickle.loads(zlib.decompress(packed))).covers(cap):
                return trace
        trace = self._heat.record(run, solver, job, cap)
        if trace.cause in (Cause.RETURNED, Cause.STOPPED):  # a crash may be the machine's doing
            packed = zlib.compress(pickle.dumps(trace), 1)
            self._database.execute("REPLACE INTO runs VALUES (?, ?)", [key, packed])
        return trace

    def close(self):
        self._heat.close()


class Bench:
    """A stream's solver and instances, ready for races: simulated, or else really side by side."""

    def __init__(self, stream, simulated=True):
        self.limit, self._stream, self._simulated = stream.limit, stream, simulated
        self._track = SerialTrack(LocalTrack(), cpu=True) if simulated else LocalTrack()
        self.lineup = Lineup([stream.load_solver()], self._track)
        self._room = ReadingRoom(self.lineup.reader)
        self._read = cache(lambda place: self._room.read(stream.files[place], None, Cancel()))
        self._wins = Counter()
        ledger.CACHE.mkdir(exist_ok=True)
        self._database = sqlite3.connect(ledger.CACHE / "runs.sqlite", 60, isolation_level=None)
        self._database.execute("PRAGMA synchronous = OFF")
        self._database.execute("CREATE TABLE IF NOT EXISTS runs (key PRIMARY KEY, trace)")

    def follow(self, factory, cores, seed, threads=1):
        """Lists of seconds, objectives, winners, their runs, and whether the defaults raced."""
        policy = factory(Rules(self.lineup.space, cores, threads, seed=seed))
        rows = []
        for place in range(len(self._stream.files)):
            entries = policy.pick(self._read(place)[1])
            seconds, objective, race = self.race(place, entries)
            policy.learn(race)
            winner = ledger.digest(race.runs[race.winners[0]].entry.config) if race.winners else ""
            defaults = any(entry.config in self.lineup.defaults for entry in entries)
            run = winning_run(race, self.lineup.space.changes)
            rows.append((seconds, objective, winner, run, defaults))
        names = ("seconds", "objectives", "winners", "runs", "defaults")
        return dict(zip(names, zip(*rows, strict=True), strict=True))

    def race(self, place, entries):
        """The solver's time without reading or checking, the objective, and the record.

        A race that comes to no conclusion counts as the time limit.
        """
        instance, features = self._read(place)
        with closing(self._heat(place)) as heat:
            # A peer does not wait for the defaults to confirm "infeasible", so nobody here does.
            racing = Racing(heat, self.lineup, instance, Terms(self.limit), lambda *_: True)
            started = heat.now()
            verdict, race = racing.decide(entries), racing.settle(features)
        self._wins.update(config_key(race.runs[place].entry.config) for place in race.winners)
        if verdict.claim.status not in (Status.OPTIMAL, Status.INFEASIBLE):
            return self.limit, None, race
        seconds = verdict.lane.started - started + verdict.lane.seconds
        return min(seconds, self.limit), verdict.claim.objective, race

    def run_alone(self, place, entry, cap):
        """The seconds of one run, and whether it finished within `cap`."""
        solver, config = self.lineup.resolve(entry.config)
        with closing(self._heat(place)) as heat:
            trace = heat.record(0, solver, Job(config, entry.seed, gap=self.lineup.gap), cap)
        return min(trace.seconds, cap), trace.cause is Cause.RETURNED and trace.seconds <= cap

    def _heat(self, place):
        heat = self._track.heat(self._read(place)[0])
        if not self._simulated:
            return heat
        content = self._stream.files[place].name
        prefix = ledger.digest(self._stream.solver, self.lineup.version, content)
        return KeptRuns(heat, self._database, prefix, self._wins)

    def close(self):
        for resource in (self._database, self._room, self._track):
            resource.close()
