"""A message, a tool call or a notice as one typed step. The feed, review and the story are all made from these."""

from functools import partial
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from skribbl import events
from skribbl.events import Change, ResultStatus, ToolCall, ToolKind
from skribbl.parse.output.errors import find_failures
from skribbl.redact import redact
from skribbl.secrets.known import KnownSecrets
from skribbl.state.actions import Action

MessageKind = Literal["prompt", "brief", "reply", "thinking", "summary", "instructions", "injected"]
StepKind = MessageKind | ToolKind | Literal["compaction", "interrupt", "rewind", "api_error"]


class StepResult(Struct):
    line: int
    status: ResultStatus
    verdict: Literal["pass", "fail", "pending", "unknown"]
    output: str
    summary: str = ""  # such as "2 failed, 10 passed"
    error: str = ""  # the first that the output shows
    is_check: bool = False  # of a test, build or lint run


class Step(Struct):
    line: int
    kind: StepKind
    text: str  # a whole message, or a call's command, path or other target
    context: str = ""  # the question that a prompt answers, the name of an instruction file, or a call's other input
    tool: str = ""  # only a call has one
    span: tuple[int, int | None] | None = None  # of a partial read
    changes: tuple[Change, ...] = ()
    result: StepResult | None = None  # None until the call has ended
    purpose: Literal["look", "poll", "work"] = "work"  # "look" only reads or searches
    # Set by the story, since they depend on later events.
    ends_turn: bool = False  # a reply that no call followed
    ends_job: bool = False  # the end of a call that went to the background at an earlier line
    subagent: str = ""  # the stream that this call started

    @property
    def last_line(self) -> int:
        return self.result.line if self.result else self.line


def event_step(event: events.Event) -> Step | None:
    match event:
        case events.Prompt():
            kind: StepKind = "prompt" if event.stream in ("", events.MAIN) else "brief"
            return Step(event.line, kind, event.text, event.question)
        case events.Reply():
            return Step(event.line, "thinking" if event.thinking else "reply", event.text)
        case events.Summary():
            return Step(event.line, "summary", event.text)
        case events.Injected():
            return Step(event.line, "injected" if event.kind == "other" else "instructions", event.text, event.name)
        case events.Compaction():
            return Step(event.line, "compaction", "context compacted")
        case events.Interrupt():
            return Step(event.line, "interrupt", "interrupted")
        case events.Rewind():
            return Step(event.line, "rewind", f"rewound to line {event.to_line}")
        case events.TurnEnd() if event.error:
            return Step(event.line, "api_error", event.error)
    return None


def call_step(call: ToolCall) -> Step:
    tool = call.name.removeprefix("mcp__") or call.kind
    return Step(call.line, call.kind, call.target, call.arguments, tool, call.span, call.changes)


def action_step(action: Action) -> Step:
    step = call_step(action.call)
    step.text = action.path or step.text
    step.changes = action.changes or step.changes  # an edit that failed is only in the call
    if action.path:
        step.changes = tuple(replace(c, path=action.path) if c.path == action.call.target else c for c in step.changes)
    step.result = StepResult(action.at.line, action.status, action.verdict, action.output)
    if action.command and action.outcome:
        step.result.summary = action.outcome.summary
        step.result.is_check = bool(action.command.checks or action.outcome.kind)
    if action.outcome and action.failures and not action.failures[0].weak:
        step.result.error = action.failures[0].summary
    if action.waits:
        step.purpose = "poll"
    elif action.is_trivial and action.kind != "edit":
        step.purpose = "look"
    return step


def redacted(step: Step, secrets: KnownSecrets | None = None) -> Step:
    """A copy to show, with plain masks, and without the `secrets` that were only recognised later or elsewhere."""
    hide = partial(redact, known=secrets)
    changes = tuple(Change(hide(each.path), each.how, hide(each.old), hide(each.new)) for each in step.changes)
    copy = replace(step, text=hide(step.text), context=hide(step.context), changes=changes)
    if step.result:
        copy.result = replace(step.result, output=hide(step.result.output))
        if step.result.error and copy.result.output != step.result.output:
            # The error was cut from the raw output, perhaps in the middle of a secret.
            failures = find_failures(copy.result.output)
            copy.result.error = failures[0].summary if failures else ""
    return copy
