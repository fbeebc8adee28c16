"""What a session has used and cost, over all its streams, whatever order they were read in."""

import struct
from collections.abc import Iterable
from operator import add, sub

from msgspec import Struct, field, structs

from skribbl.events import Usage
from skribbl.packed import PackedTable
from skribbl.state.prices import NANO, Prices

BURN_MINUTES = 30
MIN_BURN_MINUTES = 3
_PACKING = struct.Struct("<2Iq?4q")  # a charge, with its model as a number and no price as -1


class Charge(Struct, frozen=True, array_like=True, gc=False):
    """What one record says of one model call."""

    model: str
    minute: int  # since 1970; 0 if unknown
    tokens: tuple[int, ...]  # in the order of Tally
    cost: int | None
    partial: bool  # the true cost is higher

    @classmethod
    def of(cls, usage: Usage, prices: Prices) -> "Charge":
        tokens = usage.input, usage.cache_read, usage.cache_write, usage.output
        lacks_prompt = usage.output > 0 and usage.prompt == 0
        partial = usage.partial or lacks_prompt or prices.lacks_premium(usage)
        return cls(usage.model, int((usage.time or 0) // 60), tokens, prices.cost(usage), partial)

    @property
    def rank(self) -> tuple[int, bool, bool, int]:
        """Of two copies of a reply the one with the higher rank counts: the larger, or else the earlier."""
        return sum(self.tokens), self.partial, bool(self.minute), -self.minute

    @property
    def figures(self) -> tuple[int, ...]:
        """What it adds to each field of a Tally."""
        unknown, counted = self.cost is None, any(self.tokens)
        return 1, *self.tokens, self.cost or 0, unknown and counted, self.partial, unknown and not counted


class Tally(Struct):
    replies: int = 0
    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0
    cost: int = 0
    unpriced: int = 0  # replies
    partial: int = 0
    uncounted: int = 0  # replies whose tokens are all zero, as some proxies write them

    @classmethod
    def of(cls, rows: Iterable[Iterable[int]]) -> "Tally":
        """The sum of rows that each have a figure for every field."""
        return cls(*map(sum, zip(*rows, strict=True)))

    @classmethod
    def total(cls, tallies: Iterable["Tally"]) -> "Tally":
        return cls.of(map(structs.astuple, tallies))

    @property
    def dollars(self) -> float | None:
        """None if nothing could be priced: that is not the same as free."""
        return None if not self.cost and (self.unpriced or self.uncounted) else self.cost / NANO

    @property
    def is_floor(self) -> bool:
        return bool(self.unpriced or self.partial or self.uncounted)

    @property
    def is_unknown(self) -> bool:
        """There were replies, and none had its tokens counted."""
        return 0 < self.replies == self.uncounted


class Spend(Struct):
    charges: PackedTable = field(default_factory=PackedTable)
    by_model: dict[str, Tally] = {}
    by_minute: dict[int, int] = {}

    def add(self, reply_id: str, charge: Charge) -> None:
        if charge.model not in self.by_model:
            self.by_model[charge.model] = Tally()
        if packed := self.charges.swap(reply_id, self._pack(charge)):
            earlier = self._unpack(packed)
            if earlier.rank >= charge.rank:
                self.charges.swap(reply_id, packed)
                return
            self._count(earlier, -1)
        self._count(charge, 1)

    def burn_rate(self) -> float | None:
        """Dollars an hour, over the last half hour in which anything was spent."""
        last = max(self.by_minute, default=0)
        minutes = [minute for minute in range(last - BURN_MINUTES + 1, last + 1) if minute in self.by_minute]
        if not minutes or (span := last - minutes[0] + 1) < MIN_BURN_MINUTES:
            return None
        return sum(self.by_minute[minute] for minute in minutes) / NANO / span * 60

    def _count(self, charge: Charge, sign: int) -> None:
        so_far = structs.astuple(self.by_model[charge.model])
        self.by_model[charge.model] = Tally(*map(add if sign > 0 else sub, so_far, charge.figures))
        if charge.minute and charge.cost:
            self.by_minute[charge.minute] = self.by_minute.get(charge.minute, 0) + sign * charge.cost
            if not self.by_minute[charge.minute]:
                del self.by_minute[charge.minute]

    def _pack(self, charge: Charge) -> bytes:
        model, cost = list(self.by_model).index(charge.model), -1 if charge.cost is None else charge.cost
        return _PACKING.pack(model, charge.minute, cost, charge.partial, *charge.tokens)

    def _unpack(self, packed: bytes) -> Charge:
        model, minute, cost, partial, *tokens = _PACKING.unpack(packed)
        return Charge(list(self.by_model)[model], minute, tuple(tokens), None if cost < 0 else cost, partial)
