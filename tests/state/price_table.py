"""Generates skribbl/state/prices.json. After upgrading genai-prices, run `python -m tests.state.price_table`."""

import re
import tomllib
from collections import defaultdict
from datetime import UTC, datetime, time
from importlib.metadata import distribution
from pathlib import Path

import msgspec
from genai_prices import types
from genai_prices.data_snapshot import get_snapshot
from msgspec.structs import astuple, replace

from skribbl.config import PriceConfig
from skribbl.state.prices import TABLE, ListedModel, Names, Price, Rates

EXTRA = tomllib.loads(Path(__file__).with_name("extra_prices.toml").read_text("utf-8"))
REGIONAL_PREMIUM = 1.1
# Their ids hold a slash, or they serve no model that a coding agent runs on.
LEFT_OUT = ("cloudflare", "fireworks", "elevenlabs", "voyageai", "perplexity", "typesafe")


def library_providers():
    """Those that the library chooses by a model's id alone, in its order."""
    return [one for one in get_snapshot().providers if one.model_match and one.id not in LEFT_OUT]


def library_bedrock():
    return next(one for one in get_snapshot().providers if one.id == "aws")


def tiers_of(model):
    """The library's price context for each of the model's tiers."""
    return {"": None} | {tier: one.when for one in model.price_variants or () for tier in one.when.values()}


def change_times(model):
    """The days on which the model's prices change, and the times of each day, all in seconds."""
    days, daily = {0}, {0}
    dated = model.prices if isinstance(model.prices, list) else []
    for constraint in (one.constraint for one in [*dated, *(model.price_variants or ())]):
        if isinstance(constraint, types.StartDateConstraint):
            days.add(int(datetime.combine(constraint.start_date, time(), UTC).timestamp()))
        elif constraint:
            daily.update(one.hour * 3600 + one.minute * 60 for one in (constraint.start_time, constraint.end_time))
    return sorted(days), sorted(daily)


def alternatives(clause):
    if isinstance(clause, types.ClauseOr):
        return [leaf for inner in clause.or_ for leaf in alternatives(inner)]
    return [clause]


def as_regex(clause):
    match clause:
        case types.ClauseAnd():
            return "^" + "".join(f"(?=.*?(?:{as_regex(inner)}))" for inner in clause.and_)
        case types.ClauseOr():
            return "|".join(map(as_regex, clause.or_))
        case types.ClauseRegex():
            return clause.regex
    ((kind, text),) = vars(clause).items()
    pattern = {"equals": "^{}$", "starts_with": "^{}", "ends_with": "{}$", "contains": "{}"}[kind]
    return pattern.format(re.escape(text.lower()))


def names_of(clause):
    found = defaultdict(list)
    for leaf in alternatives(clause):
        ((kind, text),) = vars(leaf).items()
        if kind in ("equals", "starts_with", "contains"):
            found[kind].append(text.lower())
        else:
            found["regex"].append(as_regex(leaf))
    return Names(**{kind: tuple(dict.fromkeys(texts)) for kind, texts in found.items()})


def rate_above(price, tokens):
    if isinstance(price, types.TieredPrices):
        price = next((tier.price for tier in reversed(price.tiers) if tier.start <= tokens), price.base)
    return None if price is None else float(price)


def rates_of(model_price):
    prices = {field: getattr(model_price, f"{field}_mtok") for field in PriceConfig.__struct_fields__}
    if prices["input"] is None or prices["output"] is None:
        return ()
    starts = sorted({-1, *(tier.start for price in prices.values() for tier in getattr(price, "tiers", ()))})
    return tuple(
        Rates.of(PriceConfig(**{field: rate_above(price, start) for field, price in prices.items()}), start)
        for start in starts
    )


def prices_of(model):
    """One for each change. A tier has none until it first differs from the standard price."""
    days, daily = change_times(model)
    for tier, context in tiers_of(model).items():
        last = ()
        for day in days:
            for second in daily:
                moment = datetime.fromtimestamp(day + second, UTC)
                rates = rates_of(model.get_prices(moment, context))
                begun = last or not tier or rates != rates_of(model.get_prices(moment))
                if rates and begun and (rates != last or len(daily) > 1):
                    yield Price(rates, tier, day, second)
                    last = rates


def times(price, factor):
    scaled = (Rates(one.above, *(round(rate * factor, 9) for rate in astuple(one)[1:])) for one in price.rates)
    return replace(price, rates=tuple(scaled))


def with_fast_mode(name, prices):
    if name not in EXTRA["fast"]:
        return prices
    return (*prices, *(replace(times(one, EXTRA["fast"][name]), tier="fast") for one in prices if not one.tier))


def listed(model):
    return ListedModel(names_of(model.match), model.context_window, with_fast_mode(model.id, tuple(prices_of(model))))


def extra_models(anthropic):
    for name, rates in EXTRA["models"].items():
        prices = (Price((Rates.of(msgspec.convert(rates, PriceConfig)),)),)
        yield ListedModel(Names(equals=(name,)), prices=with_fast_mode(name, prices))
    for name, twin in EXTRA["same_as"].items():
        yield replace(listed(anthropic.find_model(twin)), names=Names(equals=(name,)))


def on_bedrock(model):
    """As the library has Anthropic's other recent models."""
    name = rf"anthropic\.{model.names.equals[0]}(?!-\d\b)"
    standard = [price for price in model.prices if not price.tier]
    yield replace(model, names=Names(regex=(rf"global\.{name}",)), prices=tuple(standard))
    yield replace(model, names=Names(regex=(name,)), prices=tuple(times(one, REGIONAL_PREMIUM) for one in standard))


def encode(value):
    return msgspec.json.encode(value).decode()


def provider_text(names, models):
    """One model on each line, so that a change of price is a small diff."""
    return f'{{"names":{encode(names)},"models":[\n' + ",\n".join(map(encode, models)) + "\n]}"


def table_text():
    library = distribution("genai-prices")
    credit = [f"Generated from genai-prices {library.version} by tests/state/price_table.py. Its licence follows."]
    credit += filter(None, library.read_text("licenses/LICENSE").splitlines())
    extra = list(extra_models(next(one for one in library_providers() if one.id == "anthropic")))
    bedrock = [*(one for model in extra for one in on_bedrock(model)), *map(listed, library_bedrock().models)]
    providers = []
    for provider in library_providers():
        added = extra if provider.id == "anthropic" else []
        providers.append(provider_text(names_of(provider.model_match), [*added, *map(listed, provider.models)]))
    parts = [
        '{"credit":[\n' + ",\n".join(map(encode, credit)) + "\n]",
        '"bedrock":' + provider_text(Names(), bedrock),
        '"providers":[\n' + ",\n".join(providers) + "\n]}\n",
    ]
    return ",\n".join(parts)


if __name__ == "__main__":
    TABLE.write_text(table_text(), "utf-8", newline="\n")
