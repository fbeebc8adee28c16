"""Codex's records, of all three generations, as events."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct, field

from skribbl.agents.base import Parser, parse_time
from skribbl.agents.codex import rows
from skribbl.agents.codex.calls import CodexCalls
from skribbl.agents.codex.meter import CodexMeter
from skribbl.agents.codex.rows import CodexRow, Meta, Payload
from skribbl.agents.codex.user_text import folder_in, injected, summary_in, typed
from skribbl.agents.common.fields import given_in, joined_text, text_in
from skribbl.agents.common.recent import PromptLines
from skribbl.events import (
    About,
    Compaction,
    Event,
    Inherited,
    Injected,
    Interrupt,
    Prompt,
    Quota,
    Reply,
    Rewind,
    Summary,
    ToolCall,
    ToolResult,
    TurnEnd,
    Usage,
)
from skribbl.redact import redact
from skribbl.sources.base import Record

PAUSE = 1.0  # seconds; a copy is written in one burst
_DATED_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")  # a version 7 UUID, which sorts by its time
ENVELOPES = frozenset({"response_item", "event_msg", "turn_context", "token_usage_record", "compacted"})


class CopiedHistory(Struct):
    """Finds the end of the history that a fork or a subagent copied from its parent.

    Newer files state the end. In older ones, a turn that is older than the thread was copied.

    Copies get new timestamps, so time is the last resort, for releases that gave their turns no ids.
    """

    thread: str = ""
    active: bool = False
    until_ordinal: int | None = None
    turns_dated: bool = False
    latest: float = 0.0

    def begin(self, meta: Meta, time: float | None) -> None:
        self.thread, self.until_ordinal, self.latest = meta.id, meta.subagent_history_start_ordinal, time or 0.0
        self.active = bool(self.until_ordinal or (meta.forked_from_id and not meta.history_base))

    def advance(self, ordinal: int | None, time: float | None, turn: str | None) -> None:
        """Go on to the next record, after which `active` says whether that is a copy."""
        if not self.active:
            return
        if self.until_ordinal is not None and ordinal is not None:
            self.active = ordinal < self.until_ordinal
        elif turn and _DATED_ID.match(turn) and _DATED_ID.match(self.thread):
            self.turns_dated, self.active = True, turn < self.thread
        elif time and not self.turns_dated:
            self.active, self.latest = time < self.latest + PAUSE, max(time, self.latest)


class CodexParser(Parser):
    # Set for an earlier file that the session builds on.
    kept_bytes: int | None = None
    foreign: bool = False  # it is another thread's
    session_id: str = ""
    project: str = ""

    calls: CodexCalls = field(default_factory=CodexCalls)
    meter: CodexMeter = field(default_factory=CodexMeter)
    copy: CopiedHistory = field(default_factory=CopiedHistory)
    subagent: bool = False
    bare: bool = False  # the oldest generation, which has response items only
    marks_turns: bool = False
    reviewing: bool = False
    folder: str = ""
    window: int | None = None
    prompts: PromptLines = field(default_factory=PromptLines)
    batch: str = ""
    goal: str = ""
    error: str = ""

    def parse(self, record: Record) -> Iterable[Event]:
        abandoned = self.kept_bytes is not None and record.offset >= self.kept_bytes
        if abandoned and self.foreign:
            return ()
        row = rows.decode_row(record.data)
        time = parse_time(row.timestamp)
        events = self._read(row, record, time)
        if abandoned:
            events = list(_undone(events, record.line))
        elif events and (self.foreign or self.copy.active) and row.type != "session_meta":
            events = self._copied(events)
        for event in events:
            event.time = time
        return events

    def _read(self, row: CodexRow, record: Record, time: float | None) -> list[Event]:
        if row.type == "session_meta" or (not row.type and row.timestamp and not self.copy.thread):
            self.bare = not row.type
            return list(self._header(rows.decode_meta(row.payload or record.data), record.line, time))
        if row.type not in ENVELOPES and row.type not in rows.RESPONSE_TYPES:
            if not row.record_type:
                self._skip(row.type)
            return []
        payload = rows.decode_payload(row.payload or record.data)
        self.copy.advance(row.ordinal, time, payload.turn_id)
        if row.type == "event_msg":
            item = payload.item if payload.type == "item_completed" else None
            return list(self._event(item or payload, record.line, time))
        if row.type == "turn_context":
            self.meter.scope = payload.turn_id or self.meter.scope
            return list(self._settings(payload.model, payload.cwd))
        if row.type == "token_usage_record":
            return list(self.meter.add_usage(payload))
        if row.type == "compacted":
            summary = summary_in(joined_text(payload.message))
            return [Compaction(), Summary(summary)] if summary else [Compaction()]
        return [] if row.metadata and row.metadata.compaction_output else list(self._response(payload, record.line))

    def _copied(self, events: list[Event]) -> list[Event]:
        if self.subagent:  # the parent's own stream has all of this
            return [event for event in events if isinstance(event, About)]
        return [*(event for event in events if not isinstance(event, Usage | Quota)), Inherited()]

    def _header(self, meta: Meta, line: int, time: float | None) -> Iterator[Event]:
        if self.copy.thread:  # written again on resuming, or copied from an ancestor
            if meta.id != self.copy.thread and (line == 2 or self.copy.active):
                self.copy.active, self.meter.scope = True, meta.id
            return
        self.copy.begin(meta, time)
        self.subagent, self.folder = meta.is_subagent, meta.cwd or ""
        self.meter.scope, self.meter.awaiting_reply = meta.forked_from_id or meta.id, bool(meta.history_base)
        branch = (meta.git and meta.git.branch) or ""
        yield About(self.session_id or meta.id, self.project or self.folder, branch, version=meta.cli_version or "")

    def _settings(
        self, model: str | None = None, folder: str | None = None, window: int | None = None
    ) -> Iterator[About]:
        if folder and folder != self.folder:
            self.folder = folder
            yield About(folder=folder)
        now = (model or self.meter.model, window if window and window > 0 else self.window)
        if now != (self.meter.model, self.window):
            self.meter.model, self.window = now
            yield About(model=self.meter.model, window=self.window)

    def _event(self, event: Payload, line: int, time: float | None) -> Iterator[Event]:
        match event.type:
            case "token_count":
                if event.info:
                    yield from self._settings(window=event.info.model_context_window)
                    yield from self.meter.add_count(event.info)
                if event.rate_limits:
                    yield from self.meter.add_limits(event.rate_limits, time)
            case "user_message" | "UserMessage":
                if not self.reviewing:  # a review opens with a canned prompt
                    yield from self._prompt(joined_text(event.message or event.content), line)
            case "exec_command_end" | "CommandExecution":
                yield from self.calls.add_command_end(event)
            case "patch_apply_end" | "FileChange":
                yield from self.calls.add_patch_end(event)
            case "Plan":
                yield ToolCall(f"plan/{line}", "plan", "plan", arguments=joined_text(event.text))
                yield ToolResult(f"plan/{line}")
            case "thread_settings_applied" if settings := event.thread_settings:
                self.meter.tier = settings.service_tier or ""
                yield from self._settings(settings.model, settings.cwd)
            case "thread_name_updated":
                yield About(title=event.thread_name or "")
            case "thread_goal_updated":
                goal = text_in(given_in(event.goal), "objective")
                if goal and goal != self.goal:
                    self.goal = goal
                    yield Prompt(goal, "command")
            case _:
                yield from self._turn(event)

    def _turn(self, event: Payload) -> Iterator[Event]:
        match event.type:
            case "task_started" | "turn_started":
                self.marks_turns, self.error = True, ""
                self.meter.scope = event.turn_id or self.meter.scope
                yield from self._settings(window=event.model_context_window)
            case "task_complete" | "turn_complete":
                self.reviewing = False
                yield TurnEnd(text_in(given_in(event.error), "message", "input") or self.error)
            case "turn_aborted":
                self.reviewing = False
                yield Interrupt() if event.reason == "interrupted" else TurnEnd()
            case "error":
                self.error = redact(joined_text(event.message))[:500]
            case "entered_review_mode" | "EnteredReviewMode" | "exited_review_mode" | "ExitedReviewMode":
                self.reviewing = event.type.lower().startswith("entered")
            case "thread_rolled_back":
                yield from self.prompts.undo(event.num_turns)
            case kind if kind != "agent_message":  # which repeats a response item
                self._skip(kind)

    def _response(self, item: Payload, line: int) -> Iterator[Event]:
        call_id = item.call_id or item.id or f"line/{line}"
        if item.type == "message" and item.role != "assistant":
            yield from self._input_message(item, line)
            return
        if item.type == "agent_message":  # from another agent
            text = joined_text(item.content)
            is_brief = self.subagent and text.startswith("Message Type: NEW_TASK")
            yield Prompt(text.partition("Payload:\n")[2].strip() or text) if is_brief else Injected("other", text)
            return
        self.meter.awaiting_reply = False
        if not item.type.endswith("_output"):
            self.meter.unmetered = call_id
        match item.type:
            case "message":
                if text := joined_text(item.content):
                    yield Reply(text)
                    if not self.marks_turns and item.phase != "commentary":
                        yield TurnEnd()
            case "reasoning":
                if text := joined_text(item.summary) or joined_text(item.content):
                    yield Reply(text, thinking=True)
            case "function_call" | "custom_tool_call" | "local_shell_call":
                self.batch = self.batch or call_id
                name = item.name or "local_shell"
                name = f"{item.namespace}__{name}" if (item.namespace or "").startswith("mcp") else name
                yield from self.calls.add_call(call_id, name, item.arguments or item.input or item.action, self.batch)
            case "function_call_output" | "custom_tool_call_output":
                self.batch = ""
                yield from self.calls.add_result(call_id, _pieces(item.output))
            case "web_search_call":
                yield ToolCall(call_id, "web_search", "web", text_in(given_in(item.action), "query", "url"))
                yield ToolResult(call_id, status="unrecorded")
            case kind:
                self._skip(kind)

    def _input_message(self, message: Payload, line: int) -> Iterator[Event]:
        """What the person typed is among these messages too, but only the oldest files have no better record of it."""
        words = []
        for text in filter(None, _pieces(message.content)):
            if found := injected(text) if message.role == "user" else Injected("other", text):
                if self.bare and found.name == "environment_context":
                    yield from self._settings(folder=folder_in(text))
                yield found
            else:
                words.append(text)
        if words and self.bare:
            yield from self._prompt("\n".join(words), line)

    def _prompt(self, text: str, line: int) -> Iterator[Prompt]:
        found = injected(text)
        if found and found.name in ("environment_context", "AGENTS.md"):
            return  # some releases log these as typed
        self.prompts.add(line)
        self.batch = ""
        yield Prompt(typed(text))

    def _skip(self, kind: str) -> None:
        if kind not in rows.IGNORED_TYPES:
            self.count_unknown(kind or "(no type)")


def _undone(events: list[Event], line: int) -> Iterator[Event]:
    """What still counts of a turn that was reverted."""
    for event in events:
        if isinstance(event, Usage | Prompt):
            yield event
        if isinstance(event, Prompt):
            yield Rewind(line)


def _pieces(content: object) -> list[str]:
    if isinstance(content, list):
        return [text_in(part, "text") for part in content if isinstance(part, dict) and "image_url" not in part]
    return [text_in(content, "content") if isinstance(content, dict) else joined_text(content)]
