"""PuLP's own solver tests, from the installed package, run against `Paceline`."""

import pytest
from pulp.tests import test_pulp as suite

from paceline.plugins.pulp import Paceline

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class TestPulpsOwnSuite(suite.BaseSolverTest.PuLPTest):
    solveInst = Paceline  # noqa: N815


@pytest.mark.parametrize(
    ("test", "name"),
    [
        ("test_dual_variables_reduced_costs", "HiGHS"),
        ("test_initial_value", "HiGHS_CMD"),
        ("test_options_parsing_SCIP_HIGHS", "HiGHS_CMD"),
        ("test_colum_based_empty_constraints", "COINMP_DLL"),
        ("test_column_based_modelling_resolve", "COINMP_DLL"),
        ("test_sequential_solve", "COINMP_DLL"),
    ],
)
def test_a_test_that_only_runs_for_solvers_it_knows_passes_under_their_name(test, name):
    """Left out: `test_logPath` and `test_longname_lp`, which are about files that we never write,
    and the two tests of time limits, which take 11 s and need a solver slow enough to reach them.
    """
    case = TestPulpsOwnSuite(test)
    case.solver = Paceline(msg=False)
    case.solver.name = name
    getattr(case, test)()
