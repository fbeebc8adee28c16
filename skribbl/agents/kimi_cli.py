"""kimi-cli, which Kimi Code replaced."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from hashlib import md5
from itertools import takewhile
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from skribbl import events as ev
from skribbl.agents import base
from skribbl.agents.common.calls import call_events, kind_of
from skribbl.agents.common.discovery import store_in
from skribbl.agents.common.fields import Given, given_in, joined_text, object_in, objects_in, text_in, whole_number
from skribbl.agents.common.kimi import compaction_point, default_model, said_in, tool_result, usage_in, words_in
from skribbl.agents.common.replies import Replies, ReplyRow
from skribbl.agents.common.settings import read_json, read_toml
from skribbl.sources.base import Record
from skribbl.sources.lines import LineSource
from skribbl.sources.sample import Sample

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
WIRE = "wire.jsonl"
_FOLDER_HASH = re.compile(r"[0-9a-f]{32}")
_FORK_TITLE = re.compile(r"(?:(?:Fork|Undo): )*")


class WireMessage(Struct, gc=False):
    type: str
    payload: dict[str, Any]


class WireRow(Struct, gc=False):
    type: str = ""
    timestamp: float | None = None
    message: WireMessage | None = None


class PartialCall(Struct):
    """A call whose arguments are still arriving."""

    id: str
    name: str
    arguments: str


class StreamState(Struct):
    """The main agent's, or that of a subagent whose events are wrapped in its parent's."""

    partial_call: PartialCall | None = None
    open_calls: dict[str, ev.ToolKind] = {}
    window: int | None = None
    step: int = 0
    replies: Replies = field(default_factory=Replies)

    def events(self, message: WireMessage, line: int) -> Iterator[ev.Event]:
        payload = message.payload
        match message.type:
            case "TurnBegin" | "SteerInput":
                text = words_in(payload.get("user_input"))
                if text.startswith(("/skill:", "/flow:")):
                    yield ev.Prompt(text, "command")
                elif text.split(maxsplit=1)[0] not in BUILT_IN_COMMANDS:
                    yield ev.Prompt(text, "typed" if message.type == "TurnBegin" else "queued")
            case "StepBegin":
                self.step = line
                self.replies.inputs += 1
            case "ContentPart":
                yield from said_in(payload)
            case "ToolCall":
                yield from self._emit_call()
                function = payload["function"]
                self.partial_call = PartialCall(text_in(payload, "id"), text_in(function, "name"), "")
                yield from self._extend(text_in(function, "arguments"))
            case "ToolCallPart":
                yield from self._extend(text_in(payload, "arguments_part"))
            case "ToolResult":
                yield from self._result(text_in(payload, "tool_call_id"), payload["return_value"])
            case "Notification":
                if payload.get("source_kind") == "background_task":
                    code = given_in(payload.get("payload")).get("exit_code")
                    yield ev.JobEnded(text_in(payload, "source_id"), exit_code=whole_number(code))
            case "CompactionEnd":
                yield ev.Compaction()
            case "StepInterrupted" | "TurnEnd":
                self.partial_call, self.open_calls = None, {}
                yield ev.TurnEnd() if message.type == "TurnEnd" else ev.Interrupt()

    def status(self, payload: Given, model: str, time: float | None) -> Iterator[ev.Event]:
        """Any of its fields may be null, and older releases give the fill only as a share of the window."""
        counts = given_in(payload.get("token_usage"))
        usage = usage_in("", model, counts, TOKEN_FIELDS)
        tokens = int(payload.get("context_tokens") or 0) or usage.prompt
        share = payload.get("context_usage")
        window = whole_number(payload.get("max_context_tokens") or (tokens and share and round(tokens / share)))
        if window and window != self.window:
            self.window = window
            yield ev.About(model=model, window=self.window)
        if counts:  # a reply may have several updates, with growing counts
            row = ReplyRow(text_in(payload, "message_id"), usage.prompt, str(time), str(self.step), not self.step)
            usage.id = self.replies.add(row).key
            yield usage
        if tokens:
            yield ev.Fill(tokens, estimated=not counts)

    def _extend(self, part: str) -> Iterator[ev.Event]:
        if self.partial_call:
            self.partial_call.arguments += part
            if part.rstrip().endswith("}") and _is_whole(self.partial_call.arguments):
                yield from self._emit_call()

    def _emit_call(self) -> Iterator[ev.Event]:
        if call := self.partial_call:
            self.partial_call, self.open_calls[call.id] = None, kind_of(call.name)
            yield from call_events(call.id, call.name, call.arguments, str(self.step))

    def _result(self, call_id: str, value: Given) -> Iterator[ev.Event]:
        if self.partial_call and self.partial_call.id == call_id:
            yield from self._emit_call()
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


_decode_row = msgspec.json.Decoder(WireRow).decode


class KimiCliParser(base.Parser):
    model: str = ""  # a guess from the settings
    session_id: str = ""  # known if the file is in its store, where subagents have files of their own
    folder: str = ""
    copied_lines: int = 0

    streams: dict[str, StreamState] = {}

    def parse(self, record: Record) -> Iterable[ev.Event]:
        row = _decode_row(record.data)
        if row.message is None:
            if row.type != "metadata":
                self.count_unknown(row.type or "(no type)")
            return ()
        time = base.parse_time(row.timestamp)
        events: list[ev.Event] = [] if self.streams else [ev.About(self.session_id, self.folder, model=self.model)]
        events += self._events(row.message, "", record.line, time)
        if events and record.line <= self.copied_lines:
            events = [*(event for event in events if not (isinstance(event, ev.Usage) or event.stream)), ev.Inherited()]
        for event in events:
            event.time = time
        return events

    def _events(self, message: WireMessage, stream: str, line: int, time: float | None) -> Iterator[ev.Event]:
        state, payload = self.streams.setdefault(stream, StreamState()), message.payload
        events: Iterable[ev.Event] = ()
        if message.type == "SubagentEvent":
            if not (self.session_id and payload.get("agent_id")):
                child = text_in(payload, "agent_id", "parent_tool_call_id", "task_tool_call_id") or "subagent"
                events = self._events(msgspec.convert(payload["event"], WireMessage), child, line, time)
        elif message.type == "StatusUpdate":
            events = state.status(payload, self.model, time)
        elif message.type in READ_TYPES:
            events = state.events(message, line)
        elif message.type not in IGNORED_TYPES:
            self.count_unknown(message.type)
        for event in events:
            event.stream = event.stream or stream
            yield event


class KimiCli(base.Agent):
    name = "kimi-cli"
    title = "kimi-cli"
    wording = base.Wording(resume="kimi -r {id}", clear="/new", compact="/compact {focus}")
    start_command = ("kimi",)
    gaps = "The model is not recorded, so spend is priced at your default model. Compaction calls are not counted."

    def roots(self) -> list[Path]:
        return [base.home_folder("KIMI_SHARE_DIR", ".kimi")]

    def discover(self, root: Path, folder: Path | None) -> Iterator[base.Listing]:
        sessions = store_in(root, "sessions")
        for path in sessions.glob(f"{'*' if folder is None else folder_hash(str(folder))}/*/{WIRE}"):
            yield from base.list_file(self.name, path, path.parent.name)

    def recognises(self, sample: Sample) -> bool:
        return any(
            (row.get("type") == "metadata" and "protocol_version" in row and "created_at" not in row)
            or ("timestamp" in row and object_in(row, "message").keys() == {"type", "payload"})
            for row in sample.rows
        )

    def parser(self, transcript: base.Transcript) -> KimiCliParser:
        session = transcript.path.parent
        if not _FOLDER_HASH.fullmatch(session.parent.name):  # copied out of its store
            return KimiCliParser(default_model(read_toml(self.roots()[0] / "config.toml")))
        root = session.parent.parent.parent
        folders = (text_in(entry, "path") for entry in objects_in(read_json(root / "kimi.json"), "work_dirs"))
        return KimiCliParser(
            default_model(read_toml(root / "config.toml")),
            session_id=session.name,
            folder=next((folder for folder in folders if folder_hash(folder) == session.parent.name), ""),
            copied_lines=_copied_lines(transcript.path) if _fork_depth(session) else 0,
        )

    def parts(self, transcript: base.Transcript) -> list[base.Part]:
        parts = super().parts(transcript)
        main = parts[0].parser
        if isinstance(main, KimiCliParser) and main.session_id:
            for path in sorted(transcript.path.parent.glob(f"subagents/*/{WIRE}")):
                parts.append(base.Part(path.parent.name, LineSource(path), KimiCliParser(main.model), path.parent.name))
        return parts

    def limit(self, facts: base.WindowFacts) -> base.Limit | None:
        if not facts.window:
            return None
        return compaction_point(facts.window, read_toml(self.roots()[0] / "config.toml"), peak=facts.peak)


def folder_hash(folder: str) -> str:
    return md5(os.fsencode(folder), usedforsecurity=False).hexdigest()


def _fork_depth(session: Path) -> int:
    """/fork and /undo copy a session and leave no trace but a word before the title."""
    prefixes = _FORK_TITLE.match(text_in(read_json(session / "state.json"), "custom_title"))
    return prefixes[0].count(":") if prefixes else 0


@lru_cache(maxsize=256)
def _copied_lines(wire: Path) -> int:
    """The longest start that a fork shares with a session that can be its parent."""
    depth, longest = _fork_depth(wire.parent), 0
    for other in wire.parent.parent.glob(f"*/{WIRE}"):
        if _fork_depth(other.parent) < depth:
            with suppress(OSError), wire.open("rb") as ours, other.open("rb") as theirs:
                shared = takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))
                longest = max(longest, sum(1 for _ in shared))
    return longest


AGENT = KimiCli()
