import pytest

from tests.guard.hooks import Hooked


@pytest.fixture(autouse=True)
def no_hurry(monkeypatch):
    for limit in ("MAX_CPU_SECONDS", "MAX_WALL_SECONDS"):
        monkeypatch.setattr(f"skribbl.guard.loading.{limit}", 600)


@pytest.fixture
def story(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop").mkdir()
    return Hooked(tmp_path / "shop").user("Fix the discount in the cart. Never edit the tests.")
