"""The fill at which a session compacts."""

import json

import pytest

from skribbl.config import Config, ContextConfig
from tests.agents.claude_rows import reply, user_row
from tests.story import Story


def limit(story):
    return story.snapshot().context.limit.tokens


def write_settings(folder, settings, name="settings.json"):
    (folder / ".claude").mkdir(exist_ok=True)
    (folder / ".claude" / name).write_text(json.dumps(settings))


@pytest.mark.parametrize(
    ("model", "variables", "expected"),
    [
        ("claude-opus-5-6", {}, 367_000),
        ("claude-opus-4-7", {}, 367_000),
        ("claude-fable-5-2", {}, 367_000),
        ("claude-opus-4-6", {}, 167_000),
        ("claude-opus-4-20250514", {}, 167_000),
        ("claude-haiku-4-5-20251001", {}, 200_000),
        ("claude-sonnet-4-5", {}, 200_000),
        ("claude-opus-5-6", {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "300000"}, 267_000),
        ("claude-opus-5-6", {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "1000000"}, 967_000),
        ("claude-opus-5-6", {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "soon"}, 367_000),
        ("claude-opus-4-6", {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "1000000"}, 167_000),
        ("claude-opus-5-6", {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}, 167_000),
        ("claude-opus-5-6", {"DISABLE_AUTO_COMPACT": "1"}, 1_000_000),
        ("claude-opus-5-6", {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "50"}, 200_000),
        ("claude-opus-5-6", {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "99"}, 367_000),
        ("house-model", {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": "128000"}, 95_000),
    ],
)
def test_by_model_and_environment(monkeypatch, model, variables, expected):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    context = Story(model=model).says("Hello.").snapshot().context
    assert (context.limit.tokens, context.reported) == (expected, 21_000)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"autoCompactWindow": 300_000}, 267_000),
        ({"modelSettings": {"claude-opus-5-6": {"autoCompactWindow": 500_000}}}, 467_000),
        ({"modelSettings": {"claude-sonnet-5": {"autoCompactWindow": 500_000}}}, 367_000),
        ({"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "200000"}, "autoCompactWindow": 300_000}, 167_000),
        ({"autoCompactEnabled": False}, 1_000_000),
        ({"env": [], "modelSettings": 3, "autoCompactWindow": {}}, 367_000),
    ],
)
def test_by_settings(home, settings, expected):
    write_settings(home, settings)
    assert limit(Story().says("Hello.")) == expected


def test_the_projects_settings_beat_the_users(home, tmp_path):
    write_settings(home, {"autoCompactWindow": 300_000})
    write_settings(tmp_path, {"autoCompactWindow": 600_000}, "settings.local.json")
    assert limit(Story(tmp_path).says("Hello.")) == 567_000


def test_the_large_window_is_known_by_its_suffix_and_ends_with_the_model():
    story = reply(Story(), "m1", model="claude-opus-4-6", requestedModel="claude-opus-4-6[1m]")
    assert limit(story) == 1_000_000
    assert limit(reply(story, "m2", model="claude-haiku-4-5")) == 200_000
    story.row("attachment", attachment={"type": "model", "identity": {"modelId": "claude-opus-4-6[1m]"}})
    assert limit(reply(story, "m3", model="claude-opus-4-6")) == 1_000_000


def test_the_same_model_can_go_back_to_the_small_window():
    story = reply(Story(), "m1", model="claude-opus-4-6", requestedModel="claude-opus-4-6[1m]")
    assert limit(reply(story, "m2", model="claude-opus-4-6", requestedModel="claude-opus-4-6")) == 167_000


def test_a_window_is_a_guess_until_the_fill_proves_it():
    story = Story(model="claude-opus-4-6").says("Hello.")
    assert story.snapshot().context.limit.guessed
    proven = story.fill(250_000).says("More.").snapshot().context.limit
    assert (proven.tokens, proven.guessed) == (1_000_000, False)


def test_a_session_that_passed_the_default_was_started_with_another_window():
    assert limit(Story().fill(500_000).says("Hello.")) == 967_000


def test_the_client_can_state_its_window():
    notice = "Raised the auto-compact window from 400k to 432k tokens"
    story = Story().says("Hello.").row("system", subtype="informational", tag="auto_compact_window", content=notice)
    assert limit(story) == 399_000
    assert limit(user_row(story, "## Context Usage\n**Tokens:** 60.9k / 300k (20%)", isMeta=True)) == 267_000


def test_the_config_has_the_last_word():
    context = Story().says("Hello.").snapshot(Config(context=ContextConfig(limit=160_000))).context
    assert (context.limit.tokens, context.warn_at) == (160_000, 120_000)
