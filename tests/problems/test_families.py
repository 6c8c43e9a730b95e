from itertools import permutations

import numpy as np
import pytest

from paceline.cli import main
from paceline.problems.families import FAMILIES, generate
from paceline.problems.mip import MipReader
from paceline.records import Status
from tests.problems.mip.samples import matrix_of
from tests.solvers.highs_runs import solve

MIPS = [name for name, family in FAMILIES.items() if family.kind == "mip"]


def read(folder, name, seed=0, **sizes):
    path = folder / f"instance{FAMILIES[name].suffix}"
    path.write_bytes(FAMILIES[name].make(np.random.default_rng(seed), **sizes))
    return MipReader().read(path)


def count_in(path, size):
    return int(dict(line.split() for line in path.read_text().splitlines()[:2])[size])


@pytest.mark.parametrize("name", FAMILIES)
def test_the_seed_alone_decides_an_instance(name):
    first, again, other = (FAMILIES[name].make(np.random.default_rng(seed)) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("name", MIPS)
@pytest.mark.parametrize("size", [1, 4])
def test_a_mip_family_has_an_optimum_even_at_the_smallest_sizes(tmp_path, name, size):
    mip = read(tmp_path, name, **dict.fromkeys(FAMILIES[name].sizes, size))
    claim = solve(mip)
    assert claim.status is Status.OPTIMAL
    assert "integrality" in mip.check(claim.solution, 1e-6).parts


@pytest.mark.parametrize("name", MIPS)
def test_the_largest_default_sizes_fit_the_free_edition_of_cplex(tmp_path, name):
    mip = read(tmp_path, name, **{k: round(1.2 * mean) for k, mean in FAMILIES[name].sizes.items()})
    assert max(mip.rows, mip.columns) <= 1000


@pytest.mark.parametrize("name", ["regions", "arbitrary"])
def test_no_bid_dominates_another_and_no_dummy_good_is_alone(tmp_path, name):
    mip = read(tmp_path, name, goods=16, bids=100)
    matrix = matrix_of(mip)
    assert 100 <= mip.columns <= 105
    for one, other in permutations(range(mip.columns), 2):
        assert mip.cost[one] < mip.cost[other] or (matrix[:, one] > matrix[:, other]).any()
    assert set(matrix[16:].sum(axis=1)) <= {2, 3, 4, 5, 6}


def test_each_order_holds_the_same_instances_and_the_names_sort_in_it(tmp_path):
    sizes = {"goods": 30, "bids": 20}
    shuffled = generate("regions", 12, tmp_path / "random", sizes=sizes)
    ordered = generate("regions", 12, tmp_path / "goods", sizes=sizes, order="goods")
    assert {path.read_text() for path in shuffled} == {path.read_text() for path in ordered}
    assert ordered == sorted(ordered)
    goods = [count_in(path, "goods") for path in ordered]
    assert goods == sorted(goods) != [count_in(path, "goods") for path in shuffled]


def test_the_command_takes_each_size_as_an_option(tmp_path):
    call = f"generate arbitrary --count 2 --goods 9 --bids 5 --spread 0 --out {tmp_path / 'new'}"
    assert main(call.split()) == 0
    assert [count_in(path, "goods") for path in (tmp_path / "new").iterdir()] == [9, 9]


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        ("region", "choose from regions, arbitrary"),
        ("regions --items 3", "choose from goods, bids"),
        ("regions --order items", "choose from random, goods, bids"),
        ("regions --goods 0", "at least 1"),
        ("regions --count 0", "at least 1"),
        ("regions --spread 2", "between 0 and"),
        ("regions --goods 1 --bids 9", "too few"),
        ("factoring --bits 70", "at most 48 bits"),
    ],
)
def test_a_wrong_call_says_what_is_allowed(tmp_path, capsys, call, complaint):
    assert main(["generate", *call.split(), "--out", str(tmp_path)]) == 2
    assert complaint in capsys.readouterr().err
