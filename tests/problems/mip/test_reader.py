import bz2
import gzip
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paceline.errors import InstanceError
from paceline.problems.mip import MipReader
from paceline.problems.mip.cats import format_auction
from paceline.records import Sense
from tests.problems.mip.samples import CATS, LP, MPS, contents, matrix_of, sample

TEXTS = {".lp": LP, ".mps": MPS, ".cats": CATS}


@pytest.mark.parametrize("suffix", [".lp", ".mps"])
def test_a_file_gives_its_sense_constant_bounds_and_names(read, suffix):
    assert contents(read(f"a{suffix}", TEXTS[suffix])) == contents(sample())


@pytest.mark.parametrize("suffix", TEXTS)
@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a{}", lambda text: text.replace("\n", "\r\n")),
        ("a{}", lambda text: text.replace("\n", "\r")),
        ("a{}", lambda text: "\ufeff" + text),
        ("a{}", lambda text: "\n" + text.replace("\n", " \n\n")),
        ("a{}", str.rstrip),
        ("a{}.gz", lambda text: gzip.compress(text.encode())),
        ("a{}.bz2", lambda text: bz2.compress(text.encode())),
        ("a{}.xz", lambda text: lzma.compress(text.encode())),
    ],
)
@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, suffix, name, save, case):
    clean = read(f"clean{suffix}", TEXTS[suffix])
    assert contents(read(case(name.format(suffix)), save(TEXTS[suffix]))) == contents(clean)


@pytest.mark.parametrize("suffix", TEXTS)
@pytest.mark.parametrize(
    "content", [b"", b" \n", b"Dear all,\nhello\n", b"\x89PNG\r\n\x1a\n\0\0", LP.encode("utf-16")]
)
def test_an_empty_or_foreign_file_is_an_error_that_names_it(read, suffix, content):
    with pytest.raises(InstanceError, match=rf"bad\{suffix}"):
        read(f"bad{suffix}", content)


@pytest.mark.parametrize("suffix", TEXTS)
def test_a_file_that_is_cut_short_anywhere_is_an_error(read, suffix):
    text = TEXTS[suffix].rstrip()
    for length in range(len(text)):
        with pytest.raises(InstanceError, match="cut"):
            read(f"cut{suffix}", text[:length])
    with pytest.raises(InstanceError, match="cut"):
        read(f"cut{suffix}.gz", gzip.compress(text.encode())[:-9])


@pytest.mark.parametrize("suffix", TEXTS)
def test_a_missing_file_or_a_folder_is_an_error(tmp_path, suffix):
    with pytest.raises(InstanceError, match="No such file"):
        MipReader().read(tmp_path / f"a{suffix}")
    (tmp_path / f"a{suffix}").mkdir()
    with pytest.raises(InstanceError, match="directory"):
        MipReader().read(tmp_path / f"a{suffix}")


@pytest.mark.parametrize(
    ("suffix", "old", "new", "complaint"),
    [
        (".lp", "End", "SOS\n s: S1:: x:1 y:2\nEnd", ":10: the model has SOS"),
        (".lp", "x + y <=", "x = 1 -> y <=", ":4: indicator constraints"),
        (".lp", "x + y <=", "x + [ y ^ 2 ] <=", ":4: quadratic constraints"),
        (".lp", "+ 10", "+ [ y ^ 2 ] / 2", "quadratic objective"),
        (".lp", "Bounds", "Lazy Constraints\n x <= 1\nBounds", ":5: the model has lazy"),
        (".lp", "End", "General Constraints\n g: x = ABS ( y )\nEnd", "general constraints"),
        (".lp", "Maximize", "Maximize multi-objectives", ":1: the model has several objectives"),
        (".lp", "x + y <=", "x + y + 1 <=", ":4: a constant on the left-hand side"),
        (".lp", "y <= 3", "y <= 2,5", ":7: "),
        (".mps", "ENDATA", "SOS\n S1 SOS s 1\n x 1\n y 2\nENDATA", ":17: the model has SOS"),
        (".mps", "ENDATA", "INDICATORS\n IF room x 1\nENDATA", "indicator constraints"),
        (".mps", "ENDATA", "QCMATRIX room\n x x 1\nENDATA", "quadratic constraints"),
        (".mps", "ENDATA", "QUADOBJ\n x x 1\nENDATA", "quadratic objective"),
        (".mps", "ENDATA", "ENDATA\nNAME q\nQUADOBJ\n x x 1\nENDATA", "quadratic objective"),
        (".mps", "COLUMNS", "LAZYCONS\n L late\nCOLUMNS", "lazy constraints"),
        (".mps", "ROWS", "OBJNAME\n other\nROWS", "OBJNAME"),
        (".mps", "2 room", "2 roon", '"roon" in COLUMNS section is not defined'),
        (".mps", "RHS\n", " x room 2\nRHS\n", 'same name "x"'),
        (".mps", "y 3", "y 3\n UP b y 2", "duplicate upper bound"),
        (".mps", "y 3", "y -3", "'y' has a negative upper bound"),
        (".mps", "4.5", "4,5", "4,5"),
        (".mps", "2 room 1", "2 room", ":11: the value for row 'room' is missing"),
        (".mps", "obj -10", "obj", ":13: the value for row 'obj' is missing"),
        (".mps", "rhs room 4.5 obj -10", "room 4.5 obj", ":13: the value for row 'obj'"),
        (".mps", "rhs room 4.5 obj -10", "rhs sample room 4.5 obj", ":13: the value for row 'obj'"),
        (".mps", "RHS\n", "BOUNDS\nRHS\n rhs room 1 obj\n*", ":14: the value for row 'obj'"),
        (".mps", " y ", " Name ", ":11: no column or set may be called NAME"),
        (".mps", " y ", " objsense ", ":11: expected MAX or MIN"),
        (".mps", " MAX", " -1", ":2: expected MAX or MIN"),
        (".mps", " y obj", " minimum\n y obj", ":11: the line has a name and no value"),
        (".mps", "RHS\n", "RANGES\n r room 2\nRHS\n", ":14: RHS must come before RANGES"),
        (".mps", "RHS\n", " z r 1\nRHS\n", 'the line "z r 1" names no known row'),
        (".cats", "5.5", "5,5", ":6: expected a bid"),
        (".cats", "5.5", "nan", ":6: the price is nan"),
        (".cats", "0\t1\t#", "0\t3\t#", ":6: the bid names a good outside 0 to 2"),
        (".cats", "2\t4", "1\t4", ":8: there is already a bid 1"),
    ],
)
def test_what_would_be_dropped_or_misread_is_refused_by_name(read, suffix, old, new, complaint):
    with pytest.raises(InstanceError, match=complaint):
        read(f"a{suffix}", TEXTS[suffix].replace(old, new))


@pytest.mark.parametrize(
    ("name", "old", "new", "line"),
    [
        ("st", "", "", 7),
        ("S.T.", "y <= 3", "y<=3", 7),
        ("st", "Bounds", " y - x >= 1\nBounds", 5),
        ("gen", "y <= 3", "y free", 7),
        ("bin", "y <= 3\nGeneral\n", "0 <= y <= 3\nGeneral\n y\n", 9),
    ],
)
def test_a_variable_that_would_be_read_as_a_heading_is_refused(read, name, old, new, line):
    with pytest.raises(InstanceError, match=f":{line}: '{name}' starts a line"):
        read("a.lp", LP.replace(old, new).replace(" y", f" {name}"))


def test_a_bound_on_an_unused_variable_named_st_does_not_become_a_row(read):
    with pytest.raises(InstanceError, match=":7: 'st' starts a line"):
        read("a.lp", LP.replace("y <= 3", "st >= 3"))


@pytest.mark.parametrize("name", ["st", "gen", "bound"])
def test_a_keyword_is_a_name_where_it_starts_no_line(read, name):
    text = LP.replace("y <= 3", "0 <= y <= 3").replace("Subject To", "st").replace("room", name)
    assert read("a.lp", text.replace(" y", f" {name}")).upper.tolist() == [9, 3]


def test_names_with_subscripts_are_kept(read):
    assert list(read("a.lp", LP.replace(" y", " y[1,a]")).column_names) == ["x", "y[1,a]"]


@pytest.mark.parametrize("bound", ["x <= 9", "x free", "x >= -1", "x <= 1e30"])
@pytest.mark.parametrize("heading", ["Binaries\n", "bin \\ not y\n", "BINARY"])
def test_a_wider_bound_leaves_a_binary_binary(read, bound, heading):
    text = LP.replace("x <= 9", bound).replace("General\n x", f"{heading} x\nGenerals\n y")
    mip = read("a.lp", text)
    assert (mip.lower.tolist(), mip.upper.tolist()) == ([0, 0], [1, 3])


def test_an_lp_file_as_cats_writes_it_reads_even_with_a_good_that_nobody_wants(read):
    text = "max\n\n5.5x0 + 0x1 + 1e+06x2 \n\nst\n\nx0 + x1  <= 1\n\n <= 1\n\nx2  <= 1\n\n"
    mip = read("a.lp", text + "integer\n\nx0 x1 x2 \n\nend\n")
    assert mip.cost.tolist() == [5.5, 0, 1e6]
    assert matrix_of(mip).tolist() == [[1, 1, 0], [0, 0, 0], [0, 0, 1]]
    assert mip.is_integer.all()


@given(st.lists(st.tuples(st.integers(1, 9999), st.sets(st.integers(0, 7), min_size=1))))
def test_an_auction_gives_each_good_to_at_most_one_of_its_bids(read, bids):
    mip = read("a.cats", format_auction(6, 2, bids))
    assert mip.sense is Sense.MAX
    assert mip.cost.tolist() == [price for price, _ in bids]
    assert (mip.row_upper == 1).all()
    for column, (_, goods) in zip(matrix_of(mip).T, bids, strict=True):
        wanted = {name for name, entry in zip(mip.row_names, column, strict=True) if entry}
        assert wanted == {f"good{good}" for good in goods}


@given(st.sampled_from(list(TEXTS)), st.integers(0, 200), st.integers(0, 9), st.binary(max_size=4))
def test_a_damaged_file_gives_a_model_or_an_error_that_names_it(read, suffix, start, cut, added):
    content = TEXTS[suffix].encode()
    try:
        mip = read(f"damaged{suffix}", content[:start] + added + content[start + cut :])
    except InstanceError as error:
        assert f"damaged{suffix}" in str(error)
    else:
        assert len(mip.row_start) == mip.rows + 1


def test_every_public_model_reads(public_data):
    paths = [*(public_data / "mip").iterdir(), *(public_data / "cats").glob("*.txt")]
    models = [MipReader().read(path) for path in paths if path.name != "known.tsv"]
    assert len(models) > 20
    assert all(mip.rows and mip.columns for mip in models)
