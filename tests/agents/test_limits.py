"""Where sessions compact: the rule for every agent, and the settings of Gemini CLI, Qwen Code and pi."""

import pytest

from skribbl.agents.base import WindowFacts
from skribbl.agents.registry import AGENT_NAMES, agent_named
from tests.agents.writers.files import write_document


def limit(agent, model="m", folder="", window=None, peak=0, listed_window=None):
    found = agent_named(agent).limit(WindowFacts(model, str(folder), window, None, peak, listed_window=listed_window))
    return found and (found.tokens, found.guessed)


@pytest.mark.parametrize("agent", AGENT_NAMES)
@pytest.mark.parametrize("model", ["claude-opus-4-6", "claude-opus-5-6", "kimi-for-coding", "other"])
def test_no_limit_is_below_the_peak(agent, model):
    for window, compact_window in ((None, None), (200_000, None), (None, 150_000), (1_000_000, 400_000)):
        for peak in range(10_000, 1_200_000, 20_000):
            found = agent_named(agent).limit(WindowFacts(model, "", window, compact_window, peak, listed_window=window))
            assert found is None or found.tokens >= peak


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('// mine\n{"url": "http://a/*", /* early */ "model": {"compressionThreshold": 0.2}}', 209_715),
        ('{"model": {"compressionThreshold": true}}', 524_288),
        ('{"model": ', 524_288),
        ("[]", 524_288),
    ],
)
def test_geminis_settings_may_have_comments(home, text, expected):
    (home / ".gemini").mkdir()
    (home / ".gemini/settings.json").write_text(text)
    assert limit("gemini") == (expected, False)


@pytest.mark.parametrize(
    ("peak", "expected"),
    [(0, (300_000, False)), (310_000, (850_000, True)), (900_000, (1_000_000, True)), (1_100_000, None)],
)
def test_qwens_threshold_holds_until_it_is_passed(home, tmp_path, peak, expected):
    write_document(home / ".qwen/settings.json", {"context": {"autoCompactThreshold": 0.6}})
    write_document(tmp_path / ".qwen/settings.json", {"context": {"autoCompactThreshold": 0.3}})
    assert limit("qwen", folder=tmp_path, window=1_000_000, peak=peak) == expected


@pytest.mark.parametrize(
    ("compaction", "expected"),
    [
        ({}, 183_616),
        ({"reserveTokens": 50_000}, 150_000),
        ({"reserveTokens": 50_000, "modelOverrides": {"house/m": {"reserveTokens": 80_000}}}, 120_000),
        ({"enabled": False}, 200_000),
    ],
)
def test_pi_keeps_a_reserve(home, compaction, expected):
    write_document(home / ".pi/agent/settings.json", {"compaction": compaction})
    assert limit("pi") is None
    assert limit("pi", listed_window=200_000) == (expected, True)


@pytest.mark.parametrize(
    "provider",
    [{"models": [{"id": "m", "contextWindow": 100_000}]}, {"modelOverrides": {"m": {"contextWindow": 100_000}}}],
)
def test_pis_window_is_known_from_its_list_of_models(home, provider):
    write_document(home / ".pi/agent/models.json", {"providers": {"house": provider}})
    assert limit("pi") == (83_616, False)
