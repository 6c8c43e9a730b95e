import highspy
import pytest

from paceline.errors import InstanceError
from tests.problems.mip.samples import market_split, matrix_of

pyo = pytest.importorskip("pyomo.environ")

from pyomo.contrib.solver.common.factory import SolverFactory  # noqa: E402
from pyomo.contrib.solver.common.util import NoFeasibleSolutionError  # noqa: E402

import paceline.plugins.pyomo  # noqa: E402, F401


@pytest.fixture(autouse=True)
def no_threads_left():
    yield
    highspy.Highs.resetGlobalScheduler(True)


def plan(sense=pyo.maximize, domain=pyo.NonNegativeReals):
    """With a range, a block, a mutable parameter, a fixed variable and an inactive row."""
    model = pyo.ConcreteModel()
    model.x = pyo.Var([1, 2, 3], domain=domain, bounds=(0, 10))
    model.fixed, model.unused = pyo.Var(initialize=2), pyo.Var()
    model.fixed.fix()
    model.price = pyo.Param(initialize=3, mutable=True)
    profit = model.fixed * model.x[1] + model.price * model.x[2] - model.x[3]
    model.goal = pyo.Objective(expr=-sense * profit + 7, sense=sense)
    model.room = pyo.Constraint(expr=pyo.inequality(1, sum(model.x.values()) + model.fixed, 6.5))
    model.part = pyo.Block()
    model.part.mix = pyo.Constraint(expr=model.x[1] + 3 * model.x[2] <= 6)
    model.off = pyo.Constraint(expr=model.x[1] == 0)
    model.off.deactivate()
    if domain is pyo.NonNegativeReals:
        model.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
        model.rc = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    return model


def hard():
    mip, model = market_split(), pyo.ConcreteModel()
    model.x = pyo.Var(range(40), domain=pyo.Binary)
    model.slack = pyo.Var(range(5), bounds=(0, None), initialize=dict(enumerate(mip.row_lower)))
    model.goal = pyo.Objective(expr=1000 + sum(model.slack.values()))
    model.rows = pyo.ConstraintList()
    for row, side in zip(matrix_of(mip).tolist(), mip.row_lower, strict=True):
        terms = zip(row, [*model.x.values(), *model.slack.values()], strict=True)
        model.rows.add(sum(weight * variable for weight, variable in terms) == side)
    return model


def seen_by_the_user(solver, model):
    results = pyo.SolverFactory(solver).solve(model)
    seen = {variable.name: variable.value for variable in model.component_data_objects(pyo.Var)}
    for suffix in model.component_objects(pyo.Suffix):
        seen |= {(suffix.name, key.name): suffix[key] for key in suffix if key is not model.fixed}
    return seen | {
        "status": f"{results.solver.status} {results.solver.termination_condition}",
        "lower": results.problem.lower_bound,
        "upper": results.problem.upper_bound,
    }


@pytest.mark.parametrize("sense", [pyo.minimize, pyo.maximize])
@pytest.mark.parametrize("domain", [pyo.NonNegativeReals, pyo.Integers, pyo.Binary])
def test_values_bounds_duals_and_reduced_costs_are_those_of_pyomos_highs(sense, domain):
    ours = seen_by_the_user("paceline", plan(sense, domain))
    assert ours == pytest.approx(seen_by_the_user("highs", plan(sense, domain)))


@pytest.mark.parametrize("solver", ["paceline", "highs"])
def test_infeasible_and_unbounded_end_as_with_pyomos_highs(solver):
    infeasible, unbounded = plan(), plan()
    infeasible.never = pyo.Constraint(expr=infeasible.fixed <= 1)
    unbounded.goal.expr += unbounded.unused
    for model, ending in [(infeasible, "infeasible"), (unbounded, "unbounded")]:
        results = pyo.SolverFactory(solver).solve(model, load_solutions=False)
        assert results.solver.termination_condition == ending
    with pytest.raises(NoFeasibleSolutionError):
        pyo.SolverFactory(solver).solve(infeasible)


def test_a_changed_parameter_counts_and_a_variable_priced_at_zero_still_gets_a_value():
    model, solver = plan(), pyo.SolverFactory("paceline")
    solver.solve(model)
    model.price = 0
    model.goal.expr += model.price * model.unused
    solver.solve(model)
    assert pyo.value(model.goal) == pytest.approx(16)


def test_a_solution_can_be_loaded_later():
    model = plan()
    results = pyo.SolverFactory("paceline").solve(model, load_solutions=False)
    assert model.x[1].value is None
    model.solutions.load_from(results)
    assert (model.x[1].value, model.dual[model.room]) == pytest.approx((3.75, 1.5))


def test_a_model_without_an_objective_is_solved():
    (model := plan()).goal.deactivate()
    assert pyo.check_optimal_termination(pyo.SolverFactory("paceline").solve(model))


def test_the_time_limit_and_a_warm_start_are_passed_on():
    model = hard()
    results = pyo.SolverFactory("paceline").solve(model, timelimit=1e-6, warmstart=True)
    assert results.solver.termination_condition == "maxTimeLimit"
    assert results.problem.upper_bound == 1000 + market_split().row_lower.sum()


def test_the_gap_is_passed_on_in_both_of_pyomos_interfaces(capsys):
    results = SolverFactory("paceline").solve(hard(), rel_gap=0.5, time_limit=60, tee=True)
    assert results.objective_bound <= results.incumbent_objective <= 2000
    assert capsys.readouterr().out.startswith("paceline: optimal")
    solver = pyo.SolverFactory("paceline")
    solver.options["mip_rel_gap"] = 0.5
    assert pyo.check_optimal_termination(solver.solve(hard(), timelimit=60))


@pytest.mark.parametrize(
    ("part", "complaint"),
    [
        (lambda model: pyo.SOSConstraint(var=model.x, sos=1), "SOSConstraint 'extra'"),
        (lambda model: pyo.Constraint(expr=model.x[1] ** 2 <= 4), "nonlinear term in 'extra'"),
        (lambda model: pyo.Objective(expr=model.x[1]), "several active objectives"),
    ],
)
def test_what_cannot_be_carried_is_refused_by_name(part, complaint):
    model = plan()
    model.extra = part(model)
    with pytest.raises(InstanceError, match=complaint):
        pyo.SolverFactory("paceline").solve(model)


def test_a_domain_with_gaps_is_refused():
    with pytest.raises(InstanceError, match="gaps"):
        pyo.SolverFactory("paceline").solve(plan(domain=pyo.RangeSet(0, 10, 2)))
