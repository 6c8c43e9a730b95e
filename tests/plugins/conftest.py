import pytest


@pytest.fixture(autouse=True)
def store_path(tmp_path_factory, monkeypatch):
    """One store for all of these tests, so that they share a warm stream as a user's calls do."""
    path = tmp_path_factory.getbasetemp() / "plugins.sqlite"
    monkeypatch.setenv("PACELINE_STORE", str(path))
    return path
