"""What a model call costs at list price. The user's config comes first, then our table, then genai-prices."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from skribbl.config import PriceConfig, read_toml
from skribbl.events import Usage
from skribbl.storage import cache_dir, write_cache

NANO = 10**9  # costs are whole nanodollars, so that sums do not depend on their order
DAY = 86400
SEARCH_PRICE = 0.01
TABLE = Path(__file__).with_name("prices.toml")
_WRAPPING = re.compile(r"^(?:.*/)?(?:(?:[a-z]+\.)?anthropic\.)?|(?:[-@]20\d{6})?(?:-v\d(?::\d)?)?(?:\[1m])?$")


class Rates(Struct, frozen=True, array_like=True):
    """Dollars per million tokens, for prompts of more than `above` tokens."""

    above: int
    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_1h: float

    @classmethod
    def of(cls, price: PriceConfig, above: int = -1, factor: float = 1) -> "Rates":
        read = price.input if price.cache_read is None else price.cache_read
        write = price.input if price.cache_write is None else price.cache_write
        long_write = write if price.cache_write_1h is None else price.cache_write_1h
        return cls(above, *(rate * factor for rate in (price.input, price.output, read, write, long_write)))


class Tariff(Struct, frozen=True):
    tiers: tuple[Rates, ...] = ()  # none: unpriced
    window: int | None = None
    dated: bool = False  # the model has had other prices on other days


class Prices:
    def __init__(self, overrides: Mapping[str, PriceConfig]) -> None:
        self._overrides = overrides
        self._known: dict[tuple[str, int | None, bool], Tariff] = {}
        self._windows: dict[str, int | None] = {}

    def cost(self, usage: Usage) -> int | None:
        """In nanodollars, or None if the model has no price."""
        prompt = usage.input + usage.cache_read + usage.cache_write
        tiers = self._tariff(usage.model, int(usage.time // DAY) if usage.time else None, usage.fast).tiers
        if not tiers:
            if usage.cost and 0 < usage.cost < 1e6:
                return round(usage.cost * NANO)
            return None if prompt or usage.output else 0
        rates = next(tier for tier in reversed(tiers) if prompt > tier.above)
        long_writes = min(usage.cache_write_1h, usage.cache_write)
        per_million = (
            usage.input * rates.input
            + usage.output * rates.output
            + usage.cache_read * rates.cache_read
            + (usage.cache_write - long_writes) * rates.cache_write
            + long_writes * rates.cache_write_1h
        )
        return min(round((per_million / 1e6 * usage.surcharge + usage.searches * SEARCH_PRICE) * NANO), 2**50)

    def window(self, model: str) -> int | None:
        if model not in self._windows:
            self._windows[model] = _cached_tariff(_bare(model), None, fast=False).window
        return self._windows[model]

    def _tariff(self, model: str, day: int | None, fast: bool) -> Tariff:
        if (tariff := self._known.get((model, day, fast))) is None:
            name = _bare(model)
            if price := self._overrides.get(model) or self._overrides.get(name):
                tariff = Tariff((Rates.of(price),))
            else:
                tariff = _cached_tariff(name, day, fast)
            self._known[model, day, fast] = tariff
        return tariff


def _bare(model: str) -> str:
    """The id without its provider, date and window suffix."""
    return _WRAPPING.sub("", model.lower()[:200])


def _cached_tariff(name: str, day: int | None, fast: bool) -> Tariff:
    """Loading the library takes 0.3 s and 25 MB, which a hook cannot spare, so its answers are kept on disk."""
    if not name:
        return Tariff()
    path, lasting, dated = cache_dir() / f"prices-{price_version()}.msgpack", f"{name} {fast}", f"{name} {fast} {day}"
    tariffs: dict[str, Tariff] = {}
    with suppress(OSError, ValueError):
        tariffs = msgspec.msgpack.decode(path.read_bytes(), type=dict[str, Tariff])
    if tariff := tariffs.get(lasting) or tariffs.get(dated):
        return tariff
    tariff = _look_up(name, day, fast)
    write_cache(path, msgspec.msgpack.encode(tariffs | {dated if tariff.dated else lasting: tariff}))
    return tariff


@cache
def price_version() -> str:
    """Changes whenever our table or the library does."""
    library = find_spec("genai_prices")
    files = [TABLE, Path(library.origin)] if library and library.origin else [TABLE]
    return "-".join(f"{int(file.stat().st_mtime):x}" for file in files)


def _look_up(name: str, day: int | None, fast: bool) -> Tariff:
    table = read_toml(TABLE)
    name = table["same_as"].get(name, name)
    name = name.replace(".", "-") if name.startswith("claude") else name
    factor = table["fast"].get(name, 1) if fast else 1
    if name in table["models"]:
        return Tariff((Rates.of(PriceConfig(**table["models"][name]), factor=factor),))

    import genai_prices

    try:
        found = genai_prices.calc_price(
            genai_prices.Usage(),
            name,
            genai_request_timestamp=None if day is None else datetime.fromtimestamp((day + 0.5) * DAY, UTC),
            price_context={"speed": "fast"} if fast and factor == 1 else None,
        )
    except LookupError:
        return Tariff()
    prices = {field: getattr(found.model_price, f"{field}_mtok", None) for field in PriceConfig.__struct_fields__}
    if prices["input"] is None or prices["output"] is None:
        return Tariff(window=found.model.context_window)
    starts = sorted({-1, *(tier.start for price in prices.values() for tier in getattr(price, "tiers", ()))})
    tiers = [PriceConfig(**{field: _rate(price, start) for field, price in prices.items()}) for start in starts]
    rates = tuple(Rates.of(tier, start, factor) for tier, start in zip(tiers, starts, strict=True))
    return Tariff(rates, found.model.context_window, dated=isinstance(found.model.prices, list))


def _rate(price: Any, above: int) -> Any:
    if hasattr(price, "tiers"):
        price = next((tier.price for tier in reversed(price.tiers) if tier.start <= above), price.base)
    return None if price is None else float(price)
