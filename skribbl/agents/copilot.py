"""GitHub Copilot CLI. The records of subagents are in the same file as the main agent's."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct, field

from skribbl import events as ev
from skribbl.agents.base import PROMPT, Agent, Listing, Transcript, Wording, home_folder, list_file, parse_time
from skribbl.agents.common.calls import call_events, exited, kind_of
from skribbl.agents.common.discovery import header_text, kept_once_found, store_in
from skribbl.agents.common.fields import Given, counts_in, integer_in, object_in, objects_in, text_in
from skribbl.agents.common.recent import remember
from skribbl.agents.common.rows import RowParser, said
from skribbl.projects import same_folder
from skribbl.sources.sample import Sample

COUNTERS = ("inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens")
MAX_SHARES = 5000
BOOKKEEPING_STARTS = (
    *("hook.", "permission.", "subagent.", "skill.", "mcp.", "external_tool.", "tool_search.", "human_response."),
    *("system.message", "tool.user_requested", "assistant.turn_", "assistant.reasoning", "assistant.fusion_"),
    *("session.info", "session.warning", "session.mode_", "session.model_deselected", "session.plan_changed"),
    *("session.compaction_", "session.truncation", "session.usage_checkpoint", "session.permission"),
    *("session.fusion_", "session.schedule_", "session.canvas.", "session.auto", "session.binary_asset"),
    *("session.completion_receipt", "session.handoff", "session.remote_", "session.request_body_"),
    *("session.session_limits_changed", "session.workspace_file_changed", "session.context_cleared"),
)
FAILURES: dict[str, ev.ResultStatus] = {"rejected": "refused", "denied": "blocked", "aborted": "cancelled"}
_EXITED = re.compile(r"<[^<>]* with exit code (-?\d{1,10})>")
_RUNNING = re.compile(r"<command (?:started|with) [^<>]{0,60}?(?:shellId|sessionId|id): ([\w-]++)")
OWN_TYPES = ("session.start", "session.resume", "user.message", "assistant.message")
_WORKSPACE_FOLDER = re.compile("^cwd: (.+)", re.MULTILINE)


class ShutdownTotals(Struct):
    """Older releases record only totals, on exit. Some count on after a resume, and some start again."""

    by_model: dict[str, list[int]] = {}  # requests, then the counters
    replies: int = 0  # since then

    def add_shutdown(self, record_id: str, metrics: Given) -> Iterator[ev.Usage]:
        now = {
            model: counts_in(object_in(metrics, model, "requests"), "count")
            + counts_in(object_in(metrics, model, "usage"), *COUNTERS)
            for model in metrics
        }
        requests, earlier = (sum(counts[0] for counts in totals.values()) for totals in (now, self.by_model))
        before = self.by_model if requests >= earlier + self.replies else {}
        self.by_model, self.replies = now, 0
        for model, counts in now.items():
            calls, *added = (max(new - old, 0) for new, old in zip(counts, before.get(model, [0] * 5), strict=True))
            if calls or any(added):
                yield from _shares(_call_usage(f"{record_id}/{model}", model, added), min(max(calls, 1), MAX_SHARES))


def _call_usage(record_id: str, model: str, counts: list[int]) -> ev.Usage:
    prompt, read, write, output = counts
    return ev.Usage(f"copilot/{record_id}", model, max(prompt - read - write, 0), read, write, output=output)


def _quota(snapshots: Given) -> Iterator[ev.Quota]:
    """The allowance that is nearest to its end."""
    limited = [
        snapshot
        for snapshot in (object_in(snapshots, name) for name in snapshots)
        if isinstance(snapshot.get("remainingPercentage"), int | float)
        and not snapshot.get("isUnlimitedEntitlement")
        and snapshot.get("entitlementRequests") != 0
    ]
    if limited:
        snapshot = min(limited, key=lambda snapshot: snapshot["remainingPercentage"])
        yield ev.Quota(100.0 - snapshot["remainingPercentage"], resets_at=parse_time(snapshot.get("resetDate")))


def _shares(total: ev.Usage, calls: int) -> Iterator[ev.Usage]:
    """A total in equal parts, since one huge call would be priced at the rate for long prompts."""
    counts = (total.input, total.cache_read, total.cache_write, total.output)
    for index in range(calls):
        fresh, read, write, output = ((count + index) // calls for count in counts)
        yield ev.Usage(f"{total.id}/{index}", total.model, fresh, read, write, output=output)


class CopilotParser(RowParser):
    began: float = 0  # records that are older than the session were copied into it
    window: int | None = None
    metered: bool = False  # whether this release records each call's tokens
    totals: ShutdownTotals = field(default_factory=ShutdownTotals)
    fill: int = 0  # of the last call, which counts only if a reply follows: a summary's call has none
    batch: str = ""
    open_calls: dict[str, tuple[str, str]] = {}  # id to tool name and question

    def events(self, row: Given, line: int) -> Iterator[ev.Event]:
        data = object_in(row, "data")
        stream = text_in(row, "agentId") or text_in(data, "parentToolCallId")
        copied = (parse_time(row.get("timestamp")) or self.began) < self.began
        record_id = text_in(row, "id") or f"{row.get('timestamp')}/{line}"
        for event in self._row_events(text_in(row, "type"), data, record_id, stream):
            event.stream = stream
            if not (copied and isinstance(event, ev.Usage)):
                yield event
        if copied and not stream:
            yield ev.Inherited()

    def _row_events(self, kind: str, data: Given, record_id: str, stream: str) -> Iterable[ev.Event]:
        match kind:
            case "session.start" | "session.resume" | "session.context_changed" | "session.model_change":
                return () if stream else self._about(data)
            case "user.message":
                return _user_text(data, stream)
            case "assistant.message":
                return self._reply(data, record_id, stream)
            case "tool.execution_start":
                return self._call(data)
            case "tool.execution_complete":
                return self._result(data)
            case "session.usage_record":
                return self._usage(object_in(data, "usage"), record_id, stream)
            case "session.shutdown":
                return () if self.metered else self._totals(data, record_id)
            case "session.compaction_complete" if data.get("success"):
                summary = ev.Summary(text_in(data, "summaryContent"))
                return [ev.Compaction(integer_in(data, "postCompactionTokens")), summary]
            case "system.notification":
                return _notice(data)
            case "session.task_complete":
                return [*said(text_in(data, "summary")), ev.TurnEnd()] if data.get("success") is not False else ()
            case "session.error":
                return [ev.TurnEnd(text_in(data, "message", "errorType"))]
            case "abort":
                return [ev.Interrupt()]
            case _ if not kind.startswith(BOOKKEEPING_STARTS):
                self.count_unknown(kind or "(no type)")
        return ()

    def _about(self, data: Given) -> Iterator[ev.Event]:
        self.began = self.began or parse_time(data.get("startTime")) or 0
        place = object_in(data, "context") or data
        session_id, version = text_in(data, "sessionId"), text_in(data, "copilotVersion")
        yield ev.About(session_id, text_in(place, "cwd"), text_in(place, "branch"), version=version)
        yield from self.switch_model(text_in(data, "selectedModel", "newModel"))

    def _reply(self, data: Given, record_id: str, stream: str) -> Iterator[ev.Event]:
        self.batch = record_id
        if not stream:
            self.totals.replies += 1
            yield from self.switch_model(text_in(data, "model"))
            if self.fill:
                yield ev.Fill(self.fill)
            self.fill = 0
        yield from said(text_in(data, "reasoningText"), thinking=True)
        text = text_in(data, "content")
        yield from said(text)
        if text and not objects_in(data, "toolRequests") and data.get("phase") != "commentary":
            yield ev.TurnEnd()

    def _call(self, data: Given) -> Iterator[ev.Event]:
        call_id, name, given = text_in(data, "toolCallId"), text_in(data, "toolName"), object_in(data, "arguments")
        if name != "report_intent":  # only sets the caption of the client's spinner
            remember(self.open_calls, call_id, (name, text_in(given, "question")))
            yield from call_events(call_id, name, data.get("arguments"), self.batch)
        if name in ("stop_bash", "stop_powershell"):
            yield ev.JobEnded(text_in(given, "shellId"))

    def _result(self, data: Given) -> Iterator[ev.Event]:
        call_id, error = text_in(data, "toolCallId"), object_in(data, "error")
        name, question = self.open_calls.pop(call_id, ("", ""))
        text = text_in(error, "message") or text_in(object_in(data, "result"), "content")
        if not (self.model or "parentToolCallId" in data):  # older releases name the model nowhere else
            yield from self.switch_model(text_in(data, "model"))
        if not name:
            return
        if data.get("success") is False:
            yield ev.ToolResult(call_id, text, FAILURES.get(text_in(error, "code"), "error"))
        elif kind_of(name) in ("shell", "wait"):
            yield _command_result(call_id, text, integer_in(object_in(data, "shellExecution"), "exitCode"))
        else:
            yield ev.ToolResult(call_id, text)
            if kind_of(name) == "ask" and text.startswith(("User responded: ", "User selected: ")):
                yield ev.Prompt(text.partition(": ")[2], "answer", question)

    def _usage(self, tokens: Given, record_id: str, stream: str) -> Iterator[ev.Event]:
        self.metered = True
        counts, model = counts_in(tokens, *COUNTERS), text_in(tokens, "model")
        yield _call_usage(record_id, model, counts)
        if stream or "parentToolCallId" in tokens:
            return
        self.fill = counts[0] + counts[-1]
        yield from _quota(object_in(tokens, "quotaSnapshots"))
        window = integer_in(tokens, "maxPromptTokens")
        in_conversation = tokens.get("interactionType", "conversation-agent") == "conversation-agent"
        if in_conversation and (model, window) != (self.model, self.window):
            self.model, self.window = model, window
            yield ev.About(model=model, window=window)

    def _totals(self, data: Given, record_id: str) -> Iterator[ev.Event]:
        yield from self.switch_model(text_in(data, "currentModel"))
        yield from self.totals.add_shutdown(record_id, object_in(data, "modelMetrics"))
        if tokens := integer_in(data, "currentTokens"):
            yield ev.Fill(tokens, estimated=True)


def _user_text(data: Given, stream: str) -> Iterator[ev.Event]:
    human = data.get("source") in (None, "user") and not data.get("isAutopilotContinuation")
    text = text_in(data, "content").strip()
    if text and (human or stream):
        yield ev.Prompt(text, "queued" if data.get("delivery") in ("steering", "queued") else "typed")
    elif text:
        yield ev.Injected("other", text)


def _notice(data: Given) -> Iterator[ev.Event]:
    kind = object_in(data, "kind")
    if text_in(kind, "type").endswith("_completed") and (job := text_in(kind, "shellId", "agentId")):
        yield ev.JobEnded(job, exit_code=integer_in(kind, "exitCode"))


def _command_result(call_id: str, text: str, code: int | None) -> ev.ToolResult:
    output, _, trailer = text.rstrip().rpartition("\n")
    if ended := _EXITED.fullmatch(trailer):
        return exited(call_id, output, int(ended[1]))
    if running := _RUNNING.match(trailer):
        return ev.ToolResult(call_id, output, "running", job=running[1])
    return exited(call_id, text, code)


class Copilot(Agent):
    name = "copilot"
    title = "Copilot CLI"
    wording = Wording(resume="copilot --resume={id}", clear="/clear", compact="/compact")
    start_command = ("copilot", "-i", PROMPT)

    def roots(self) -> list[Path]:
        return [home_folder("COPILOT_HOME", ".copilot")]

    def discover(self, root: Path, folder: Path | None) -> Iterator[Listing]:
        """The sessions of all projects lie side by side, so this works on plain strings, which are faster."""
        for entry in list(os.scandir(store_in(root, "session-state"))):
            location = entry.path if entry.name.endswith(".jsonl") else f"{entry.path}{os.sep}events.jsonl"
            if folder is None or same_folder(_folder_of(entry.path, location), folder):
                yield from list_file(self.name, Path(location), entry.name.removesuffix(".jsonl"))

    def recognises(self, sample: Sample) -> bool:
        return any(row.get("type") in OWN_TYPES and isinstance(row.get("data"), dict) for row in sample.rows)

    def parser(self, transcript: Transcript) -> CopilotParser:
        return CopilotParser()


@kept_once_found
def _folder_of(session: str, events: str) -> str | None:
    """Where a session was started. The many that never got a record say so only in their workspace file."""
    if folder := header_text(events, "cwd"):
        return folder
    found = _WORKSPACE_FOLDER.search(Path(session, "workspace.yaml").read_text("utf-8", "replace"))
    return found[1].strip("\"'") if found else None


AGENT = Copilot()
