import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public instances, spaces and tables."""
    if "PACELINE_TEST_DATA" not in os.environ:
        pytest.skip("PACELINE_TEST_DATA does not name a folder of public data")
    return Path(os.environ["PACELINE_TEST_DATA"])


@pytest.fixture(autouse=True)
def store_path(tmp_path, monkeypatch):
    """No test touches the user's own store."""
    path = tmp_path / "store.sqlite"
    monkeypatch.setenv("PACELINE_STORE", str(path))
    return path
