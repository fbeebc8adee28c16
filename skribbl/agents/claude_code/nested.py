"""Files that a subagent changed, in releases that keep its calls only inside the parent's progress rows."""

from contextlib import suppress

import msgspec

from skribbl.agents.claude_code.rows import Message
from skribbl.agents.claude_code.tools import tool_call


def nested_edits(data: bytes) -> list[str]:
    """Progress rows are a fifth of some transcripts, so only those that may hold an edit are decoded."""
    if b'"old_string"' in data or b'"Write"' in data:
        with suppress(LookupError, TypeError, ValueError):
            message = msgspec.convert(msgspec.json.decode(data)["data"]["message"]["message"], Message)
            uses = (block for block in message.blocks if block.name and isinstance(block.input, dict))
            return [change.path for use in uses for change in tool_call("", use.name or "", use.input).changes]
    return []
