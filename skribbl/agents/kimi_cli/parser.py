"""kimi-cli's wire records as events."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from msgspec import Struct

from skribbl.agents.base import Parser, parse_time
from skribbl.agents.common.calls import call_events
from skribbl.agents.common.fields import Given, given_in, joined_text, text_in, whole_number
from skribbl.agents.common.kimi import said_in, tool_result, usage_in, words_in
from skribbl.agents.tools import kind_of
from skribbl.events import (
    About,
    Compaction,
    Event,
    Fill,
    Inherited,
    Interrupt,
    JobEnded,
    Prompt,
    ToolKind,
    TurnEnd,
    Usage,
)
from skribbl.sources.base import Record

READ_TYPES = frozenset(
    """CompactionEnd ContentPart Notification SteerInput StepBegin StepInterrupted ToolCall ToolCallPart ToolResult
    TurnBegin TurnEnd""".split()  # noqa: SIM905
)
IGNORED_TYPES = frozenset(
    """ApprovalRequest ApprovalRequestResolved ApprovalResponse BtwBegin BtwEnd CompactionBegin HookRequest
    HookResolved HookTriggered MCPLoadingBegin MCPLoadingEnd PlanDisplay QuestionRequest StepRetry
    ToolCallRequest""".split()  # noqa: SIM905
)
BUILT_IN_COMMANDS = frozenset(
    "/add-dir /afk /clear /compact /export /import /init /plan /reset /yolo".split()  # noqa: SIM905
)
TOKEN_FIELDS = ("input_other", "input_cache_read", "input_cache_creation", "output")


class Message(Struct, gc=False):
    type: str
    payload: dict[str, Any]


class Row(Struct, gc=False):
    type: str = ""
    timestamp: float | None = None
    message: Message | None = None


class Streamed(Struct):
    """A call whose arguments are still arriving."""

    id: str
    name: str
    arguments: str


class Conversation(Struct):
    """The main agent's, or that of a subagent whose events are wrapped in its parent's."""

    streamed: Streamed | None = None
    open_calls: dict[str, ToolKind] = {}
    window: int | None = None
    step: int = 0

    def events(self, message: Message, line: int) -> Iterator[Event]:
        payload = message.payload
        match message.type:
            case "TurnBegin" | "SteerInput":
                text = words_in(payload.get("user_input"))
                if text.split(maxsplit=1)[0] not in BUILT_IN_COMMANDS:
                    by_command = text.startswith(("/skill:", "/flow:"))
                    yield Prompt(
                        text, "command" if by_command else "typed" if message.type == "TurnBegin" else "queued"
                    )
            case "StepBegin":
                self.step = line
            case "ContentPart":
                yield from said_in(payload)
            case "ToolCall":
                yield from self._release()
                function = payload["function"]
                self.streamed = Streamed(text_in(payload, "id"), text_in(function, "name"), "")
                yield from self._extend(text_in(function, "arguments"))
            case "ToolCallPart":
                yield from self._extend(text_in(payload, "arguments_part"))
            case "ToolResult":
                yield from self._answered(text_in(payload, "tool_call_id"), payload["return_value"])
            case "Notification":
                if payload.get("source_kind") == "background_task":
                    code = given_in(payload.get("payload")).get("exit_code")
                    yield JobEnded(text_in(payload, "source_id"), exit_code=whole_number(code))
            case "CompactionEnd":
                yield Compaction()
            case "StepInterrupted" | "TurnEnd":
                self.streamed, self.open_calls = None, {}
                yield TurnEnd() if message.type == "TurnEnd" else Interrupt()

    def status(self, payload: Given, model: str, time: float | None) -> Iterator[Event]:
        """Any of its fields may be null, and older releases give the fill only as a share of the window."""
        counts = given_in(payload.get("token_usage"))
        usage = usage_in(f"{payload.get('message_id')}/{time}", model, counts, TOKEN_FIELDS)
        tokens = int(payload.get("context_tokens") or 0) or usage.input + usage.cache_read + usage.cache_write
        share = payload.get("context_usage")
        window = whole_number(payload.get("max_context_tokens") or (tokens and share and round(tokens / share)))
        if window and window != self.window:
            self.window = window
            yield About(model=model, window=self.window)
        if counts:
            yield usage
        if tokens:
            yield Fill(tokens, estimated=not counts)

    def _extend(self, part: str) -> Iterator[Event]:
        if self.streamed:
            self.streamed.arguments += part
            if part.rstrip().endswith("}") and _is_whole(self.streamed.arguments):
                yield from self._release()

    def _release(self) -> Iterator[Event]:
        if call := self.streamed:
            self.streamed, self.open_calls[call.id] = None, kind_of(call.name)
            yield from call_events(call.id, call.name, call.arguments, str(self.step))

    def _answered(self, call_id: str, value: Given) -> Iterator[Event]:
        if self.streamed and self.streamed.id == call_id:
            yield from self._release()
        if kind := self.open_calls.pop(call_id, None):
            output, message, failed = joined_text(value.get("output")), text_in(value, "message"), value.get("is_error")
            text = "\n".join(filter(None, (output.removesuffix("\n"), message))) if failed else output or message
            yield from tool_result(call_id, kind, text, bool(failed))


def _is_whole(arguments: str) -> bool:
    try:
        msgspec.json.decode(arguments, type=msgspec.Raw)
    except msgspec.DecodeError:
        return False
    return True


_decode_row = msgspec.json.Decoder(Row).decode


class KimiCliParser(Parser):
    model: str = ""  # a guess from the settings
    session_id: str = ""  # known if the file is in its store, where subagents have files of their own
    folder: str = ""
    copied_lines: int = 0

    conversations: dict[str, Conversation] = {}

    def parse(self, record: Record) -> Iterable[Event]:
        row = _decode_row(record.data)
        if row.message is None:
            if row.type != "metadata":
                self.count_unknown(row.type or "(no type)")
            return ()
        time = parse_time(row.timestamp)
        events: list[Event] = [] if self.conversations else [About(self.session_id, self.folder, model=self.model)]
        events += self._events(row.message, "", record.line, time)
        if events and record.line <= self.copied_lines:
            events = [*(event for event in events if not (isinstance(event, Usage) or event.stream)), Inherited()]
        for event in events:
            event.time = time
        return events

    def _events(self, message: Message, stream: str, line: int, time: float | None) -> Iterator[Event]:
        conversation, payload = self.conversations.setdefault(stream, Conversation()), message.payload
        events: Iterable[Event] = ()
        if message.type == "SubagentEvent":
            if not (self.session_id and payload.get("agent_id")):
                child = text_in(payload, "agent_id", "parent_tool_call_id", "task_tool_call_id") or "subagent"
                events = self._events(msgspec.convert(payload["event"], Message), child, line, time)
        elif message.type == "StatusUpdate":
            events = conversation.status(payload, self.model, time)
        elif message.type in READ_TYPES:
            events = conversation.events(message, line)
        elif message.type not in IGNORED_TYPES:
            self.count_unknown(message.type)
        for event in events:
            event.stream = event.stream or stream
            yield event
