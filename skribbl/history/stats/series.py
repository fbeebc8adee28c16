"""A session's tool calls in order: how full the context was, and what went wrong."""

from bisect import bisect_right
from collections.abc import Iterable

from msgspec import Struct

from skribbl.state.actions import Action
from skribbl.state.context import Context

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


class CallSample(Struct, array_like=True, gc=False):
    line: int
    model: str
    bucket: int
    flags: int

    @classmethod
    def of(cls, action: Action, context: Context) -> "CallSample":
        """At the fill that the model saw when it made the call, so without the call's own output."""
        conditions = {SLIP: action.slip, REPEAT: action.repeated, COMPACTED: context.compactions > 0}
        flags = sum(flag for flag, holds in conditions.items() if holds)
        return cls(action.at.line, context.model, min(context.base // BUCKET_TOKENS, ALL_BUCKETS[-1]), flags)


def series_by_model(calls: list[CallSample], finding_lines: Iterable[int]) -> dict[str, CallSeries]:
    """By model. A finding is counted on the last call before it was raised."""
    flagged = {bisect_right(calls, line, key=lambda call: call.line) - 1 for line in finding_lines}
    columns: dict[str, tuple[bytearray, bytearray]] = {}
    for position, call in enumerate(calls):
        buckets, flags = columns.setdefault(call.model, (bytearray(), bytearray()))
        buckets.append(call.bucket)
        flags.append(call.flags | FINDING if position in flagged else call.flags)
    return {model: CallSeries(bytes(buckets), bytes(flags)) for model, (buckets, flags) in columns.items()}
