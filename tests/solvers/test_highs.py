from dataclasses import replace

import highspy
import numpy as np
import pytest

from paceline import Stream
from paceline.errors import InstanceError, UsageError
from paceline.problems.mip import Mip
from paceline.records import Sense, Status
from paceline.solvers.embedded import as_type_of
from paceline.solvers.highs import Highs
from paceline.space import Categorical, Ordinal
from tests.problems.mip.samples import dense, market_split, sample
from tests.solvers.highs_runs import solve

SPACE = Highs().space


def test_the_defaults_of_the_space_are_those_of_the_installed_release():
    for name, default in ((name, p.default) for name, p in SPACE.parameters.items()):
        _, installed = highspy.Highs().getOptionValue(name)
        assert as_type_of(installed, default) == installed, name


def test_the_installed_release_takes_every_choice_and_both_ends_of_every_range():
    for name, parameter in SPACE.parameters.items():
        listed = isinstance(parameter, Categorical | Ordinal)
        for value in parameter.choices if listed else (parameter.low, parameter.high):
            assert Highs().warm({name: value}).missing == ()


def test_the_gap_and_the_tolerance_follow_the_users_settings():
    assert (Highs().warm({}).gap, Highs().warm({}).tolerance) == (1e-4, 1e-6)
    installation = Highs().warm({"mip_rel_gap": "0.01", "mip_feasibility_tolerance": 1e-4})
    assert (installation.gap, installation.tolerance) == (0.01, 1e-4)


@pytest.mark.parametrize(
    "settings",
    [
        {"presolv": "off"},
        {"presolve": "never"},
        {"mip_heuristic_effort": 2},
        {"mip_heuristic_effort": "nan"},
        {"mip_lp_age_limit": "1.5"},
        {"mip_lp_age_limit": 10**30},
        {"mip_allow_restart": "maybe"},
    ],
)
def test_a_bad_setting_is_refused_though_highs_raises_nothing(settings):
    with pytest.raises(UsageError, match=next(iter(settings))):
        Highs().warm(settings)


def test_highs_reads_the_settings_that_we_write_and_we_read_its_own(tmp_path):
    config = SPACE.default | {"mip_allow_restart": "false", "mip_heuristic_effort": 0.25}
    assert Highs().write_settings(SPACE.default) == ""
    (tmp_path / "ours.txt").write_text(Highs().write_settings(config))
    highs = highspy.Highs()
    assert highs.readOptions(str(tmp_path / "ours.txt")).name == "kOk"
    highs.writeOptions(str(tmp_path / "its.txt"))
    settings = Highs().read_settings(tmp_path / "its.txt")
    assert (settings["mip_allow_restart"], settings["mip_heuristic_effort"]) == ("false", "0.25")
    assert Highs().warm(settings).gap == 1e-4


def test_a_settings_line_that_is_not_understood_is_refused_with_its_number(tmp_path):
    (tmp_path / "a.txt").write_text("# mine\npresolve = off  # slow\nsolver\n")
    with pytest.raises(UsageError, match=r"a\.txt:3"):
        Highs().read_settings(tmp_path / "a.txt")


@pytest.mark.parametrize("threads", [1, 2])
def test_the_claim_has_the_sense_and_the_constant(threads):
    claim = solve(sample(), threads=threads)
    assert (claim.status, claim.objective, claim.bound) == (Status.OPTIMAL, 17, 17)


def test_choosing_an_lp_solver_never_relaxes_a_mip():
    assert solve(sample(), config={"solver": "ipm"}).objective == 17


@pytest.mark.parametrize("sense", Sense)
def test_incumbents_check_and_their_bounds_are_on_the_right_side(sense):
    mip, reports = market_split(), []
    mip = replace(mip, sense=sense, cost=mip.cost * sense, offset=1000.0)
    claim = solve(mip, reports.append, {"mip_max_nodes": 50})
    assert claim.status is Status.FEASIBLE
    assert reports[-1].objective == pytest.approx(claim.objective)
    assert reports[-1].bound == pytest.approx(1000)
    for report in reports:
        assert mip.check(report.solution, 1e-6).objective == pytest.approx(report.objective)


def test_a_time_limit_ends_the_run_and_the_start_is_kept():
    mip = market_split()
    start = np.concatenate([np.zeros(40), mip.row_lower])
    assert solve(mip, time_limit=1e-9).status is Status.TIMEOUT
    assert solve(mip, time_limit=1e-9, start=start).solution.tolist() == start.tolist()


def test_a_wide_gap_ends_a_hard_search():
    assert solve(replace(market_split(), offset=1000.0), gap=0.5).status is Status.OPTIMAL


def test_the_seed_decides_the_search():
    def found(seed):
        return solve(market_split(), config={"mip_max_nodes": 1}, seed=seed).solution.tolist()

    assert found(1) == found(1) != found(2)


@pytest.mark.parametrize("sense", Sense)
@pytest.mark.parametrize("solver", ["simplex", "ipm"])
def test_a_dual_is_what_one_more_unit_of_its_row_adds_to_the_objective(sense, solver):
    mip = dense([[1, 1], [1, 3]], sense=sense, cost=[-2 * sense, -3 * sense], row_upper=[4, 6])
    claim = solve(mip, config={"solver": solver, "presolve": "off"})
    assert claim.duals == pytest.approx([-1.5 * sense, -0.5 * sense])
    assert mip.reduced_costs(claim.duals) == pytest.approx([0, 0])


@pytest.mark.parametrize(("side", "status"), [(6, Status.UNBOUNDED), (7, Status.INFEASIBLE)])
def test_infeasible_or_unbounded_is_resolved(side, status):
    mip = dense([[3, 5, 0]], cost=[0, 0, -1], integrality=1, row_lower=side, row_upper=side)
    assert solve(mip).status is status


def test_a_model_without_variables_has_its_constant_or_is_infeasible():
    assert solve(Mip.build(cost=[], offset=3)).objective == 3
    assert solve(Mip.build(cost=[], row_start=[0, 0], row_lower=1)).status is Status.INFEASIBLE


def test_a_model_that_no_config_could_take_is_the_instances_fault():
    with pytest.raises(InstanceError, match="1e15"):
        solve(dense([[1e16]], row_upper=1))


def test_a_pinned_option_reaches_highs_even_where_the_space_leaves_it_inactive():
    with Stream("highs", settings={"simplex_strategy": 4}) as stream:
        _, config = stream.lineup.resolve(stream.champion)
    assert Highs().changes(config) == {"simplex_strategy": "4"}
