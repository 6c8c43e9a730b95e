"""A stream whose store stops or starts working."""

import sqlite3
from contextlib import closing

import pytest

import paceline
from paceline import coach, ledger
from paceline.errors import StoreError
from paceline.store import Store, StreamRow, database
from tests.actors import Actor, stream_of, write_model


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(database, "_LOCK_WAIT_SECONDS", 0.05)


def stored(stream="actor"):
    with Store() as store:
        return [row.objective for row in store.races(stream)]


def test_a_store_that_is_locked_at_opening_gets_every_race_once_it_works(tmp_path, store_path):
    def solve_once(stream, optimum):
        assert stream.solve(write_model(tmp_path, optimum)).objective == optimum

    with paceline.Stream(cores=2) as stream:
        solve_once(stream, 1)
    with closing(sqlite3.connect(store_path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with paceline.Stream(cores=2) as stream:
            solve_once(stream, 2)
            other.rollback()
            solve_once(stream, 3)
            assert stored("highs") == [1, 2, 3]
    with Store() as store:
        assert store.state("highs", "champion")["memory"]["count"] == 3


def test_a_store_that_opens_late_keeps_another_solvers_stream(tmp_path, store_path, caplog):
    with Store() as store:
        store.put_stream(theirs := StreamRow("actor", "highs", "react"))
    with closing(sqlite3.connect(store_path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with stream_of("optimal 17")[0] as stream:
            other.rollback()
            assert stream.solve(write_model(tmp_path)).objective == 17
    with Store() as store:
        assert store.streams() == [theirs]
    assert "1 race was not recorded" in caplog.text


def test_a_state_that_could_not_be_read_is_not_overwritten(tmp_path, monkeypatch):
    def locked(*_):
        raise StoreError("locked")

    with paceline.Stream(cores=2) as stream:
        stream.solve(write_model(tmp_path))
    with monkeypatch.context() as patch:
        patch.setattr(Store, "state", locked)
        stream = paceline.Stream(cores=2)
    with stream:
        stream.solve(write_model(tmp_path))
    with Store() as store:
        assert store.state("highs", "champion")["memory"]["count"] == 2


@pytest.mark.parametrize(("recovers", "lost"), [(True, 2), (False, 5)])
def test_races_that_are_lost_are_counted(tmp_path, monkeypatch, caplog, recovers, lost):
    monkeypatch.setattr(ledger, "_MOST_UNWRITTEN", 3)
    with stream_of("optimal 17")[0] as stream:
        stream.store.query("PRAGMA query_only = ON")
        list(stream.solve_all([write_model(tmp_path)] * 5))
        stream.store.query(f"PRAGMA query_only = {not recovers}")
    assert f"{lost} races were not recorded" in caplog.text
    assert len(stored()) == 5 - lost


def test_a_backlog_is_not_written_in_vain_before_every_answer(tmp_path, store_path):
    with stream_of("optimal 17")[0] as stream, closing(sqlite3.connect(store_path)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM streams").fetchall()  # which lets all pass but a commit
        rows_tried = []
        for _ in range(4):
            before = stream.store.query("SELECT total_changes()")[0][0]
            stream.solve(write_model(tmp_path))
            rows_tried.append(stream.store.query("SELECT total_changes()")[0][0] - before)
    assert rows_tried[0] == rows_tried[-1] > 0
    assert stored() == [17] * 4


@pytest.mark.parametrize(
    ("options", "loads"), [({}, 1), ({"freeze": True}, 0), ({"policy": "react"}, 0)]
)
def test_experience_is_loaded_only_where_it_is_used(monkeypatch, options, loads):
    calls = []
    monkeypatch.setattr(coach, "gather", lambda *given, but: calls.append(given))
    paceline.Stream(Actor("spin"), cores=1, **options).close()
    assert len(calls) == loads
