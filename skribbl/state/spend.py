"""What a session has used and cost, over all its streams, whatever order they were read in."""

from msgspec import Struct

from skribbl.events import Usage
from skribbl.state.prices import NANO
from skribbl.text import digest

BURN_MINUTES = 30
MIN_BURN_MINUTES = 3


class Charge(Struct, frozen=True, array_like=True, gc=False):
    model: str
    minute: int  # since 1970; 0 if unknown
    input: int
    cache_read: int
    cache_write: int
    output: int
    cost: int | None
    partial: bool

    @property
    def rank(self) -> tuple[int, bool, int]:
        """Of two records of one reply, the greater stands."""
        return self.input + self.cache_read + self.cache_write + self.output, self.partial, -self.minute


class Tally(Struct):
    replies: int = 0
    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0
    cost: int = 0
    unpriced: int = 0  # replies
    partial: int = 0

    def add(self, charge: Charge, sign: int) -> None:
        self.replies += sign
        self.input += sign * charge.input
        self.cache_read += sign * charge.cache_read
        self.cache_write += sign * charge.cache_write
        self.output += sign * charge.output
        self.cost += sign * (charge.cost or 0)
        self.unpriced += sign * (charge.cost is None)
        self.partial += sign * charge.partial


class Spend(Struct):
    charges: dict[int, Charge] = {}
    by_model: dict[str, Tally] = {}
    by_minute: dict[int, int] = {}

    def add(self, usage: Usage, cost: int | None) -> None:
        tokens = usage.input, usage.cache_read, usage.cache_write, usage.output
        charge = Charge(usage.model, int((usage.time or 0) // 60), *tokens, cost, usage.partial)
        earlier = self.charges.get(key := digest(usage.id))
        if earlier and earlier.rank >= charge.rank:
            return
        if earlier:
            self._count(earlier, -1)
        self.charges[key] = charge
        self._count(charge, 1)

    def burn_rate(self) -> float | None:
        """Dollars an hour, over the last half hour in which anything was spent."""
        last = max(self.by_minute, default=0)
        minutes = [minute for minute in range(last - BURN_MINUTES + 1, last + 1) if minute in self.by_minute]
        if not minutes or (span := last - minutes[0] + 1) < MIN_BURN_MINUTES:
            return None
        return sum(self.by_minute[minute] for minute in minutes) / NANO / span * 60

    def _count(self, charge: Charge, sign: int) -> None:
        self.by_model.setdefault(charge.model, Tally()).add(charge, sign)
        if charge.minute and charge.cost:
            self.by_minute[charge.minute] = self.by_minute.get(charge.minute, 0) + sign * charge.cost
            if not self.by_minute[charge.minute]:
                del self.by_minute[charge.minute]
