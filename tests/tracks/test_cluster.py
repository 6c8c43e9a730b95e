"""The cluster track, on a real scheduler and worker processes."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import paceline
from paceline.errors import UsageError
from paceline.records import Claim, Ending, Entry, Status
from paceline.solvers.base import Installation, Job
from paceline.space import Space
from paceline.tracks.base import Cause
from tests.processes import eventually, is_gone
from tests.solvers.command.programs import write_instance, write_solver
from tests.tracks.clusters import SLOTS, Cluster

pytest.importorskip("distributed")
from distributed import Client

from paceline.tracks.cluster import ClusterTrack

KNAPSACK = "Maximize\n 3 x + 2 y + 2 z\nSubject To\n 2 x + y + z <= 3\nBinary\n x y z\nEnd\n"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Workers a and b, which no test removes."""
    with closing(Cluster(tmp_path_factory.mktemp("cluster"))) as cluster:
        yield cluster
        eventually(lambda: not cluster.leftovers())


@pytest.fixture
def spare(cluster, request):
    """Starts a third worker, for a test to lose."""
    name = f"spare-{abs(hash(request.node.name))}"
    yield lambda **environment: cluster.add_workers(name, **environment) or name
    if name in cluster.processes:
        cluster.remove(name)


def gated(folder):
    """Each run signs in as SEED.WORKER.PID, waits for the file `go`, and gives its seed."""

    def wait_for_go(instance, config, seed):
        (folder / f"{seed}.{os.environ['WORKER']}.{os.getpid()}").touch()
        while not (folder / "go").exists():
            time.sleep(0.01)
        return seed

    return paceline.FunctionSolver(wait_for_go, Space())


def signed_in(folder, count, pattern="*.*.*"):
    """(seed, worker, process id) of the runs, once there are that many."""
    eventually(lambda: len(list(folder.glob(pattern))) >= count)
    rows = (path.name.split(".") for path in folder.glob(pattern))
    return [(int(seed), worker, int(pid)) for seed, worker, pid in rows]


class Seeds:
    """A policy that enters the seeds 0, 1, 2... and keeps the races."""

    def __init__(self, rules, races):
        self.champion, self.learn, self.width = {}, races.append, rules.width

    def pick(self, features):
        return [Entry({}, seed) for seed in range(self.width)]

    def state(self):
        return {}


def test_the_command_line_gives_right_answers(cluster, tmp_path):
    model = write_instance(tmp_path, "knapsack.lp", KNAPSACK)
    command = [sys.executable, "-m", "paceline", "solve", model, model, "--json"]
    done = subprocess.run([*command, "--cluster", cluster.address], capture_output=True, check=True)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(line["status"], line["objective"]) for line in lines] == [("optimal", 5)] * 2


def test_a_file_travels_once_to_each_worker_and_the_winners_files_come_back(cluster, tmp_path):
    seen = tmp_path / "paths"
    meet = f'echo "$1" >> {seen}; until [ $(wc -l < {seen}) = {2 * SLOTS} ]; do sleep 0.1; done'
    file = write_solver(tmp_path, f'{meet}; cp "$1" copy; echo cost $(wc -c < "$1"); echo DONE')
    instance = write_instance(tmp_path, "a b.txt", "1" * 11_000_000)
    with paceline.Stream(file, cluster=cluster.address) as stream:
        answer = stream.solve(instance, out=tmp_path / "out")
    assert answer.objective == 11_000_000
    assert (answer.run_folder / "copy").read_text() == instance.read_text()
    paths = {Path(line) for line in seen.read_text().splitlines()}
    places = sorted((path.relative_to(cluster.folder).parts[0], path.name) for path in paths)
    assert places == [("a", "a b.txt"), ("b", "a b.txt")]


def test_losers_are_killed_on_their_workers_and_a_given_client_stays_open(cluster, tmp_path):
    def first_seed_wins(instance, config, seed):
        (tmp_path / f"{seed}.{os.environ['WORKER']}.{os.getpid()}").touch()
        while seed or len(list(tmp_path.glob("*.*.*"))) < 2 * SLOTS:
            time.sleep(0.01)

    solver = paceline.FunctionSolver(first_seed_wins, Space())
    with Client(cluster.address, set_as_default=False) as client:
        with paceline.Stream(solver, cluster=client, policy=lambda r: Seeds(r, [])) as stream:
            assert stream.solve(1).seed == 0
            runs = signed_in(tmp_path, 2 * SLOTS)
            assert sorted(worker for _, worker, _ in runs) == ["a"] * SLOTS + ["b"] * SLOTS
            eventually(lambda: all(is_gone(pid) for *_, pid in runs))
        assert client.submit(abs, -1).result() == 1
        eventually(lambda: not cluster.leftovers())


def test_a_worker_that_is_killed_costs_its_runs_and_the_champion_starts_again(tmp_path):
    (runs := tmp_path / "runs").mkdir()
    races = []
    with (
        closing(Cluster(tmp_path)) as cluster,
        ThreadPoolExecutor() as pool,
        paceline.Stream(
            gated(runs), cluster=cluster.address, policy=lambda r: Seeds(r, races)
        ) as stream,
    ):
        answer = pool.submit(stream.solve, 1)
        try:
            entered = signed_in(runs, 2 * SLOTS)
            doomed = [run for run in entered if run[1] == min(entered)[1]]
            cluster.remove(doomed[0][1])
            signed_in(runs, 2, "0.*")  # although the other worker's slots are all taken
            eventually(lambda: all(is_gone(pid) for *_, pid in doomed))
        finally:
            (runs / "go").touch()
        assert answer.result().status is Status.OPTIMAL
        assert stream.solve(2).status is Status.OPTIMAL
    lost = [run.entry.seed for run in races[0].runs if run.ending is Ending.LOST]
    assert lost == sorted(seed for seed, *_ in doomed)


def test_a_silent_worker_is_cut_off_and_its_runs_end_when_it_returns(cluster, spare, tmp_path):
    name, solver = spare(), gated(tmp_path)
    with closing(ClusterTrack(cluster.address, patience=4)) as track:
        track.install(solver, {})
        with closing(track.heat(solver.reader.convert(1))) as heat:
            for seed in range(3):
                heat.start(solver, Job({}, seed))
            [(seed, _, pid)] = [run for run in signed_in(tmp_path, 3) if run[1] == name]
            cluster.processes[name].send_signal(signal.SIGSTOP)
            end = heat.next_event(60)
            assert (end.run, end.cause, track.cores) == (seed, Cause.CUT_OFF, 2 * SLOTS)
            assert name in end.note
            cluster.processes[name].send_signal(signal.SIGCONT)
            eventually(lambda: is_gone(pid) and track.cores == 3 * SLOTS)


def test_races_widen_as_workers_join_up_to_the_given_cores(cluster, spare):
    races, solver = [], paceline.FunctionSolver(lambda *_: None, Space())
    with (
        closing(ClusterTrack(cluster.address)) as track,
        paceline.Stream(solver, track=track, cores=10, policy=lambda r: Seeds(r, races)) as stream,
    ):
        stream.solve(1)
        spare()
        eventually(lambda: track.cores == 3 * SLOTS)
        stream.solve(2)
    assert [len(race.runs) for race in races] == [2 * SLOTS, 10]


CALLER = """
import pathlib, sys, paceline
from tests.tracks.test_cluster import gated
paceline.Stream(gated(pathlib.Path(sys.argv[2])), cluster=sys.argv[1], cores=2).solve(1)
"""


def test_when_the_caller_is_killed_no_process_or_file_is_left(cluster, tmp_path):
    command = [sys.executable, "-c", CALLER, cluster.address, tmp_path]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2]) as caller:
        try:
            runs = signed_in(tmp_path, 2)
            assert cluster.leftovers()
        finally:
            caller.kill()
    eventually(lambda: all(is_gone(pid) for *_, pid in runs) and not cluster.leftovers())


def test_a_run_that_waits_for_a_slot_is_timed_from_its_own_start(cluster, tmp_path):
    solver = gated(tmp_path)
    with closing(ClusterTrack(cluster.address)) as track:
        track.install(solver, {})
        with closing(track.heat(solver.reader.convert(1))) as heat:
            for seed in range(2 * SLOTS):
                heat.start(solver, Job({}, seed))
            signed_in(tmp_path, 2 * SLOTS)
            queued, dropped = (heat.start(solver, Job({}, seed)) for seed in (98, 99))
            heat.stop(dropped)
            end = heat.next_event(60)
            assert (end.run, end.cause, end.seconds) == (dropped, Cause.STOPPED, 0)
            time.sleep(1)
            (tmp_path / "go").touch()
            ends = {end.run: end for end in (heat.next_event(60) for _ in range(2 * SLOTS + 1))}
    assert ends.pop(queued).seconds < 1 < min(end.seconds for end in ends.values())
    assert not list(tmp_path.glob("99.*"))


def fussy_solver():
    class Fussy(paceline.FunctionSolver):
        def warm(self, settings):
            if (release := os.environ.get("RELEASE", "1.0")) == "none":
                raise UsageError("solver 'fussy' is not installed")
            return Installation(release)

    return Fussy(lambda *_: Claim(Status.OPTIMAL), Space(), name="fussy")


@pytest.mark.parametrize(("release", "message"), [("none", "not installed"), ("2.0", "2.0")])
def test_a_worker_with_a_missing_or_different_solver_is_named(
    cluster, spare, caplog, release, message
):
    with closing(ClusterTrack(cluster.address)) as track:
        track.install(fussy_solver(), {})
        name = spare(RELEASE=release)
        eventually(lambda: "It gets no runs" in caplog.text)
        assert name in caplog.text
        assert track.cores == 2 * SLOTS
    with pytest.raises(UsageError, match=f"worker '{name}' at tcp://.*{message}"):
        paceline.Stream(fussy_solver(), cluster=cluster.address)


def test_a_worker_without_paceline_is_named(cluster, spare, tmp_path):
    write_instance(tmp_path, "paceline.py", "raise ModuleNotFoundError('no paceline')")
    name = spare(PYTHONPATH=str(tmp_path))
    with pytest.raises(UsageError, match=f"worker '{name}' at .* lacks paceline"):
        paceline.Stream(fussy_solver(), cluster=cluster.address)


def test_losing_the_scheduler_ends_every_run_on_both_sides(tmp_path):
    (runs := tmp_path / "runs").mkdir()
    solver = gated(runs)
    with closing(Cluster(tmp_path, workers=())) as cluster:
        with (
            closing(ClusterTrack(cluster.address, patience=2)) as track,
            pytest.raises(UsageError, match="no worker"),
        ):
            track.install(solver, {})
        cluster.add_workers("a")
        with closing(ClusterTrack(cluster.address, patience=5)) as track:
            track.install(solver, {})
            with closing(track.heat(solver.reader.convert(1))) as heat:
                heat.start(solver, Job({}))
                [(*_, pid)] = signed_in(runs, 1)
                cluster.remove("scheduler")
                assert heat.next_event(60).cause is Cause.CUT_OFF
                eventually(lambda: is_gone(pid))
        with pytest.raises(UsageError, match="no Dask scheduler answers"):
            ClusterTrack(cluster.address, patience=0.2)


@pytest.mark.parametrize("address", ["", "pigeon://127.0.0.1:1", "127.0.0.1:port"])
def test_what_is_no_address_is_refused(address):
    with pytest.raises(UsageError, match="Dask scheduler"):
        ClusterTrack(address)
