import gzip
import io
import sqlite3
from contextlib import closing

import pytest

from paceline.errors import StoreError, UsageError
from paceline.service.book import Job, JobBook, Retention
from paceline.service.uploads import Limits, Uploads


def book_with(path, ids, **retention):
    book = JobBook(path / "jobs.sqlite", Retention(**retention))
    for job_id in ids:
        book.add(Job(job_id, "model.lp", f"{job_id}.lp", None, None), None)
    return book


def test_only_a_jobs_first_result_counts(tmp_path):
    with book_with(tmp_path, "a") as book:
        book.end("a", b"first")
        book.end("a", b"second")
        assert book.result("a") == b"first"


@pytest.mark.parametrize(
    ("retention", "kept"), [({"jobs": 2}, "bc"), ({"bytes": 25}, "bc"), ({"seconds": -1}, "c")]
)
def test_old_results_are_dropped_but_no_unfinished_job(tmp_path, retention, kept):
    with book_with(tmp_path, "zabc", **retention) as book:
        for job_id in "abc":
            book.end(job_id, b"0123456789")
        assert "".join(filter(book.result, "abc")) == kept
        assert [job.id for job in book.unfinished()] == ["z"]


def test_a_second_service_on_the_same_jobs_is_refused(tmp_path):
    with book_with(tmp_path, ""):
        pass
    with book_with(tmp_path, ""), pytest.raises(UsageError, match="another service"):
        book_with(tmp_path, "")


def test_jobs_of_a_newer_format_are_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "jobs.sqlite")) as newer:
        newer.execute("PRAGMA user_version = 2")
    before = (tmp_path / "jobs.sqlite").read_bytes()
    with pytest.raises(UsageError, match="format 2"):
        book_with(tmp_path, "")
    assert (tmp_path / "jobs.sqlite").read_bytes() == before


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "jobs.sqlite").write_text("not a database" * 100)
    with pytest.raises(StoreError, match=r"jobs\.sqlite"):
        book_with(tmp_path, "")


def test_an_upload_keeps_every_suffix_that_tells_its_format(tmp_path):
    content = io.BytesIO(gzip.compress(b"variables { domain: [0, 1] }"))
    name = Uploads(tmp_path, Limits(), ()).save(content, "id", "day 1.v2.PB.txt.gz", durable=False)
    assert name == "id.pb.txt.gz"


def test_uploads_do_not_pile_up(tmp_path):
    for name in ("needed", "stray"):
        (tmp_path / name).touch()
    with closing(Uploads(tmp_path, Limits(), {"needed"})) as uploads:
        for number in range(100):
            uploads.release(uploads.save(io.BytesIO(b"x"), str(number), "a.lp", durable=False))
        assert len(list(tmp_path.iterdir())) < 40
    assert [path.name for path in tmp_path.iterdir()] == ["needed"]
