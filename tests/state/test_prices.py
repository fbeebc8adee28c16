from datetime import UTC, datetime

import genai_prices
import pytest

from skribbl.config import PriceConfig
from skribbl.events import Usage
from skribbl.state import prices
from skribbl.state.prices import NANO, Prices
from skribbl.storage import cache_dir

NOW = datetime(2026, 12, 20, 12, tzinfo=UTC)
# Input, output and cache read per million tokens, and the factor of fast mode: Claude Code's own accounting.
CLAUDE = {
    "opus-5-6 opus-5-5": (4, 20, 0.2, 2),
    "opus-5 opus-4-8": (5, 25, 0.5, 2),
    "opus-4-7 opus-4-6": (5, 25, 0.5, 6),
    "opus-4-5": (5, 25, 0.5, 1),
    "opus-4-1 opus-4": (15, 75, 1.5, 1),
    "sonnet-5-6 sonnet-5-5": (2, 10, 0.1, 1),
    "sonnet-5": (2, 10, 0.2, 1),
    "sonnet-4-6 sonnet-4-5 sonnet-4": (3, 15, 0.3, 1),
    "haiku-5-5": (0.1, 0.5, 0.01, 1),
    "haiku-4-5": (1, 5, 0.1, 1),
    "fable-5-2 mythos-5-2": (8, 40, 0.2, 2),
    "fable-5-1": (10, 50, 0.25, 1),
    "fable-5 mythos-5": (10, 50, 1, 1),
}


def dollars(model, overrides=None, **tokens):
    cost = Prices(overrides or {}).cost(Usage("id", model, time=NOW.timestamp(), **tokens))
    return None if cost is None else cost / NANO


@pytest.mark.parametrize(
    ("name", "rates"), [(name, rates) for names, rates in CLAUDE.items() for name in names.split()]
)
def test_claude_models_cost_what_the_client_counts(name, rates):
    fresh, output, read, fast = rates
    kinds = [{"input": 1000}, {"output": 1000}, {"cache_read": 1000}, {"cache_write": 1000}]
    kinds.append({"cache_write": 1000, "cache_write_1h": 1000})
    expected = [rate / 1000 for rate in (fresh, output, read, fresh * 1.25, fresh * 2)]
    assert [dollars(f"claude-{name}", **kind) for kind in kinds] == pytest.approx(expected)
    assert [dollars(f"claude-{name}", fast=True, **kind) / fast for kind in kinds] == pytest.approx(expected)


@pytest.mark.parametrize("model", ["claude-sonnet-4-5", "claude-haiku-5-5", "gpt-5", "gemini-2.5-pro", "kimi-k2.5"])
@pytest.mark.parametrize("prompt", [5000, 100_000, 100_001, 200_000, 200_001, 600_000])
def test_equal_to_the_library_on_both_sides_of_each_tier(model, prompt):
    theirs = genai_prices.Usage(input_tokens=prompt, cache_read_tokens=3000, cache_write_tokens=700, output_tokens=900)
    expected = genai_prices.calc_price(theirs, model, genai_request_timestamp=NOW).total_price
    ours = dollars(model, input=prompt - 3700, cache_read=3000, cache_write=700, output=900)
    assert ours == pytest.approx(float(expected), abs=1e-9)


def test_a_long_prompt_raises_all_of_haikus_rates():
    assert dollars("claude-haiku-5-5", cache_read=150_000, output=1000) == pytest.approx(5 * (0.0015 + 0.0005))


@pytest.mark.parametrize(
    "spelling",
    [
        "claude-opus-4-6[1m]",
        "claude-opus-4-6-20260205",
        "claude-opus-4-6@20260205",
        "us.anthropic.claude-opus-4-6-v1:0",
        "anthropic/claude-opus-4.6",
    ],
)
def test_a_providers_wrapping_does_not_change_the_price(spelling):
    assert dollars(spelling, output=1_000_000, fast=True) == 150


@pytest.mark.parametrize(
    "model",
    ["", "house-model", "claude-opus-4-9", "claude-opus-5-9", "claude-sonnet-5-9", "claude-fable-5-9", "claude-opus-9"],
)
def test_an_unknown_model_is_not_priced_as_its_nearest_relative(model):
    assert dollars(model, output=1000) is None


def test_the_clients_own_figure_stands_in_only_for_an_unknown_model():
    assert dollars("house-model", output=1_000_000, cost=0.5) == 0.5
    assert dollars("claude-opus-5-6", output=1_000_000, cost=0.5) == 20


@pytest.mark.parametrize("model", ["house-model", "claude-opus-5-6", "gpt-5"])
def test_the_config_overrides_everything(model):
    overrides = {model: PriceConfig(input=2, output=7, cache_read=0)}
    million = dict.fromkeys(("input", "output", "cache_read", "cache_write"), 1_000_000)
    assert dollars(f"gateway/{model}", overrides, **million) == 2 + 7 + 0 + 2


def test_a_price_of_ones_own_keeps_the_models_window():
    assert Prices({"gpt-5": PriceConfig(1, 2)}).window("gpt-5") == Prices({}).window("gpt-5") > 0


def test_the_library_is_asked_once_and_again_if_the_cache_is_damaged(monkeypatch):
    first = dollars("gpt-5", output=1000)
    with monkeypatch.context() as patch:
        patch.delattr(prices, "_look_up")
        assert dollars("gpt-5", output=1000) == first
    (kept,) = cache_dir().iterdir()
    for damage in (b"\x81", b"\x81\xa1\xff\x80"):
        kept.write_bytes(damage)
        assert dollars("gpt-5", output=1000) == first
