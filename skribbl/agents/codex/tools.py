"""Codex's tool calls and their results, as events."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from msgspec import structs

from skribbl.agents.codex.rows import FileChange
from skribbl.agents.common import calls
from skribbl.agents.common.fields import Given, given_in, object_in, objects_in, text_in
from skribbl.agents.common.patches import changes_in_patch, moved
from skribbl.events import Change, Prompt, ResultStatus, ToolCall, ToolKind, ToolResult

KINDS: dict[str, ToolKind] = {
    **dict.fromkeys(("write_stdin", "wait_agent"), "wait"),
    **dict.fromkeys(("send_input", "send_message", "followup_task"), "delegate"),
    "container.exec": "shell",
    "request_user_input_async": "ask",
    "web__run": "web",
    "exec": "other",  # a script
}
# How a result begins when the tool itself gave up. The first that fits counts.
FAILURES: dict[ResultStatus, re.Pattern[str]] = {
    "cancelled": re.compile(r"(Wall time.*\n)?(command )?aborted( by user|$)|write_stdin failed"),
    "refused": re.compile(r"(exec command |patch )?rejected by user|\w+ failed.*Rejected\(\\*\"rejected by user"),
    "blocked": re.compile(r"(Command|Tool call) blocked by |patch rejected|approval policy is |\w+ failed.*Rejected\("),
    "error": re.compile(
        r"apply_patch verification failed|(exec_command|collab \w+) failed|failed (in sandbox|to parse)"
        r"|execution error|unsupported (custom tool )?call|error:"
    ),
}
_HEADER_START = ("Chunk ID: ", "Command: ", "Exit code: ", "Wall time")
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
_SANDBOX_EXIT = re.compile(r"failed in sandbox[^\n]{0,200}?exit code: (-?\d{1,10})")
_TRUNCATION = re.compile(r"(?:Warning: truncated output \(.{0,40}\)\n)?(?:Total output lines: \d+\n\n?)?")
_PATCH_COMMAND = re.compile(r"\s*+(?:cd (\S++) && )?apply_?patch\b")


def tool_call(call_id: str, name: str, given: Given, batch: str = "") -> ToolCall:
    call = calls.tool_call(call_id, name, given, batch, KINDS.get(name))
    if name == "apply_patch":
        _as_edit(call, text_in(given, "input", "patch"), "")
    elif call.kind == "shell":
        call.folder = _folder(call.folder)
        _detect_patch(call, given.get("command"))
    elif call.kind == "wait":
        call.target = f"cell {given['cell_id']}" if "cell_id" in given else str(given.get("session_id") or "")
        call.arguments = text_in(given, "chars")
    elif call.kind == "delegate":
        call.target = text_in(given, "task_name", "target", "agent_type", "id")
    return call


def tool_result(call_id: str, kind: ToolKind, text: str) -> ToolResult:
    """The result, out of whichever wrapping this release of the client put around it."""
    wrapped = given_in(text) if text.startswith('{"output"') else {}
    if isinstance(wrapped.get("metadata"), dict):
        return finished(call_id, kind, text_in(wrapped, "output"), wrapped["metadata"].get("exit_code"))
    header, found, output = text.partition("\nOutput:")
    if found and header.startswith(_HEADER_START):
        output = output.removeprefix("\n")
        if running := _RUNNING.search(header):
            return ToolResult(call_id, without_notice(output), "running", job=running[1])
        codes = _EXIT_CODE.findall(header)
        return finished(call_id, kind, output, int(codes[-1]) if codes else None)
    if text.startswith("write_stdin failed: stdin is closed"):  # the command itself goes on
        return ToolResult(call_id, status="running")
    code = _SANDBOX_EXIT.match(text)
    return ToolResult(call_id, text, failure_in(text) or "ok", int(code[1]) if code else None)


def finished(call_id: str, kind: ToolKind, output: str, code: object) -> ToolResult:
    result = ToolResult(call_id, without_notice(output))
    if code == -1:  # killed by the client, or never started
        result.status = failure_in(output) or "cancelled"
    elif isinstance(code, int) and abs(code) <= 2**32:
        result.status = "error" if code else "ok"
        result.exit_code = None if kind == "edit" else code
    return result


def failure_in(text: str) -> ResultStatus | None:
    return next((status for status, start in FAILURES.items() if start.match(text)), None)


def without_notice(output: str) -> str:
    """The output without the client's note that it was cut, whose counts differ from run to run."""
    return _TRUNCATION.sub("", output, count=1)


def applied_changes(files: dict[str, FileChange]) -> Iterator[Change]:
    """The edits of a patch, as the client reports them."""
    for path, file in files.items():
        if file.type == "add":
            yield Change(path, "write", new=file.content, creates=True)
        elif file.type == "delete":
            yield Change(path, "delete")
        else:
            edits = changes_in_patch(file.unified_diff, path)
            yield from moved(edits, path, file.move_path) if file.move_path else edits or [Change(path)]


def questions_in(given: Given) -> dict[str, str]:
    return {text_in(asked, "id"): text_in(asked, "question") for asked in objects_in(given, "questions")}


def answers_in(text: str, questions: dict[str, str]) -> Iterator[Prompt]:
    for key, answer in object_in(given_in(text), "answers").items():
        if isinstance(answer, dict) and (chosen := answer.get("answers")):
            yield Prompt("; ".join(map(str, chosen)), "answer", questions.get(key, ""))


def _detect_patch(call: ToolCall, words: object) -> None:
    """Models also hand patches to the shell, where the client intercepts them."""
    if isinstance(words, list) and len(words) == 2 and words[0] in ("apply_patch", "applypatch"):
        _as_edit(call, str(words[1]), call.folder)
    elif start := _PATCH_COMMAND.match(call.target):
        patch, _, after = call.target.rpartition("*** End Patch")
        if patch and len(after.split()) <= 1:  # with other commands after it, it stays a command
            _as_edit(call, patch, posixpath.join(call.folder, (start[1] or "").strip("\"'")))


def _as_edit(call: ToolCall, patch: str, folder: str) -> None:
    changes = [structs.replace(edit, path=posixpath.join(folder, edit.path)) for edit in changes_in_patch(patch)]
    call.kind, call.target, call.folder, call.changes = "edit", changes[0].path if changes else "", "", tuple(changes)


def _folder(place: str) -> str:
    if not place.startswith("file://"):
        return place
    path = unquote(place.removeprefix("file://"))
    return path[1:] if path[2:3] == ":" else path  # /C:/work
