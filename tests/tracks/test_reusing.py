from contextlib import closing

import pytest

from paceline.solvers.base import Job
from paceline.solvers.command import CommandSolver, Patterns
from paceline.space import Space
from paceline.tracks.base import Cause, End
from paceline.tracks.reusing import ReusingTrack
from tests.processes import eventually, is_gone


@pytest.fixture
def run():
    """Runs a shell script, which is the instance, and gives its End."""
    solver = CommandSolver(["sh", "-c", "{instance}"], Space(), Patterns(objective=r"^(\d+)$"))

    def run(script, stop_after=60):
        with closing(track.heat(solver.reader.convert(script))) as heat:
            heat.stop(heat.start(solver, Job({})), stop_after)
            while not isinstance(event := heat.next_event(None), End):
                pass
            return event

    with closing(ReusingTrack()) as track:
        track.install(solver, {})
        yield run


def test_one_process_makes_run_after_run_until_it_is_killed(run):
    caller = run("echo $PPID").claim.objective
    assert run("echo $PPID").claim.objective == caller
    assert run("sleep 600", stop_after=0.05).cause is Cause.STOPPED
    assert run("echo $PPID").claim.objective != caller


def test_a_run_finds_no_file_and_no_output_of_the_one_before(run):
    run("mkdir folder; touch file; echo 1")
    assert run("true").cause is Cause.CRASHED
    assert run("ls | grep -c -e file -e folder; true").claim.objective == 0


def test_what_a_run_leaves_running_is_killed(run):
    stray = int(run("setsid sleep 600 & echo $!").claim.objective)
    assert eventually(lambda: is_gone(stray))
