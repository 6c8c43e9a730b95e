import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pysat.formula import CNF
from pysat.solvers import Minisat22

from paceline.errors import SolutionError, UsageError
from paceline.problems.families import FAMILIES
from paceline.problems.sat import Cnf

clause_lists = st.lists(st.lists(st.integers(-4, 4).filter(bool), max_size=4), max_size=4)


@given(clause_lists, st.lists(st.booleans(), min_size=4, max_size=4))
def test_the_check_names_the_first_clause_without_a_true_literal(clauses, truth):
    cnf = Cnf.from_clauses([*clauses, [4, -4]])
    holds = [any(truth[abs(n) - 1] == (n > 0) for n in clause) for clause in clauses]
    if all(holds):
        assert cnf.check(truth, 0).parts == ("clauses",)
    else:
        with pytest.raises(SolutionError, match=f"clause {holds.index(False) + 1} "):
            cnf.check(truth, 0)


@pytest.mark.parametrize("solution", [None, [True], [1, -2], [np.nan, np.nan]])
def test_what_is_no_assignment_does_not_check(solution):
    with pytest.raises(SolutionError, match="each of the 2 variables"):
        Cnf.from_clauses([[1, 2]]).check(solution, 0)


def test_a_solution_file_reads_back(tmp_path):
    cnf, truth = Cnf.from_clauses([[45]]), np.arange(45) % 3 == 0
    path = cnf.write_solution(truth, tmp_path / "a.b")
    assert path.read_text().startswith("s SATISFIABLE\nv 1 -2 -3 4 ")
    assert cnf.values(cnf.read_solution(path)) == {str(n + 1): n % 3 == 0 for n in range(45)}


@pytest.mark.parametrize("text", ["s UNSATISFIABLE", "v 1 2", "v 1 -1 0", "v 3 0", "v x 0"])
def test_a_faulty_solution_file_is_refused(tmp_path, text):
    (tmp_path / "a.sol").write_text(text)
    with pytest.raises(UsageError, match=r"a\.sol"):
        Cnf.from_clauses([[1, 2]]).read_solution(tmp_path / "a.sol")


def random_formula(variables):
    rng, count = np.random.default_rng(0), 12 * variables
    literals = rng.integers(1, variables + 1, count) * rng.choice([-1, 1], count)
    return Cnf(variables, literals.astype(np.int32), np.arange(0, count + 1, 3))


def test_features_other_than_sizes_do_not_depend_on_the_size():
    small, large = random_formula(500).features(), random_formula(50_000).features()
    shapes = {name: value for name, value in small.items() if not name.startswith("log_")}
    assert {name: large[name] for name in shapes} == pytest.approx(shapes, abs=0.05)


@given(clause_lists)
def test_features_other_than_sizes_lie_between_0_and_1(clauses):
    features = Cnf.from_clauses(clauses).features()
    assert all(0 <= value <= 1 for name, value in features.items() if not name.startswith("log_"))


@pytest.mark.parametrize(
    ("family", "size", "is_satisfiable"),
    [
        ("pigeonhole", 7, False),
        ("parity", 9, False),
        ("miter", 7, False),
        ("factoring", 7, True),
        ("quasigroup", 9, True),
    ],
)
def test_a_family_has_the_answer_that_it_is_built_for(family, size, is_satisfiable):
    for rng in np.random.default_rng(0).spawn(5):
        text = FAMILIES[family].make(rng, **dict.fromkeys(FAMILIES[family].sizes, size))
        clauses = CNF(from_string=text.decode()).clauses
        assert Minisat22(bootstrap_with=clauses).solve() is is_satisfiable
        assert is_satisfiable or family == "pigeonhole" or Minisat22(clauses[:-1]).solve()
