"""One line for each thing that happened, for the activity feed and the timeline."""

import re
from typing import Literal

from msgspec import Struct

from skribbl.events import Compaction, Event, Interrupt, Prompt, Reply, Rewind, TurnEnd
from skribbl.state.actions import Action
from skribbl.text import clip

WIDTH = 200
_LEADING_CD = re.compile(r"^cd \S+ && ")  # it would hide the command in a narrow pane
VERBS = {"shell": "run", "search": "find", "delegate": "agent", "mcp": "tool", "other": "tool"}

Tone = Literal["plain", "good", "bad", "person", "notice"]


class Activity(Struct, frozen=True, array_like=True, gc=False):
    line: int
    time: float | None
    verb: str  # at most five letters
    text: str
    result: str = ""
    tone: Tone = "plain"


def describe_event(event: Event) -> Activity | None:
    match event:
        case Prompt():
            return Activity(event.line, event.time, "you", clip(event.text, WIDTH), tone="person")
        case Reply(thinking=False):
            return Activity(event.line, event.time, "says", clip(event.text, WIDTH))
        case Compaction():
            return Activity(event.line, event.time, "—", "context compacted", tone="notice")
        case Interrupt():
            return Activity(event.line, event.time, "you", "interrupted", tone="notice")
        case Rewind():
            return Activity(event.line, event.time, "you", f"rewound to line {event.to_line}", tone="notice")
        case TurnEnd(error=error) if error:
            return Activity(event.line, event.time, "api", clip(error, WIDTH), tone="bad")
    return None


def describe_action(action: Action) -> Activity:
    text = (
        clip(_LEADING_CD.sub("", action.call.target), WIDTH)
        if action.command
        else action.label.removeprefix(f"{action.kind} ")
    )
    checked = bool(action.command and action.outcome and (action.command.checks or action.outcome.kind))
    result = ""
    tone: Tone = "plain"
    if action.status in ("refused", "blocked", "cancelled", "running"):
        result, tone = action.status, "notice"
    elif action.verdict == "fail":
        result, tone = (action.outcome and action.outcome.summary) or "failed", "bad"
    elif action.verdict == "pass" and checked and action.outcome:
        result, tone = action.outcome.summary or "passed", "good"
    return Activity(action.at.line, action.at.time, VERBS.get(action.kind, action.kind), text, result, tone)
