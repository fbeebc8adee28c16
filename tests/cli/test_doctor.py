import hashlib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest
from click.testing import CliRunner

from skribbl.agents.registry import AGENT_NAMES, agent_named
from skribbl.cli.main import cli
from skribbl.config import config_path
from skribbl.history.window import tokenizer
from skribbl.storage import cache_dir
from tests.agents.steps import Prompt
from tests.agents.writers import cursor
from tests.story import Story


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def doctor(*arguments):
    result = CliRunner().invoke(cli, ["doctor", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0
    return result.output


def warnings(*arguments):
    return [line for line in doctor(*arguments).splitlines() if line.startswith("!")]


def test_on_a_new_machine_it_says_where_it_looked_and_creates_nothing(home):
    said = doctor()
    for agent in map(agent_named, AGENT_NAMES):
        assert all(f"looked in {root} (does not exist)" in said for root in agent.roots())
    assert (warnings(), list(home.iterdir())) == ([], [])


def test_sessions_and_gaps(home, tmp_path):
    Story(tmp_path, "here").user("Hello").save()
    Story("/projects/other", "there").user("Hello").save()
    cursor.write([Prompt("Hello")], home, tmp_path)
    assert "2 sessions, 1 of this folder" in doctor()
    assert "Cursor records no tool results" in doctor()
    assert "Cursor" not in doctor("--agent", "claude-code")


def test_skipped_lines_and_unknown_types_are_named():
    story = Story().user("Hello").row("holo\x1b[2Jgram").row("holo\x1b[2Jgram")
    path = story.save()
    path.write_text(story.text() + "torn\n")
    assert warnings() == warnings(path) == [f"! {path}: skipped 1 line (4)", "! unknown record types: hologram (2)"]


def test_a_bad_config_is_reported_and_the_rest_still_runs():
    config_path().parent.mkdir(parents=True)
    config_path().write_text("[context]\nwarn_at = 'soon'\n")
    (warning,) = warnings()
    assert f"{config_path()}: context.warn_at is 'soon'" in warning
    assert "Tokenizer" in doctor()


def test_a_cache_that_cannot_be_written(home):
    (home / ".cache").touch()
    (warning,) = warnings()
    assert f"{cache_dir()}: cannot be written" in warning


def test_a_guard_whose_settings_are_damaged(home):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text('{"hooks": ')
    (warning,) = warnings()
    assert "settings.json" in warning


def test_the_vocabulary_is_fetched_only_on_request(tmp_path, monkeypatch):
    (tmp_path / "vocabulary").write_bytes(b"IQ== 0\n")
    monkeypatch.setattr(tokenizer, "VOCABULARY_SHA256", hashlib.sha256(b"IQ== 0\n").hexdigest())
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        url = f"http://127.0.0.1:{server.server_port}/vocabulary"
        monkeypatch.setattr(tokenizer, "fetch_vocabulary", partial(tokenizer.fetch_vocabulary, url))
        Thread(target=server.handle_request, daemon=True).start()
        assert "no vocabulary" in doctor()
        assert "Saved" in doctor("--fetch-tokenizer")
    assert str(cache_dir() / "o200k_base.tiktoken") in doctor()
