"""Paceline as one process among others: signals, threads, forks and privileges."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import paceline
from paceline.store import Store
from tests.actors import ROOT, stream_of, write_model
from tests.processes import eventually, is_gone, stopwatch


def python(script, folder, launcher=(), **options):
    """Start a script that has no __main__ guard."""
    if not (folder / "script.py").exists():  # an earlier process may be reading it
        (folder / "script.py").write_text(textwrap.dedent(script))
    path = os.pathsep.join(filter(None, (str(ROOT), os.environ.get("PYTHONPATH"))))
    own = {"PYTHONPATH": path, "TMPDIR": str(folder), "ACTOR_PIDS": str(folder / "pids")}
    (folder / "pids").mkdir(exist_ok=True)
    return subprocess.Popen(
        [*launcher, sys.executable, "script.py"],
        cwd=folder,
        env=os.environ | own,
        stdout=subprocess.PIPE,
        text=True,
        **options,
    )


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_in_mid_race_ends_the_runs_within_a_second_and_leaves_nothing(tmp_path, sign):
    write_model(tmp_path)
    script = """
        import signal
        from tests.actors import stream_of
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
        with stream_of("spin", "sleep 999")[0] as stream:
            stream.solve("model.lp", time_limit=120)  # so that a failing test ends
    """
    with python(script, tmp_path, stderr=subprocess.DEVNULL) as caller:
        eventually(lambda: len(list((tmp_path / "pids").iterdir())) == 2)
        family = psutil.Process(caller.pid).children(recursive=True)
        runs = [int(file.name) for file in (tmp_path / "pids").iterdir()]
        with stopwatch() as seconds:
            caller.send_signal(sign)
            eventually(lambda: all(map(is_gone, runs)))
            assert seconds() < 1
    eventually(lambda: all(is_gone(process.pid) for process in family))
    assert len(family) == 5  # two warm parents, a reader and the runs
    assert not list(tmp_path.glob("paceline-*"))


def test_it_works_after_the_caller_has_solved_on_several_threads(tmp_path):
    write_model(tmp_path)
    script = """
        import highspy, paceline
        highs = highspy.Highs()
        highs.silent()
        highs.setOptionValue("threads", 4)
        highs.readModel("model.lp")
        highs.run()
        print(paceline.Stream("highs", cores=2).solve("model.lp").objective)
    """
    with python(script, tmp_path) as caller:
        assert caller.stdout.read() == "17.0\n"
    assert not list(tmp_path.glob("paceline-*"))  # although the stream was never closed


def test_threads_may_open_and_share_a_stream(tmp_path):
    models = [write_model(tmp_path, optimum, f"{optimum}.lp") for optimum in range(1, 13)]
    with ThreadPoolExecutor(1) as opener:  # whose thread then ends, and must take nothing along
        stream = opener.submit(paceline.Stream, cores=2).result()
    with stream, ThreadPoolExecutor(4) as pool:
        assert [answer.objective for answer in pool.map(stream.solve, models)] == [*range(1, 13)]


def test_a_warm_parent_that_is_killed_is_started_again(tmp_path):
    before = set(psutil.Process().children())
    with stream_of("optimal 17")[0] as stream:
        stream.solve(write_model(tmp_path))
        for parent in set(psutil.Process().children()) - before:
            family = [parent, *parent.children()]
            parent.kill()
            eventually(lambda family=family: all(is_gone(each.pid) for each in family))
        assert stream.solve(write_model(tmp_path)).objective == 17


def as_ordinary_user():
    """The words to put before a command, so that root runs it as the user `nobody`."""
    if os.getuid() != 0:
        return []
    nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    # Root's own Python may be closed to other users. This lets them read it, and write nothing.
    reading = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
    for words in (nobody, nobody + reading) if shutil.which("setpriv") else ():
        # Through `env`, because setpriv still has root's powers when it starts its command.
        trial = [*words, "env", sys.executable, "-c", "import paceline"]
        if subprocess.run(trial, capture_output=True).returncode == 0:
            return words
    pytest.skip("root cannot run this Python as another user")


def test_an_ordinary_user_needs_no_privilege():
    script = """
        import os
        from paceline.cli import main
        assert 0 not in (os.getuid(), os.geteuid())
        main("solve model.lp --json --memory-limit 1G --time-limit 60 --store own.sqlite".split())
    """
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o777)
        write_model(folder)
        with python(script, folder, as_ordinary_user()) as caller:
            assert json.loads(caller.stdout.read())["objective"] == 17
        with Store(folder / "own.sqlite") as store:
            assert len(list(store.races("highs"))) == 1


def test_eight_processes_write_one_stream_while_it_is_read(tmp_path):
    write_model(tmp_path)
    script = """
        import paceline
        with paceline.Stream(cores=2, policy="react") as stream:
            print(sum(stream.solve("model.lp").objective for _ in range(5)))
    """
    Store().close()
    writers = [python(script, tmp_path) for _ in range(8)]

    def all_done():
        with Store() as store:
            list(store.races("highs"))
        return all(writer.poll() is not None for writer in writers)

    eventually(all_done, 200)
    assert [writer.communicate()[0] for writer in writers] == ["85.0\n"] * 8
    with Store() as store:
        assert len(list(store.races("highs"))) == 40


def test_after_a_kill_the_moved_store_holds_every_answer_that_was_given(tmp_path, store_path):
    write_model(tmp_path)
    script = """
        import paceline
        with paceline.Stream(cores=2) as stream:
            while True:
                print(stream.solve("model.lp").objective, flush=True)
    """
    with python(script, tmp_path) as caller:
        given = [caller.stdout.readline() for _ in range(10)]
        caller.kill()
        given += caller.stdout.readlines()
    (elsewhere := tmp_path / "elsewhere").mkdir()
    for file in tmp_path.glob(f"{store_path.name}*"):
        file.rename(elsewhere / file.name)
    with paceline.Stream(cores=2, store=elsewhere / store_path.name) as stream:
        kept = len(list(stream.store.races("highs")))
        stream.solve(tmp_path / "model.lp")
        assert stream.store.state("highs", "champion")["memory"]["count"] == kept + 1
    assert kept - len(given) in (0, 1)
