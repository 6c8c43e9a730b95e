from dataclasses import replace

import numpy as np
import pytest

from benchmarks import ledger, peers
from benchmarks.streams import catalogue
from benchmarks.streams.contenders import kept, measure, retime
from benchmarks.streams.report import Results
from benchmarks.streams.simulation import Bench
from paceline.space import Categorical, Integer, Space
from paceline.tracks.serial import SerialHeat


@pytest.fixture
def stream(tmp_path, monkeypatch):
    monkeypatch.setattr(ledger, "CACHE", tmp_path)
    sizes = {"regions": {"goods": 12, "bids": 30}}
    return catalogue.StreamPlan("tiny", "highs", sizes, count=3, limit=60, seed=0)


def test_no_run_is_paid_for_twice(stream, monkeypatch):
    plain = [measure(stream, "plain", 1, seed)["seconds"] for seed in (0, 1)]
    monkeypatch.setattr(SerialHeat, "record", lambda *_: pytest.fail("a run was made again"))
    assert list(measure(stream, "seeds", 2, 0)["seconds"]) == np.min(plain, axis=0).tolist()


def test_a_result_does_not_pass_for_one_of_another_space_or_other_instances(stream):
    measure(stream, "react", 2, 0)
    assert kept(stream, "react", 2, 0)
    assert not kept(replace(stream, seed=1), "react", 2, 0)
    assert not kept(replace(stream, solver="scip"), "react", 2, 0)


def test_the_plain_solver_is_the_better_of_one_thread_and_its_parallel_mode(stream):
    for name, seconds in (("plain-1", 8), ("parallel-2", 6), ("seeds-2", 3)):
        ledger.keep(stream.folder / f"{name}-0.json", "", {"seconds": [seconds]})
    results = Results([stream], ["seeds"], 2, [0])
    assert (results.speedup("seeds"), results.worst("plain")) == ("2.00", "1.33 (tiny)")


def test_a_result_from_a_slow_hour_is_brought_to_the_speed_of_the_others(stream, monkeypatch):
    result = measure(stream, "plain", 1, 0)
    runs = [(*run[:3], 3 * run[3]) for run in result["runs"]]
    slow = {"seconds": [3 * seconds for seconds in result["seconds"]], "runs": runs}
    ledger.keep(stream.folder / "seeds-2-0.json", "", slow)
    monkeypatch.setattr(Bench, "race", lambda _, place, __: (2 * result["runs"][place][3],))
    retime(stream, [("plain", 1, 0), ("seeds", 2, 0), ("react", 2, 0)])
    for contender in ("plain", "seeds"):
        scaled = kept(stream, contender, 2, 0)["seconds"]
        assert scaled == pytest.approx([2 * seconds for seconds in result["seconds"]])


def test_a_peer_gets_every_parameter_and_its_inactive_values_are_dropped():
    space = Space(
        [Categorical("cuts", ["on", "off"], "off"), Integer("rounds", 1, 9, 2, log=True)],
        conditions={"rounds": "cuts == 'on'"},
    )
    assert peers.flat_pcs(space) == "p0 categorical {v0, v1} [v1]\np1 integer [1, 9] [2]log\n"
    assert peers.from_flat(space, {"p0": "v0", "p1": 7}) == {"cuts": "on", "rounds": 7}
    assert peers.from_flat(space, {"p0": "v1", "p1": 7}) == {"cuts": "off"}
