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
        ("claude-opus-5-6", {}, 967_000),
        ("claude-opus-4-7", {}, 967_000),
        ("claude-fable-5-2", {}, 967_000),
        ("claude-opus-4-6", {}, 167_000),
        ("claude-opus-4-20250514", {}, 167_000),
        ("claude-haiku-4-5-20251001", {}, 200_000),
        ("claude-sonnet-4-5", {}, 200_000),
        ("claude-opus-5-6", {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "300000"}, 267_000),
        ("claude-opus-5-6", {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "1000000"}, 967_000),
        ("claude-opus-5-6", {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "soon"}, 967_000),
        ("claude-opus-4-6", {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "1000000"}, 167_000),
        ("claude-opus-5-6", {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}, 167_000),
        ("claude-opus-5-6", {"DISABLE_AUTO_COMPACT": "1"}, 1_000_000),
        ("claude-opus-5-6", {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "50"}, 500_000),
        ("claude-opus-5-6", {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "99"}, 967_000),
        ("claude-opus-5-6", {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "62.5"}, 625_000),
        ("claude-opus-5-6", {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "nan"}, 967_000),
        ("claude-opus-5-6", {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "50000"}, 67_000),
        ("claude-opus-5-6", {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": "128000"}, 967_000),
        ("us.anthropic.claude-opus-4-6-v1", {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": "128000"}, 167_000),
        ("claude-opus-5-6", {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": "128000", "DISABLE_COMPACT": "1"}, 128_000),
        ("house-model", {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": "400000"}, 367_000),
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
        ({"modelSettings": {"claude-sonnet-5": {"autoCompactWindow": 500_000}}}, 967_000),
        ({"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "200000"}, "autoCompactWindow": 300_000}, 167_000),
        ({"modelSettings": {"claude-opus-5-6": {"autoCompactWindow": "auto"}}, "autoCompactWindow": 150_000}, 967_000),
        ({"autoCompactEnabled": False}, 1_000_000),
        ({"env": [], "modelSettings": 3, "autoCompactWindow": {}}, 967_000),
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


@pytest.mark.parametrize(
    ("entrypoint", "traffic_off", "expected"),
    [
        ("sdk-cli", "1", (967_000, False)),
        ("claude-vscode", "", (967_000, False)),
        ("claude-desktop", "", (967_000, False)),
        ("cli", "", (967_000, True)),
        ("cli", "1", (367_000, True)),
        (None, "", (967_000, True)),
    ],
)
def test_the_default_is_known_only_outside_a_terminal(monkeypatch, entrypoint, traffic_off, expected):
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", traffic_off)
    found = reply(Story(), "m1", model="claude-opus-5-6", entrypoint=entrypoint).snapshot().context.limit
    assert (found.tokens, found.guessed) == expected


def test_the_env_in_the_settings_beats_the_shells(home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "800000")
    write_settings(home, {"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "200000"}})
    assert limit(Story().says("Hello.")) == 167_000


@pytest.mark.parametrize(
    ("started_in", "expected"), [("shop/api", 267_000), ("worktree/api", 267_000), ("shop/vendored", 967_000)]
)
def test_local_settings_are_at_the_root_of_the_repository(tmp_path, started_in, expected):
    for folder in ("shop/.git/worktrees/fix", "shop/api", "shop/vendored/.git", "worktree/api"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "worktree/.git").write_text("gitdir: ../shop/.git/worktrees/fix\n")
    write_settings(tmp_path / "shop", {"autoCompactWindow": 300_000}, "settings.local.json")
    assert limit(Story(tmp_path / started_in).says("Hello.")) == expected


@pytest.mark.parametrize(
    ("model", "settings", "fill", "expected"),
    [
        ("claude-opus-4-6", {}, 179_000, 200_000),
        ("claude-opus-5-6", {"autoCompactWindow": 300_000}, 280_000, 967_000),
        ("claude-opus-5-6", {"env": {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}}, 393_000, 967_000),
        ("claude-opus-5-6", {"env": {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "10"}}, 150_000, 967_000),
        ("claude-opus-5-6", {}, 980_000, 1_000_000),
    ],
)
def test_a_point_that_was_passed_gives_way_to_a_guess(home, model, settings, fill, expected):
    write_settings(home, settings)
    found = Story(model=model).fill(fill).says("Hello.").snapshot().context.limit
    assert (found.tokens, found.guessed) == (expected, True)


def test_the_client_can_state_its_window():
    notice = "Raised the auto-compact window from 400k to 432k tokens"
    story = Story().says("Hello.").row("system", subtype="informational", tag="auto_compact_window", content=notice)
    assert limit(story) == 399_000
    assert limit(user_row(story, "## Context Usage\n**Tokens:** 60.9k / 300k (20%)", isMeta=True)) == 267_000


def test_the_config_has_the_last_word():
    context = Story().says("Hello.").snapshot(Config(context=ContextConfig(limit=160_000))).context
    assert (context.limit.tokens, context.warn_at) == (160_000, 120_000)
