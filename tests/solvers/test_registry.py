import pytest

from paceline.errors import UsageError
from paceline.solvers.registry import load_solver, load_solvers


@pytest.mark.parametrize(
    "choice", ["highs,scip", ["highs", "scip"], ("highs", load_solver("scip"))]
)
def test_several_solvers_are_given_by_commas_or_as_a_list(choice):
    assert [solver.name for solver in load_solvers(choice)] == ["highs", "scip"]


def test_an_empty_list_of_solvers_is_refused():
    with pytest.raises(UsageError, match="at least one"):
        load_solvers([])
