import json
import shlex

import pytest

from paceline.cli import main
from tests.solvers.command.programs import write_instance, write_solver

WORKS = "echo cost 4; echo DONE"


def check(capsys, *arguments):
    status = main(["check", *map(str, arguments)])
    return status, *capsys.readouterr()


@pytest.mark.parametrize("name", ["mine.toml", "space.pcs"])
def test_a_solver_file_or_a_space_gives_its_number_of_parameters(tmp_path, capsys, name):
    write_solver(tmp_path, WORKS)
    status, out, _ = check(capsys, tmp_path / name, "--json")
    assert (status, json.loads(out)["parameters"]) == (0, 1)


def test_a_bad_space_is_named_with_its_line(tmp_path, capsys):
    status, _, err = check(capsys, write_solver(tmp_path, WORKS, "a [1, 9] [3]\nb [1, 9] [30]\n"))
    assert status == 2
    assert "space.pcs:2:" in err


def test_a_missing_program_is_found_without_a_trial(tmp_path, capsys):
    status, _, err = check(capsys, write_solver(tmp_path, WORKS, command=["./absent"]))
    assert status == 2
    assert "absent' does not exist" in err


def test_a_command_that_ignores_its_parameters_is_pointed_out(tmp_path, capsys):
    assert (
        "lacks {params}" in check(capsys, write_solver(tmp_path, WORKS, command=["./program"]))[1]
    )


def test_a_trial_shows_the_exact_command_and_what_was_read(tmp_path, capsys):
    instance = write_instance(tmp_path, "it's here")
    status, out, _ = check(capsys, write_solver(tmp_path, WORKS), instance)
    assert status == 0
    assert shlex.join([str(tmp_path / "program"), str(instance), "--mode=plain"]) in out
    assert "status     optimal\nobjective  4\nchecked    nothing\n" in out


def test_a_failed_trial_says_which_pattern_did_not_match(tmp_path, capsys):
    file = write_solver(tmp_path, "echo Done")
    status, out, _ = check(capsys, file, write_instance(tmp_path), "--json")
    trial = json.loads(out)["trial"]
    assert (status, trial["output"]) == (1, "Done")
    assert "solved = '^DONE'" in trial["error"]


def test_a_programs_output_cannot_steer_the_terminal(tmp_path, capsys):
    file = write_solver(tmp_path, rf"printf '\033[2J\n'; {WORKS}")
    assert r"\x1b[2J" in check(capsys, file, write_instance(tmp_path))[1]


def test_a_trial_ends_at_its_time_limit(tmp_path, capsys):
    file = write_solver(tmp_path, "sleep 600")
    assert "timeout" in check(capsys, file, write_instance(tmp_path), "--time-limit", 0.2)[1]


def test_an_exported_champion_is_taken_back_as_the_users_settings(tmp_path, capsys):
    solve = ["solve", str(write_instance(tmp_path)), "--cores=1", "--json"]
    solve += ["--solver", str(write_solver(tmp_path, WORKS))]
    assert main([*solve, "--set", "mode=odd"]) == 0
    capsys.readouterr()
    assert main(["export"]) == 0
    settings = write_instance(tmp_path, "settings", capsys.readouterr().out)
    assert settings.read_text() == "--mode=odd\n"
    assert main([*solve, "--config", str(settings), "--stream=other", "--freeze"]) == 0
    assert json.loads(capsys.readouterr().out)["config"] == {"mode": "odd"}
