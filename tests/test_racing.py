"""Limits, failures and ranking, on real processes."""

import threading
import time
from contextlib import closing

import pytest

import paceline
from paceline.errors import CancelledError
from paceline.lineup import Lineup
from paceline.problems.mip import Mip
from paceline.racing import Racing, Terms
from paceline.records import RESERVE, Ending, Entry, Relief, Status
from paceline.store import Store
from paceline.tracks.local import LocalHeat, LocalTrack
from tests.actors import Actor, endings, fixed, race, stream_of, write_model
from tests.processes import eventually, is_gone, stopwatch


@pytest.fixture
def pids(tmp_path, monkeypatch):
    (folder := tmp_path / "pids").mkdir()
    monkeypatch.setenv("ACTOR_PIDS", str(folder))
    return folder


def test_losers_are_gone_when_the_answer_is_given(tmp_path, pids):
    stream, _ = stream_of("sleep 0.5; optimal 17", "spin")
    with stream:
        stream.solve(write_model(tmp_path))
        eventually(lambda: [is_gone(int(file.name)) for file in pids.iterdir()] == [True, True])


def test_a_solver_that_ignores_its_limit_is_killed_on_time_and_nobody_is_credited(tmp_path, pids):
    stream, races = stream_of("spin", "sleep 999", store=":memory:")  # no disk to wait for
    with stream:
        with stopwatch() as seconds:
            answer = stream.solve(write_model(tmp_path), time_limit=1)
            assert seconds() < 2
        assert [is_gone(int(file.name)) for file in pids.iterdir()] == [True, True]
    assert answer.seconds >= 1
    assert (answer.status, answer.config, races[0].winners) == (Status.TIMEOUT, None, ())


def test_at_the_time_limit_the_best_solution_and_the_best_bound_of_any_run_are_given(tmp_path):
    answer, result = race(tmp_path, "hold 25 15; spin", "hold 20 10; spin", time_limit=1)
    assert (answer.status, answer.objective, answer.bound) == (Status.FEASIBLE, 20, 15)
    assert (answer.gap, answer.values["x"], result.winners) == (0.25, 20, (1,))


def test_when_every_run_fails_the_defaults_get_a_try(tmp_path):
    answer, result = race(tmp_path, "crash", "vanish", defaults="optimal 17")
    assert (answer.objective, result.winners) == (17, (2,))


@pytest.mark.parametrize(("defaults", "status"), [("optimal 17", "optimal"), ("vanish", "error")])
def test_a_relieved_run_does_not_hide_that_all_others_have_failed(tmp_path, defaults, status):
    class Relieving(fixed("spin")):
        def pick(self, features):
            return [Entry({"script": "spin"}, 0, relief=Relief(0.1, Entry({"script": "crash"}, 0)))]

    with paceline.Stream(Actor(defaults, "spin", "crash"), cores=1, policy=Relieving) as stream:
        assert stream.solve(write_model(tmp_path)).status == status


def test_a_crash_of_all_is_reported_with_the_end_of_its_output_and_teaches_nothing(tmp_path):
    answer, result = race(tmp_path, "crash", "vanish")
    assert (answer.status, result) == (Status.ERROR, None)
    assert all(part in answer.error for part in ("model.lp", "signal 9", "last words"))


def test_a_run_that_passes_the_memory_limit_fails_alone(tmp_path):
    scripts = "eat 20; sleep 0.5; optimal 17", "eat 400; optimal 17"
    answer, result = race(tmp_path, *scripts, memory_limit=100 << 20)
    assert answer.winner == "defaults"
    assert (result.runs[1].ending, result.runs[1].note) == (
        Ending.FAILED,
        "the run ran out of memory",
    )


def test_a_refused_licence_seat_is_no_loss(tmp_path):
    answer, result = race(tmp_path, "unseated", "sleep 0.3; optimal 17")
    assert (answer.objective, endings(result)) == (17, [Ending.LOST, Ending.FINISHED])


@pytest.mark.parametrize(("left", "given"), [(1e-3, [1e-3]), (1e-9, [1e-9]), (0, []), (-1e-3, [])])
def test_no_solver_is_given_a_limit_of_zero_or_less(pids, left, given):
    with closing(LocalTrack()) as track:
        lineup, mip = Lineup([Actor("optimal 17")], track), Mip.build(cost=[1])
        with closing(track.heat(mip)) as heat:
            heat.now = lambda: -1.0
            racing = Racing(heat, lineup, mip, Terms(time_limit=1))
            heat.now = lambda: -left  # it stands still, so each run lives to note its limit
            racing.decide([Entry(lineup.space.default, 0)])
    assert [float(file.read_text()) for file in pids.iterdir()] == given


def test_no_run_starts_once_the_features_have_used_up_the_limit(monkeypatch):
    monkeypatch.setattr(LocalHeat, "start", lambda *_: pytest.fail("a run was started"))
    stream, _ = stream_of("spin", features=lambda _: time.sleep(0.2) or {})
    with stream:
        assert stream.solve(Mip.build(cost=[1]), time_limit=0.1).status is Status.TIMEOUT


def test_a_jump_of_the_wall_clock_changes_nothing(tmp_path, monkeypatch):
    jumps = iter(range(0, 10**12, 10**6))
    monkeypatch.setattr(time, "time", lambda: float(next(jumps)))
    answer, _ = race(tmp_path, "sleep 0.1; optimal 17", time_limit=100)
    assert answer.status is Status.OPTIMAL
    assert 0.1 <= answer.seconds < 100


def test_a_late_starter_wins_by_its_own_time_after_the_answer_has_gone_out(tmp_path, monkeypatch):
    start = LocalHeat.start

    def start_second_late(heat, solver, job):
        time.sleep(1.5 * (job.config["script"] == late))
        return start(heat, solver, job)

    monkeypatch.setattr(LocalHeat, "start", start_second_late)
    early, late = "sleep 1.6; optimal 17", "sleep 1; optimal 17"
    stream, races = stream_of(early, late)
    with stream:
        answer = stream.solve(write_model(tmp_path))
        assert (answer.config, races) == ({"script": early}, [])
        assert [row.status for row in stream.store.races("actor")] == [Status.OPTIMAL]
    with Store() as store:
        assert [row.race.winners for row in store.races("actor")] == [(1,)]
    assert races[0].winners == (1,)


def test_a_cancelled_instance_stops_its_runs_and_the_stream_goes_on(tmp_path, pids):
    stream, races = stream_of("spin")
    cancel = paceline.Cancel()
    threading.Thread(
        target=lambda: eventually(lambda: any(pids.iterdir())) and cancel.set()
    ).start()
    with stream:
        with pytest.raises(CancelledError):
            stream.solve(write_model(tmp_path), cancel=cancel)
        eventually(lambda: all(is_gone(int(file.name)) for file in pids.iterdir()))
        assert (stream.solve(write_model(tmp_path), time_limit=0.1).status, len(races)) == (
            "timeout",
            1,
        )


def test_a_track_that_the_caller_passes_stays_open(tmp_path):
    solver = Actor("optimal 17")
    with closing(LocalTrack()) as track:
        for _ in range(2):
            with paceline.Stream(
                solver, cores=1, policy=fixed("optimal 17"), track=track
            ) as stream:
                assert stream.solve(write_model(tmp_path)).objective == 17


def test_a_hopeless_run_is_relieved_in_mid_race(tmp_path):
    class Relieving(fixed("spin")):
        def pick(self, features):
            last = Relief(0.4, Entry({"script": "optimal 17"}, 0))
            relief = Relief(0.2, Entry({"script": "sleep 998"}, 0, relief=last))
            return [*super().pick(features), Entry({"script": "sleep 999"}, 0, relief=relief)]

    solver = Actor("spin", "sleep 998", "sleep 999", "optimal 17")
    with paceline.Stream(solver, cores=2, policy=Relieving) as stream:
        answer = stream.solve(write_model(tmp_path))
    assert (answer.objective, answer.seconds >= 0.4) == (17, True)
    assert endings(Relieving.races[0]) == [Ending.STOPPED] * 3 + [Ending.FINISHED]
    assert [run.note for run in Relieving.races[0].runs] == ["", "", RESERVE, RESERVE]
