"""What holds for one ready solver or two."""

from dataclasses import replace

import numpy as np
import pytest

from paceline.errors import InstanceError, SeatRefusedError
from paceline.problems.families import FAMILIES
from paceline.problems.sat import Cnf, CnfReader
from paceline.records import Claim, Status
from paceline.solvers.base import Job
from paceline.solvers.registry import load_solver
from tests.solvers.direct import (
    INF,
    dense,
    integers,
    knapsack,
    run,
)


def formula(family, folder, **sizes):
    path = folder / f"{family}.cnf"
    path.write_bytes(FAMILIES[family].make(np.random.default_rng(0), **sizes))
    return CnfReader().read(path)


def test_no_sampled_settings_change_what_cadical_answers(tmp_path):
    satisfiable, not_so = formula("factoring", tmp_path, bits=8), formula("miter", tmp_path, bits=7)
    configs = load_solver("cadical").space.sample(np.random.default_rng(0), 200)
    for config in configs:
        assert satisfiable.check(run("cadical", satisfiable, Job(config))[0].solution, 0)
    assert {run("cadical", not_so, Job(c))[0].status for c in configs} == {Status.INFEASIBLE}


def test_cadicals_options_and_seed_reach_its_search(tmp_path, capsys):
    cnf = formula("random-3sat", tmp_path, variables=208)  # the seed needs a long search

    def statistics(config, seed):
        run("cadical", cnf, Job(config, seed))
        return capsys.readouterr().out

    plain = statistics({}, 0)
    assert statistics({}, 0) == plain
    assert len({plain, statistics({}, 1), statistics({"stabilize": "0"}, 0)}) == 3


@pytest.mark.parametrize(
    ("clauses", "status"),
    [([], Status.OPTIMAL), ([[1], []], Status.INFEASIBLE), ([[7, 7], [2, -2]], Status.OPTIMAL)],
)
def test_cadical_takes_degenerate_formulas(clauses, status):
    cnf = Cnf.from_clauses(clauses)
    claim, _ = run("cadical", cnf)
    assert claim.status is status
    assert status is Status.INFEASIBLE or cnf.check(claim.solution, 0)


@pytest.mark.parametrize("name", ["cplex", "gurobi"])
def test_a_licences_size_limit_is_named(call, name):
    with pytest.raises(InstanceError, match="2500 variables and 1 rows are beyond the size limit"):
        call(run, name, integers(np.ones((1, 2500)), cost=np.ones(2500), row_lower=1))


@pytest.mark.parametrize("name", ["cpsat"])
@pytest.mark.parametrize(
    ("mip", "reason"),
    [
        (dense([[1, 1]], cost=[1, 1], integrality=[1, 0]), "variable 'c1' is continuous"),
        (integers([[1 / 3]], cost=[1], row_upper=1), "row 'r0' has a coefficient with more than"),
        (integers([[1, -1]], cost=[1, 1], upper=INF, row_upper=1), "'c0' needs finite bounds"),
    ],
)
def test_cpsat_says_why_it_cannot_solve_a_mip_exactly(call, name, mip, reason):
    with pytest.raises(InstanceError, match=reason):
        call(run, name, mip)


@pytest.mark.parametrize("name", ["cpsat"])
def test_cpsats_gap_is_relative_for_a_small_objective_too(call, name):
    mip = knapsack(20, 3)
    claim, _ = call(run, name, replace(mip, cost=mip.cost * 1e-5), Job({}, gap=0.01))
    assert claim.status is Status.OPTIMAL
    assert claim.bound <= 1.01 * claim.objective


@pytest.mark.parametrize(
    ("message", "error"),
    [("Request denied: use limit (1) exceeded", SeatRefusedError), ("Expired", InstanceError)],
)
def test_a_refused_seat_is_told_from_a_missing_licence(monkeypatch, message, error):
    solver = load_solver("gurobi")
    gurobi = solver.library()

    def refuse(_options):
        raise gurobi.GurobiError(gurobi.GRB.Error.NO_LICENSE, message)

    monkeypatch.setattr(solver, "_environment", refuse)
    with pytest.raises(error, match=message[:7]):
        solver.optimise(knapsack(3, 1), Job({}), print)


def cplex_ticks(mip):
    """Of one solve with our callback and one without."""
    solver, ticks = load_solver("cplex"), []
    for is_watched in True, False:
        solver.warm({})
        (model,) = solver._blank_models
        if not is_watched:
            model.set_callback = lambda *_: None
        before = model.get_dettime()
        solver.optimise(mip, Job({}), lambda _: None)
        ticks.append(model.get_dettime() - before)
    return ticks


@pytest.mark.parametrize("name", ["cplex"])
def test_reporting_incumbents_does_not_change_cplexs_search(call, name):
    watched, plain = call(cplex_ticks, knapsack(items=30, resources=5))
    assert watched == pytest.approx(plain, rel=1e-3)


@pytest.mark.parametrize(("limit", "solves"), [(1e-9, 1), (3600, 2)])
def test_the_solve_that_confirms_unbounded_gets_no_limit_of_zero_or_less(tmp_path, limit, solves):
    limits = []

    class Unsure(type(load_solver("highs"))):
        def optimise(self, mip, job, report):
            limits.append(job.time_limit)
            return Claim(Status.UNBOUNDED)

    Unsure().solve(knapsack(2, 1), Job({}, time_limit=limit), tmp_path, print)
    assert [0 < given <= limit for given in limits] == [True] * solves
