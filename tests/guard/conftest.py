import pytest

from tests.guard.hooks import Hooked


@pytest.fixture(autouse=True)
def no_hurry(monkeypatch):
    for limit in ("WORKING_SECONDS", "WAITING_SECONDS"):
        monkeypatch.setattr(f"skribbl.guard.catching_up.{limit}", 600)


@pytest.fixture
def story(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop").mkdir()
    return Hooked(tmp_path / "shop").user("Fix the discount in the cart. Never edit the tests.")
