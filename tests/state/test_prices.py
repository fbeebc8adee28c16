import re
import subprocess
import sys
from datetime import UTC, datetime
from itertools import product

import genai_prices
import pytest

from skribbl.config import PriceConfig
from skribbl.events import Usage
from skribbl.state.prices import NANO, TABLE, Prices
from tests.state import price_table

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


@pytest.mark.parametrize("name", [name for names in CLAUDE for name in names.split() if re.search(r"\d-\d", name)])
def test_a_version_may_be_written_with_a_dot(name):
    dotted = ".".join(name.rsplit("-", 1))
    assert dollars(f"claude-{dotted}", output=1000) == dollars(f"claude-{name}", output=1000)


def test_the_table_is_current():
    assert TABLE.read_text("utf-8") == price_table.table_text(), "run `python -m tests.state.price_table`"


def test_a_look_up_does_not_import_the_library():
    code = "from skribbl.state.prices import Prices; import sys; Prices({}).window('house'); print(*sys.modules)"
    assert "genai_prices" not in subprocess.check_output([sys.executable, "-c", code], text=True)


def spellings(model, provider):
    """The ids that the library lists for a model, but for those with a route or a date, which skribbl takes off."""
    names = price_table.names_of(model.match)
    found = [model.id.lower(), *names.equals, *names.starts_with, *names.contains]
    if provider.id == "aws":
        return [name for name in found if re.match(r"[a-z-]+\.[a-z]", name) and "/" not in name]
    return [name for name in found if not re.search(r"/|20\d{6}|-v\d|^[a-z-]+\.[a-z]", name)]


@pytest.mark.parametrize(
    "provider", [price_table.library_bedrock(), *price_table.library_providers()], ids=lambda provider: provider.id
)
def test_each_name_tier_and_date_costs_what_the_library_says(provider):
    prices, compared = Prices({}), 0
    for name in {name for model in provider.models for name in spellings(model, provider)}:
        try:
            found = genai_prices.calc_price(
                genai_prices.Usage(), name, provider_id="aws" if provider.id == "aws" else None
            )
        except LookupError:
            continue
        if not price_table.rates_of(found.model_price):
            continue
        days, daily = price_table.change_times(found.model)
        moments = [max(day, 86400) + second + step for day in days for second in daily for step in (-1, 0)]
        for (tier, context), moment in product(price_table.tiers_of(found.model).items(), moments):
            listed = found.model.get_prices(datetime.fromtimestamp(moment, UTC), context)
            for prompt in (5000, 600_000):
                theirs = genai_prices.Usage(input_tokens=prompt, cache_read_tokens=3000, output_tokens=900)
                ours = prices.cost(Usage("id", name, prompt - 3000, 3000, output=900, tier=tier, time=moment))
                assert abs(ours / NANO - float(listed.calc_price(theirs)["total_price"])) < 1e-8, (name, tier, moment)
                compared += 1
    assert compared


@pytest.mark.parametrize(("tier", "expected"), [("", 3), ("default", 3), ("flex", 1.5), ("priority", 7.5), ("new", 3)])
def test_service_tiers(tier, expected):
    assert dollars("gpt-5.5", output=100_000, tier=tier) == expected


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("global.anthropic.claude-opus-4-6-v1", 25),
        ("us.anthropic.claude-opus-4-6-v1:0", 27.5),
        ("bedrock/eu.anthropic.claude-opus-4-6-v1[1m]", 27.5),
        ("arn:aws:bedrock:us-gov-west-1:1:inference-profile/us-gov.anthropic.claude-opus-4-6-v1", 27.5),
        ("global.anthropic.claude-opus-5-6", 20),
        ("us.anthropic.claude-opus-5-6", 22),
        ("openai.gpt-5.5", 33),
    ],
)
def test_bedrocks_regions(model, expected):
    assert dollars(model, output=1_000_000) == expected
