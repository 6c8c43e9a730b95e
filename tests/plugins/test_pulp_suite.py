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
