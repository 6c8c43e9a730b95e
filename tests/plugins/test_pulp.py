import runpy
from pathlib import Path

import numpy as np
import pytest

from tests.problems.mip.samples import market_split, matrix_of

pulp = pytest.importorskip("pulp")

from paceline.plugins.pulp import Paceline  # noqa: E402


def blend(sense):
    problem = pulp.LpProblem("blend", sense)
    x, y, z = (problem.add_variable(name, 0, 10) for name in "xyz")
    problem += -sense * (2 * x + 3 * y - z) + 7
    problem += x + y + z <= 4
    problem += x + 3 * y == 6
    problem += x + 2 * y >= 1
    return problem


def hard():
    mip, problem = market_split(), pulp.LpProblem("split")
    chosen = [problem.add_variable(f"x{column}", cat="Binary") for column in range(40)]
    slacks = [problem.add_variable(f"s{row}", 0) for row in range(mip.rows)]
    problem += pulp.lpSum(slacks) + 1000
    for row, side, slack in zip(matrix_of(mip).tolist(), mip.row_lower, slacks, strict=True):
        problem += pulp.lpDot(row, chosen + slacks) == side
        slack.setInitialValue(side)
    return problem


def test_the_sense_and_the_constant_survive_the_hand_over():
    problem = pulp.LpProblem("transit", pulp.LpMaximize)
    problem += problem.add_variable("x", 0, 3, cat="Integer") + 10
    solver = Paceline(msg=False)
    assert problem.solve(solver) == pulp.LpStatusOptimal
    assert problem.objective.value() == solver.answer.objective == 13


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("sense", [pulp.LpMinimize, pulp.LpMaximize])
def test_values_duals_and_slacks_are_those_of_pulps_default_solver(sense):
    def numbers(solver):
        (problem := blend(sense)).solve(solver)
        columns = [(variable.varValue, variable.dj) for variable in problem.variables()]
        return np.array([*columns, *((row.pi, row.slack) for row in problem.constraints())])

    assert numbers(Paceline(msg=False)) == pytest.approx(numbers(pulp.PULP_CBC_CMD(msg=False)))


def test_the_time_limit_gives_no_solution_or_with_a_warm_start_a_feasible_one():
    cold, warm = hard(), hard()
    assert cold.solve(Paceline(timeLimit=1e-6)) == pulp.LpStatusNotSolved
    assert {variable.varValue for variable in cold.variables()} == {None}
    warm.solve(Paceline(timeLimit=1e-6, warmStart=True))
    assert warm.sol_status == pulp.LpSolutionIntegerFeasible


def test_a_wide_gap_ends_a_hard_search(capsys):
    (problem := hard()).solve(Paceline(gapRel=0.5, timeLimit=60).copy())
    assert problem.sol_status == pulp.LpSolutionOptimal
    assert capsys.readouterr().out.startswith("paceline: optimal, objective 1")


def test_what_cannot_be_carried_is_refused_by_name():
    problem = blend(pulp.LpMinimize)
    with pytest.raises(pulp.PulpSolverError, match="callbackTuple"):
        problem.solve(Paceline(callbackTuple=(print, None)))
    with pytest.raises(pulp.PulpSolverError, match="callback"):
        problem.solve(Paceline(), callback=print)
    problem.sos1["one"] = dict.fromkeys(problem.variables(), 1)
    with pytest.raises(pulp.PulpSolverError, match="SOS"):
        problem.solve(Paceline())


def test_the_example_plans_day_after_day(capsys):
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "unit_commitment.py"))
    example["main"](days=2)
    assert capsys.readouterr().out.count("optimal") == 2
