"""What Kimi Code and the older kimi-cli have in common: how their tools answer, and when they compact."""

import os
import re
from collections.abc import Iterator
from typing import Any

from skribbl.agents.base import Limit
from skribbl.agents.common.calls import is_foreign, without_reminder
from skribbl.agents.common.fields import Given, given_in, joined_text, object_in, text_in, whole_number
from skribbl.agents.common.limits import first_not_passed, whole_window
from skribbl.agents.common.rows import said
from skribbl.events import Event, Prompt, Reply, ResultStatus, ToolKind, ToolResult, Usage

TRIGGER_RATIO = 0.85
RESERVED_TOKENS = 50_000
FAILURES: dict[ResultStatus, re.Pattern[str]] = {
    "refused": re.compile(r'Tool "\S+" was not run because the user|The tool call is rejected|Plan rejected by user'),
    "cancelled": re.compile(r'Tool "\S+" was not run because|(Interrupted|Aborted) by|The user manually interrupted'),
    "blocked": re.compile(r'Tool "\S+" was denied|Blocked by \w+ hook'),
}
TASK_STATUSES: dict[str, ResultStatus] = {
    **dict.fromkeys(("created", "starting", "running", "awaiting_approval"), "running"),
    **dict.fromkeys(("failed", "timed_out", "lost"), "error"),
    "killed": "cancelled",
}
_EXIT_CODE = re.compile(r"Command failed with exit code: (-?\d{1,10})\.")
_FEEDBACK = re.compile(
    r'(?:Tool "\S+" was not run because the user rejected the approval request|The tool call is rejected by the user'
    r"|Plan rejected by user|User rejected the plan|User requested revisions)"
    r"\.\s++(?:Reason|Feedback|User feedback):\s*+(.+)",
    re.DOTALL,
)
_FIELD = re.compile(r"^(\w+): (.*)$", re.MULTILINE)


def said_in(part: Given) -> Iterator[Reply]:
    return said(text_in(part, "text", "think"), thinking=part.get("type") == "think")


def tool_result(call_id: str, kind: ToolKind, text: str, failed: bool) -> Iterator[Event]:
    """The result, then any feedback or answers from the user in it."""
    text = without_reminder(text)
    result = ToolResult(call_id, text)
    if failed:
        result.status = next((status for status, start in FAILURES.items() if start.match(text)), "error")
    elif kind == "plan" and text.startswith(("User rejected the plan", "User requested revisions")):
        result.status = "refused"
    if kind in ("shell", "delegate", "wait") and not failed:
        _read_task(result, kind)
    if kind == "shell":
        _read_shell(result)
    yield result
    from_client = not is_foreign(kind) and not _EXIT_CODE.search(text)  # a command that ran can print anything
    if result.status == "refused" and from_client and (feedback := _FEEDBACK.match(text)):
        yield Prompt(feedback[1].strip(), "refusal")
    if kind == "ask":
        answers = given_in(given_in(text).get("answers"))
        yield from (Prompt(str(answer), "answer", question) for question, answer in answers.items() if answer)


def usage_in(reply_id: str, model: str, counts: Given, names: tuple[str, str, str, str]) -> Usage:
    """`names` are those of the fresh, the cached and the newly cached input, and of the output."""
    fresh, read, written, output = (int(counts.get(name) or 0) for name in names)
    return Usage(reply_id, model, fresh, read, written, output=output)


def words_in(content: object) -> str:
    """A prompt's text, which a picture alone may lack."""
    return joined_text(content).strip() or "[image]"


def default_model(settings: dict[str, Any]) -> str:
    entry = object_in(settings, "models", text_in(settings, "default_model"))
    return os.environ.get("KIMI_MODEL_NAME") or text_in(entry, "model")


def compaction_point(window: int, settings: dict[str, Any], guessed: bool = False, peak: int = 0) -> Limit | None:
    """At a share of the window or with a reserve left, whichever comes first."""
    control = object_in(settings, "loop_control")
    ratio, reserve = control.get("compaction_trigger_ratio"), whole_number(control.get("reserved_context_size"))
    ratio = ratio if isinstance(ratio, float) and 0.5 <= ratio < 1 else TRIGGER_RATIO
    reserve = RESERVED_TOKENS if reserve is None else reserve
    whole = whole_window(window)
    if 0 < window - reserve < window * ratio:
        expected = Limit(window - reserve, f"{whole.origin} less a reserve", guessed)
    else:
        expected = Limit(max(int(window * ratio), 1), f"{ratio:.0%} of {whole.origin}", guessed)
    return first_not_passed(peak, expected, whole)


def _read_shell(result: ToolResult) -> None:
    if result.status == "ok":
        result.exit_code, result.output = 0, result.output.removesuffix("Command executed successfully.")
    elif result.status == "error":
        if codes := list(_EXIT_CODE.finditer(result.output)):
            result.exit_code, result.output = int(codes[-1][1]), result.output[: codes[-1].start()].removesuffix("\n")
        elif result.output.endswith("Interrupted by user"):
            result.status = "cancelled"


def _read_task(result: ToolResult, kind: ToolKind) -> None:
    """A background task is described in `name: value` lines, which its output follows."""
    head, marker, output = result.output.partition("\n[output]\n" if kind == "wait" else "\nforeground_output:\n")
    fields = dict(reversed(_FIELD.findall(head[:4000])))
    if not (fields.keys() >= {"task_id", "status"} and (kind == "wait" or "automatic_notification" in fields)):
        return
    result.status = TASK_STATUSES.get(fields["status"], "ok") if kind == "wait" else "running"
    result.job = fields["task_id"] if result.status == "running" else ""
    result.exit_code = whole_number(fields.get("exit_code"))
    result.output = output if marker or kind != "wait" else head
