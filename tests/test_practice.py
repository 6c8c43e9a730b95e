import paceline
from paceline.store import Purpose
from tests.actors import Actor, write_model
from tests.processes import eventually, is_gone

SLOW, QUICK = "sleep 0.3; optimal 17", "optimal 17"


def practised(stream):
    return [row for row in stream.store.races("actor") if row.purpose is Purpose.PRACTICE]


def test_idle_cores_find_a_champion_without_another_instance(tmp_path):
    with paceline.Stream(Actor(SLOW, QUICK), cores=1, practice=True) as stream:
        assert stream.solve(write_model(tmp_path)).winner == "defaults"
        eventually(lambda: practised(stream))
        assert practised(stream)[0].race.winners == (1,)
        assert stream.solve(write_model(tmp_path)).config == {"script": QUICK}


def test_a_new_instance_stops_the_practice(tmp_path, monkeypatch):
    (pids := tmp_path / "pids").mkdir()
    monkeypatch.setenv("ACTOR_PIDS", str(pids))
    with paceline.Stream(Actor("sleep 2; optimal 17", "spin"), cores=1, practice=True) as stream:
        stream.solve(write_model(tmp_path))
        eventually(lambda: len(list(pids.iterdir())) == 2)
        first_two = [int(file.name) for file in pids.iterdir()]
        assert stream.solve(tmp_path / "missing.lp").status == "error"
        eventually(lambda: all(map(is_gone, first_two)))
        assert practised(stream) == []


def test_an_instance_beyond_the_disk_bound_is_not_kept(tmp_path):
    with paceline.Stream(Actor(SLOW, QUICK), cores=1, practice=True, practice_bytes=10) as stream:
        stream.solve(write_model(tmp_path))
        assert not stream._practice._exercises


def test_practice_that_refutes_an_answer_says_so(tmp_path, caplog):
    solver = Actor("sleep 0.5; optimal 18", QUICK)
    with paceline.Stream(solver, cores=1, practice=True) as stream:
        stream.solve(write_model(tmp_path))
        eventually(lambda: "a solution of 17 checks out" in caplog.text)
