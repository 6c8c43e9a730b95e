import shutil
import socket
import tempfile
import time
from contextlib import closing

import psutil

from paceline.solvers.base import Job
from paceline.tracks.local import LocalTrack
from tests.actors import Actor, stream_of, write_model


def test_a_warm_parent_that_ends_in_mid_race_prints_nothing(tmp_path, capfd):
    solver = Actor("hold 17; spin")
    with closing(LocalTrack()) as track:
        track.install(solver, {})
        with closing(track.heat(solver.reader.read(write_model(tmp_path)))) as heat:
            heat.start(solver, Job(solver.space.default))
            heat.next_event(None)
            track.close()
    assert capfd.readouterr().err == ""


def test_the_callers_default_socket_timeout_changes_nothing(tmp_path):
    socket.setdefaulttimeout(30)
    try:
        with stream_of("optimal 17")[0] as stream:
            assert stream.solve(write_model(tmp_path)).objective == 17
    finally:
        socket.setdefaulttimeout(None)


def test_runs_get_their_folders_after_the_temporary_folder_has_been_cleaned(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", tempfile.mkdtemp(dir=tmp_path))
    with stream_of("chatter; optimal 17")[0] as stream:
        scratch = list(tmp_path.glob("*/paceline-*"))
        assert scratch
        for folder in scratch:
            shutil.rmtree(folder)
        answer = stream.solve(write_model(tmp_path), out=tmp_path)
    assert "chatter" in (answer.run_folder / "log").read_text()


def test_processes_that_were_made_ready_for_a_wider_race_end_when_a_narrow_one_begins(tmp_path):
    solver = Actor("hold 17; spin")
    model = solver.reader.read(write_model(tmp_path))
    with closing(LocalTrack()) as track:
        track.install(solver, {})
        others = set(psutil.Process().children(recursive=True))

        def wait_for_runs(count):
            deadline = time.monotonic() + 10
            while len(set(psutil.Process().children(recursive=True)) - others) != count:
                assert time.monotonic() < deadline

        for ready, width in (0, 3), (3, 1), (1, 0):
            with closing(track.heat(model)) as heat:
                wait_for_runs(ready)
                for _ in range(width):
                    heat.start(solver, Job(solver.space.default))
                assert {heat.next_event(None).run for _ in range(width)} == set(range(width))
                wait_for_runs(width or ready)
            wait_for_runs(0)
