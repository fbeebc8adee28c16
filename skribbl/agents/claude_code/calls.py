"""Pairing Claude Code's calls with their results."""

from collections.abc import Iterator
from contextlib import suppress

import msgspec
from msgspec import Struct, field

from skribbl.agents.claude_code.rows import Block, Extras, Message, Row, text_of
from skribbl.agents.claude_code.tasks import TaskList
from skribbl.agents.claude_code.tools import tool_call, tool_result
from skribbl.agents.common.calls import JOB_FIELDS
from skribbl.agents.common.recent import remember
from skribbl.events import Change, Event, JobEnded, ToolResult

STOP_TOOLS = ("KillShell", "KillBash", "TaskStop")
REPORTING_TOOLS = ("Agent", "Task", "TaskOutput")  # whose results can be a subagent's report
DELEGATED_KEPT = 300


class Calls(Struct):
    open: dict[str, str] = {}  # id to tool name
    tasks: TaskList = field(default_factory=TaskList)
    delegated: list[str] = []  # files that subagents changed, until one reports back

    def called(self, call_id: str, name: str, arguments: object, batch: str) -> Iterator[Event]:
        given = arguments if isinstance(arguments, dict) else {}
        remember(self.open, call_id, name)
        yield tool_call(call_id, name, given, batch)
        if todos := self.tasks.called(name, given):
            yield todos
        if name in STOP_TOOLS:
            yield from (JobEnded(str(given[key])) for key in JOB_FIELDS if key in given)

    def answered(self, row: Row, block: Block) -> Iterator[Event]:
        call_id, text = block.tool_use_id or "", text_of(block.content)
        if (name := self.open.pop(call_id, None)) is None:
            return
        extras = row.tool_use_result if isinstance(row.tool_use_result, Extras) else None
        failed = bool(block.is_error)
        for event in tool_result(call_id, name, text, failed=failed, extras=extras, denial=row.tool_denial_kind):
            if isinstance(event, ToolResult) and name in REPORTING_TOOLS:
                event.changes, self.delegated = tuple(map(Change, self.delegated)), []
            yield event
        if todos := self.tasks.answered(name, text):
            yield todos

    def progressed(self, data: bytes) -> None:
        """Some releases keep a subagent's calls only inside the parent's progress rows."""
        if paths := _edited_in_progress(data):
            self.delegated = list(dict.fromkeys([*self.delegated, *paths]))[-DELEGATED_KEPT:]


def _edited_in_progress(data: bytes) -> list[str]:
    """Progress rows are a fifth of some transcripts, so only those that may hold an edit are decoded."""
    if b'"old_string"' in data or b'"Write"' in data:
        with suppress(LookupError, TypeError, ValueError):
            message = msgspec.convert(msgspec.json.decode(data)["data"]["message"]["message"], Message)
            uses = (block for block in message.blocks if block.name and isinstance(block.input, dict))
            return [change.path for use in uses for change in tool_call("", use.name or "", use.input).changes]
    return []
