"""What every track that runs a solver must do."""

from contextlib import ExitStack, closing

import pytest

from paceline.solvers.base import Job
from paceline.tracks.base import Cause, End, Incumbent
from paceline.tracks.cluster import ClusterTrack
from paceline.tracks.local import LocalTrack
from paceline.tracks.serial import SerialTrack
from tests.actors import Actor, write_model
from tests.tracks.clusters import Cluster

SOLVER = Actor("optimal 17")


@pytest.fixture(scope="module", params=["local", "serial", "cluster"])
def track(request, tmp_path_factory):
    with ExitStack() as opened:
        if request.param == "cluster":
            cluster = opened.enter_context(closing(Cluster(tmp_path_factory.mktemp("cluster"))))
            track = ClusterTrack(cluster.address)
        else:
            track = LocalTrack() if request.param == "local" else SerialTrack(LocalTrack())
        opened.enter_context(closing(track)).install(SOLVER, {})
        yield track


@pytest.fixture
def heat(track, tmp_path):
    with closing(track.heat(SOLVER.reader.read(write_model(tmp_path)))) as heat:
        yield heat


def start(heat, script):
    return heat.start(SOLVER, Job({"script": script}))


def test_incumbents_come_before_the_end_which_holds_the_claim_and_the_runs_own_time(heat):
    run = start(heat, "hold 20; sleep 0.1; optimal 17")
    first, last = heat.next_event(None), heat.next_event(None)
    assert (type(first), first.run, first.claim.objective) == (Incumbent, run, 20)
    assert (last.cause, last.claim.objective) == (Cause.RETURNED, 17)
    assert last.seconds >= 0.1


@pytest.mark.parametrize(
    ("script", "cause"),
    [("crash", Cause.CRASHED), ("vanish", Cause.CRASHED), ("unseated", Cause.NO_SEAT)],
)
def test_a_run_without_a_claim_ends_with_its_cause(heat, script, cause):
    start(heat, script)
    end = heat.next_event(None)
    assert (end.cause, end.claim, bool(end.note)) == (cause, None, True)


def test_a_run_is_stopped_only_once_it_has_had_its_allowance(heat):
    quick, endless = start(heat, "optimal 17"), start(heat, "spin")
    heat.stop(quick, after=30)
    heat.stop(endless, after=0.3)
    ends = {end.run: end for end in (heat.next_event(None), heat.next_event(None))}
    assert [ends[quick].cause, ends[endless].cause] == [Cause.RETURNED, Cause.STOPPED]
    assert ends[endless].seconds >= 0.3


def test_a_wait_ends_at_its_timeout_or_on_an_interrupt(heat):
    start(heat, "spin")
    before = heat.now()
    assert heat.next_event(0.1) is None
    assert heat.now() >= before + 0.1
    heat.interrupt()
    assert heat.next_event(None) is None


def test_a_runs_log_can_be_kept(heat, tmp_path):
    run = start(heat, "chatter; optimal 17")
    assert isinstance(heat.next_event(None), End)
    heat.keep(run, tmp_path / "kept")
    assert (tmp_path / "kept" / "log").read_text().count("chatter") == 20_000
