"""Claude Code's tool calls and results, as events."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from skribbl.agents.claude_code.rows import Extras
from skribbl.agents.claude_code.user_text import strip_wrappers
from skribbl.agents.common import calls
from skribbl.agents.common.calls import kind_of
from skribbl.agents.common.fields import Given, between, text_in, whole_number
from skribbl.events import Change, Event, Prompt, ResultStatus, ToolCall, ToolKind, ToolResult

OWN_KINDS: dict[str, ToolKind] = {
    **dict.fromkeys(("Workflow", "SendMessage"), "delegate"),
    **dict.fromkeys(("AgentOutputTool", "Monitor", "ScheduleWakeup"), "wait"),
}
POLL_STATUSES: dict[str, ResultStatus] = {"running": "running", "failed": "error", "killed": "cancelled"}

REFUSALS = (
    "The user doesn't want to proceed with this tool use.",
    "The user doesn't want to take this action right now.",
    "[Request interrupted by user",
    "User rejected tool use",
)
FEEDBACK_FOOTER = "\n\nNote: The user's"
CLARIFY_START = "The user wants to clarify these questions."  # the client's wording of a menu choice
LAST_WITHOUT_MARKER = (2, 1, 179)  # the newest release that was seen to refuse without `toolDenialKind`
CANCELLATIONS = ("Sibling tool call errored", "Cancelled: parallel tool call", "Interrupted by user")
_BLOCKED = re.compile(
    r"Hook \S+ denied|\w+(:\S+)? (hook|operation blocked by hook)|Permission (to use|for this)|Blocked: "
    r"|Claude requested permissions|This (Bash )?command (requires approval|contains multiple operations)"
)
_FEEDBACK_START = re.compile(
    r"The user doesn't want to proceed with this tool use\. The tool use was rejected(?: \([^)]++\))?\. "
    r"(?:To tell you how to proceed, the user said|The user provided the following reason for the rejection):"
)
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\n?")
_JOB = re.compile(r"(?:running in background with ID: |moved to the background \(ID: )([\w-]+)")


def tool_call(call_id: str, name: str, given: Given, batch: str = "") -> ToolCall:
    return calls.tool_call(call_id, name, given, batch, OWN_KINDS.get(name))


def tool_result(
    call_id: str,
    name: str,
    text: str,
    *,
    failed: bool,
    extras: Extras | None = None,
    denial: str | None = None,
    version: str | None = None,
) -> Iterator[Event]:
    """The result, then any feedback or answers from the user in it."""
    kind = OWN_KINDS.get(name) or kind_of(name)
    if kind != "read" or failed:
        text = strip_wrappers(text).removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
    result = ToolResult(call_id, text, _failure_status(text, denial) if failed else "ok")
    if kind == "shell":
        _read_shell(result, extras or Extras())
    elif kind == "wait" and not failed:
        _read_poll(result)
    elif extras and extras.status == "async_launched":
        result.status, result.job = "running", str(extras.agent_id)
    yield result
    # An MCP server words its own errors, so only the client's marker shows who is speaking.
    may_be_imitated = kind == "mcp" and not denial and _marks_refusals(version)
    if result.status == "refused" and not may_be_imitated:
        yield from _feedback(text)
    if kind == "ask" and extras and isinstance(extras.answers, dict):
        yield from (Prompt(str(answer), "answer", asked) for asked, answer in extras.answers.items() if answer)


def _marks_refusals(version: str | None) -> bool:
    numbers = tuple(map(int, re.findall(r"\d{1,9}", version or "")))
    return not numbers or numbers > LAST_WITHOUT_MARKER


def _feedback(refusal: str) -> Iterator[Prompt]:
    if start := _FEEDBACK_START.match(refusal):
        typed = refusal[start.end() :].partition(FEEDBACK_FOOTER)[0].strip()
        if typed and not typed.startswith(CLARIFY_START):
            yield Prompt(typed, "refusal")


def _failure_status(text: str, denial: str | None) -> ResultStatus:
    if denial == "user-rejected" or text.startswith(REFUSALS):
        return "refused"
    if text.startswith(CANCELLATIONS):
        return "cancelled"
    return "blocked" if denial or _BLOCKED.match(text) else "error"


def _read_shell(result: ToolResult, extras: Extras) -> None:
    if result.status == "error":
        if code := _EXIT_CODE.match(result.output):
            result.exit_code, result.output = int(code[1]), result.output[code.end() :]
        if extras.interrupted or result.output.startswith("[Request interrupted"):
            result.status = "cancelled"
    elif result.status == "ok":
        announced = _JOB.search(result.output, 0, 200)
        if job := extras.background_task_id or (announced and announced[1]):
            result.status, result.job = "running", str(job)
        else:
            result.exit_code = 0
        if result.output.startswith("<persisted-output>") and extras.stdout:
            result.output = str(msgspec.json.decode(extras.stdout))  # far more than the preview that the model saw
    if isinstance(extras.bash_edit_diff, dict):
        result.changes = tuple(map(_shell_change, extras.bash_edit_diff.get("files") or ()))


def _shell_change(file: dict[str, Any]) -> Change:
    lines = [line for hunk in file.get("hunks") or () for line in hunk.get("lines") or ()]
    old, new = ("\n".join(line[1:] for line in lines if line.startswith(sign)) for sign in "-+")
    return Change(text_in(file, "filePath"), "edit", old, new)


def _read_poll(result: ToolResult) -> None:
    text = result.output
    status, code = between(text, "status"), between(text, "exit_code")
    if status:
        result.output = "\n".join(filter(None, (between(text, tag) for tag in ("output", "stdout", "stderr"))))
        result.exit_code = whole_number(code)
        result.status = POLL_STATUSES.get(status, "ok")
