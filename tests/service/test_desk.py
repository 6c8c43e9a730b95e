import io
import json
from contextlib import closing

from paceline.errors import StoreError
from paceline.service.book import JobBook
from paceline.service.desk import Desk, Request
from paceline.service.uploads import Limits
from tests.actors import MODEL, stream_of
from tests.processes import eventually


def answered(desk):
    """The id of a new job, once it has ended."""
    job = json.loads(desk.submit(Request("a.lp", io.BytesIO(MODEL.format(17).encode()))))
    eventually(lambda: "objective" in json.loads(desk.state(job["id"])))
    return job["id"]


def test_a_result_that_met_a_full_disk_frees_its_place_and_is_written_later(tmp_path, monkeypatch):
    def full(*_):
        raise StoreError("the disk is full")

    with stream_of("optimal 17")[0] as stream:
        with closing(Desk(stream, tmp_path / "jobs", Limits(jobs=1))) as desk:
            with monkeypatch.context() as patch:
                patch.setattr(JobBook, "end", full)
                first = answered(desk)
            result = desk.state(first)
            assert desk.cancel(first) == result
            answered(desk)
        with closing(Desk(stream, tmp_path / "jobs", Limits())) as desk:
            assert (desk.open_jobs, desk.state(first)) == (0, result)
