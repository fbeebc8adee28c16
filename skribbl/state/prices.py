"""What a model call costs at list price. The user's config comes first, then `prices.json`.

That table is generated from genai-prices by `tests/state/price_table.py`, since importing the library takes 0.3 s.
"""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from skribbl.config import PriceConfig
from skribbl.events import Usage

NANO = 10**9  # costs are whole nanodollars, so that sums do not depend on their order
DAY = 86400
UNDATED = 10**6 * DAY + DAY // 2  # a reply without a time gets the newest price, as at noon
SEARCH_PRICE = 0.01
PREMIUM_TIERS = ("priority", "fast", "ultrafast")
TABLE = Path(__file__).with_name("prices.json")
_BEDROCK_PREFIX = re.compile(r"(?:[a-z-]+\.)+(?=[a-z])")
_VERSION = re.compile(r"(?:[-@]20\d{6})?(?:-v\d(?::\d)?)?$")


class Rates(Struct, frozen=True, array_like=True):
    """Dollars per million tokens, for prompts of more than `above` tokens."""

    above: int
    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_1h: float

    @classmethod
    def of(cls, price: PriceConfig, above: int = -1) -> "Rates":
        read = price.input if price.cache_read is None else price.cache_read
        write = price.input if price.cache_write is None else price.cache_write
        long_write = write if price.cache_write_1h is None else price.cache_write_1h
        return cls(above, price.input, price.output, read, write, long_write)


class Price(Struct, frozen=True, omit_defaults=True):
    rates: tuple[Rates, ...]  # from short prompts to long ones
    tier: str = ""  # empty for the standard one
    since: int = 0  # seconds since 1970
    daily_from: int = 0  # seconds after midnight UTC, for a price that changes during the day


class Names(Struct, frozen=True, omit_defaults=True):
    """The ids that a model, or the models of a provider, go by."""

    equals: tuple[str, ...] = ()
    starts_with: tuple[str, ...] = ()
    contains: tuple[str, ...] = ()
    regex: tuple[str, ...] = ()

    def match(self, name: str) -> bool:
        return (
            name in self.equals
            or name.startswith(self.starts_with)
            or any(part in name for part in self.contains)
            or any(re.search(pattern, name) for pattern in self.regex)
        )


class ListedModel(Struct, frozen=True, omit_defaults=True):
    names: Names = Names()
    window: int | None = None
    prices: tuple[Price, ...] = ()  # oldest first


class Provider(Struct, frozen=True):
    names: Names
    models: msgspec.Raw  # decoded only for the providers that are asked about

    def find(self, name: str) -> ListedModel | None:
        models = msgspec.json.decode(self.models, type=list[ListedModel])
        return next((model for model in models if model.names.match(name)), None)


class PriceTable(Struct, frozen=True):
    credit: list[str]
    bedrock: Provider
    providers: list[Provider]


class Prices:
    def __init__(self, overrides: Mapping[str, PriceConfig]) -> None:
        self._overrides = overrides

    def cost(self, usage: Usage) -> int | None:
        """In nanodollars, or None if the model has no price or the tokens are unknown."""
        prompt = usage.prompt
        price = self._price(usage) if prompt or usage.output or usage.searches else None
        if price is None:
            return round(usage.cost * NANO) if usage.cost and 0 < usage.cost < 1e6 else None
        for rates in reversed(price.rates):
            if prompt > rates.above:
                break
        long_writes = min(usage.cache_write_1h, usage.cache_write)
        per_million = (
            usage.input * rates.input
            + usage.output * rates.output
            + usage.cache_read * rates.cache_read
            + (usage.cache_write - long_writes) * rates.cache_write
            + long_writes * rates.cache_write_1h
        )
        return min(round((per_million / 1e6 * usage.surcharge + usage.searches * SEARCH_PRICE) * NANO), 2**50)

    def lacks_premium(self, usage: Usage) -> bool:
        """Whether the reply ran on a dearer tier than it could be priced at."""
        price = self._price(usage) if usage.tier in PREMIUM_TIERS else None
        return price is not None and not price.tier

    def window(self, model: str) -> int | None:
        return _listed(model).window or _listed(_bare(model)).window

    def _price(self, usage: Usage) -> Price | None:
        """That of the reply's tier at its time, or else the standard one."""
        if self._overrides:
            own = self._overrides.get(usage.model) or self._overrides.get(_bare(usage.model))
            if own:
                return Price((Rates.of(own),), usage.tier)
        time = usage.time or UNDATED
        tier = "fast" if usage.fast else usage.tier
        for price in _candidates(usage.model, tier):
            if price.since <= time and price.daily_from <= time % DAY:
                return price
        return None


@cache
def _candidates(model: str, tier: str) -> list[Price]:
    """The tier's prices and then the standard ones, each newest first."""
    prices = _listed(model).prices
    return [price for wanted in (tier, "") for price in reversed(prices) if price.tier == wanted]


@cache
def _listed(model: str) -> ListedModel:
    """Bedrock has prices of its own, which depend on the region at the start of the id."""
    table, name = _table(), _without_route(model)
    if _BEDROCK_PREFIX.match(name) and (found := table.bedrock.find(name)):
        return found
    name = _bare(model)
    if name.startswith("claude"):
        name = re.sub(r"\.(?=[1-9])", "-", name)  # some gateways write claude-opus-4.8
    for provider in table.providers:
        if provider.names.match(name):
            return provider.find(name) or ListedModel()
    return ListedModel()


@cache
def _table() -> PriceTable:
    return msgspec.json.decode(TABLE.read_bytes(), type=PriceTable)


def _without_route(model: str) -> str:
    """The id without a gateway's prefix and Claude Code's window suffix."""
    return model.lower()[:200].rpartition("/")[2].removesuffix("[1m]")


@cache
def _bare(model: str) -> str:
    """The id without its region, vendor, date and version too."""
    name = _without_route(model)
    if prefix := _BEDROCK_PREFIX.match(name):
        name = name[prefix.end() :]
    return _VERSION.sub("", name)
