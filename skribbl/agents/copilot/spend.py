"""Copilot CLI's token counts: of each call in newer releases, and only as totals on exit in older ones."""

from collections.abc import Iterator

from msgspec import Struct

from skribbl.agents.base import parse_time
from skribbl.agents.common.fields import Given, counts_in, object_in
from skribbl.events import Quota, Usage

COUNTERS = ("inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens")
MAX_SHARES = 5000


class Totals(Struct):
    """What the last shutdown reported. Some releases count on after a resume, and some start again."""

    by_model: dict[str, list[int]] = {}  # requests, then the counters
    replies: int = 0  # since then

    def spent(self, record_id: str, metrics: Given) -> Iterator[Usage]:
        now = {
            model: counts_in(object_in(metrics, model, "requests"), "count")
            + counts_in(object_in(metrics, model, "usage"), *COUNTERS)
            for model in metrics
        }
        requests, earlier = (sum(counts[0] for counts in totals.values()) for totals in (now, self.by_model))
        before = self.by_model if requests >= earlier + self.replies else {}
        self.by_model, self.replies = now, 0
        for model, counts in now.items():
            calls, *added = (max(new - old, 0) for new, old in zip(counts, before.get(model, [0] * 5), strict=True))
            yield from _shares(usage(f"{record_id}/{model}", model, added), min(max(calls, 1), MAX_SHARES))


def usage(record_id: str, model: str, counts: list[int]) -> Usage:
    prompt, read, write, output = counts
    return Usage(f"copilot/{record_id}", model, max(prompt - read - write, 0), read, write, output=output)


def quota(snapshots: Given) -> Iterator[Quota]:
    """The allowance that is nearest to its end."""
    limited = [
        (left, snapshot)
        for snapshot in (object_in(snapshots, name) for name in snapshots)
        if isinstance(left := snapshot.get("remainingPercentage"), int | float)
        and not snapshot.get("isUnlimitedEntitlement")
        and snapshot.get("entitlementRequests") != 0
    ]
    if limited:
        left, snapshot = min(limited, key=lambda pair: pair[0])
        yield Quota(100.0 - left, resets_at=parse_time(snapshot.get("resetDate")))


def _shares(total: Usage, calls: int) -> Iterator[Usage]:
    """A total in equal parts, since one huge call would be priced at the rate for long prompts."""
    counts = (total.input, total.cache_read, total.cache_write, total.output)
    for index in range(calls if any(counts) else 0):
        fresh, read, write, output = ((count + index) // calls for count in counts)
        yield Usage(f"{total.id}/{index}", total.model, fresh, read, write, output=output)
