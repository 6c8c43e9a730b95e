import gzip
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paceline.errors import InstanceError
from paceline.problems.sat import Cnf, CnfReader, as_dimacs

CLEAN = b"c example\np cnf 3 2\n1 -3 0\n2 3 -1 0\n"
literals = st.integers(-30, 30).filter(bool)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formulas")

    def clauses_of(content, name="f.cnf"):
        (folder / name).write_bytes(content)
        cnf = CnfReader().read(folder / name)
        return [part.tolist() for part in np.split(cnf.literals, cnf.clause_start[1:])][:-1]

    return clauses_of


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN + b"%\n0\n\n",
        CLEAN.rstrip(),
        CLEAN.upper(),
        b"\xef\xbb\xbf" + CLEAN.replace(b"\n", b"\r\n\r\n"),
        CLEAN.replace(b"\n", b"\r").replace(b" ", b" \t"),
        b"c caf\xe9\n p cnf 3 2 \n1\n-3 0 2\n  c 50% of 7 - x\n3 -1 0\nc end",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, content):
    assert read(content) == [[1, -3], [2, 3, -1]]


def test_a_compressed_file_is_read_and_a_cut_one_refused(read):
    assert read(gzip.compress(CLEAN), "é f.CNF.gz") == read(CLEAN)
    with pytest.raises(InstanceError, match=r"f\.cnf\.gz"):
        read(gzip.compress(CLEAN)[:-9], "f.cnf.gz")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "1: not DIMACS"),
        (b"c weighted\np wcnf 3 2 9\n", "2: not DIMACS"),
        (b"p cnf 999999999999 1\n1 0", "1: more than the limit"),
        (CLEAN[:-3], "4: ends inside a clause"),
        (CLEAN[:-9], "3: ends too soon, after 1 of 2"),
        (CLEAN + b"\n1 0\n", "6: more clauses"),
        (CLEAN + b"%\n1 0\n", "5: expected a literal, found '%'"),
        (CLEAN.replace(b"-3", b"-4"), "3: a literal is beyond"),
        (CLEAN.replace(b"-3", b"-" + b"9" * 30), "3: a literal is beyond"),
        (CLEAN.replace(b"-3", b"4294967297"), "3: a literal is beyond"),
        (CLEAN.replace(b"3 -1", b"3-1"), "4: expected a literal, found '3-1'"),
        (CLEAN.replace(b"-1", b"- 1"), "4: expected a literal, found '-'"),
        (CLEAN.replace(b"-1", b"1.0"), "4: expected a literal"),
    ],
)
def test_a_faulty_file_is_refused_with_its_line(read, content, message):
    with pytest.raises(InstanceError, match=f"f.cnf:{message}"):
        read(content)


@given(st.lists(st.lists(literals, max_size=5), max_size=10))
def test_what_is_written_reads_back(read, clauses):
    assert read(as_dimacs(Cnf.from_clauses(clauses)).encode()) == clauses


@given(st.integers(20, len(CLEAN)), st.text("-012 \nx", max_size=3))
def test_a_damaged_file_is_refused_or_read_as_it_stands(read, place, noise):
    content = CLEAN[:place] + noise.encode() + CLEAN[place:]
    with suppress(InstanceError):
        numbers = [number for clause in read(content) for number in (*clause, 0)]
        assert numbers == [int(word) for word in content[20:].split()]


def test_clauses_are_taken_from_memory_and_other_objects_refused():
    assert CnfReader().convert([[1, -5], [2]]).variables == 5
    for model in [[1, 0]], [[1.5]], [1, 2], {}:
        with pytest.raises(InstanceError, match="list of clauses"):
            CnfReader().convert(model)
