"""The Python API, on HiGHS."""

import gzip
import math
import threading

import pytest

import paceline
from paceline.errors import UsageError
from paceline.problems.families import generate
from paceline.records import Claim, Status
from paceline.resources import USEFUL_WIDTH
from paceline.solvers.base import Installation
from paceline.space import Categorical, Space
from tests.actors import Actor, stream_of, write_model
from tests.processes import eventually


@pytest.fixture(scope="module")
def auctions(tmp_path_factory):
    return generate("regions", 6, tmp_path_factory.mktemp("a"), sizes={"goods": 25, "bids": 70})


def configs_raced(stream):
    return [run.entry.config for row in stream.store.races(stream.name) for run in row.race.runs]


def test_bad_files_are_errors_that_teach_nothing_and_the_stream_goes_on(tmp_path):
    whole = write_model(tmp_path).read_bytes()
    contents = {"empty.lp": b"", "cut.lp": whole[:30], "cut.lp.gz": gzip.compress(whole)[:40]}
    for name, content in (contents | {"photo.mps": b"\x89PNG\0\1\2"}).items():
        (tmp_path / name).write_bytes(content)
    stream, races = stream_of("optimal 17")
    with stream:
        for name in (*contents, "photo.mps", "missing.lp"):
            answer = stream.solve(tmp_path / name)
            assert answer.status is Status.ERROR
            assert name in answer.error
        assert stream.solve(object()).status is Status.ERROR
        assert stream.solve(tmp_path / "model.lp").objective == 17
    assert len(races) == 1


@pytest.mark.parametrize("policy", ["champion", "react", "reactr"])
def test_a_stream_goes_on_where_it_stopped(tmp_path, policy):
    solver = Actor("sleep 0.3; optimal 17", "optimal 17")
    with paceline.Stream(solver, cores=2, policy=policy) as stream:
        eventually(
            lambda: stream.solve(write_model(tmp_path)) and stream.champion != solver.space.default
        )
    with paceline.Stream(solver, cores=2, policy=policy) as stream:
        assert stream.champion == {"script": "optimal 17"}


def test_a_config_stays_barred_under_another_policy(tmp_path):
    scripts = "hold 17; sleep 0.6; optimal 17", "sleep 0.3; optimal 18"
    for policy in ("react", "champion"):
        with paceline.Stream(Actor(*scripts), cores=2, policy=policy) as stream:
            stream.solve(write_model(tmp_path))
            raced = configs_raced(stream)
    assert raced == [{}, {"script": scripts[1]}, {}, {}]


def test_a_pinned_parameter_never_varies(auctions):
    with paceline.Stream(cores=2, policy="react", settings={"presolve": "off"}) as stream:
        assert {answer.config["presolve"] for answer in stream.solve_all(auctions)} == {"off"}
        assert not any("presolve" in changes for changes in configs_raced(stream))


def test_the_users_own_settings_count_as_the_defaults(tmp_path, auctions):
    (own := tmp_path / "own.opt").write_text("mip_allow_restart = false\nmip_rel_gap = 0.25\n")
    with paceline.Stream(cores=1, config=own, experience=False) as stream:
        answer = stream.solve(auctions[0])
        assert (answer.winner, answer.config["mip_allow_restart"]) == ("defaults", "false")
        assert stream.lineup.gap == 0.25


def test_frozen_answers_repeat_and_teach_nothing(auctions):
    with paceline.Stream(cores=2) as stream:
        list(stream.solve_all(auctions))
        champion, state = stream.champion, stream.store.state("highs", "champion")
    with paceline.Stream(cores=2, freeze=True) as stream:
        first, again = (stream.solve(auctions[0]) for _ in range(2))
        assert (first.config, first.seed, first.values) == (champion, again.seed, again.values)
        assert stream.store.state("highs", "champion") == state


def test_a_start_is_the_answer_if_no_run_finds_better_and_must_check(tmp_path):
    with paceline.Stream(cores=1) as stream:
        worse = stream.solve(write_model(tmp_path, 30), out=tmp_path).solution_file
    with stream_of("spin")[0] as stream:
        answer = stream.solve(write_model(tmp_path, 17), start=worse, time_limit=0.2)
        assert (answer.status, answer.objective) == (Status.FEASIBLE, 30)
        assert "does not check" in stream.solve(write_model(tmp_path, 31), start=worse).error


def test_instances_of_one_name_get_files_of_their_own(tmp_path):
    with paceline.Stream(cores=1) as stream:
        answers = [stream.solve(write_model(tmp_path, x), out=tmp_path / "out") for x in (5, 6)]
    assert [answer.solution_file.name for answer in answers] == ["model.sol", "model-2.sol"]
    assert "HiGHS" in (answers[1].run_folder / "log").read_text()


def test_seeds_fill_the_cores_when_the_space_is_small(tmp_path):
    solver = paceline.FunctionSolver(lambda *_: None, Space([Categorical("on", (False, True))]))
    with paceline.Stream(solver, cores=8) as stream:
        stream.solve(1)
        [row] = stream.store.races(stream.name)
    assert len({(str(run.entry.config), run.entry.seed) for run in row.race.runs}) == 8


def test_with_many_cores_instances_race_at_once_and_come_back_in_order(tmp_path):
    def meet(instance, config, seed):
        """Instances 2 and 3 each wait for the other to have started."""
        (tmp_path / str(instance)).touch()
        eventually(lambda: instance < 2 or (tmp_path / str(5 - instance)).exists())
        return instance

    with paceline.Stream(paceline.FunctionSolver(meet, Space()), cores=2 * USEFUL_WIDTH) as stream:
        assert [answer.objective for answer in stream.solve_all(range(4))] == [0, 1, 2, 3]


def test_the_users_own_features_are_recorded(tmp_path):
    with stream_of("optimal 17", features=lambda path: {"own": 3, "odd": math.nan})[0] as stream:
        stream.solve(write_model(tmp_path))
        [row] = stream.store.races("actor")
    assert (row.race.features["own"], "odd" in row.race.features) == (3, False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"solver": "glpk"}, "no solver is named 'glpk'"),
        ({"solver": "highs,cadical"}, "cannot race each other"),
        ({"solver": [Actor("spin"), paceline.FunctionSolver(print, Space())]}, "cannot race"),
        ({"cores": 0}, "cores"),
        ({"cores": 2, "threads": 3}, "threads"),
        ({"time_limit": 0}, "time limit"),
        ({"gap": -1}, "gap"),
        ({"settings": {"presolv": "off"}}, "no option 'presolv'"),
    ],
)
def test_a_wrong_call_names_its_cause(options, message):
    with pytest.raises(UsageError, match=message):
        paceline.Stream(**options)


def test_a_working_folder_that_is_removed_costs_only_the_paths_within_it(tmp_path, monkeypatch):
    (folder := tmp_path / "gone").mkdir()
    with stream_of("optimal 17")[0] as stream:
        monkeypatch.chdir(folder)
        folder.rmdir()
        assert "working folder" in stream.solve("model.lp").error
        assert stream.solve(write_model(tmp_path)).objective == 17


def test_a_solution_file_does_not_replace_its_instance(tmp_path):
    (instance := tmp_path / "numbers.txt").write_text("1 2 3")
    solver = paceline.FunctionSolver(lambda *_: Claim(Status.OPTIMAL, [3]), Space())
    with paceline.Stream(solver, cores=1) as stream:
        answer = stream.solve(instance, out=tmp_path)
    assert (instance.read_text(), answer.solution_file.read_text()) == ("1 2 3", "[3]\n")


def test_a_stream_keeps_its_champion_when_the_solver_is_upgraded(tmp_path):
    class Upgraded(Actor):
        def warm(self, settings):
            return Installation(version="2", missing=("dropped",))

    solver = Actor("sleep 0.3; optimal 17", "optimal 17")
    with paceline.Stream(solver, cores=2) as stream:
        eventually(
            lambda: stream.solve(write_model(tmp_path)) and stream.champion != solver.space.default
        )
    upgraded = Upgraded("unused")
    added = [Categorical(name, ("a", "b"), "a") for name in ("dropped", "added")]
    upgraded.space = Space([solver.space.parameters["script"], *added])
    with paceline.Stream(upgraded, cores=2) as stream:
        assert stream.champion == {"script": "optimal 17", "added": "a"}
        assert stream.solve(write_model(tmp_path)).objective == 17


def test_an_instance_that_cannot_be_pickled_is_an_error_and_the_stream_goes_on():
    with paceline.Stream(paceline.FunctionSolver(lambda *_: 5, Space()), cores=1) as stream:
        bad, good = stream.solve_all([threading.Lock(), 1])
        assert "cannot be sent to another process" in bad.error
        assert good.objective == 5
        with pytest.raises(TypeError, match=r"solve_all.*'cancel'"):
            stream.solve_all([1], cancel=paceline.Cancel())
