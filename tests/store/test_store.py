import math
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

import paceline
from paceline.coach import gather
from paceline.errors import StoreError, UsageError
from paceline.records import Ending, Entry, Race, Run, Sense, Status
from paceline.store import NewerStoreError, RaceRow, Store, StreamRow, database
from tests.actors import stream_of, write_model

RUNS = (
    Run(Entry({}, 1), Ending.STOPPED, 0.5, 0.4, 3.0, 9.0),
    Run(Entry({"ü": "a'b", "n": 2, "x": 0.5, "on": True}, 2, 4), Ending.FINISHED, 0.5, 0.4, 7.0),
)
ROW = RaceRow(
    "a.lp", Status.OPTIMAL, 0.6, Race(RUNS, (1,), {"f": 1.0}, Sense.MAX), 1e9, {"n": 2}, 7.0
)


def solves(folder, **options):
    with stream_of("optimal 17", **options)[0] as stream:
        return stream.solve(write_model(folder)).objective == 17


def test_a_race_comes_back_as_it_was_written():
    with Store() as store:
        store.put_stream(StreamRow("s", "highs", "react"))
        store.put_race("s", ROW)
    with Store() as store:
        assert list(store.races("s")) == [ROW]
        assert store.query("PRAGMA journal_mode") == [("delete",)]  # WAL is unsafe on NFS


def test_a_failed_transaction_leaves_nothing():
    with Store() as store:
        with pytest.raises(StoreError), store.transaction():
            store.put_stream(StreamRow("s", "highs", "react"))
            store.query("SELECT * FROM nowhere")
        assert store.streams() == []


def test_a_store_that_is_killed_in_mid_write_and_moved_loses_nothing(tmp_path, store_path):
    with Store() as store, store.transaction():
        store.put_stream(StreamRow("s", "highs", "react"))
        for _ in range(500):
            store.put_race("s", ROW)
    before = store_path.read_bytes()
    script = """
import os
from paceline.store import Store
store = Store()
store.query("PRAGMA cache_size = 1")
store.query("PRAGMA cache_spill = ON")  # so that pages reach the file, as they do in a commit
with store.transaction():
    store.query("UPDATE races SET objective = 0, note = hex(zeroblob(500))")
    os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    assert store_path.read_bytes() != before
    for ending in ("", "-journal"):
        Path(f"{store_path}{ending}").rename(tmp_path / f"moved{ending}")
    with Store(tmp_path / "moved") as store:
        assert list(store.races("s")) == [ROW] * 500


def test_a_store_of_format_1_opens_whole_and_its_stream_goes_on(tmp_path, store_path):
    with closing(sqlite3.connect(store_path)) as connection:
        connection.executescript(Path(__file__).with_name("format-1.sql").read_text())
    with Store() as store:
        rows = list(store.races("highs"))
        assert [row.objective for row in rows] == [1, 2, 3, 4, None]
        assert [len(row.race.runs) for row in rows] == [2, 2, 2, 2, 0]
        assert any(known.origin == "stream" for known in gather(store, ["highs"]).known)
    for policy in ("champion", "react", "reactr"):
        with paceline.Stream(cores=2, policy=policy) as stream:
            assert stream.solve(write_model(tmp_path)).objective == 17
    with Store() as store:
        assert store.state("highs", "champion")["memory"]["count"] == 3


def test_a_store_from_a_newer_release_is_refused_untouched(store_path):
    with Store() as store:
        store.query("PRAGMA user_version = 99")
    before = store_path.read_bytes()
    with pytest.raises(NewerStoreError, match=r"format 99.*upgrade"):
        paceline.Stream()
    assert store_path.read_bytes() == before


@pytest.mark.parametrize("damage", ["text", "other database", "zeroed pages", "cut short"])
def test_a_damaged_or_foreign_store_is_left_alone_and_costs_no_answer(
    tmp_path, store_path, caplog, damage
):
    solves(tmp_path)
    whole = store_path.read_bytes()
    if damage == "other database":
        store_path.unlink()
        with closing(sqlite3.connect(store_path)) as connection:
            connection.execute("CREATE TABLE accounts (x)")
    else:
        forms = {"text": b"my notes\n" * 99, "zeroed pages": whole[:4096].ljust(len(whole), b"\0")}
        store_path.write_bytes(forms.get(damage, whole[:6000]))
    before = store_path.read_bytes()
    assert solves(tmp_path)
    assert store_path.read_bytes() == before
    cause, loss = caplog.messages
    assert str(store_path) in cause
    assert "1 race was not recorded" in loss


@pytest.mark.parametrize(
    ("obstacle", "relief", "message"),
    [
        ("PRAGMA max_page_count = 1", "PRAGMA max_page_count = 99999", "disk is full"),
        ("PRAGMA query_only = ON", "PRAGMA query_only = OFF", "readonly"),
    ],
)
def test_races_that_could_not_be_written_are_written_later(
    tmp_path, caplog, obstacle, relief, message
):
    with stream_of("optimal 17")[0] as stream:
        stream.store.query(obstacle)
        model = write_model(tmp_path, name="x" * 200 + ".lp")
        assert [stream.solve(model).objective for _ in range(20)] == [17] * 20
        stream.store.query(relief)
    assert [message in record.message for record in caplog.records] == [True]
    with Store() as store:
        assert len(list(store.races("actor"))) == 20


def test_a_lock_that_another_program_holds_costs_no_answer(tmp_path, store_path, monkeypatch):
    monkeypatch.setattr(database, "_LOCK_WAIT_SECONDS", 0.05)
    with stream_of("optimal 17")[0] as stream, closing(sqlite3.connect(store_path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert stream.solve(write_model(tmp_path)).objective == 17
    with Store() as store:
        assert len(list(store.races("actor"))) == 1


def patience(store):
    return store.query("PRAGMA busy_timeout")[0][0] / 1000


@pytest.mark.parametrize("lock", ["BEGIN", "BEGIN IMMEDIATE", "BEGIN EXCLUSIVE"])
def test_a_lock_that_stays_is_waited_for_once_and_not_before_every_answer(
    tmp_path, store_path, monkeypatch, lock
):
    monkeypatch.setattr(database, "_LOCK_WAIT_SECONDS", 0.3)
    with stream_of("optimal 17")[0] as stream, closing(sqlite3.connect(store_path)) as other:
        other.execute(lock)
        other.execute("SELECT * FROM streams").fetchall()
        for _ in range(2):
            stream.solve(write_model(tmp_path))
            with suppress(StoreError):
                stream.store.streams()  # a read that passes is no sign that the lock has gone
            assert patience(stream.store) < 0.3
        other.rollback()
        stream.solve(write_model(tmp_path))
        assert patience(stream.store) == 0.3
        assert len(list(stream.store.races("actor"))) == 3


def test_a_large_backlog_waits_for_a_reader_only_at_its_commit(store_path, monkeypatch):
    monkeypatch.setattr(database, "_LOCK_WAIT_SECONDS", 1)
    with Store() as store, closing(sqlite3.connect(store_path)) as other:
        store.query("PRAGMA cache_size = 1")
        other.execute("BEGIN")
        other.execute("SELECT * FROM streams").fetchall()
        began = time.monotonic()
        with pytest.raises(StoreError, match="locked"), store.transaction():
            for number in range(60):
                store.put_lesson("highs", "stream", str(number), "x" * 10_000)
        assert time.monotonic() - began < 30


def test_an_infinite_setting_does_not_damage_the_store():
    config = {"most": math.inf, "least": -math.inf, "n": 2}
    with Store() as store:
        store.put_stream(StreamRow("s", "highs", "react", champion_settings=config))
        store.put_ruling("s", "barred", config)
        assert store.has_ruling("s", "barred", config)
        spelled = {"most": "inf", "least": "-inf", "n": 2}
        assert [store.find_stream("s").champion_settings] == store.barred("s") == [spelled]
        store.query("""UPDATE streams SET description = replace(description, '"inf"', 'null')""")
        assert store.streams()[0].champion_settings == {"least": "-inf", "n": 2}


def test_a_tilde_in_the_stores_variable_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PACELINE_STORE", "~/mine.sqlite")
    Store().close()
    assert (tmp_path / "home" / "mine.sqlite").exists()


def test_a_stream_keeps_its_solver(tmp_path):
    solves(tmp_path, name="daily")
    with pytest.raises(UsageError, match="'daily' belongs to the solver 'actor'"):
        paceline.Stream("highs", name="daily")


def test_the_work_of_a_race_does_not_grow_with_history(tmp_path, store_path):
    """Counted in steps of SQLite's virtual machine, which no load on the machine changes."""

    def steps_of_a_session():
        steps, connect = [], sqlite3.connect

        def counting(*arguments, **options):
            connection = connect(*arguments, **options)
            connection.set_progress_handler(lambda: steps.append(None), 1)
            return connection

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sqlite3, "connect", counting)
            with paceline.Stream(cores=1) as stream:
                stream.solve(write_model(tmp_path))
        return len(steps)

    steps_of_a_session()
    few = steps_of_a_session()
    with Store() as store, store.transaction():
        for _ in range(2000):
            store.put_race("highs", ROW)
    assert steps_of_a_session() <= 1.1 * few
