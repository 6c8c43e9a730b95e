import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paceline.errors import UsageError
from paceline.solvers.command import CommandSolver, Patterns
from paceline.space import Categorical, Integer, Space
from tests.solvers.command.programs import write_instance

SPACE = Space([Integer("t", 0, 9, 1), Categorical("to", ["x", "y"], "x")])


def solver(param=None):
    return CommandSolver(["program", "{params}"], SPACE, Patterns("DONE"), param=param)


def test_settings_are_written_as_the_programs_own_switches():
    assert solver().write_settings({"to": "a b", "t": 3}) == "--t=3\n'--to=a b'\n"


@given(
    st.sampled_from(
        [None, "-{name} {value}", "{name}={value}", "-{name}{value}", "-P {name}:{value}"]
    ),
    st.text("x =#'\"-{}é", min_size=1),
)
def test_written_settings_are_read_back(tmp_path_factory, param, value):
    config = {"t": "3", "to": value}
    path = write_instance(
        tmp_path_factory.getbasetemp(), "own", solver(param).write_settings(config)
    )
    assert solver(param).read_settings(path) == config


@pytest.mark.parametrize("text", ["--t=3 --to=y", '\ufeff# mine\r\nt = 3\r\n\r\nto="y" # why\r\n'])
def test_settings_are_switches_or_assignments(tmp_path, text):
    assert solver().read_settings(write_instance(tmp_path, "own", text)) == {"t": "3", "to": "y"}


@pytest.mark.parametrize("line", ["--speed=3", "--t", "--to='y"])
def test_a_line_that_is_not_understood_is_named(tmp_path, line):
    with pytest.raises(UsageError, match="own:2: "):
        solver().read_settings(write_instance(tmp_path, "own", f"--t=3\n{line}\n"))


@pytest.fixture
def with_irace_switches(tmp_path):
    lines = [
        'search "--" c (tabu, anneal)',
        'start "--" c (greedy, random)',
        'look "" c ("--look", "")',
        'cuts "" c ("--cuts 3", "--cuts 3 --deep")',
    ]
    space = write_instance(tmp_path, "parameters.txt", "\n".join(lines))
    return CommandSolver(["program", "{params}"], space, Patterns("DONE"))


def test_irace_choices_of_no_word_or_of_several_are_read_back(tmp_path, with_irace_switches):
    for config in with_irace_switches.space.sample(np.random.default_rng(0), 40):
        path = write_instance(tmp_path, "own", with_irace_switches.write_settings(config))
        assert with_irace_switches.read_settings(path) == config


def test_assignments_say_nothing_of_the_parameters_they_leave_out(tmp_path, with_irace_switches):
    path = write_instance(tmp_path, "own", "search = anneal\n")
    assert with_irace_switches.read_settings(path) == {"search": "anneal"}
