from contextlib import closing

from paceline.solvers.base import Job
from paceline.tracks.local import LocalTrack
from tests.actors import Actor, write_model


def test_a_warm_parent_that_ends_in_mid_race_prints_nothing(tmp_path, capfd):
    solver = Actor("hold 17; spin")
    with closing(LocalTrack()) as track:
        track.install(solver, {})
        with closing(track.heat(solver.reader.read(write_model(tmp_path)))) as heat:
            heat.start(solver, Job(solver.space.default))
            heat.next_event(None)
            track.close()
    assert capfd.readouterr().err == ""
