import pytest
from hypothesis import given
from hypothesis import strategies as st

from paceline.errors import InstanceError
from paceline.problems.mip import MipReader, VariableType
from paceline.records import Sense
from tests.problems.mip.samples import MPS, contents, sample

FIXED = """\
NAME          sample
OBJSENSE
    MAX
ROWS
 N  obj
 L  my room
COLUMNS
* a comment
    MARKER                 'MARKER'                 'INTORG'
    x 1       obj                  1   my room              1
    MARKER    'MARKER'                 'INTEND'
    y         obj       2.00000000000000000
    y         my room              1
RHS
    rhs 1     my room            4.5   obj                -10
RANGES
              my room              2
BOUNDS
 UP           x 1                  9
 UI           y                    3
ENDATA
"""


@pytest.mark.parametrize(
    ("head", "tail"),
    [
        ("NAME a\nOBJSENSE MAXIMIZE\n", ""),
        ("NAME a\n objsense Maximize\n", ""),
        ("OBJSENSE MAX\nNAME a\n", ""),
        ("NAME a\nOBJSENS\n* profit\n MAX\n", ""),
        ("*SENSE:Maximize\nNAME a\n", ""),
        ("NAME a\n", "OBJSENSE MAXIMIZE\n"),
    ],
)
def test_every_way_of_saying_maximise_is_heard(read, head, tail):
    text = head + MPS[MPS.index("ROWS") :].replace("ENDATA", f"{tail}ENDATA")
    assert contents(read("a.mps", text)) == contents(sample())


def test_objsense_overrules_the_comment_of_pulp(read):
    assert read("a.mps", "*SENSE:Maximize\n" + MPS.replace("MAX", "MIN")).sense is Sense.MIN


def test_a_comment_or_a_right_hand_side_without_a_name_lacks_no_value(read):
    text = MPS.replace(" rhs room", "* the limit of\n* limit of room\n room")
    assert contents(read("a.mps", text.replace(" y obj", "* y uses room\n y obj"))) == contents(
        sample()
    )


def test_a_row_whose_name_is_a_number_lacks_no_value(read):
    text = MPS.replace("room", "1").replace("4.5 obj -10", "1")
    assert read("a.mps", text).row_upper.tolist() == [1]


@pytest.mark.parametrize(
    ("old", "new", "types"),
    [
        ("UP b y", "SC b y", ["INTEGER", "SEMI_CONTINUOUS"]),
        ("UP b x", "SC b x", ["SEMI_INTEGER", "CONTINUOUS"]),
        ("UP b", "SC", ["SEMI_INTEGER", "SEMI_CONTINUOUS"]),
        ("UP b y 3", "LI b y 1\n SC b y 3", ["INTEGER", "SEMI_INTEGER"]),
        ("UP b y 3", "SC b y 3\n LI b y 1", ["INTEGER", "SEMI_INTEGER"]),
    ],
)
def test_an_integer_with_a_semi_continuous_bound_is_semi_integer(read, old, new, types):
    mip = read("a.mps", MPS.replace(old, new))
    assert [VariableType(code).name for code in mip.integrality] == types


def test_every_type_of_variable_reads_back_as_cplex_writes_it(tmp_path):
    model = pytest.importorskip("cplex").Cplex()
    model.variables.add([1] * 5, [2, 2, 0, -3, 0], [5, 6, 1, 7, 8], "NSBIC", list("abcdf"))
    model.linear_constraints.add([[range(5), [1] * 5]], "R", [7], [2], ["r"])
    model.write(str(tmp_path / "a.mps"))
    assert contents(MipReader().read(tmp_path / "a.mps")) == contents(MipReader().convert(model))


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_names_with_spaces_cost_a_model_none_of_its_parts(read, end):
    numbers = [[1, 2], [0, 0], [9, 3], [1, 1], [2.5], [4.5], [[1, 1]]]
    mip = read("a.mps", FIXED.replace("\n", end))
    assert contents(mip) == (Sense.MAX, 10, numbers, ["x 1", "y"], ["my room"])


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("my room              1\n    MARKER", "my room\n    MARKER", ":10: .* 'my room' is miss"),
        ("obj                -10", "obj", ":15: the value for row 'obj' is missing"),
        ("x 1                  9", "x 1", 'No bound given for UP row "x 1"'),
        ("4.5", "4,5", "4,5"),
        ("my room              2", "my roon              2", '"my roon" .* not defined'),
        (" L  my room", " L my room", "outside the fixed columns"),
    ],
)
def test_names_with_spaces_hide_no_fault(read, old, new, complaint):
    with pytest.raises(InstanceError, match=complaint):
        read("a.mps", FIXED.replace(old, new))


@given(st.integers(0, len(FIXED)), st.integers(0, 9), st.text(" \n1xN*'", max_size=4))
def test_a_damaged_fixed_file_gives_a_model_or_an_error_that_names_it(read, start, cut, added):
    try:
        mip = read("damaged.mps", FIXED[:start] + added + FIXED[start + cut :])
    except InstanceError as error:
        assert "damaged.mps" in str(error)
    else:
        assert len(mip.row_start) == mip.rows + 1
