"""Kimi Code: a session is a folder, with one file of wire records for each agent."""

import os
import re
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from skribbl import events as ev
from skribbl.agents import base
from skribbl.agents.common.calls import todos_in, tool_call
from skribbl.agents.common.discovery import store_in
from skribbl.agents.common.fields import Given, given_in, joined_text, object_in, text_in, whole_number
from skribbl.agents.common.kimi import compaction_point, said_in, tool_result, usage_in, words_in
from skribbl.agents.common.recent import PromptLines, remember
from skribbl.agents.common.settings import read_json, read_toml
from skribbl.sources.base import Record
from skribbl.sources.lines import LineSource
from skribbl.sources.sample import Sample

# The first words of record types that hold bookkeeping, or second copies of what is read elsewhere.
IGNORED_FAMILIES = frozenset(
    """agent cron file_history forked full_compaction goal interaction mcp micro_compaction permission plan plan_mode
    plugin prompt runtime subagent swarm_mode task tools tower_mode""".split()  # noqa: SIM905
)
IGNORED_TYPES = frozenset(
    """llm.tools_snapshot context.undone context.update_token_count turn.step.interrupted
    turn.step.retrying""".split()  # noqa: SIM905
)
TOKEN_FIELDS = ("inputOther", "inputCacheRead", "inputCacheCreation", "output")
RULES_FENCE = "\n```````"
_RULES_SOURCE = re.compile(r"^<!-- From: (.+) -->$", re.MULTILINE)
WIRE = "wire.jsonl"
USUAL_WINDOW = 262_144
DOCUMENTED_WINDOWS = {"kimi-for-coding": USUAL_WINDOW, "k3": 1_048_576}
_RECORD_TYPE = re.compile(r"context\.append_(message|loop_event)|turn\.prompt|usage\.record")


class RecordType(Struct, gc=False):
    type: str = ""


_decode_type = msgspec.json.Decoder(RecordType).decode
_decode_row = msgspec.json.Decoder(dict[str, Any]).decode


class KimiCodeParser(base.Parser):
    agent: str = ev.MAIN
    # From the session's state file.
    session_id: str = ""
    folder: str = ""
    title: str = ""
    forked_at: float | None = None  # a fork begins as a copy, with the times of the original

    introduced: bool = False
    native: bool = False  # turns are recorded, so messages only repeat them; an imported session has messages alone
    working: bool = False
    model: str = ""
    call_model: str = ""  # of the request that is under way
    fill: int | None = None
    open_calls: dict[str, ev.ToolKind] = {}
    jobs: set[str] = set()
    prompts: PromptLines = field(default_factory=PromptLines)

    def parse(self, record: Record) -> Iterable[ev.Event]:
        if _decode_type(record.data).type.startswith("agent."):  # half of the file
            return ()
        row = _decode_row(record.data)
        time = base.parse_time(row.get("time") or row.get("created_at"))
        events = list(self._events(row, record.line))
        if events and time and self.forked_at and time < self.forked_at:
            copied = [event for event in events if not isinstance(event, ev.Usage)]
            events = [*copied, ev.Inherited()] if self.agent == ev.MAIN else []
        if not self.introduced and self.session_id:
            events.insert(0, ev.About(self.session_id, self.folder, title=self.title))
        self.introduced = True
        for event in events:
            event.time = time
        return events

    def _events(self, row: Given, line: int) -> Iterator[ev.Event]:
        kind = text_in(row, "type")
        match kind:
            case "context.append_loop_event":
                yield from self._step(given_in(row["event"]))
            case "turn.prompt" | "turn.steer":
                self.native = self.working = True
                yield from self._input(row["input"], given_in(row.get("origin")), line, kind == "turn.steer")
            case "context.append_message":
                yield from self._message(given_in(row["message"]), line)
            case "llm.request":
                self.call_model = text_in(row, "model")
                if row.get("kind", "loop") == "loop" and self.call_model not in ("", self.model):
                    self.model = self.call_model
                    yield ev.About(model=self.model)
            case "usage.record":
                yield from self._usage(row, line)
            case _ if kind.startswith("token_counting."):
                yield from self._fill(int(row["tokens"]), estimated=row.get("measured") is False)
            case "profile.bind" | "config.update":
                yield from self._profile(row)
            case "tools.update_store":
                if row.get("key") == "todo" and (todos := todos_in(row.get("value"))):
                    yield todos
            case "task.terminated":
                task = given_in(row.get("info"))
                job = text_in(task, "taskId")
                if job in self.jobs:
                    self.jobs.remove(job)
                    yield ev.JobEnded(job, text_in(row, "outputTail"), whole_number(task.get("exitCode")))
            case _:
                yield from self._boundary(kind, row)

    def _boundary(self, kind: str, row: Given) -> Iterator[ev.Event]:
        match kind:
            case "context.apply_compaction":
                self.fill = None
                yield ev.Compaction(whole_number(row.get("tokensAfter")))
                summary = row.get("summary")
                if text := joined_text(summary.get("content") if isinstance(summary, dict) else summary):
                    yield ev.Summary(text)
            case "context.undo":
                yield from self.prompts.undo(row.get("count", 1))
            case "context.clear":
                yield from self.prompts.undo(len(self.prompts.lines))
            case "turn.cancel" | "turn.ended":
                if self.working:
                    self.working = False
                    reason = row.get("reason") if kind == "turn.ended" else "cancelled"
                    error = text_in(given_in(row.get("error")), "message", "input")
                    yield ev.Interrupt() if reason == "cancelled" else ev.TurnEnd(error)
            case _ if kind != "metadata" and kind not in IGNORED_TYPES and kind.split(".")[0] not in IGNORED_FAMILIES:
                self.count_unknown(kind or "(no type)")

    def _step(self, event: Given) -> Iterator[ev.Event]:
        call_id = text_in(event, "toolCallId")
        match event.get("type"):
            case "step.begin":
                self.working = True
            case "content.part":
                yield from said_in(given_in(event["part"]))
            case "tool.call":
                given, shown = given_in(event.get("args")), given_in(event.get("display"))
                if "plan" in shown:
                    given = {**given, "plan": shown["plan"]}
                yield self._call(call_id, text_in(event, "name"), given, text_in(event, "stepUuid"))
            case "tool.result":
                result = given_in(event["result"])
                yield from self._result(call_id, result.get("output"), bool(result.get("isError")))
            case "step.end":
                if event.get("finishReason") == "end_turn":
                    self.working = False
                    yield ev.TurnEnd()
            case other:
                self.count_unknown(f"context.append_loop_event/{other}")

    def _call(self, call_id: str, name: str, given: Given, batch: str = "") -> ev.Event:
        call = tool_call(call_id, name, given, batch)
        remember(self.open_calls, call_id, call.kind)
        return call

    def _result(self, call_id: str, output: object, failed: bool) -> Iterator[ev.Event]:
        if kind := self.open_calls.pop(call_id, None):
            for event in tool_result(call_id, kind, joined_text(output), failed):
                if kind != "wait" and isinstance(event, ev.ToolResult) and event.job:
                    self.jobs.add(event.job)
                yield event

    def _input(self, content: object, origin: Given, line: int, steers: bool = False) -> Iterator[ev.Event]:
        by_command = origin.get("trigger") == "user-slash"
        if not (by_command or origin.get("kind", "user") == "user" or origin.get("name") == "subagent"):
            return
        if not origin.get("inTurn"):  # as the client counts the turns to undo
            self.prompts.add(line)
        if by_command:
            name = text_in(origin, "skillName", "commandName")
            yield ev.Prompt(f"/{name} {text_in(origin, 'skillArgs', 'commandArgs')}".strip(), "command")
            yield ev.Injected("command", joined_text(content), name)
        else:
            yield ev.Prompt(words_in(content), "queued" if steers else "typed")

    def _message(self, message: Given, line: int) -> Iterator[ev.Event]:
        content, origin = message.get("content"), given_in(message.get("origin"))
        if origin.get("kind") in ("injection", "hook_result"):
            yield ev.Injected("other", joined_text(content), text_in(origin, "variant", "event"))
        elif self.native or self.agent != ev.MAIN:
            return
        elif message.get("role") == "user":
            if not joined_text(content).startswith("<system"):
                yield from self._input(content, origin, line)
        elif message.get("role") == "assistant":
            for part in content if isinstance(content, list) else [{"text": content}]:
                yield from said_in(part)
            for call in message.get("toolCalls") or ():
                function = call.get("function") or call
                yield self._call(text_in(call, "id"), text_in(function, "name"), given_in(function.get("arguments")))
            if not message.get("toolCalls"):
                yield ev.TurnEnd()
        elif message.get("role") == "tool":
            failed = bool(message.get("isError")) or joined_text(content).startswith("<system>ERROR")
            yield from self._result(text_in(message, "toolCallId"), content, failed)

    def _usage(self, row: Given, line: int) -> Iterator[ev.Event]:
        """The record has no id, but a copy or a repeat keeps its time and its counts."""
        model = self.call_model or text_in(row, "model").rpartition("/")[2]
        usage = usage_in("", model, row["usage"], TOKEN_FIELDS)
        usage.id = f"{self.agent}/{row.get('time') or line}/{usage.prompt}"
        yield usage
        if row.get("usageScope") != "session":  # that is a call outside any turn, such as a compaction
            if not self.model:
                self.model = model
                yield ev.About(model=model)
            yield from self._fill(usage.prompt + usage.output)

    def _fill(self, tokens: int, estimated: bool = False) -> Iterator[ev.Fill]:
        if tokens and tokens != self.fill:
            yield ev.Fill(tokens, estimated)
            self.fill = tokens

    def _profile(self, row: Given) -> Iterator[ev.Event]:
        folder = text_in(given_in(row.get("environmentDisclosure")), "cwd") or text_in(row, "cwd")
        if folder and folder != self.folder:
            self.folder = folder
            yield ev.About(folder=folder)
        _, *found = _RULES_SOURCE.split(text_in(row, "systemPrompt"))
        for name, text in zip(found[::2], found[1::2], strict=True):
            if not name.startswith("plugin "):
                yield ev.Injected("rules", text.partition(RULES_FENCE)[0].strip(), name)


class KimiCode(base.Agent):
    name = "kimi-code"
    title = "Kimi Code"
    wording = base.Wording(resume="kimi --session {id}", clear="/new", compact="/compact {focus}")
    start_command = ("kimi",)

    def roots(self) -> list[Path]:
        return [base.home_folder("KIMI_CODE_HOME", ".kimi-code")]

    def discover(self, root: Path, folder: Path | None) -> Iterator[base.Listing]:
        sessions = store_in(root, "sessions")
        workspace = "[!.]*" if folder is None else f"wd_*_{folder_hash(folder)}"
        for path in sessions.glob(f"{workspace}/[!.]*/agents/{ev.MAIN}/{WIRE}"):
            yield from base.list_file(self.name, path, path.parents[2].name)

    def recognises(self, sample: Sample) -> bool:
        return any(
            (row.get("type") == "metadata" and row.keys() >= {"protocol_version", "created_at"})
            or _RECORD_TYPE.fullmatch(text_in(row, "type"))
            for row in sample.rows
        )

    def parser(self, transcript: base.Transcript) -> KimiCodeParser:
        if transcript.path.parent.parent.name != "agents":  # copied out of its store
            return KimiCodeParser()
        session = transcript.path.parents[2]
        state = read_json(session / "state.json")
        return KimiCodeParser(
            agent=transcript.path.parent.name,
            session_id=session.name,
            folder=text_in(state, "cwd", "workDir"),
            title=text_in(state, "title") if state.get("isCustomTitle") else "",
            forked_at=base.parse_time(state.get("createdAt")) if state.get("forkedFrom") else None,
        )

    def parts(self, transcript: base.Transcript) -> list[base.Part]:
        parts = super().parts(transcript)
        main = parts[0].parser
        if isinstance(main, KimiCodeParser) and main.session_id and main.agent == ev.MAIN:
            for path in sorted(transcript.path.parent.parent.glob(f"*/{WIRE}")):
                name = path.parent.name
                if name != ev.MAIN:
                    parser = KimiCodeParser(name, forked_at=main.forked_at)
                    parts.append(base.Part(name, LineSource(path), parser, name))
        return parts

    def limit(self, facts: base.WindowFacts) -> base.Limit | None:
        settings = read_toml(self.roots()[0] / "config.toml")
        stated = whole_number(os.environ.get("KIMI_MODEL_MAX_CONTEXT_SIZE"))
        entry = _model_entry(settings, facts.model)
        context = stated or whole_number(entry.get("max_context_size")) or DOCUMENTED_WINDOWS.get(facts.model)
        sizes = sorted(size for size in (whole_number(entry.get("max_input_size")), context) if size)
        for size in sizes:
            if size >= facts.peak:
                return compaction_point(size, settings, guessed=size > sizes[0], peak=facts.peak)
        if "kimi" in facts.model:
            return compaction_point(USUAL_WINDOW, settings, guessed=True, peak=facts.peak)
        return None


def folder_hash(folder: Path) -> str:
    return sha256(os.fsencode(str(folder).replace("\\", "/").rstrip("/"))).hexdigest()[:12]


def _model_entry(settings: dict[str, Any], model: str) -> Given:
    """Several aliases can name one model, so the default one is tried first."""
    models = object_in(settings, "models")
    for alias in (text_in(settings, "default_model"), *models):
        entry = object_in(models, alias)
        if model and model in (alias, entry.get("model")):
            return {**entry, **object_in(entry, "overrides")}
    return {}


AGENT = KimiCode()
