"""The ready solvers in real races."""

import csv
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from paceline import Stream
from paceline.problems.families import generate
from paceline.records import Status
from tests.actors import ROOT
from tests.solvers.abreast import race_abreast
from tests.solvers.direct import LP_SOLVERS, MIP_SOLVERS, knapsack

PRODUCTION = """Maximize
 profit: 3 x + 2 y + 10
Subject To
 hours: x + y <= 4
 wood: 2 x + y <= 6.5
{}End
"""

# Public MIPs that take some solver over two seconds.
HARD = {"misc07", "pk1", "stein45", "l152lav", "bell3a", "fixnet6", "dcmulti"}
ALL_INTEGER = {"l152lav", "p0033", "p0201", "stein27", "stein45", "enigma", "gt2", "lseu", "p0548"}
ALL_INTEGER |= {"MANN_a9.clq", "regions-npv_32_100", "L7_5_10"}


@pytest.fixture(scope="module", params=MIP_SOLVERS)
def stream(request, tmp_path_factory):
    store = tmp_path_factory.mktemp("store") / "store.sqlite"
    with Stream(request.param, cores=2, store=store) as stream:
        yield stream


def known(folder):
    with (folder / "known.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            yield row["name"], next(folder.glob(f"{row['name']}.*")), row["value"]


def test_a_race_gives_a_checked_answer_and_the_winners_log(stream, tmp_path):
    path = tmp_path / "production.lp"
    path.write_text(PRODUCTION.format("General\n x y\n"))
    answer = stream.solve(path, out=tmp_path / "out")
    assert (answer.status, answer.objective) == (Status.OPTIMAL, pytest.approx(20))
    assert "integrality" in answer.checked
    assert (answer.run_folder / "log").stat().st_size > 0


def test_a_pure_lp_is_raced_and_has_duals(stream, tmp_path):
    path = tmp_path / "production.lp"
    path.write_text(PRODUCTION.format(""))
    answer = stream.solve(path)
    if stream.name in LP_SOLVERS:
        assert dict(answer.duals) == pytest.approx({"hours": 1, "wood": 1})
    else:
        assert "variable 'x' is continuous" in answer.error


@pytest.mark.parametrize(
    ("name", "simplex", "interior", "mark"),
    [
        ("highs", {"solver": "simplex"}, {"solver": "ipm"}, "IPM"),
        ("cplex", {"lpmethod": "2"}, {"lpmethod": "4"}, "Barrier time"),
        ("gurobi", {"Method": "1"}, {"Method": "2"}, "Barrier solved"),
    ],
)
def test_simplex_races_interior_point_and_both_give_duals(tmp_path, name, simplex, interior, mark):
    mip = knapsack(items=30, resources=20)
    lp = replace(mip, integrality=0 * mip.integrality, upper=np.full(mip.columns, np.inf))
    answer, runs = race_abreast([name], [simplex, interior], lp, tmp_path)
    assert [mark in log for _, log in runs] == [False, True]
    for duals in (list(answer.duals.values()), *(claim.duals for claim, _ in runs)):
        assert lp.row_upper @ duals == pytest.approx(answer.objective)


@pytest.mark.parametrize(
    ("solvers", "integers", "settings", "rival"),
    [
        ("highs", "", {}, {"solver": "ipm"}),
        ("cplex", "", {}, {"lpmethod": "4"}),
        ("gurobi", "", {}, {"Method": "2"}),
        ("cpsat,highs", "General\n x y\n", {}, {"solver": "highs"}),
        ("highs", "", {"solver": "simplex"}, None),
        ("highs", "General\n x y\n", {}, None),
    ],
)
def test_a_first_race_sets_the_defaults_against_the_other_method_or_solver(
    tmp_path, solvers, integers, settings, rival
):
    path = tmp_path / "production.lp"
    path.write_text(PRODUCTION.format(integers))
    with Stream(solvers, cores=2, settings=settings) as stream:
        stream.solve(path)
        [row] = stream.store.races(stream.name)
    first, second = (run.entry.config for run in row.race.runs[:2])
    assert first == {}
    assert second == rival if rival else second not in ({}, {"solver": "ipm"})


def test_the_time_limit_gives_the_best_checked_solution(stream):
    mip = knapsack(items=150, resources=20)
    answer = stream.solve(mip, time_limit=0.5, gap=0, start=mip.lower)
    assert answer.status is Status.FEASIBLE
    assert answer.objective == pytest.approx(mip.objective(answer.solution))


def test_wheels_that_clash_race_each_other_and_the_caller_loads_neither(tmp_path):
    path = tmp_path / "production.lp"
    path.write_text(PRODUCTION.format("General\n x y\n"))
    script = f"""
import pathlib, sys
from tests.solvers.abreast import race_abreast
path, names = pathlib.Path({str(path)!r}), ["cpsat", "highs"]
answer, runs = race_abreast(names, [{{"solver": name}} for name in names], path, path.parent)
print(round(answer.objective), sorted({{"highspy", "ortools"}} & set(sys.modules)))
for claim, log in runs:
    print(claim.status, round(claim.objective), *(n for n in ("CpSolver", "HiGHS") if n in log))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "20 []\noptimal 20 CpSolver\noptimal 20 HiGHS\n", done.stderr


def test_cadical_is_stopped_at_its_time_limit(tmp_path):
    (path,) = generate("pigeonhole", 1, tmp_path, sizes={"holes": 60})
    with Stream("cadical", cores=1) as stream:
        assert stream.solve(path, time_limit=0.1).status is Status.TIMEOUT


def test_public_formulas_give_their_known_answers(public_data):
    with Stream("cadical", cores=2) as stream:
        for name, path, value in known(public_data / "sat"):
            answer = stream.solve(path)
            expected = (Status.OPTIMAL, ("clauses",)) if value == "SAT" else (Status.INFEASIBLE, ())
            assert (answer.status, answer.checked) == expected, name


@pytest.mark.parametrize("hard", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("solver", MIP_SOLVERS)
@pytest.mark.timeout(1800)
def test_public_mips_give_their_known_answers(public_data, solver, hard):
    # CP-SAT's one default worker leaves out the rows of a set cover or a knapsack from its LP.
    settings = {"linearization_level": 2} if solver == "cpsat" else None
    with Stream(solver, cores=1, freeze=True, gap=1e-6, settings=settings) as stream:
        for name, path, value in [*known(public_data / "mip"), *known(public_data / "cats")]:
            if hard != (name in HARD):
                continue
            answer = stream.solve(path, time_limit=600)
            if solver == "cpsat" and name not in ALL_INTEGER:
                assert "cannot solve this model exactly" in answer.error, name
            elif (solver, name) == ("cplex", "l152lav") and answer.error:
                assert "size limit" in answer.error
            elif value in ("infeasible", "unbounded"):
                assert answer.status == value, name
            else:
                expected = Status.OPTIMAL, pytest.approx(float(value), rel=2e-6, abs=1e-6)
                assert (answer.status, answer.objective) == expected, name
