import re

import pytest

from paceline.errors import UsageError
from paceline.records import Aim, Sense, Status
from paceline.solvers.command import CommandSolver, Patterns, load_command_solver
from paceline.space import Space
from tests.solvers.command.programs import run_once, write_instance, write_solver

ECHO = 'printf "%s\\n" "$@" > words; echo cost 1; echo DONE; echo 1'


def words_given(solver_file, *arguments, **job):
    _, folder = run_once(solver_file, *arguments, **job)
    return (folder / "words").read_text().splitlines()


@pytest.mark.parametrize(
    "name", ["a b.txt", "-rf", 'it\'s "so".txt', "{seed}{params}", "$(touch x);é", "*"]
)
def test_a_file_name_stays_one_file_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    instance = write_instance(tmp_path, name).relative_to(tmp_path)
    words = words_given(write_solver(tmp_path, ECHO), instance)
    assert words == [str(tmp_path / name), "--mode=plain"]


def test_param_with_a_space_gives_two_words_and_a_value_never_splits(tmp_path):
    file = write_solver(tmp_path, ECHO, param="-{name} {value}")
    assert words_given(file, config={"mode": "a {name}"})[1:] == ["-mode", "a {name}"]


def test_placeholders_are_filled_and_other_braces_are_text(tmp_path):
    text = ["${HOME}", "{print $1}", "{{seed}}"]
    command = ["./program", "{seed}", "{time_limit}", "{whole_seconds}", "{threads}", *text]
    words = words_given(write_solver(tmp_path, ECHO, command=command), seed=7, time_limit=9.875)
    assert words == ["7", "9.875", "10", "1", "${HOME}", "{print $1}", "{seed}"]


@pytest.mark.parametrize(("limit", "word"), [(None, "2000000"), (1e-6, "0.001"), (10.0, "10")])
def test_the_time_limit_is_always_a_positive_number(tmp_path, limit, word):
    file = write_solver(tmp_path, ECHO, command=["./program", "{time_limit}"])
    assert words_given(file, time_limit=limit) == [word]


def test_relative_paths_are_relative_to_the_solver_file(tmp_path):
    home = tmp_path / "my {seed} solver"
    home.mkdir()
    command = ["sh", "program", "--table=./table", "--space=space.pcs", "result.txt"]
    words = words_given(write_solver(home, ECHO, command=command))
    assert words == [f"--table={home}/table", f"--space={home}/space.pcs", "result.txt"]


def test_an_irace_runner_gets_ids_seed_instance_and_the_active_switches(tmp_path):
    space = 'a "--a " i (1, 1)\nb "--b=" c (x)\nc "" c ("--c 3")\nd "-d" i (1, 2) | b != "x"\n'
    file = write_solver(tmp_path, ECHO, space, command=["./program"], output="irace")
    config_id, instance_id, *rest = words_given(file, seed=5)
    assert int(config_id) > 0 < int(instance_id)
    assert rest == ["5", str(tmp_path / "instance.txt"), "--a", "1", "--b=x", "--c", "3"]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("aclib", "--instance FILE --cutoff 3 --seed 5 --config -mode plain"),
        ("paramils", "FILE 0 3 2147483647 5 -mode plain"),
    ],
)
def test_a_wrapper_gets_the_arguments_of_its_protocol(tmp_path, output, expected):
    script = f"{ECHO}; echo Result for SMAC: SAT, 1, 0, 0, 5"
    file = write_solver(tmp_path, script, command=["./program"], output=output)
    words = words_given(file, seed=5, time_limit=3)
    assert " ".join(words) == expected.replace("FILE", str(tmp_path / "instance.txt"))


def test_a_file_saved_on_windows_means_the_same(tmp_path):
    file = write_solver(tmp_path, ECHO, aim="Quality", sense="MAX")
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n\r\n"))
    solver = load_command_solver(file)
    assert (solver.aim, solver.reader.sense) == (Aim.QUALITY, Sense.MAX)


def test_python_takes_the_space_aim_and_sense_as_a_file_spells_them(tmp_path):
    space = write_instance(tmp_path, "a.pcs", "n [1, 9] [3]i")
    solver = CommandSolver(["program"], space, Patterns("x"), aim="quality", sense="max")
    assert (solver.space.default, solver.reader.sense) == ({"n": 3}, Sense.MAX)


def test_a_command_in_one_string_is_refused_in_python_too():
    with pytest.raises(UsageError, match="a list of words"):
        CommandSolver("program {instance}", Space(), Patterns("x"))


def test_an_irace_runner_gets_reals_without_an_exponent(tmp_path):
    space = 'x "--x " r (0, 9)\ny "--y=" r (0, 9)\n'
    file = write_solver(tmp_path, ECHO, space)
    assert words_given(file, config={"x": 2e-5, "y": 3.0})[1:] == ["--x", "0.00002", "--y=3"]


def test_the_space_may_be_left_out(tmp_path):
    claim, _ = run_once(write_solver(tmp_path, ECHO, space=None))
    assert claim.status is Status.OPTIMAL


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"comand": ["x"]}, "unknown key 'comand'"),
        ({"command": None}, "missing required field `command`"),
        ({"command": "./program {instance}"}, "a list of words"),
        ({"command": []}, "'command' is empty"),
        ({"command": ["x", 3]}, "command[1]"),
        ({"command": ["x", "a\0"]}, "u0000"),
        ({"command": ["x", "{instnace}"]}, "unknown placeholder {instnace}"),
        ({"command": ["x", "--p={params}"]}, "a word of its own"),
        ({"param": "--{name}"}, "'param' needs {value}"),
        ({"solved": None}, "give 'solved'"),
        ({"solved": "(DONE"}, "'solved' is not a regular expression"),
        ({"objective": "cost"}, "needs a group"),
        ({"objective": None, "aim": "quality"}, "needs an 'objective'"),
        ({"output": "smac"}, "use one of dimacs"),
        ({"output": "irace", "solved": "x"}, "takes the place of"),
        ({"aim": "speed"}, "'speed'"),
    ],
)
def test_a_mistake_is_named_with_its_file(tmp_path, keys, message):
    with pytest.raises(UsageError, match=f"mine.toml: .*{re.escape(message)}"):
        load_command_solver(write_solver(tmp_path, ECHO, **keys))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('command = ["x"]\nsolved = "\\d"', "line 2.*single quotes"),
        ("command = " + "[" * 5000, "nested too deeply"),
        ("#" * (2 << 20), "larger than"),
    ],
    ids=["escape", "nesting", "size"],
)
def test_text_that_is_no_solver_file_is_refused(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        load_command_solver(write_instance(tmp_path, "mine.toml", text))


def test_a_program_that_may_not_be_executed_says_how_to_allow_it(tmp_path):
    file = write_solver(tmp_path, ECHO)
    (tmp_path / "program").chmod(0o644)
    with pytest.raises(UsageError, match=r"chmod \+x"):
        load_command_solver(file).warm({})


def test_a_setting_outside_the_space_is_refused(tmp_path):
    with pytest.raises(UsageError, match="no parameter 'mood'"):
        load_command_solver(write_solver(tmp_path, ECHO)).warm({"mood": "odd"})
