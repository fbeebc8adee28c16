"""Tool results as Gemini CLI words them, and as Qwen Code, which began as its fork, still does."""

import re

from skribbl.agents.common.calls import exited, kind_of, without_reminder
from skribbl.agents.common.fields import Given, text_in
from skribbl.events import ResultStatus, ToolResult

REFUSALS = ("User denied", "User did not allow")
BLOCKS = ("Tool execution denied", "Tool execution blocked", "Tool execution for ", "Command rejected")
TRAILER_LABELS = ("Process Group PGID", "Background PIDs", "Signal", "Exit Code")  # from the last line upwards
_JOB = re.compile(
    r"(?:Command moved to background \(PID: |Command is running in background\. PID: |Background shell started\.\nid: )"
    r"([\w-]++)"
)


def function_result(call_id: str, name: str, status: str, response: Given, code: int | None = None) -> ToolResult:
    """`status` is the client's, for which a command that failed may still be a success.

    `code` is a command's exit code, where the client records it apart from the text.
    """
    text = without_reminder(text_in(response, "error", "output")).strip()
    text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    result = ToolResult(call_id, text, _status(status, text, failed=bool(response.get("error"))))
    if kind_of(name) != "shell" or result.status not in ("ok", "error"):
        return result
    if job := _JOB.match(text):
        return ToolResult(call_id, text, "running", job=job[1])
    if text.startswith("Command was cancelled by user"):
        return ToolResult(call_id, text, "cancelled")
    if text.startswith(("Command was automatically cancelled", "Command timed out")):
        return ToolResult(call_id, text, "error")
    return _command_result(result, code)


def _status(status: str, text: str, *, failed: bool) -> ResultStatus:
    if status == "cancelled" or text.startswith("[Operation Cancelled]"):
        return "refused" if any(refusal in text[:80] for refusal in REFUSALS) else "cancelled"
    if failed or status == "error":
        return "blocked" if text.startswith(BLOCKS) else "error"
    return "ok"


def _command_result(result: ToolResult, code: int | None) -> ToolResult:
    text, facts = result.output, {}
    for label in TRAILER_LABELS:
        rest, _, last = text.rpartition("\n")
        if last.startswith(f"{label}: "):
            text, facts[label] = rest, last.removeprefix(f"{label}: ")
    if text.startswith("Command: ") and (start := re.search("\n(?=Output: |Stdout: )", text)):
        text = text[start.end() :]
    text = text.removesuffix("\nError: (none)").removesuffix("\nStderr: (empty)")
    text = text.removeprefix("Output: ").removeprefix("Stdout: ").removeprefix("(empty)")
    if code is None and (stated := re.fullmatch(r"-?\d{1,10}", facts.get("Exit Code", ""))):
        code = int(stated[0])
    if code is not None:
        return exited(result.id, text, code)
    if result.status == "error" or facts.get("Signal", "0") not in ("0", "(none)"):
        return ToolResult(result.id, text, "error")
    return exited(result.id, text, 0)  # newer releases name the code only when it is not 0
