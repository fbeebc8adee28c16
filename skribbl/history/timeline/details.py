"""One step in full: a message, a call with its output or diff, or a finding. All of it is redacted."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from skribbl.events import Change, Event, TurnEnd
from skribbl.redact import redact
from skribbl.signals.base import Finding
from skribbl.state.actions import Action
from skribbl.state.context import context_text
from skribbl.state.feed import Activity

MAX_COMPARED = 1500  # lines; matching them up takes quadratic time

Role = Literal["heading", "text", "output", "command", "added", "removed", "aside"]


class Line(NamedTuple):
    role: Role
    text: str


Detail = list[Line]


def event_detail(event: Event, activity: Activity) -> Detail:
    text = event.error if isinstance(event, TurnEnd) else context_text(event)
    return _lines("text", text or activity.text)


def action_detail(action: Action) -> Detail:
    call = action.call
    asked = _lines("command", call.target if call.kind == "shell" else f"{call.name} {call.target}")
    if call.span:
        asked.append(Line("aside", f"lines {call.span[0]} to {call.span[1] or 'the end'}"))
    # A command that writes a file shows what it wrote already, and one that failed to land is only in the call.
    changes = [change for change in action.changes or call.changes if change.old or change.new not in call.target]
    missing = "This agent does not record output." if action.status == "unrecorded" else "None."
    return _paragraphs(
        [*asked, *(_lines("text", call.arguments) if call.arguments else ())],
        *([*_lines("heading", change.path), *_diff(change)] for change in changes),
        [
            Line("heading", "Output" if action.status in ("ok", "unrecorded") else f"Output ({action.status})"),
            *(_lines("output", action.output) if action.output.strip() else [Line("aside", missing)]),
        ],
    )


def finding_detail(finding: Finding) -> Detail:
    evidence = (line for item in finding.evidence for line in _lines("text", f"line {item.at.line}: {item.text}"))
    return _paragraphs(
        _lines("command", finding.message),
        [Line("heading", "Evidence"), *evidence],
        [Line("heading", "What to do"), *_lines("text", finding.advice)],
    )


def _diff(change: Change) -> Iterator[Line]:
    old, new = (redact(text).splitlines() for text in (change.old, change.new))
    blocks: Iterable[tuple[str, int, int, int, int]] = [("replace", 0, len(old), 0, len(new))]
    if max(len(old), len(new)) <= MAX_COMPARED:
        blocks = SequenceMatcher(None, old, new).get_opcodes()
    for kind, old_start, old_end, new_start, new_end in blocks:
        if kind == "equal":
            yield from (Line("aside", f"  {line}") for line in old[old_start:old_end])
        else:
            yield from (Line("removed", f"- {line}") for line in old[old_start:old_end])
            yield from (Line("added", f"+ {line}") for line in new[new_start:new_end])


def _lines(role: Role, text: str) -> Detail:
    return [Line(role, line) for line in redact(text).strip("\n").split("\n")]


def _paragraphs(*paragraphs: Detail) -> Detail:
    return [line for paragraph in paragraphs for line in (Line("text", ""), *paragraph)][1:]
