"""Pairs calls with results. One command can have up to three records.

The model's call and the output that it was shown are always written. Some releases add a record when a command or a
patch ends. In code mode that record is the only proof that a call ran, and shares no id with the script that made it.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from skribbl.agents.codex.rows import Payload
from skribbl.agents.codex.scripts import ScriptCall, calls_in_script, results_by_call
from skribbl.agents.codex.tools import (
    answers_in,
    applied_changes,
    failure_in,
    finished,
    questions_in,
    tool_call,
    tool_result,
)
from skribbl.agents.common.calls import todos_in
from skribbl.agents.common.fields import Given, given_in
from skribbl.agents.common.recent import remember
from skribbl.events import Event, JobEnded, ToolCall, ToolKind, ToolResult
from skribbl.redact import redact
from skribbl.text import digest

PIECES_KEPT = 200
PRINTED_KEPT = 20_000  # characters of each piece that a script printed before its end
SCRIPT_ERROR = "Script error:\n"
_SCRIPT_HEADER = re.compile(r"Script (completed|failed|terminated|running with cell ID (\S+))\n(?:.*\n)?Output:\n?")


class OpenCall(Struct):
    """A call that has no result yet."""

    kind: ToolKind
    subject: int  # a digest of the command, the job or the name of the first file
    scripted: bool = False
    certain: bool = True
    interrupts: bool = False  # it types Ctrl-C
    exit_code: int | None = None  # known before the output was written
    questions: dict[str, str] = {}


class OpenScript(Struct):
    id: str
    label: str
    calls: dict[str, ToolKind] = {}
    states_exit: bool = False
    printed: list[str] = []


class OpenJob(Struct):
    """A command whose end is still to be recorded."""

    command: int
    reported: bool = False  # a result has already reported how it ended


class CodexCalls(Struct):
    open: dict[str, OpenCall] = {}
    scripts: dict[str, OpenScript] = {}  # by the id of the call, or the cell, whose output will hold its results
    jobs: dict[str, OpenJob] = {}
    ends_recorded: bool = False  # whether this file has records for commands that end

    def add_call(self, call_id: str, name: str, arguments: object, batch: str) -> Iterator[Event]:
        if name == "exec" and isinstance(arguments, str):
            yield from self._add_script(call_id, arguments, batch)
            return
        given = given_in(arguments)
        call = tool_call(call_id, name, given, batch)
        if call.kind == "wait" and (script := self.scripts.pop(call.target, None)):
            self.scripts[call_id] = script
        yield from self._open_call(call, given)

    def add_result(self, call_id: str, pieces: list[str]) -> Iterator[Event]:
        if script := self.scripts.pop(call_id, None):
            yield from self._add_script_output(call_id, script, pieces)
        elif call := self.open.get(call_id):
            text = "\n".join(pieces)
            result = tool_result(call_id, call.kind, text)
            if result.status == "running" and call.exit_code is not None:
                result = finished(call_id, call.kind, result.output, call.exit_code)
            yield self._close_call(result)
            if call.kind == "ask":
                yield from answers_in(text, call.questions)

    def add_command_end(self, end: Payload) -> Iterator[Event]:
        self.ends_recorded = True
        call_id, job, output = end.call_id or end.id or "", str(end.process_id), end.aggregated_output or ""
        call = tool_call(call_id, "exec_command", {"command": end.command, "cwd": end.cwd})
        command, scripted = digest(call.target), call_id.startswith("exec-")
        if job in self.jobs:
            owner = self._find_open("wait", digest(job))
        elif scripted:
            owner = self._find_open("shell", command)
            job = "" if owner else next((name for name, old in self.jobs.items() if old.command == command), "")
        else:
            owner = call_id if call_id in self.open else None
        ended = self.jobs.pop(job, None)
        result = finished(owner or call_id, "shell", output, end.exit_code)
        if end.status == "declined":
            result.status, result.exit_code = "refused", None
        if owner and self.open[owner].scripted:
            yield self._close_call(result)
        elif owner:
            self.open[owner].exit_code = end.exit_code
        elif ended:
            if not ended.reported:
                yield JobEnded(job, result.output, result.exit_code)
        elif scripted or end.source == "user_shell":
            yield from (call, result)

    def add_patch_end(self, end: Payload) -> Iterator[Event]:
        call_id, changes = end.call_id or end.id or "", tuple(applied_changes(end.changes or {}))
        if not call_id.startswith("exec-") or not changes:
            return
        owner = next(filter(None, (self._find_open("edit", _file_digest(change.path)) for change in changes)), None)
        result = ToolResult(owner or call_id, end.stderr or "")
        if end.success is False or end.status in ("failed", "declined"):
            result.status = "refused" if end.status == "declined" else "error"
        if owner:
            yield self._close_call(result)
        else:
            yield from (ToolCall(call_id, "apply_patch", "edit", changes[0].path, changes=changes), result)

    def _open_call(self, call: ToolCall, given: Given, scripted: ScriptCall | None = None) -> Iterator[Event]:
        subject = _file_digest(call.target) if call.kind == "edit" else digest(call.target)
        waiting = OpenCall(
            call.kind, subject, bool(scripted), not scripted or scripted.certain, "\x03" in call.arguments
        )
        waiting.questions = questions_in(given)
        remember(self.open, call.id, waiting)
        yield call
        if call.name == "update_plan" and (todos := todos_in(given.get("plan"))):
            yield todos

    def _close_call(self, result: ToolResult) -> ToolResult:
        call = self.open.pop(result.id)
        if call.kind == "shell" and result.job:
            remember(self.jobs, result.job, OpenJob(call.subject))
        elif call.kind == "wait" and result.exit_code is not None:
            for name, job in self.jobs.items():
                job.reported = job.reported or digest(name) == call.subject
            if call.interrupts and result.exit_code:
                result.status, result.exit_code = "cancelled", None
        return result

    def _find_open(self, kind: ToolKind, subject: int) -> str | None:
        return next((name for name, call in self.open.items() if (call.kind, call.subject) == (kind, subject)), None)

    def _add_script(self, script_id: str, source: str, batch: str) -> Iterator[Event]:
        script = OpenScript(script_id, f"{redact(source)[:200]} #{digest(source):x}", states_exit="exit_code" in source)
        for index, scripted in enumerate(calls_in_script(source), 1):
            given = given_in(scripted.argument)
            call = tool_call(f"{script_id}/{index}", scripted.tool, given, batch)
            if _is_known(call, scripted, given):
                script.calls[call.id] = call.kind
                yield from self._open_call(call, given, scripted)
        remember(self.scripts, script_id, script)

    def _add_script_output(self, call_id: str, script: OpenScript, pieces: list[str]) -> Iterator[Event]:
        first = pieces[0] if pieces else ""
        header = _SCRIPT_HEADER.match(first)
        rest = first[header.end() :] if header else SCRIPT_ERROR + first
        pieces = [*script.printed, *([rest] if rest else []), *pieces[1:]]
        cell = f"cell {header[2]}" if header and header[2] else ""
        if call_id in self.open:  # a wait for the script, whose output belongs to the script's calls
            yield self._close_call(ToolResult(call_id, status="running" if cell else "ok", job=cell))
        if cell:
            script.printed = [_end_of(piece) for piece in pieces[-PIECES_KEPT:]]
            remember(self.scripts, cell, script)
            return
        error = "aborted" if header and header[1] == "terminated" else ""
        if pieces and SCRIPT_ERROR in pieces[-1] and (not header or header[1] == "failed"):
            before, _, error = pieces.pop().rpartition(SCRIPT_ERROR)
            pieces += [before] if before else []
        yield from self._end_script(script, pieces, error)

    def _end_script(self, script: OpenScript, pieces: list[str], error: str) -> Iterator[Event]:
        """Results for the calls that are still open, then the script itself if output or an error is left."""
        shares = results_by_call(pieces, list(script.calls.values()), script.states_exit)
        status = (failure_in(error) or "error") if error else "ok"
        failed_kind = None  # the kind of call that raised the error
        if "patch" in error[:20]:
            failed_kind = "edit"
        elif error.startswith("exec_command"):
            failed_kind = "shell"
        unexplained, stopped = bool(error) and status != "cancelled", bool(error) and failed_kind is None
        unshared = bool(pieces) and not script.calls and not self.ends_recorded
        for call_id, share in zip(script.calls, shares, strict=True):
            call = self.open.get(call_id)
            if call is None:
                continue
            if call.kind == failed_kind and not stopped:
                unexplained, stopped = False, True
                yield self._close_call(ToolResult(call_id, error, status))
            elif stopped and not (share and (share.output or share.job)):
                if call.kind == "shell" and status == "cancelled":  # its end record is still to come
                    remember(self.jobs, call_id, OpenJob(call.subject, reported=True))
                yield self._close_call(ToolResult(call_id, status="cancelled"))
            else:
                unshared = unshared or (share is None and bool(pieces))
                yield self._close_call(self._leftover(call_id, call, share))
        if unexplained or unshared:
            yield ToolCall(script.id, "exec", "other", "script", script.label)
            yield ToolResult(script.id, "\n".join(filter(None, (*pieces, error))), status if unexplained else "ok")

    def _leftover(self, call_id: str, call: OpenCall, share: ToolResult | None) -> ToolResult:
        result = share or ToolResult("", status="unrecorded")
        result.id = call_id
        unknown = result.status in ("ok", "unrecorded") and result.exit_code is None
        if call.kind == "edit" and unknown:  # every patch that applies has a record of its own
            result.status = "error" if "verification failed" in result.output else "cancelled"
        elif call.kind == "wait" and unknown and self.ends_recorded:
            result.status = "running"
        elif call.kind == "shell" and self.ends_recorded:
            if unknown:  # it has not ended, or else never began
                result.status, result.job = ("running", call_id) if call.certain else ("cancelled", "")
            elif result.exit_code is not None:
                remember(self.jobs, call_id, OpenJob(call.subject, reported=True))
        return result


def _is_known(call: ToolCall, scripted: ScriptCall, given: Given) -> bool:
    """Whether enough of a call is spelt out to tell it from others."""
    if call.kind in ("shell", "edit") or scripted.tool == "write_stdin":
        return bool(call.target)
    return scripted.argument is not None and None not in given.values()


def _file_digest(path: str) -> int:
    """A patch names a file as the model wrote it and its record in full, so only the last part is compared."""
    return digest(path.replace("\\", "/").rpartition("/")[2])


def _end_of(piece: str) -> str:
    """Redacted first, or the cut could leave half a secret."""
    return redact(piece)[-PRINTED_KEPT:] if len(piece) > PRINTED_KEPT else piece
