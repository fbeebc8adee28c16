"""A session's tool calls in order: how full the context was, and what went wrong."""

from bisect import bisect_right
from collections.abc import Iterable

from msgspec import Struct

from skribbl.session.collector import CallSample

BUCKET_TOKENS = 10_000
ALL_BUCKETS = range(256)
SLIP, REPEAT, FINDING, COMPACTED = 1, 2, 4, 8  # bit flags


class CallSeries(Struct, frozen=True):
    """One model's calls in one session, in their order, a byte each."""

    buckets: bytes  # the fill, in units of BUCKET_TOKENS
    flags: bytes

    def count(self, flag: int, buckets: range = ALL_BUCKETS, *, compacted: bool | None = None) -> tuple[int, int]:
        """Of the calls at these fills: how many have the flag, and how many there are."""
        chosen = [
            flags
            for bucket, flags in zip(self.buckets, self.flags, strict=True)
            if bucket in buckets and compacted in (None, bool(flags & COMPACTED))
        ]
        return sum(1 for flags in chosen if flags & flag), len(chosen)


def series_by_model(calls: list[CallSample], finding_lines: Iterable[int]) -> dict[str, CallSeries]:
    """By model. A finding is counted on the last call before it was raised."""
    flagged = {bisect_right(calls, line, key=lambda call: call.line) - 1 for line in finding_lines}
    columns: dict[str, tuple[bytearray, bytearray]] = {}
    for position, call in enumerate(calls):
        buckets, flags = columns.setdefault(call.model, (bytearray(), bytearray()))
        conditions = {SLIP: call.slip, REPEAT: call.repeated, COMPACTED: call.compacted, FINDING: position in flagged}
        buckets.append(min(call.tokens // BUCKET_TOKENS, ALL_BUCKETS[-1]))
        flags.append(sum(flag for flag, holds in conditions.items() if holds))
    return {model: CallSeries(bytes(buckets), bytes(flags)) for model, (buckets, flags) in columns.items()}
