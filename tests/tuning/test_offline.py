"""Tunings on real processes."""

import fcntl
import json
import time
from contextlib import closing

import highspy
import pytest

import paceline
from paceline.arena import Arena
from paceline.cli import main
from paceline.coach import gather
from paceline.errors import PacelineError, SeatRefusedError, UsageError
from paceline.problems.mip import MipReader
from paceline.racing import Terms
from paceline.records import Claim, Ending, Entry, Status
from paceline.solvers.function import FunctionSolver
from paceline.space import Categorical, Integer, Space
from paceline.store import Purpose, Store
from paceline.tracks.local import LocalTrack
from paceline.tuning.batch import Batch, Evidence, Order
from paceline.tuning.plan import Plan

NUMBER = Space([Integer("n", 0, 9, 0)])
MODEL = "Maximize\n obj: 3 x + {} y\nSubject To\n c: 2 x + 3 y <= 7\nGeneral\n x y\nEnd\n"


def modes(*names):
    return Space([Categorical("mode", names)])


def quality(function, space=NUMBER, sense="min"):
    return FunctionSolver(function, space, name="toy", aim="quality", sense=sense)


def tune(solver, instances=range(4), budget=30, **options):
    return paceline.tune(solver, instances, budget=budget, **{"time_limit": 60} | options)


def stored_runs(store_path, name="toy-tuning"):
    with Store(store_path) as store:
        return [(row.purpose, run) for row in store.races(name) for run in row.race.runs]


def test_a_maximised_objective_is_tuned_tested_and_stored(store_path):
    solver = quality(lambda size, config, seed: size + config["n"], sense="max")
    result = tune(solver, budget=60, test=range(10, 17), cores=3)
    assert result.best["n"] >= 8
    assert (result.test.verdict, result.test.wins, result.test.defaults) == ("better", 7, -13)
    purposes = [purpose for purpose, _ in stored_runs(store_path)]
    assert (purposes.count(Purpose.TUNING), purposes.count(Purpose.TEST)) == (result.runs, 14)
    with Store(store_path) as store:
        assert store.find_stream("toy-tuning").champion == result.changes


def test_a_new_stream_has_the_experience_of_a_tuning(store_path):
    result = tune(quality(lambda _, config, seed: -config["n"]))
    with Store(store_path) as store:
        assert gather(store, ["toy"]).advise("toy", NUMBER, {}).configs == [result.best]


def test_a_refused_licence_seat_costs_no_config_its_place(tmp_path):
    def solve(instance, config, seed):
        with (tmp_path / "seat").open("w") as seat:
            try:
                fcntl.flock(seat, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise SeatRefusedError("no seat") from None
            time.sleep(0.02)
        return -len(config["mode"])

    result = tune(quality(solve, modes("a", "bb")), budget=12, cores=2)
    assert result.best == {"mode": "bb"}


def test_a_run_that_would_never_end_is_capped_with_no_time_limit(store_path):
    def solve(instance, config, seed):
        time.sleep({"slow": 0.3, "fast": 0, "hang": 600}[config["mode"]])

    solver = FunctionSolver(solve, modes("slow", "fast", "hang"), name="toy")
    assert tune(solver, budget=40, time_limit=None).best == {"mode": "fast"}
    hung = [run for _, run in stored_runs(store_path) if run.entry.config == {"mode": "hang"}]
    assert [run.ending for run in hung] == [Ending.STOPPED]


def test_tune_ends_on_one_boolean_with_eight_cores_on_a_given_track():
    solver = quality(lambda _, config, seed: -config["on"], Space([Categorical("on", [0, 1])]))
    with closing(LocalTrack()) as track:
        result = tune(solver, budget=10_000, cores=8, track=track)
    assert (result.best, result.configs) == ({"on": 1}, 2)
    assert result.runs < 50


def test_a_config_that_is_worse_on_the_test_set_leaves_the_defaults_champion(store_path):
    solver = quality(lambda size, config, seed: config["n"] * (1 if size >= 10 else -1))
    result = tune(solver, test=range(10, 17))
    assert (result.test.verdict, result.best) == ("worse", {"n": 0})
    with Store(store_path) as store:
        assert store.find_stream("toy-tuning").champion == {}


def test_an_interrupted_tuning_resumes_without_repeating_a_run(tmp_path):
    calls = tmp_path / "calls"

    def solve(instance, config, seed):
        with calls.open("a") as file:
            print(config, seed, file=file)
        return abs(config["n"] - 6) + seed % 3

    def interrupt(standing):
        if standing.runs >= 15:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tune(quality(solve), progress=interrupt)
    resumed = tune(quality(solve))
    assert len(calls.read_text().splitlines()) == resumed.runs
    # A finished tuning starts anew, since the solver may have been edited.
    assert tune(quality(solve)) == resumed
    assert len(calls.read_text().splitlines()) == 2 * resumed.runs


@pytest.mark.parametrize(("target", "resumes"), [(9, True), (0, False)])
def test_only_a_tuning_on_the_same_models_in_memory_is_resumed(caplog, target, resumes):
    def interrupt(standing):
        if standing.runs >= 5:
            raise KeyboardInterrupt

    solver = quality(lambda instance, config, seed: abs(config["n"] - instance["target"]))
    with pytest.raises(KeyboardInterrupt):
        tune(solver, [{"target": 9}], budget=12, progress=interrupt)
    tune(solver, [{"target": target}], budget=12)
    assert ("Resuming" in caplog.text) == resumes


NEAREST = quality(lambda path, config, seed: abs(config["n"] - int(path.read_text())))


@pytest.fixture
def interrupted(tmp_path, monkeypatch):
    """A tuning towards the 9 in the file 'target'."""

    def interrupt(standing):
        if standing.runs >= 5:
            raise KeyboardInterrupt

    monkeypatch.chdir(tmp_path)
    (tmp_path / "target").write_text("9")
    with pytest.raises(KeyboardInterrupt):
        tune(NEAREST, ["target"], budget=12, progress=interrupt)
    return tmp_path / "target"


def test_a_file_edited_to_the_same_size_is_not_resumed(interrupted, caplog):
    interrupted.write_text("0")
    assert tune(NEAREST, ["target"], budget=12).best == {"n": 0}
    assert "starts anew" in caplog.text


def test_a_file_written_again_and_a_new_test_set_lose_no_run(interrupted, caplog):
    interrupted.write_text("9")
    tune(NEAREST, ["target"], budget=12, test=["target"])
    assert "Resuming" in caplog.text


def test_a_tuning_that_the_first_release_left_unfinished_is_resumed(
    interrupted, store_path, caplog
):
    digest = "059dadc7b7a89eb47120a78e3de39bb5dda40802f4f9a0642a1f89ed367d2d4e"
    with Store(store_path) as store:
        store.put_state("toy-tuning", "tune", {"since": 0.0, "unfinished": digest})
    tune(NEAREST, ["target"], budget=12)
    assert "Resuming" in caplog.text


def test_models_that_cannot_be_pickled_are_told_apart():
    def contents(upper):
        model = highspy.Highs()
        model.addVariable(0, upper)
        return Plan("highs", [model], [], 12, 0, 1).contents(MipReader())

    assert contents(2) == contents(2) != contents(3)


def test_a_config_that_crashes_is_dropped():
    def solve(instance, config, seed):
        return {"plain": 2, "good": 1}[config["mode"]]

    result = tune(quality(solve, modes("plain", "crash", "good")), budget=60)
    assert result.best == {"mode": "good"}
    assert {"mode": "crash"} not in result.elites


def test_a_broken_set_up_is_reported_at_once_and_not_resumed():
    with pytest.raises(PacelineError, match=r"every run so far has failed.*ZeroDivisionError"):
        tune(quality(lambda *_: 1 / 0))
    assert tune(quality(lambda _, config, seed: -config["n"])).changes


def test_a_quick_false_claim_of_infeasible_does_not_win(store_path):
    def solve(instance, config, seed):
        if config["mode"] == "liar":
            return Claim(Status.INFEASIBLE)
        return time.sleep(0.05)

    solver = FunctionSolver(solve, modes("plain", "liar"), name="toy")
    assert tune(solver).best == {"mode": "plain"}


def test_infeasible_instances_count_as_solved_once_the_defaults_agree():
    def solve(instance, config, seed):
        time.sleep(0.2 * (config["mode"] == "slow"))
        return Claim(Status.INFEASIBLE)

    solver = FunctionSolver(solve, modes("slow", "fast"), name="toy")
    assert tune(solver, budget=12).best == {"mode": "fast"}


def test_a_quick_false_optimum_is_barred(store_path):
    def solve(instance, config, seed):
        time.sleep(0.2 * (config["mode"] == "plain"))
        return Claim(Status.OPTIMAL, objective=18 - (config["mode"] == "plain"), checked=("own",))

    solver = FunctionSolver(solve, modes("plain", "liar"), name="toy")
    assert tune(solver, budget=12).best == {"mode": "plain"}
    with Store(store_path) as store:
        assert store.barred("toy-tuning") == [{"mode": "liar"}]


def test_a_false_optimum_is_refuted_by_a_later_batch_on_its_instance():
    def solve(instance, config, seed):
        return Claim(Status.OPTIMAL, objective=config["n"], checked=("own",))

    evidence, refuted = Evidence(), []
    with closing(Arena(FunctionSolver(solve, NUMBER))) as arena:
        instance, _ = arena.take(1)
        for n in (8, 7):
            with closing(arena.track.heat(instance)) as heat:
                batch = Batch(heat, arena.lineup, instance, Terms(), evidence)
                batch.run([Order(Entry({"n": n}, 0), None, None)], 1, lambda: None)
                refuted.append(batch.conclude())
    assert refuted == [[], [{"n": 8}]]


def test_a_live_stream_is_not_overwritten():
    solver = quality(lambda *_: 1)
    with paceline.Stream(solver, policy="seeds", cores=1, time_limit=60) as stream:
        stream.solve(1)
    with pytest.raises(UsageError, match="another name"):
        tune(solver, name="toy")


def test_the_command_tunes_highs_skips_a_bad_file_and_feeds_export(tmp_path, capsys):
    (folder := tmp_path / "models").mkdir()
    for number in range(3):
        (folder / f"{number}.lp").write_text(MODEL.format(number + 3))
    (folder / "empty.mps").touch()
    assert main(["tune", str(folder), "--budget", "20", "--set", "presolve=off", "--json"]) == 1
    result = json.loads(capsys.readouterr().out)
    assert result["best"]["presolve"] == "off"
    assert "empty.mps" in result["errors"][0]
    assert main(["export", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == result["best"]


def test_the_command_needs_a_budget(tmp_path, capsys):
    (tmp_path / "a.lp").write_text(MODEL.format(4))
    assert main(["tune", str(tmp_path / "a.lp")]) == 2
    assert "--budget" in capsys.readouterr().err
