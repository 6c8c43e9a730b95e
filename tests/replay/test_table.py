import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paceline.errors import UsageError
from paceline.replay import read_table

CLEAN = "instance,default,fast\na,1.5,0.25\nb,2,10\n"


def save(folder, text, name="times.csv"):
    (folder / name).write_bytes(text.encode())
    return folder / name


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "\n" + CLEAN.replace("\n", ",\n\n,,,\n"),
        '"","default","fast"\n"a","1.5","2.5e-1"\n"b","2","10"',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    table = read_table(save(tmp_path, text, "Mes durées.CSV"))
    assert (table.instances, table.columns) == (["a", "b"], ["default", "fast"])
    assert table.seconds.tolist() == [[1.5, 0.25], [2, 10]]


def test_a_compressed_table_is_read(tmp_path):
    (tmp_path / "times.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    assert read_table(tmp_path / "times.csv.gz").seconds.sum() == 13.75


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no data"),
        ("instance,a\n", "no data"),
        ("Our runtimes\n" + CLEAN, "times.csv:1: one heading only"),
        (CLEAN + "c,1\n", "times.csv:4: 2 cells, but the header on line 1 has 3"),
        (CLEAN + "c,1,2,3\n", "times.csv:4: 4 cells"),
        (CLEAN + "c,1,\n", "times.csv:4: column 'fast' holds ''"),
        (CLEAN + "c,-1,1\n", "column 'default' holds '-1'"),
        (CLEAN + "c,1,NaN\n", "holds 'NaN'"),
        (CLEAN + "c,1,slow\n", "holds 'slow'"),
        (CLEAN + 'c,1,"1,200"\n', "holds '1,200'"),
        ("instance;a;b\nx;1.5;1,200\n", "holds '1,200'"),
        (CLEAN + "Total,3.5,10.25\n", "times.csv:4: 'Total' looks like a summary"),
        ("instance,a,a\nx,1,2\n", "2 columns are called 'a'"),
        ("instance,,a\nx,1,2\n", "column 2 has no heading"),
        ("default,fast\n1,2\n", "put instance names"),
        ("slow,fast\n1.5,2\n", "put instance names"),
        ("a,1.5,2\nb,3,4\n", "put a header line"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        read_table(save(tmp_path, text))


def test_configs_and_features_are_matched_by_name_and_may_have_gaps(tmp_path):
    configs = save(tmp_path, "config,cuts,rate\nfast,off,\ndefault,on,0.5\n", "configs.csv")
    features = save(tmp_path, "instance,rows,density\nb,,NA\nother,1,1\na,3,inf\n", "features.csv")
    table = read_table(save(tmp_path, CLEAN), configs, features)
    assert table.configs == [{"cuts": "on", "rate": 0.5}, {"cuts": "off"}]
    assert table.features == [{"rows": 3}, {}]


def test_a_parameter_that_r_writes_as_na_is_inactive(tmp_path):
    configs = save(tmp_path, '"","depth"\n"default",10\n"fast",NA\n', "configs.csv")
    assert read_table(save(tmp_path, CLEAN), configs).configs == [{"depth": 10}, {}]


def test_a_name_matches_however_its_accents_are_encoded(tmp_path):
    times = save(tmp_path, "instance,default\ncafe\u0301,1\n")
    features = save(tmp_path, "instance,rows\ncaf\u00e9,3\n", "features.csv")
    assert read_table(times, features=features).features == [{"rows": 3}]


@pytest.mark.parametrize(
    ("role", "text", "message"),
    [
        ("configs", "config,x\ndefault,1\n", "no row for the column 'fast'"),
        ("configs", "config,x\ndefault,1\nfast,1.0\n", "'fast' has the same values as 'default'"),
        ("features", "instance,x\na,1\n", "no row for the instance 'b'"),
        ("features", "instance,x\na,1\nb,many\n", "side.csv:3: column 'x' holds 'many'"),
        ("features", "instance,x\na,1\nb,2\na,3\n", "side.csv:4: 'a' has other values on line 2"),
    ],
)
def test_a_side_file_that_does_not_fit_the_table_is_refused(tmp_path, role, text, message):
    with pytest.raises(UsageError, match=message):
        read_table(save(tmp_path, CLEAN), **{role: save(tmp_path, text, "side.csv")})


@given(st.lists(st.tuples(*[st.floats(0, 1e9)] * 2), min_size=1), st.sampled_from(",;\t"))
def test_times_survive_writing_and_reading(tmp_path_factory, rows, delimiter):
    lines = [("instance", "x", "y"), *(("i", *map(repr, row)) for row in rows)]
    path = save(tmp_path_factory.getbasetemp(), "\n".join(map(delimiter.join, lines)))
    assert read_table(path).seconds.tolist() == [list(row) for row in rows]
