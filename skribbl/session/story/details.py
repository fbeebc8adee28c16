"""A redacted step in full: the whole message, or the call with its diff and output."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from skribbl.events import Change
from skribbl.state.steps import Step, StepResult

MAX_COMPARED = 1500  # lines; matching them up takes quadratic time

Role = Literal["heading", "text", "output", "command", "added", "removed", "aside"]


class DetailLine(NamedTuple):
    role: Role
    text: str


Detail = list[DetailLine]
BLANK = DetailLine("text", "")


def step_detail(step: Step) -> Detail:
    if not step.result:
        return input_detail(step)
    status = step.result.status
    heading = "Output" if status in ("ok", "unrecorded") else f"Output ({status})"
    return [*input_detail(step), BLANK, DetailLine("heading", heading), *output_detail(step.result)]


def input_detail(step: Step) -> Detail:
    """All of a step but its result."""
    if not step.tool:
        return detail_lines("aside", step.context) + detail_lines("text", step.text)
    lines = detail_lines("command", step.text if step.kind == "shell" else f"{step.tool} {step.text}")
    if step.span:
        lines.append(DetailLine("aside", f"lines {step.span[0]} to {step.span[1] or 'the end'}"))
    lines += detail_lines("text", step.context)
    for change in step.changes:
        if change.old or change.new not in step.text:  # a command that writes a file already shows what it wrote
            lines += [BLANK, *detail_lines("heading", change.path), *_diff(change)]
    return lines


def output_detail(result: StepResult) -> Detail:
    if result.output.strip():
        return detail_lines("output", result.output)
    return [DetailLine("aside", "This agent does not record output." if result.status == "unrecorded" else "None.")]


def detail_lines(role: Role, text: str) -> Detail:
    return [DetailLine(role, line) for line in text.strip("\n").splitlines()]


def _diff(change: Change) -> Iterator[DetailLine]:
    old, new = change.old.splitlines(), change.new.splitlines()
    blocks: Iterable[tuple[str, int, int, int, int]] = [("replace", 0, len(old), 0, len(new))]
    if max(len(old), len(new)) <= MAX_COMPARED:
        blocks = SequenceMatcher(None, old, new).get_opcodes()
    for kind, old_start, old_end, new_start, new_end in blocks:
        if kind == "equal":
            yield from (DetailLine("aside", f"  {line}") for line in old[old_start:old_end])
        else:
            yield from (DetailLine("removed", f"- {line}") for line in old[old_start:old_end])
            yield from (DetailLine("added", f"+ {line}") for line in new[new_start:new_end])
