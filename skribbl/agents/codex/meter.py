"""Spend, fill and quota, from records that repeat one another."""

from collections.abc import Iterator

from msgspec import Struct

from skribbl.agents.base import parse_time
from skribbl.agents.codex.rows import Payload, RateLimits, TokenInfo, TokenUsage
from skribbl.events import Event, Fill, Quota, Usage


class CodexMeter(Struct):
    scope: str = ""  # the turn, or else the first thread of the family: copies of a record agree on it
    model: str = ""
    tier: str = ""
    itemised: bool = False  # each reply has a record of its own, which the running counts only repeat
    awaiting_reply: bool = False  # until the model replies, a count can only repeat that of an earlier file
    unmetered: str = ""  # names the latest reply, until a count follows it
    total: TokenUsage | None = None
    fill: int = 0
    quotas: list[tuple[float, int | None]] = []

    def add_usage(self, record: Payload) -> Iterator[Event]:
        self.itemised = True
        if record.usage:
            sent_so_far = (record.thread_token_usage or record.usage).input_tokens  # a gateway may reuse one id
            reply_id = f"{record.turn_id or self.scope}/{record.response_id}/{sent_so_far}"
            yield self._usage(reply_id, record.model or self.model, record.usage)
            yield from self._fill(record.usage)

    def add_count(self, info: TokenInfo) -> Iterator[Event]:
        """A count is written again whenever the quota is, and its total can drop or start at a parent's."""
        last, total = info.last_token_usage or TokenUsage(), info.total_token_usage or info.last_token_usage
        is_new, self.total = total != self.total, total
        is_repeat = not is_new or self.itemised or self.awaiting_reply
        if total and (last.input_tokens or last.output_tokens) and not is_repeat:
            yield self._usage(f"{self.scope}/{total.input_tokens}/{total.output_tokens}", self.model, last)
        elif self.unmetered and info.last_token_usage == TokenUsage() and not self.itemised:
            yield self._usage(f"{self.scope}/{self.unmetered}", self.model, last)
        self.unmetered = ""
        yield from self._fill(last)

    def add_limits(self, limits: RateLimits, now: float | None) -> Iterator[Quota]:
        """The allowance that is nearest to running out comes last."""
        allowances = sorted(filter(None, (limits.primary, limits.secondary)), key=lambda one: one.used_percent)
        quotas = [(allowance.used_percent, allowance.window_minutes) for allowance in allowances]
        if quotas and quotas != self.quotas:
            self.quotas = quotas
            for allowance in allowances:
                delay = allowance.resets_in_seconds
                resets_at = parse_time(now + delay if now and delay else allowance.resets_at)
                yield Quota(allowance.used_percent, allowance.window_minutes, resets_at)

    def _fill(self, tokens: TokenUsage) -> Iterator[Fill]:
        if tokens.total_tokens and tokens.total_tokens != self.fill:
            yield Fill(tokens.total_tokens, estimated=not tokens.input_tokens)
            self.fill = tokens.total_tokens

    def _usage(self, reply_id: str, model: str, tokens: TokenUsage) -> Usage:
        read, written = tokens.cached_input_tokens or 0, tokens.cache_write_input_tokens or 0
        fresh = max(tokens.input_tokens - read - written, 0)
        return Usage(reply_id, model, fresh, read, written, output=tokens.output_tokens, tier=self.tier)
