import gzip
import sys
import tempfile
from types import SimpleNamespace

import pytest

from paceline.errors import InstanceError
from paceline.problems import files
from paceline.problems.cp import CpReader
from paceline.problems.mip import MipReader
from paceline.problems.sat import CnfReader
from paceline.scratch import scratch_file
from tests.problems.mip.samples import LP


@pytest.mark.parametrize(("name", "pack"), [("a.lp", bytes), ("a.cnf.gz", gzip.compress)])
def test_a_file_past_the_size_limit_is_refused_packed_or_not(tmp_path, monkeypatch, name, pack):
    monkeypatch.setattr(files, "MAX_BYTES", 2 << 20)
    (tmp_path / name).write_bytes(pack(b" " * (3 << 20)))
    with pytest.raises(InstanceError, match="larger than the limit"):
        (MipReader() if name == "a.lp" else CnfReader()).read(tmp_path / name)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files in memory")
def test_a_scratch_file_needs_no_room_in_the_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with scratch_file(".lp") as path:
        path.write_bytes(bytes(1 << 20))
        assert path.stat().st_size == 1 << 20
        assert [each.lstat().st_blocks for each in tmp_path.iterdir()] == [0]
    assert not list(tmp_path.iterdir())


def test_an_unusable_temporary_folder_is_named_as_the_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    (tmp_path / "a.lp.gz").write_bytes(gzip.compress(LP.encode()))
    with pytest.raises(InstanceError, match=r"a\.lp\.gz: cannot make a temporary .* TMPDIR"):
        MipReader().read(tmp_path / "a.lp.gz")


def test_a_model_that_cpsat_could_not_write_is_not_taken_for_an_empty_one():
    with pytest.raises(InstanceError, match="could not write"):
        CpReader().convert(SimpleNamespace(export_to_file=lambda path: False))
