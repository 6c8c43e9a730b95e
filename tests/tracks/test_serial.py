import threading
import time
from contextlib import closing, contextmanager

import pytest

from paceline.cancel import Cancel
from paceline.errors import CancelledError
from paceline.lineup import Lineup
from paceline.problems.base import Checked
from paceline.problems.opaque import OpaqueReader
from paceline.racing import Racing, Terms
from paceline.records import Aim, Claim, Ending, Entry, Sense, Status
from paceline.solvers.base import Installation
from paceline.space import Space
from paceline.tracks.local import LocalTrack
from paceline.tracks.serial import SerialTrack

FOREVER = 1e6


@contextmanager
def racing(cpu, time_limit=None):
    # Local classes travel to the runs by value.
    class Number:
        sense = Sense.MIN

        def check(self, solution, tolerance):
            return Checked(solution, ("number",))

    class Worker:
        name, space, reader, aim, parallel = "worker", Space(), OpaqueReader(), Aim.RUNTIME, False

        def warm(self, settings):
            return Installation()

        def solve(self, instance, job, folder, report):
            started, cost = time.process_time(), job.config.get("cost", 17)
            (folder / "note").write_text(str(cost))
            report(Claim(Status.FEASIBLE, cost))
            time.sleep(job.config.get("sleep", 0))
            while time.process_time() - started < job.config.get("work", 0):
                pass
            return Claim(Status.OPTIMAL, cost)

    with closing(SerialTrack(LocalTrack(), cpu)) as track:
        lineup = Lineup([Worker()], track)
        with closing(track.heat(Number())) as heat:
            yield Racing(heat, lineup, Number(), Terms(time_limit)), heat


def entries(*configs):
    return [Entry(config, 0) for config in configs]


@pytest.mark.parametrize("cpu", [False, True])
def test_the_race_takes_its_winners_time_and_an_endless_run_is_capped(cpu, tmp_path):
    with racing(cpu) as (race, heat):
        verdict = race.decide(entries({"work": 0.4}, {"work": FOREVER}, {"work": 0.01}))
        runs = race.settle({}).runs
        heat.keep(verdict.lane.number, tmp_path)
    assert [run.ending for run in runs] == [Ending.STOPPED, Ending.STOPPED, Ending.FINISHED]
    assert {run.seconds for run in runs} == {heat.now()}
    assert (tmp_path / "note").read_text() == "17"


def test_the_cpu_clock_stands_still_while_a_run_waits():
    with racing(cpu=True) as (race, _):
        assert race.decide(entries({"work": 0.1}, {"sleep": 0.5})).lane.number == 1


def test_a_run_that_was_capped_by_a_void_claim_is_run_again_for_longer():
    with racing(cpu=True) as (race, heat):
        verdict = race.decide(entries({"cost": 18, "work": 0.1}, {"cost": 17, "work": 0.4}))
        assert [run.ending for run in race.settle({}).runs] == [Ending.VOID, Ending.FINISHED]
    assert (verdict.claim.status, verdict.claim.objective) == (Status.OPTIMAL, 17)
    assert heat.now() > 0.35


def test_at_the_time_limit_the_best_incumbent_is_the_answer():
    with racing(cpu=True, time_limit=0.05) as (race, _):
        verdict = race.decide(entries({"work": FOREVER}, {"work": FOREVER, "cost": 5}))
    assert (verdict.claim.status, verdict.claim.objective) == (Status.FEASIBLE, 5)


def test_a_race_can_be_cancelled_in_the_middle_of_a_recording():
    cancel = Cancel()
    with racing(cpu=False) as (race, _), pytest.raises(CancelledError):
        threading.Timer(0.1, cancel.set).start()
        race.decide(entries({"sleep": FOREVER}, {"sleep": FOREVER}), cancel)
