import pytest


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty project folder. The current folder is another one."""
    for name in ("shop", "here"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "here")
    return tmp_path / "shop"


@pytest.fixture
def notes(project):
    return project / "NOTES.md"
