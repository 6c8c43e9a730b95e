import csv
import gzip
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paceline.answer import answer_of
from paceline.errors import InstanceError, SolutionError, UsageError
from paceline.problems.families import FAMILIES
from paceline.problems.landscape.flowshop import TOTAL_COMPLETION_TIME
from paceline.problems.landscape.reader import LandscapeReader
from paceline.records import Claim, Status
from paceline.scoreboard import Verdict
from tests.problems.landscape.makers import make

QAP = "3\n\n0 1 2\n1 0 3\n2 3 0\n\n0 5 6\n7 0 8\n9 1 0\n"
JOB_PER_LINE = "3 2\n0 3 1 2\n0 1 1 4\n0 2 1 2\n"
CAPTION = "number of jobs, number of machines, initial seed, upper bound and lower bound :\n"
TAILLARD = f"{CAPTION} 3 2 873654221 9 9\nprocessing times :\n 3 1 2\n 2 4 2\n"
HEAD = "NAME: t\nTYPE: TSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EUC_2D\n"
TSP = f"{HEAD}NODE_COORD_SECTION\n1 0 0\n2 3.0 0\n3 3e0 4\nEOF\n"
SAMPLES = [
    ("a.dat", QAP, 69),
    ("a.txt", JOB_PER_LINE, 11),
    ("a.txt", TAILLARD, 11),
    ("a.tsp", TSP, 12),
]


def parse(name, text, **settings):
    return LandscapeReader(**settings).parse(Path(name), text)


def in_order(landscape):
    return landscape.check(np.arange(landscape.size)).objective


def known(folder):
    with (folder / "known.tsv").open() as file:
        return {row["name"]: float(row["value"]) for row in csv.DictReader(file, delimiter="\t")}


@pytest.mark.parametrize(("name", "text", "objective"), SAMPLES)
def test_a_file_as_windows_saves_it_reads_as_a_clean_one(tmp_path, name, text, objective):
    path = tmp_path / f"d\u00e9j\u00e0 {name.upper()}.gz"
    saved = "\ufeff" + text.swapcase().replace(" ", "\t").replace("\n", " \r\n\r\n")
    path.write_bytes(gzip.compress(saved.encode()))
    assert in_order(LandscapeReader().read(path)) == in_order(parse(name, text)) == objective


def test_total_completion_time_adds_up_when_each_job_leaves():
    checked = parse("a.txt", JOB_PER_LINE, criterion=TOTAL_COMPLETION_TIME).check([0, 1, 2])
    assert (checked.objective, checked.parts) == (
        5 + 9 + 11,
        ("permutation", TOTAL_COMPLETION_TIME),
    )


def test_the_check_says_which_of_a_files_instances_it_was():
    text = TAILLARD + TAILLARD.replace("2 4 2", "2 4 9")
    checked = parse("a.txt", text, instance=2).check([0, 1, 2])
    assert (checked.objective, checked.parts[1]) == (18, "makespan of instance 2 of 2")
    with pytest.raises(InstanceError, match="has no instance 3; it holds 2"):
        parse("a.txt", text, instance=3)


def test_the_answer_says_that_a_file_holds_further_instances():
    def note(text):
        return answer_of(
            "a", 1.0, parse("a.txt", text), Verdict(Claim(Status.TIMEOUT)), [], None
        ).note

    assert note(TAILLARD) is None
    assert "1 of 10 in the file; --set instance=N" in note(TAILLARD * 10)


def test_machines_may_be_counted_from_one():
    assert in_order(parse("a.txt", "3 2\n1 3 2 2\n1 1 2 4\n1 2 2 2\n")) == 11


@pytest.mark.parametrize(
    ("layout", "weights"),
    [
        ("FULL_MATRIX", "0 1 2 3 1 0 4 5 2 4 0 6 3 5 6 0"),
        *((name, "1 2 3 4 5 6") for name in ("UPPER_ROW", "LOWER_COL")),
        *((name, "1 2 4 3 5 6") for name in ("LOWER_ROW", "UPPER_COL")),
        *((name, "0 1 2 3 0 4 5 0 6 0") for name in ("UPPER_DIAG_ROW", "LOWER_DIAG_COL")),
        *((name, "0 1 0 2 4 0 3 5 6 0") for name in ("LOWER_DIAG_ROW", "UPPER_DIAG_COL")),
    ],
)
def test_every_layout_of_weights_gives_the_same_matrix(layout, weights):
    head = f"DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {layout}\n"
    tsp = parse("a.tsp", f"{head}EDGE_WEIGHT_SECTION\n{weights}\n")
    assert tsp.table.tolist() == [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]


@pytest.mark.parametrize(
    ("metric", "point", "distance"),
    [
        ("EUC_2D", "1.5 2", 3),  # a half rounds up
        ("EUC_3D", "2 3 6", 7),
        ("CEIL_2D", "1 1", 2),
        ("MAN_2D", "3 -4", 7),
        ("MAX_2D", "3 -4", 4),
        ("ATT", "30 40", 16),
        ("GEO", "0 0.30", 56),  # thirty minutes of arc
    ],
)
def test_distances_follow_tsplibs_definitions(metric, point, distance):
    origin = "0 " * len(point.split())
    text = f"DIMENSION: 2\nEDGE_WEIGHT_TYPE: {metric}\nNODE_COORD_SECTION\n2 {point}\n1 {origin}"
    assert in_order(parse("a.tsp", text)) == 2 * distance


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.dat", "", "a.dat:1: the size ends after 0 of 1"),
        ("a.dat", QAP[:-6], "a.dat:8: the second matrix ends after 6 of 9"),
        ("a.dat", QAP + "4\n", "a.dat:10: '4' is more than the stated size"),
        ("a.dat", QAP.replace("7", "x"), "a.dat:8: 'x' in the second matrix is not a number"),
        ("a.dat", QAP.replace("7", "7.5"), "a.dat:8: '7.5' in the second matrix is not whole"),
        ("a.dat", QAP.replace("7", "1e12"), "a.dat:8: '1e12' .* past the limit"),
        ("a.dat", "1 500000000 500000000", "costs could pass the limit"),
        ("a.dat", "99999999\n", "a.dat:1: '99999999' as the size is outside 1 to 2,000"),
        ("a.txt", JOB_PER_LINE.replace("0 1 1 4", "1 1 0 4"), "a.txt:3: '1' is out of turn"),
        ("a.txt", TAILLARD.replace("2 4", "2 -4"), "a.txt:5: '-4' in the table of times is negat"),
        ("a.tsp", TSP.replace("EOF", "FIXED_EDGES_SECTION\n1 2\n-1"), ":9: FIXED_EDGES_SECTION is"),
        ("a.tsp", TSP.replace("EUC_2D", "XRAY1"), ":4: EDGE_WEIGHT_TYPE 'XRAY1' is not supported"),
        ("a.tsp", TSP.replace(": TSP", ": CVRP"), "a.tsp:2: TYPE 'CVRP' is not supported"),
        ("a.tsp", TSP.replace("3 3e0", "2 3e0"), "a.tsp:8: '2' is not a new city number"),
        (
            "a.tsp",
            TSP.replace("3.0", "nan"),
            "a.tsp:7: 'nan' in the list of cities is not a number",
        ),
        ("a.tsp", TSP.replace("N: 3", "N: 2"), "a.tsp:8: '3' is more than the stated size"),
        ("a.tsp", TSP.replace("N: 3", "N: 85900"), "outside 1 to 5,000"),
        ("a.tsp", HEAD + TSP, "a.tsp:5: NAME is given twice"),
        ("a.tsp", HEAD, "has no NODE_COORD_SECTION"),
        ("a.mps", QAP, "does not tell its format"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(name, text, message):
    with pytest.raises(InstanceError, match=message):
        parse(name, text)


@pytest.mark.parametrize(("name", "text", "_"), SAMPLES)
@given(cut=st.integers(0, 150), width=st.integers(0, 5), junk=st.text("0129-.e: \nA_", max_size=4))
def test_a_damaged_file_is_read_or_refused_and_never_crashes(name, text, _, cut, width, junk):
    cut %= len(text)
    with suppress(InstanceError):
        assert np.isfinite(in_order(parse(name, text[:cut] + junk + text[cut + width :])))


@pytest.mark.parametrize("solution", [[0, 1, 1], [0, 1], [1, 2, 3], [0, 1, -1], [0.0, 1, 2], None])
def test_what_is_no_permutation_does_not_check(solution):
    with pytest.raises(SolutionError):
        parse("a.tsp", TSP).check(solution)


@pytest.mark.parametrize("kind", ["asymmetric QAP", "makespan", "TSP"])
def test_a_written_solution_reads_back(tmp_path, kind):
    landscape = make(kind, 9)
    solution = landscape.random_solution(np.random.default_rng(1))
    path = landscape.write_solution(solution, tmp_path / "run.1")
    assert landscape.read_solution(path).tolist() == solution.tolist()


@pytest.mark.parametrize("cities", ["1 2 -1", "1 2 3 4 -1"])
def test_a_tour_of_another_instance_is_refused(tmp_path, cities):
    (tmp_path / "a.tour").write_text(f"TOUR_SECTION\n{cities}\n")
    with pytest.raises(UsageError, match="3 cities"):
        parse("a.tsp", TSP).read_solution(tmp_path / "a.tour")


@pytest.mark.parametrize("name", [n for n, f in FAMILIES.items() if "landscape" in f.maker])
@pytest.mark.parametrize("size", [1, 12])
def test_a_generated_file_reads_back_at_its_size(name, size):
    family = FAMILIES[name]
    text = family.make(np.random.default_rng(0), **dict.fromkeys(family.sizes, size)).decode()
    assert parse(f"a{family.suffix}", text).size == size


def test_published_tours_have_their_known_lengths(public_data):
    folder = public_data / "tsplib"
    lengths = {}
    for tour in folder.glob("*.opt.tour"):
        name = tour.name.split(".")[0]
        tsp = LandscapeReader().read(folder / f"{name}.tsp")
        lengths[name] = tsp.check(tsp.read_solution(tour)).objective
    assert lengths and lengths.items() <= known(folder).items()


def test_published_assignments_or_their_inverses_have_their_known_costs(public_data):
    folder = public_data / "qaplib"
    for name, cost in known(folder).items():
        qap = LandscapeReader().read(folder / f"{name}.dat")
        solution = qap.read_solution(folder / f"{name}.sln")
        assert cost in (qap.objective(solution), qap.objective(solution.argsort())), name


def test_both_layouts_of_taillards_files_hold_the_same_times(public_data):
    original = LandscapeReader(instance=3).read(public_data / "pfsp/original/tai50_10.txt")
    single = LandscapeReader().read(public_data / "pfsp/job_per_line/tfs043.txt")
    assert np.array_equal(original.times, single.times)
