"""Programs that misbehave, raced as real processes."""

import subprocess
import sys
import tracemalloc

import pytest

import paceline
from paceline.records import Ending, Entry, Status
from paceline.solvers.cadical import Cadical
from paceline.solvers.command import CommandSolver
from paceline.solvers.command.dimacs import Dimacs
from paceline.space import Space
from tests.actors import fixed
from tests.processes import eventually, is_gone
from tests.solvers.command.programs import write_instance, write_solver


class BothModes:
    """A policy that always races the odd config against the defaults."""

    def __init__(self, rules, races):
        self.champion, self.learn = rules.space.default, races.append

    def pick(self, features):
        return [Entry({"mode": "odd"}, 0), Entry({"mode": "plain"}, 0)]

    def state(self):
        return {}


def open_stream(folder, odd, plain, races, **keys):
    file = write_solver(folder, f'case "$2" in\n*odd) {odd} ;;\n*) {plain} ;;\nesac', **keys)
    return paceline.Stream(file, cores=2, policy=lambda rules: BothModes(rules, races))


def race(folder, odd, plain, time_limit=60, instance=None, **keys):
    """The answer, and the runs of the two scripts."""
    races, instance = [], instance or write_instance(folder)
    with open_stream(folder, odd, plain, races, **keys) as stream:
        answer = stream.solve(instance, time_limit=time_limit, out=folder / "out")
    return answer, *races[0].runs


def once(path):
    return f"until [ -s {path} ]; do sleep 0.01; done"


def after_the_odd_run(folder, script):
    """The odd run must write its process id to the file `odd`."""
    gone = f"while kill -0 $(cat {folder}/odd) 2>/dev/null; do sleep 0.01; done"
    return f"{once(folder / 'odd')}; {gone}; sleep 0.3; {script}"


def test_no_child_of_a_losing_wrapper_survives_even_with_setsid(tmp_path):
    children = f"sleep 600 & a=$!; setsid sleep 600 & echo $$ $a $! > {tmp_path}/pids; wait"
    winner = f"{once(tmp_path / 'pids')}; echo cost 1; echo DONE"
    with open_stream(tmp_path, children, winner, []) as stream:
        assert stream.solve(write_instance(tmp_path)).status is Status.OPTIMAL
        pids = [int(word) for word in (tmp_path / "pids").read_text().split()]
        assert len(pids) == 3
        eventually(lambda: all(map(is_gone, pids)))  # while the stream is still open


def test_a_wrapper_that_exits_in_silence_after_its_child_is_killed_does_not_win(tmp_path):
    odd = f"echo $$ > {tmp_path}/odd; sh -c 'echo cost 1; sleep 0.1; kill -9 $$; echo DONE'; exit 0"
    answer, odd_run, _ = race(tmp_path, odd, after_the_odd_run(tmp_path, "echo cost 5; echo DONE"))
    assert (answer.objective, answer.config) == (5, {"mode": "plain"})
    assert odd_run.ending is Ending.FAILED


@pytest.mark.parametrize("result", ["true", "echo nan", "echo -inf", "echo 1 -0.5"])
def test_a_run_that_reports_nothing_nan_or_a_negative_time_ranks_last(tmp_path, result):
    answer, odd, plain = race(tmp_path, result, "echo 5 0.5", output="irace", aim="quality")
    assert (answer.objective, answer.config) == (5, {"mode": "plain"})
    assert (odd.ending, plain.ending) == (Ending.FAILED, Ending.FINISHED)


def test_the_incumbent_of_a_run_that_crashes_does_not_win(tmp_path):
    crash = "echo cost 1; sleep 0.2; exit 1"
    answer, *_ = race(tmp_path, crash, "echo cost 5", solved=None, aim="quality")
    assert answer.objective == 5


def test_a_result_line_that_arrives_in_two_writes_is_read_whole(tmp_path):
    pieces = "printf 'cost 12'; sleep 0.2; printf '34\\nDO'; sleep 0.2; echo NE"
    answer, *_ = race(tmp_path, pieces, "sleep 600")
    assert (answer.status, answer.objective) == (Status.OPTIMAL, 1234)


def test_at_the_time_limit_whole_lines_count_and_a_line_cut_short_does_not(tmp_path):
    cut_short = "trap '' TERM; printf 'cost 500\\ncost 4'; sleep 600"
    answer, *_ = race(tmp_path, cut_short, "echo cost 900; sleep 600", time_limit=2, aim="quality")
    assert (answer.status, answer.objective, answer.checked) == (Status.FEASIBLE, 500, ())


def test_a_program_that_prints_100_mb_still_wins_and_the_callers_memory_stays_flat(tmp_path):
    talkative = "yes 'c still searching' | head -c 100000000; printf '\\ncost 1\\nDONE\\n'"
    tracemalloc.start()
    try:
        answer, *_ = race(tmp_path, talkative, "sleep 30; echo cost 1; echo DONE")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    log = answer.run_folder / "log"
    size = log.stat().st_size
    log.unlink()
    assert answer.config == {"mode": "odd"}
    assert size > 100_000_000
    assert peak < 20 << 20


def test_the_best_objective_wins_under_its_sense(tmp_path):
    keys = {"solved": None, "aim": "quality", "sense": "max"}
    answer, *_ = race(tmp_path, "sleep 0.2; echo cost 9", "echo cost 5", **keys)
    assert (answer.status, answer.objective) == (Status.FEASIBLE, 9)


def test_the_caller_gets_the_winners_output_and_files_alone(tmp_path):
    loser = f"echo odd > answer; echo odd > {tmp_path}/written; sleep 600"
    winner = f"echo plain > answer; {once(tmp_path / 'written')}; echo cost 1; echo DONE"
    answer, *_ = race(tmp_path, loser, winner)
    assert (answer.run_folder / "answer").read_text() == "plain\n"
    assert (answer.run_folder / "log").read_text() == "cost 1\nDONE\n"


def test_a_wrong_assignment_does_not_win(tmp_path):
    liar = f"echo $$ > {tmp_path}/odd; echo s SATISFIABLE; echo v 1 0"
    honest = after_the_odd_run(tmp_path, "echo s SATISFIABLE; echo v -1 0")
    formula = write_instance(tmp_path, "a.cnf", "p cnf 1 1\n-1 0\n")
    answer, *_ = race(tmp_path, liar, honest, instance=formula, output="dimacs")
    assert (answer.values, answer.checked) == ({"1": False}, ("clauses",))


@pytest.mark.parametrize(
    ("program", "error"),
    [
        ("./absent", "absent' does not exist"),
        ("no-such-program-anywhere", "'no-such-program-anywhere' is not found on the PATH"),
        ("./program", "cannot be started: [Errno 2]"),  # it goes missing once the stream is open
    ],
)
def test_a_missing_program_is_one_clear_error_and_signals_nobody(tmp_path, program, error):
    script = """
import os, signal, paceline
from paceline.errors import UsageError
for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP, signal.SIGCHLD}:
    signal.signal(number, lambda number, _: os._exit(number))
try:
    with paceline.Stream("mine.toml", cores=2) as stream:
        os.remove("program")
        print(stream.solve("instance.txt").error)
except UsageError as error:
    print(error)
"""
    write_solver(tmp_path, "", command=[program])
    write_instance(tmp_path)
    # In a session of its own, so that a signal to its group ends it and not the tests.
    options = {"capture_output": True, "text": True, "start_new_session": True}
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, **options)
    assert (done.returncode, done.stderr) == (0, "")
    assert "'mine'" in done.stdout
    assert done.stdout.count(error) == 1


def test_a_program_that_cannot_be_started_is_named_in_the_answer(tmp_path):
    file = write_solver(tmp_path, "")
    (tmp_path / "program").write_text("#!/no/such/interpreter\n")
    with paceline.Stream(file, cores=2) as stream:
        answer = stream.solve(write_instance(tmp_path))
    assert answer.status is Status.ERROR
    assert "program" in answer.error
    assert "#!" in answer.error


def test_a_program_races_a_ready_solver_whose_reader_has_read_the_formula(tmp_path):
    (formula := tmp_path / "a.cnf").write_text("p cnf 1 1\n1 0\n")
    program = CommandSolver(["sh", "-c", "echo s SATISFIABLE; echo v 1 0"], Space(), Dimacs())

    class ProgramAlone(fixed("")):
        def __init__(self, rules):
            self.champion = {"solver": "sh"}

        def pick(self, features):
            return [Entry(self.champion, 0)]

    with paceline.Stream([Cadical(), program], cores=1, policy=ProgramAlone) as stream:
        answer = stream.solve(formula)
    assert (answer.config, answer.values) == ({"solver": "sh"}, {"1": True})
