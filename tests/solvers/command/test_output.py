import gzip
import re
import shlex
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paceline.records import Claim, Status
from paceline.solvers.command import escape, lines
from paceline.solvers.command.formats import ProgramError
from paceline.solvers.command.lines import GrowingFile, LinePattern
from paceline.solvers.command.template import fill
from tests.solvers.command.programs import run_once, write_instance, write_solver

RESULT = "Result of this algorithm run:"
FORMULA = "p cnf 2 2\n1 2 0\n-1 0\n"


def claim_for(tmp_path, text, output=None, instance=None, **keys):
    keys |= {"output": output} if output else {}
    return run_once(write_solver(tmp_path, f"printf %s {shlex.quote(text)}", **keys), instance)[0]


@pytest.mark.parametrize(
    ("output", "text", "status", "objective"),
    [
        (None, "cost 5\ncost 3\nDONE\n", "optimal", 3),
        (None, "cost -1e3\r\nDONE", "optimal", -1000),
        (None, "IMPOSSIBLE\nDONE\n", "infeasible", None),
        ("irace", "warming up\n12.5\n\n", "optimal", 12.5),
        ("irace", " -4 0.25", "optimal", -4),
        ("aclib", f'{RESULT} {{"status": "SUCCESS", "cost": 7, "runtime": 1}}\n', "optimal", 7),
        ("aclib", f'{RESULT} {{"status": "SAT"}}\n', "optimal", None),
        ("aclib", f"{RESULT} SUCCESS, 0.1, 0, 7, 1, more, text\n", "optimal", 7),
        ("aclib", "Result for SMAC: UNSAT, 0.1, 0, 0, 1\n", "infeasible", None),
        ("aclib", f"{RESULT} SAT,1,0,0,1\nResult for ParamILS: TIMEOUT,1,0,0,1\n", "timeout", None),
        ("dimacs", "c hello\ns UNSATISFIABLE\n", "infeasible", None),
        ("dimacs", "s UNKNOWN\n", "timeout", None),
        ("dimacs", "o 9\no 4\ns OPTIMUM FOUND\n", "optimal", 4),
        ("dimacs", "o 9\ns SATISFIABLE\n", "feasible", 9),
    ],
)
def test_output_is_understood(tmp_path, output, text, status, objective):
    assert claim_for(tmp_path, text, output) == Claim(Status(status), objective=objective)


@pytest.mark.parametrize(
    ("output", "text", "message"),
    [
        (None, "", "no line that matches solved"),
        (None, "DONE\n", "no line that matches objective"),
        (None, "cost 3\nnot DONE\n", "no line that matches solved"),
        (None, "cost 3\ncost nan\nDONE\n", "not a finite number"),
        (None, "cost 1,5\nDONE\n", "not a finite number"),
        ("irace", "", "COST"),
        ("irace", "Inf\n", "not a finite number"),
        ("irace", "3\nerror: out of luck\n", "COST"),
        ("irace", "3 -1\n", "negative time"),
        ("aclib", "SAT\n", "no line 'Result"),
        ("aclib", f"{RESULT} CRASHED, 0, 0, 0, 1\n", "status CRASHED"),
        ("aclib", f"{RESULT} SAT, -1, 0, 0, 1\n", "negative time"),
        ("aclib", f"{RESULT} SAT, 1, 0, -inf, 1\n", "not a finite number"),
        ("aclib", f"{RESULT} SAT, 1, 0, 12", "incomplete"),
        ("aclib", f'{RESULT} {{"status": "SAT", "co', "incomplete"),
        ("dimacs", "s SATIS", "no line 's SATISFIABLE'"),
    ],
)
def test_output_without_a_whole_result_fails_the_run(tmp_path, output, text, message):
    with pytest.raises(ProgramError, match=message):
        claim_for(tmp_path, text, output)


def test_a_run_that_aims_at_quality_never_claims_an_optimum(tmp_path):
    claim = claim_for(tmp_path, "cost 3\n", solved=None, aim="quality")
    assert claim == Claim(Status.FEASIBLE, objective=3)


@pytest.mark.parametrize(
    ("last", "message"), [("exit 3", "status 3"), ("kill -SEGV $$", "signal 11")]
)
def test_a_crash_after_the_result_fails_with_the_end_of_the_output(tmp_path, last, message):
    script = f"ulimit -c 0; echo cost 1; echo DONE; echo oh dear >&2; {last}"
    with pytest.raises(ProgramError, match=f"(?s){message}.*DONE\noh dear"):
        run_once(write_solver(tmp_path, script))


@pytest.mark.parametrize(("code", "listed"), [(10, None), (3, [0, 3])])
def test_an_exit_code_may_stand_for_a_result(tmp_path, code, listed):
    file = write_solver(tmp_path, f"echo cost 1; echo DONE; exit {code}", exit_codes=listed)
    assert run_once(file)[0].status is Status.OPTIMAL


def test_a_warning_does_not_break_a_line_and_patterns_see_both_streams(tmp_path):
    script = "printf 'cost 12'; echo DONE >&2; echo 34"
    assert run_once(write_solver(tmp_path, script))[0].objective == 1234


def test_incumbents_are_reported_as_whole_lines_arrive(tmp_path):
    seen = []

    def report(claim):
        seen.append(claim.objective)
        (tmp_path / "seen").touch()

    script = f"printf 'cost 99\\ncost 4'; until [ -e {tmp_path}/seen ]; do sleep 0.01; done"
    claim, _ = run_once(write_solver(tmp_path, f"{script}; printf '2\\nDONE\\n'"), report=report)
    assert seen in ([99], [99, 42])
    assert claim.objective == 42


@pytest.mark.parametrize("chatter", ["yes 'some chatter'", "cat /dev/zero"])
def test_memory_stays_flat_however_much_is_printed(tmp_path, chatter):
    file = write_solver(tmp_path, f"{chatter} | head -c 50000000; printf '\\ncost 1\\nDONE\\n'")
    tracemalloc.start()
    claim, folder = run_once(file)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    (folder / "log").unlink()
    assert claim.objective == 1
    assert peak < 10 << 20


def test_the_checker_sees_the_output_and_the_files_of_the_run(tmp_path):
    checker = ["sh", "-c", 'grep -q DONE && test "$(cat answer)" = {objective}']
    file = write_solver(tmp_path, "echo 3 > answer; echo cost 3; echo DONE", checker=checker)
    assert run_once(file)[0].checked == ("checker",)


def test_nothing_counts_that_the_checker_has_not_accepted(tmp_path):
    checker = ["sh", "-c", "echo too good; exit 1"]
    file = write_solver(tmp_path, "echo cost 3; sleep 0.1; echo DONE", checker=checker)
    seen = []
    with pytest.raises(ProgramError, match="checker refused: too good"):
        run_once(file, report=seen.append)
    assert not seen


def test_an_assignment_is_read_from_several_lines(tmp_path):
    cnf = write_instance(tmp_path, "named otherwise", FORMULA)
    claim = claim_for(tmp_path, "s SATISFIABLE\nv -1\nc note\nv 2 0\n", "dimacs", cnf)
    assert claim.solution.tolist() == [False, True]


@pytest.mark.parametrize("values", ["", "v -1 2\n", "v -1 x 0\n", "v 3 0\n", "v 1 -1 0\n"])
def test_satisfiable_without_a_whole_assignment_fails_the_run(tmp_path, values):
    cnf = write_instance(tmp_path, "a.cnf", FORMULA)
    with pytest.raises(ProgramError, match="assignment"):
        claim_for(tmp_path, f"s SATISFIABLE\n{values}", "dimacs", cnf)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("satlib.cnf", f"{FORMULA}%\n0\n\n".encode()),
        ("windows.CNF", f"\ufeff{FORMULA}".replace("\n", "\r\n").encode()),
        ("packed.cnf.gz", gzip.compress(FORMULA.encode(), mtime=0)),
    ],
    ids=["satlib", "windows", "packed"],
)
def test_a_sat_solver_always_gets_plain_dimacs(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    file = write_solver(tmp_path, 'cat "$1" > seen; echo s UNKNOWN', output="dimacs")
    assert (run_once(file, tmp_path / name)[1] / "seen").read_text() == FORMULA


@given(st.lists(st.text("ab\né", max_size=9).map(str.encode)), st.integers(1, 7))
def test_lines_come_whole_however_the_writes_are_cut(tmp_path_factory, writes, block):
    path = tmp_path_factory.getbasetemp() / "growing"
    file, read = GrowingFile(path), []
    with pytest.MonkeyPatch.context() as patch, path.open("wb", buffering=0) as writer:
        patch.setattr(lines, "BLOCK_BYTES", block)
        for write in writes:
            writer.write(write)
            read += filter(None, file.new_lines())
    assert all(text.endswith("\n") for text in read)
    assert "".join(read) + file.last_line() == b"".join(writes).decode()


@given(
    st.sampled_from(["^ab", "ab*", "ab?a", "ba{0}", "ab|b", "a b+", "(?i)AB", "^a$", "[ab] "]),
    st.lists(st.text("ab ", min_size=1, max_size=4)),
)
def test_a_line_pattern_agrees_with_trying_every_line(pattern, text):
    found = LinePattern(pattern).last_match("\n".join(text))
    matching = [line for line in text if re.search(pattern, line)]
    assert (found and found.string) == (matching[-1] if matching else None)


@given(st.lists(st.sampled_from(["{", "}", "$", "seed", "params", "/", "1"])).map("".join))
def test_escaped_text_comes_back_as_it_was(text):
    assert fill([escape(text)], {}) == [text]
