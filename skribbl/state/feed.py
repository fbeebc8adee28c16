"""A step as one short row, for the activity feed and for review."""

import re
from typing import Literal

from msgspec import Struct

from skribbl.state.steps import Step, StepKind, StepResult
from skribbl.text import clip

WIDTH = 200
LEADING_CD = re.compile(r"^cd \S+ && ")  # it would hide the command where there is little room

Tone = Literal["plain", "good", "bad", "person", "notice"]

# Other kinds are their own verb, in a plain tone.
VERBS_AND_TONES: dict[str, tuple[str, Tone]] = {
    "prompt": ("you", "person"),
    "brief": ("you", "person"),
    "reply": ("says", "plain"),
    "thinking": ("think", "plain"),
    "summary": ("recap", "plain"),
    "compaction": ("—", "notice"),
    "interrupt": ("you", "notice"),
    "rewind": ("you", "notice"),
    "api_error": ("api", "bad"),
    "shell": ("run", "plain"),
    "search": ("find", "plain"),
    "delegate": ("agent", "plain"),
    "mcp": ("tool", "plain"),
    "other": ("tool", "plain"),
}


class Activity(Struct, frozen=True, array_like=True, gc=False):
    line: int
    time: float | None
    kind: StepKind | Literal["finding", "receipt"]
    verb: str  # for display; at most five letters
    text: str
    result: str = ""
    tone: Tone = "plain"


def activity_of(step: Step, time: float | None) -> Activity:
    verb, tone = VERBS_AND_TONES.get(step.kind, (step.kind, "plain"))
    text, result = step.text, ""
    if step.kind == "shell":
        text = LEADING_CD.sub("", text)
    elif step.tool and step.kind not in ("read", "edit", step.tool):
        text = f"{step.tool} {text}"
    if step.result:
        result, tone = describe_result(step.result)
    return Activity(step.last_line, time, step.kind, verb, clip(text, WIDTH), result, tone)


def describe_result(result: StepResult) -> tuple[str, Tone]:
    """How a call ended, in a few words. A routine success gets none."""
    if result.status in ("refused", "blocked", "cancelled", "running"):
        return result.status, "notice"
    if result.verdict == "fail":
        return result.summary or "failed", "bad"
    if result.verdict == "pass" and result.is_check:
        return result.summary or "passed", "good"
    return "", "plain"
