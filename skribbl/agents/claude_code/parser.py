"""Claude Code's records, of every release since 1.0, as events."""

from collections.abc import Iterable, Iterator

import msgspec
from msgspec import field

from skribbl.agents.base import Parser, parse_time
from skribbl.agents.claude_code import rows
from skribbl.agents.claude_code.nested import nested_edits
from skribbl.agents.claude_code.rows import Attachment, Block, Extras, Message, Row, Tokens, text_of
from skribbl.agents.claude_code.speakers import user_text_events
from skribbl.agents.claude_code.tasks import TaskList
from skribbl.agents.claude_code.tools import JOB_FIELDS, STOP_TOOLS, tool_call, tool_result
from skribbl.agents.claude_code.turns import Turns
from skribbl.agents.claude_code.usage import context_tokens, is_partial, reply_usage, usage_events
from skribbl.agents.claude_code.window import LARGE_WINDOW, stated_window
from skribbl.events import (
    About,
    Change,
    Compaction,
    Event,
    Fill,
    Inherited,
    Injected,
    Interrupt,
    JobEnded,
    Prompt,
    Reply,
    Summary,
    ToolResult,
    TurnEnd,
)
from skribbl.packed import PackedTable
from skribbl.sources.base import Record

RECENT = 300  # open calls, and rows of inline subagents, that are remembered


class ClaudeCodeParser(Parser):
    subagent: bool = False  # the whole file is one subagent's
    seen: PackedTable = field(default_factory=PackedTable)  # rows, calls and replies, which may be written again
    turns: Turns = field(default_factory=Turns)
    tasks: TaskList = field(default_factory=TaskList)
    open_calls: dict[str, str] = {}  # id to tool name
    sidechains: dict[str, str] = {}  # row to stream, for inline subagents that have no id
    delegated: list[str] = []  # files that subagents changed, until one reports back
    place: tuple[str | None, ...] = ()
    model: str = ""
    side_model: str = ""  # of the compaction call that is under way
    titled: bool = False  # by the user
    summary_due: bool = False
    metered: tuple[str | None, Tokens | None] = (None, None)  # the last reply whose usage was given, and that usage
    command_due: bool = False

    def parse(self, record: Record) -> Iterable[Event]:
        row = rows.decode_row(record.data)
        if row.type not in rows.READ_TYPES:
            if row.type not in rows.BOOKKEEPING_TYPES:
                self.count_unknown(row.type or "(no type)")
            return ()
        if row.type == "progress":
            return self._progress(row, record.data) if row.data and row.data.message else ()
        if row.uuid and not self._is_new(row.uuid):
            return _timed(list(self._own_spend(row)), row) if row.type == "assistant" else ()
        stream = self._inline_stream(row) if row.is_sidechain and not self.subagent else ""
        events = [*self._place(row, stream), *self._events(row, record.line, stream)]
        if row.type in rows.CONVERSATION_TYPES and _is_copy(row) and not (stream or self.subagent):
            events.append(Inherited())
        return _timed(events, row, stream)

    def parse_spend(self, record: Record) -> Iterable[Event]:
        row = rows.decode_row(record.data)
        events: Iterable[Event] = self._side_spend(row) if row.type == "attachment" else self._spend(row)
        if not (self.place and self.place[1]) and (self.subagent or not row.is_sidechain):
            events = [*self._place(row, ""), *events]
        return _timed(list(events), row) if events else ()

    def _events(self, row: Row, line: int, stream: str) -> Iterable[Event]:
        turns = Turns() if stream else self.turns
        if row.type == "assistant" and row.message:
            return self._assistant(row, row.message, turns, stream)
        if row.type == "user" and row.message:
            return self._user(row, row.message, turns, line)
        if row.type == "attachment" and row.attachment:
            return self._attachment(row, row.attachment, turns, line)
        if row.type == "system":
            return self._system(row, turns)
        return self._queue(row) if row.type == "queue-operation" else self._title(row)

    def _assistant(self, row: Row, message: Message, turns: Turns, stream: str) -> Iterator[Event]:
        if message.model == "<synthetic>" or row.is_api_error_message:
            turns.working = False
            yield TurnEnd(text_of(message.content) if row.is_api_error_message else "")
            return
        if turns.waiting and not _is_copy(row):
            yield from turns.never_delivered()
        if message.model and not stream:
            yield from self._switch(row.requested_model, message.model)
        yield from self._own_spend(row)
        said = [event for block in message.blocks for event in self._said(block, message.id or "")]
        if message.usage and (tokens := context_tokens(message.usage)) and (said or not _has_substance(message)):
            yield Fill(tokens)
        yield from said
        turns.working = message.stop_reason != "end_turn"
        if not turns.working and any(isinstance(event, Reply) and not event.thinking for event in said):
            yield TurnEnd()

    def _progress(self, row: Row, data: bytes) -> list[Event]:
        if paths := nested_edits(data):
            self.delegated = list(dict.fromkeys([*self.delegated, *paths]))[-RECENT:]
        return _timed(list(self._own_spend(row)), row)

    def _own_spend(self, row: Row) -> Iterable[Event]:
        return () if _is_copy(row) else self._spend(row)

    def _spend(self, row: Row) -> Iterable[Event]:
        """Each row of a split reply repeats its usage. That is news only if the row's text shows it to be too low."""
        if (message := row.message) and message.id and message.usage:
            earlier, self.metered = self.metered, (message.id, message.usage)
            if earlier == self.metered and not is_partial(message):
                return ()
        return reply_usage(row)

    def _said(self, block: Block, reply_id: str) -> Iterator[Event]:
        if text := block.text or block.thinking:
            if not reply_id or self._is_new(reply_id + text):
                yield Reply(text, thinking=not block.text)
        elif block.type == "tool_use" and block.id and block.name and self._is_new(f"call {block.id}"):
            given = block.input if isinstance(block.input, dict) else {}
            _remember(self.open_calls, block.id, block.name)
            yield tool_call(block.id, block.name, given, reply_id)
            if todos := self.tasks.called(block.name, given):
                yield todos
            if block.name in STOP_TOOLS:
                yield from (JobEnded(str(given[name])) for name in JOB_FIELDS if name in given)

    def _user(self, row: Row, message: Message, turns: Turns, line: int) -> Iterator[Event]:
        if results := [block for block in message.blocks if block.type == "tool_result"]:
            for block in results:
                yield from self._result(row, block)
            return
        text = text_of(message.content)
        if row.is_compact_summary:
            if not self.summary_due:
                yield Compaction()
            self.summary_due = False
            yield Summary(text)
        elif row.is_meta and self.command_due:
            self.command_due = False
            yield Injected("command", text)
        else:
            human = not row.is_meta and (not row.origin or row.origin.kind in (None, "human"))
            if human and not text.strip() and any(block.type == "image" for block in message.blocks):
                text = "[image]"
            yield from self._spoken(user_text_events(text, human=human), row, turns, line)

    def _spoken(self, events: Iterable[Event], row: Row, turns: Turns, line: int) -> Iterator[Event]:
        for event in events:
            if isinstance(event, Prompt):
                self.command_due = event.via == "command"
                event.via = "queued" if row.attachment else event.via
                yield from turns.delivered(event, row, line)
            else:
                turns.working = turns.working and not isinstance(event, Interrupt)
                yield event

    def _result(self, row: Row, block: Block) -> Iterator[Event]:
        call_id, text = block.tool_use_id or "", text_of(block.content)
        if (name := self.open_calls.pop(call_id, None)) is None:
            return
        extras = row.tool_use_result if isinstance(row.tool_use_result, Extras) else None
        failed = bool(block.is_error)
        for event in tool_result(call_id, name, text, failed=failed, extras=extras, denial=row.tool_denial_kind):
            if isinstance(event, ToolResult) and name in ("Agent", "Task", "TaskOutput"):
                event.changes, self.delegated = tuple(map(Change, self.delegated)), []
            yield event
        if todos := self.tasks.answered(name, text):
            yield todos

    def _attachment(self, row: Row, attachment: Attachment, turns: Turns, line: int) -> Iterator[Event]:
        if attachment.type == "queued_command":
            human = (
                attachment.origin.kind == "human" if attachment.origin else attachment.command_mode in (None, "prompt")
            )
            yield from self._spoken(user_text_events(text_of(attachment.prompt), human=human), row, turns, line)
        elif attachment.type == "model" and (model := attachment.identity.get("modelId")):
            yield from self._switch(model, model.removesuffix("[1m]"))
        elif attachment.type == "instructions":
            yield from (Injected("rules", file["content"], file.get("path", "")) for file in attachment.files or ())
        elif attachment.type == "nested_memory" and attachment.content:
            yield Injected("rules", msgspec.json.decode(attachment.content)["content"], attachment.path or "")
        else:
            yield from self._side_spend(row)

    def _side_spend(self, row: Row) -> Iterator[Event]:
        if (attachment := row.attachment) and attachment.type == "model_call":
            self.side_model = str((attachment.sent or {}).get("model") or self.side_model)
            if attachment.came and attachment.came.get("usage"):
                tokens = msgspec.convert(attachment.came["usage"], Tokens)
                yield from usage_events(str(attachment.came.get("requestId") or row.uuid), self.side_model, tokens)

    def _system(self, row: Row, turns: Turns) -> Iterator[Event]:
        if row.subtype == "compact_boundary":
            self.summary_due = True
            yield Compaction(row.compact_metadata.post_tokens if row.compact_metadata else None)
        elif row.subtype == "turn_duration" and turns.working:
            turns.working = False
            yield TurnEnd()
        elif row.subtype in ("informational", "local_command") and (window := stated_window(text_of(row.content))):
            yield About(compact_window=window)

    def _queue(self, row: Row) -> Iterator[Event]:
        if row.operation == "enqueue":
            for event in user_text_events(text_of(row.content), human=True):
                if isinstance(event, Prompt):
                    yield from self.turns.enqueued(event)
                elif isinstance(event, JobEnded):
                    yield event
        elif row.operation in ("dequeue", "popAll"):
            self.turns.dequeued()

    def _title(self, row: Row) -> Iterator[Event]:
        self.titled = self.titled or bool(row.custom_title)
        if title := row.custom_title or (not self.titled and (row.ai_title or row.summary)):
            yield About(title=title)

    def _place(self, row: Row, stream: str) -> Iterator[About]:
        place = (row.session_id, row.cwd, row.git_branch, row.version)
        if place != self.place and row.type in rows.CONVERSATION_TYPES and not stream:
            self.place = place
            yield About(row.session_id or "", row.cwd or "", row.git_branch or "", version=row.version or "")

    def _switch(self, requested: str | None, model: str) -> Iterator[About]:
        """Only the requested id tells of a large window; the reply's own lacks the suffix."""
        large = requested.endswith("[1m]") if requested else self.model == f"{model}[1m]"
        if self.model != (named := f"{model}[1m]" if large else model):
            shrank, self.model = self.model == f"{model}[1m]", named
            yield About(model=model, window=LARGE_WINDOW if large else 0 if shrank else None)

    def _inline_stream(self, row: Row) -> str:
        if row.agent_id:
            return row.agent_id
        stream = self.sidechains.get(row.parent_uuid or "", f"sidechain-{(row.uuid or '')[:8]}")
        _remember(self.sidechains, row.uuid or "", stream)
        return stream

    def _is_new(self, name: str) -> bool:
        return self.seen.swap(name) is None


def _is_copy(row: Row) -> bool:
    """A fork begins with copies of rows that another session paid for."""
    return bool(row.forked_from) or row.request_session_id not in (None, row.session_id)


def _has_substance(message: Message) -> bool:
    return any(block.text or block.thinking or block.type == "tool_use" for block in message.blocks)


def _timed(events: list[Event], row: Row, stream: str = "") -> list[Event]:
    time = parse_time(row.timestamp) if events else None
    for event in events:
        event.time, event.stream = time, event.stream or stream
    return events


def _remember(recent: dict[str, str], key: str, value: str) -> None:
    recent[key] = value
    if len(recent) > RECENT:
        del recent[next(iter(recent))]
