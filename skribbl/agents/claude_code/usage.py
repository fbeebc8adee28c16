"""Token counts, from the several places where Claude Code keeps them."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct, field

from skribbl.agents.claude_code.rows import SYNTHETIC, ApiMessage, ApiUsage, ClaudeRow, NestedRow
from skribbl.agents.claude_code.settings import LARGE_SUFFIX
from skribbl.agents.common.replies import Replies, ReplyRow
from skribbl.events import Usage

US_SURCHARGE = 1.1


class ClaudeMeter(Struct):
    """Must be given every row of the conversation, copies too, so that a reply gets the same key in each file."""

    replies: Replies = field(default_factory=Replies)
    reply_id: str = ""  # of the latest row, and unique within the file
    turn: str = ""  # the row of the latest prompt
    last_usage: tuple[str, ApiUsage | None] = ("", None)  # with its reply's key
    side_model: str = ""  # of the call outside the conversation that is under way

    def add_row(self, row: ClaudeRow) -> Iterable[Usage]:
        message = row.message
        if row.type == "assistant" and message and message.model != SYNTHETIC:
            return self._reply(row, message)
        if row.type == "user" and message:
            self.replies.inputs += 1
            is_result = row.tool_use_result is not None or any(block.tool_use_id for block in message.blocks)
            if not (is_result or row.is_meta):
                self.turn = row.uuid or ""
        elif row.type == "attachment":
            return self._side_call(row)
        elif row.type == "progress" and row.data and isinstance(row.data.message, NestedRow):
            return self._nested(row.data.message, row.data.agent_id or "")
        return ()

    def _reply(self, row: ClaudeRow, message: ApiMessage) -> Iterable[Usage]:
        """Each row of a split reply repeats its usage. It is emitted again only if the row shows it to be too low."""
        tokens = message.usage
        given_id = message.id or row.request_id or row.uuid or ""
        request = row.request_id or row.request_ref or self.turn
        prompt = tokens.prompt if tokens else 0
        seen = ReplyRow(given_id, prompt, str(row.timestamp), request, bool(message.stop_reason))
        reply = self.replies.add(seen, (row.agent_id or "side") if row.is_sidechain else "")
        self.reply_id = reply.key if reply.reuses_id else message.id or ""
        if tokens is None:
            return ()
        partial = _is_partial(message, tokens)
        earlier, self.last_usage = self.last_usage, (reply.key, tokens)
        if earlier == self.last_usage and not partial:
            return ()
        return _call_usage(reply.key, _billed_model(message.model or "", row.requested_model), tokens, partial)

    def _nested(self, row: NestedRow, subagent: str) -> list[Usage]:
        """Some releases keep a subagent's replies only inside the parent's progress rows."""
        nested = row.message
        if not (nested and nested.id and nested.usage and nested.model != SYNTHETIC):
            return []
        seen = ReplyRow(nested.id, nested.usage.prompt, str(row.timestamp), "", finished=True)
        usages = _call_usage(self.replies.add(seen, f"nested {subagent}").key, nested.model or "", nested.usage)
        for usage in usages:
            usage.stream = "subagents"  # not the subagent's own stream, which comes only from its own file
        return usages

    def _side_call(self, row: ClaudeRow) -> list[Usage]:
        """A compaction's call is logged in two rows: what was sent, with the model, and what came back."""
        attachment = row.attachment
        if attachment and attachment.type == "model_call":
            self.side_model = str((attachment.sent or {}).get("model") or self.side_model)
            if attachment.came and attachment.came.get("usage"):
                tokens = msgspec.convert(attachment.came["usage"], ApiUsage)
                key = f"{attachment.came.get('requestId') or row.uuid}/{tokens.prompt}"
                return _call_usage(key, self.side_model, tokens)
        return []


def context_tokens(tokens: ApiUsage) -> int:
    """The totals add up a reply's iterations, but the context is what the last one saw."""
    steps = [step for step in tokens.iterations or () if step.type == "message"]
    return (steps[-1] if steps else tokens).prompt


def _billed_model(model: str, requested: str | None) -> str:
    """On Bedrock the price depends on the region, which only the requested id names."""
    if requested and model and f"anthropic.{model}" in requested:
        return requested.rpartition("/")[2].removesuffix(LARGE_SUFFIX)
    return model


def _is_partial(message: ApiMessage, tokens: ApiUsage) -> bool:
    """Whether the reply's prose and its calls' arguments are so long that its output count must be a placeholder."""
    written = 0
    for block in message.blocks:
        for text in block.input.values() if isinstance(block.input, dict) else (block.text,):
            written += len(text) if isinstance(text, str) else 0
    return written > 200 + 20 * (tokens.output_tokens or 0)


def _call_usage(reply_id: str, model: str, tokens: ApiUsage, partial: bool = False) -> list[Usage]:
    usages = [_usage(reply_id, model, tokens)]
    usages[0].partial = partial
    for index, step in enumerate(tokens.iterations or ()):
        if step.type == "advisor_message":  # left out of the totals above, and priced at its own model
            usages.append(_usage(f"{reply_id}/advisor/{index}", step.model or model, step))
    return usages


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
        tier=tokens.service_tier or "",
    )
