"""Claude Code's records, of every release since 1.0, as events."""

from collections.abc import Iterable, Iterator

import msgspec
from msgspec import field

from skribbl.agents.base import Parser, parse_time
from skribbl.agents.claude_code import rows
from skribbl.agents.claude_code.calls import ClaudeCalls
from skribbl.agents.claude_code.rows import ApiMessage, Attachment, ClaudeRow, ContentBlock, text_of
from skribbl.agents.claude_code.settings import LARGE_SUFFIX, LARGE_WINDOW, stated_window
from skribbl.agents.claude_code.turns import Turns
from skribbl.agents.claude_code.usage import ClaudeMeter, context_tokens
from skribbl.agents.claude_code.user_text import expansion, user_text_events
from skribbl.agents.common.recent import remember
from skribbl.events import (
    About,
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
    TurnEnd,
)
from skribbl.packed import PackedTable
from skribbl.sources.base import Record


class ClaudeCodeParser(Parser):
    subagent: bool = False  # the whole file is one subagent's
    seen: PackedTable = field(default_factory=PackedTable)  # rows, calls and replies, which may be written again
    turns: Turns = field(default_factory=Turns)
    calls: ClaudeCalls = field(default_factory=ClaudeCalls)
    meter: ClaudeMeter = field(default_factory=ClaudeMeter)
    sidechains: dict[str, str] = {}  # row to stream, for inline subagents that have no id
    place: tuple[str | None, ...] = ()
    model: str = ""
    large: bool = False  # the model was asked for with the large window
    titled: bool = False  # by the user
    summary_due: bool = False  # a boundary row has reported a compaction, and its summary comes next
    expansion_due: bool = False  # a slash command was typed, and its text comes next

    def parse(self, record: Record) -> Iterable[Event]:
        row = rows.decode_row(record.data)
        if row.type not in rows.READ_TYPES:
            if row.type not in rows.BOOKKEEPING_TYPES:
                self.count_unknown(row.type or "(no type)")
            return ()
        if row.type == "progress":
            if not (row.data and row.data.message):
                return ()
            self.calls.add_progress(record.data)
            return _with_time(list(self._own_spend(row)), row)
        if row.uuid and not self._is_new(row.uuid):
            return _with_time(list(self._own_spend(row)), row)
        stream = self._inline_stream(row) if row.is_sidechain and not self.subagent else ""
        events = [*self._place(row, stream), *self._events(row, record.line, stream)]
        if row.type in rows.CONVERSATION_TYPES and row.is_copy and not (stream or self.subagent):
            events.append(Inherited())
        return _with_time(events, row, stream)

    def parse_spend(self, record: Record) -> Iterable[Event]:
        row = rows.decode_row(record.data)
        usages = self.meter.add_row(row)
        if self.place and self.place[1]:  # the folder is known
            return _with_time(list(usages), row) if usages else ()
        about = self._place(row, "") if self.subagent or not row.is_sidechain else ()
        return _with_time([*about, *usages], row)

    def _events(self, row: ClaudeRow, line: int, stream: str) -> Iterable[Event]:
        turns = Turns() if stream else self.turns
        if row.type == "assistant" and row.message:
            return self._assistant(row, row.message, turns, stream)
        if row.type == "user" and row.message:
            self.meter.add_row(row)
            return self._user(row, row.message, turns, line)
        if row.type == "attachment" and row.attachment:
            return self._attachment(row, row.attachment, turns, line)
        if row.type == "system":
            return self._system(row, turns)
        return self._queue(row) if row.type == "queue-operation" else self._title(row)

    def _assistant(self, row: ClaudeRow, message: ApiMessage, turns: Turns, stream: str) -> Iterator[Event]:
        if message.model == rows.SYNTHETIC or row.is_api_error_message:
            turns.working = False
            yield TurnEnd(text_of(message.content) if row.is_api_error_message else "")
            return
        if turns.waiting and not row.is_copy:
            yield from turns.emit_waiting()
        if message.model and not stream:
            yield from self._switch_model(row.requested_model, message.model)
        yield from self._own_spend(row)
        fresh = [event for block in message.blocks for event in self._block(block, self.meter.reply_id)]
        # A row that only repeats earlier blocks is history written again, and its fill is out of date.
        if message.usage and (tokens := context_tokens(message.usage)) and (fresh or not _has_content(message)):
            yield Fill(tokens)
        yield from fresh
        turns.working = message.stop_reason != "end_turn"
        if not turns.working and any(isinstance(event, Reply) and not event.thinking for event in fresh):
            yield TurnEnd()

    def _own_spend(self, row: ClaudeRow) -> Iterable[Event]:
        usages = self.meter.add_row(row)
        return () if row.is_copy else usages

    def _block(self, block: ContentBlock, reply_id: str) -> Iterator[Event]:
        if text := block.text or block.thinking:
            if not reply_id or self._is_new(reply_id + text):
                yield Reply(text, thinking=not block.text)
        elif block.type == "tool_use" and block.id and block.name and self._is_new(f"call {reply_id} {block.id}"):
            yield from self.calls.add_call(block.id, block.name, block.input, reply_id)

    def _user(self, row: ClaudeRow, message: ApiMessage, turns: Turns, line: int) -> Iterator[Event]:
        if results := [block for block in message.blocks if block.type == "tool_result"]:
            for block in results:
                yield from self.calls.add_result(row, block)
            return
        text = text_of(message.content)
        if row.is_compact_summary:
            if not self.summary_due:
                yield Compaction()
            self.summary_due = False
            yield Summary(text)
        elif row.is_meta and self.expansion_due:
            self.expansion_due = False
            yield expansion(text)
        else:
            is_automatic = row.is_meta or row.prompt_source == "system"
            human = not is_automatic and (not row.origin or row.origin.kind in (None, "human"))
            if human and not text.strip() and any(block.type == "image" for block in message.blocks):
                text = "[image]"
            yield from self._user_text(user_text_events(text, human=human), row, turns, line)

    def _user_text(self, events: Iterable[Event], row: ClaudeRow, turns: Turns, line: int) -> Iterator[Event]:
        for event in events:
            if isinstance(event, Prompt):
                self.expansion_due = event.via == "command"
                if row.attachment:
                    event.via = "queued"
                yield from turns.deliver(event, row, line)
            else:
                turns.working = turns.working and not isinstance(event, Interrupt)
                yield event

    def _attachment(self, row: ClaudeRow, attachment: Attachment, turns: Turns, line: int) -> Iterator[Event]:
        if attachment.type == "queued_command":
            origin = attachment.origin
            human = origin.kind == "human" if origin else attachment.command_mode in (None, "prompt")
            yield from self._user_text(user_text_events(text_of(attachment.prompt), human=human), row, turns, line)
        elif attachment.type == "hook_stopped_continuation":
            turns.working = False  # or a scheduled prompt that is queued next would pass for one typed mid-turn
        elif attachment.type == "model" and (model := attachment.identity.get("modelId")):
            yield from self._switch_model(model, model.removesuffix(LARGE_SUFFIX))
        elif attachment.type == "instructions":
            yield from (Injected("rules", file["content"], file.get("path", "")) for file in attachment.files or ())
        elif attachment.type == "nested_memory" and attachment.content:
            yield Injected("rules", msgspec.json.decode(attachment.content)["content"], attachment.path or "")
        else:
            yield from self.meter.add_row(row)

    def _system(self, row: ClaudeRow, turns: Turns) -> Iterator[Event]:
        if row.subtype == "compact_boundary":
            self.summary_due = True
            yield Compaction(row.compact_metadata.post_tokens if row.compact_metadata else None)
        elif row.subtype == "turn_duration" and turns.working:
            turns.working = False
            yield TurnEnd()
        elif row.subtype in ("informational", "local_command") and (window := stated_window(text_of(row.content))):
            yield About(compact_window=window)

    def _queue(self, row: ClaudeRow) -> Iterator[Event]:
        if row.operation == "enqueue":
            for event in user_text_events(text_of(row.content), human=True):
                if isinstance(event, Prompt):
                    yield from self.turns.enqueue(event)
                elif isinstance(event, JobEnded):
                    yield event
        elif row.operation in ("dequeue", "popAll"):
            self.turns.dequeue()

    def _title(self, row: ClaudeRow) -> Iterator[Event]:
        self.titled = self.titled or bool(row.custom_title)
        if title := row.custom_title or (not self.titled and (row.ai_title or row.summary)):
            yield About(title=title)

    def _place(self, row: ClaudeRow, stream: str) -> Iterator[About]:
        place = (row.session_id, row.cwd, row.git_branch, row.version, row.entrypoint)
        if place != self.place and row.type in rows.CONVERSATION_TYPES and not stream:
            self.place = place
            yield About(
                row.session_id or "",
                row.cwd or "",
                row.git_branch or "",
                version=row.version or "",
                entrypoint=row.entrypoint or "",
            )

    def _switch_model(self, requested: str | None, model: str) -> Iterator[About]:
        """Only the requested id shows a large window; the reply's own lacks the suffix."""
        was_large = self.large and model == self.model
        large = requested.endswith(LARGE_SUFFIX) if requested else was_large
        if (model, large) != (self.model, self.large):
            self.model, self.large = model, large
            if large:
                yield About(model=model, window=LARGE_WINDOW)
            else:
                yield About(model=model, window=0 if was_large else None)

    def _inline_stream(self, row: ClaudeRow) -> str:
        if row.agent_id:
            return row.agent_id
        stream = self.sidechains.get(row.parent_uuid or "", f"sidechain-{(row.uuid or '')[:8]}")
        remember(self.sidechains, row.uuid or "", stream)
        return stream

    def _is_new(self, name: str) -> bool:
        return self.seen.swap(name) is None


def _has_content(message: ApiMessage) -> bool:
    return any(block.text or block.thinking or block.type == "tool_use" for block in message.blocks)


def _with_time(events: list[Event], row: ClaudeRow, stream: str = "") -> list[Event]:
    time = parse_time(row.timestamp) if events else None
    for event in events:
        event.time, event.stream = time, event.stream or stream
    return events
