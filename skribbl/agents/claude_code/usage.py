"""Token counts, from the several places where Claude Code keeps them."""

from collections.abc import Iterable, Iterator

import msgspec
from msgspec import Struct

from skribbl.agents.claude_code.rows import SYNTHETIC, ApiMessage, ApiUsage, ClaudeRow, NestedRow
from skribbl.events import Usage

US_SURCHARGE = 1.1


class ClaudeMeter(Struct):
    last_reply: tuple[str | None, ApiUsage | None] = (None, None)  # its id and usage
    side_model: str = ""  # of the call outside the conversation that is under way

    def add_row(self, row: ClaudeRow) -> Iterable[Usage]:
        """Each row of a split reply repeats its usage. It is emitted again only if the row shows it to be too low."""
        if row.type == "attachment":
            return self._side_call(row)
        message = row.message
        if message and message.id and message.usage:
            earlier, self.last_reply = self.last_reply, (message.id, message.usage)
            if earlier == self.last_reply and not _is_partial(message):
                return ()
        return _reply_usage(row)

    def _side_call(self, row: ClaudeRow) -> Iterator[Usage]:
        """A compaction's call is logged in two rows: what was sent, with the model, and what came back."""
        attachment = row.attachment
        if attachment and attachment.type == "model_call":
            self.side_model = str((attachment.sent or {}).get("model") or self.side_model)
            if attachment.came and attachment.came.get("usage"):
                tokens = msgspec.convert(attachment.came["usage"], ApiUsage)
                yield from _call_usage(str(attachment.came.get("requestId") or row.uuid), self.side_model, tokens)


def context_tokens(tokens: ApiUsage) -> int:
    """The totals add up a reply's iterations, but the context is what the last one saw."""
    steps = [step for step in tokens.iterations or () if step.type == "message"]
    return (steps[-1] if steps else tokens).prompt


def _reply_usage(row: ClaudeRow) -> Iterable[Usage]:
    """Of the reply in this row, if it holds one."""
    message = row.message
    if row.type == "assistant" and message and message.usage and message.model != SYNTHETIC:
        reply_id = message.id or row.request_id or row.uuid or f"{row.session_id}/{row.timestamp}/{message.usage}"
        return _call_usage(reply_id, message.model or "", message.usage, _is_partial(message))
    if row.type == "progress" and row.data and isinstance(row.data.message, NestedRow):
        return _nested_usage(row.data.message)
    return ()


def _is_partial(message: ApiMessage) -> bool:
    """Whether the reply's prose and its calls' arguments are so long that its output count must be a placeholder."""
    written = 0
    for block in message.blocks:
        for text in block.input.values() if isinstance(block.input, dict) else (block.text,):
            written += len(text) if isinstance(text, str) else 0
    return written > 200 + 20 * ((message.usage and message.usage.output_tokens) or 0)


def _call_usage(reply_id: str, model: str, tokens: ApiUsage, partial: bool = False) -> Iterator[Usage]:
    usage = _usage(reply_id, model, tokens)
    usage.partial = partial
    yield usage
    for index, step in enumerate(tokens.iterations or ()):
        if step.type == "advisor_message":  # left out of the totals above, and priced at its own model
            yield _usage(f"{reply_id}/advisor/{index}", step.model or model, step)


def _nested_usage(row: NestedRow) -> Iterator[Usage]:
    """Some releases keep a subagent's replies only inside the parent's progress rows."""
    nested = row.message
    if nested and nested.id and nested.usage and nested.model != SYNTHETIC:
        for usage in _call_usage(nested.id, nested.model or "", nested.usage):
            usage.stream = "subagents"  # not the subagent's own stream, which comes only from its own file
            yield usage


def _usage(reply_id: str, model: str, tokens: ApiUsage) -> Usage:
    split, tools = tokens.cache_creation, tokens.server_tool_use
    return Usage(
        reply_id,
        model,
        input=tokens.input_tokens or 0,
        cache_read=tokens.cache_read_input_tokens or 0,
        cache_write=tokens.cache_creation_input_tokens or 0,
        cache_write_1h=(split and split.ephemeral_1h_input_tokens) or 0,
        output=tokens.output_tokens or 0,
        searches=(tools and tools.web_search_requests) or 0,
        fast=tokens.speed == "fast",
        surcharge=US_SURCHARGE if tokens.inference_geo == "us" else 1.0,
    )
