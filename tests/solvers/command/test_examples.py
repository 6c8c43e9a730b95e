import csv
import shutil

import numpy as np
import pytest

import paceline
from paceline.records import Status
from paceline.solvers.command import load_command_solver
from tests.solvers.command.programs import EXAMPLES, run_once

CADICAL = EXAMPLES / "cadical" / "cadical.toml"
needs_cadical = pytest.mark.skipif(not shutil.which("cadical"), reason="cadical is not on the PATH")


@needs_cadical
def test_cadical_solves_files_and_clauses_in_memory():
    with paceline.Stream(CADICAL, cores=2) as stream:
        answer = stream.solve(CADICAL.with_name("colouring.cnf"))
        assert (answer.status, answer.checked) == (Status.OPTIMAL, ("clauses",))
        assert stream.solve([[1], [-1]]).status is Status.INFEASIBLE


@needs_cadical
def test_cadical_takes_sampled_configs_of_its_space(tmp_path):
    shutil.copytree(CADICAL.parent, tmp_path, dirs_exist_ok=True)
    for config in load_command_solver(CADICAL).space.sample(np.random.default_rng(0), 20):
        claim, _ = run_once(tmp_path / CADICAL.name, tmp_path / "colouring.cnf", config)
        assert claim.status is Status.OPTIMAL


@needs_cadical
def test_cadical_gives_the_known_answers(public_data):
    with (public_data / "sat" / "known.tsv").open() as file:
        _, *rows = csv.reader(file, delimiter="\t")
    with paceline.Stream(CADICAL, cores=2) as stream:
        for name, known, *_ in rows:
            expected = Status.INFEASIBLE if known.lower().startswith("un") else Status.OPTIMAL
            assert stream.solve(public_data / "sat" / f"{name}.cnf").status is expected


def test_the_script_is_verified_by_its_checker(tmp_path):
    (numbers := tmp_path / "numbers.txt").write_text("8 7 1")
    with paceline.Stream(EXAMPLES / "script" / "partition.toml", cores=2) as stream:
        answer = stream.solve(numbers, time_limit=30, out=tmp_path)
    assert (answer.objective, answer.checked) == (0, ("checker",))
    assert (answer.run_folder / "piles.txt").read_text() in ("A B B", "B A A")
