"""The course of a session, call by call: how full the context was, and what went wrong."""

from bisect import bisect_right
from collections.abc import Iterable

from msgspec import Struct

from skribbl.state.actions import Action
from skribbl.state.context import Context

STEP = 10_000  # tokens
ALL_STEPS = range(256)
SLIP, REPEAT, FINDING, COMPACTED = 1, 2, 4, 8


class Course(Struct, frozen=True):
    """One model's calls in one session, in their order, a byte each."""

    steps: bytes  # the fill, in whole steps
    marks: bytes

    def count(self, mark: int, steps: range = ALL_STEPS, *, compacted: bool | None = None) -> tuple[int, int]:
        """Of the calls at these fills: how many have the mark, and how many there are."""
        chosen = [
            marks
            for step, marks in zip(self.steps, self.marks, strict=True)
            if step in steps and compacted in (None, bool(marks & COMPACTED))
        ]
        return sum(bool(marks & mark) for marks in chosen), len(chosen)


class Call(Struct, array_like=True, gc=False):
    line: int
    model: str
    step: int
    marks: int

    @classmethod
    def of(cls, action: Action, context: Context) -> "Call":
        """At the fill that the model saw when it made the call, so without the call's own output."""
        marks = SLIP * action.slip | REPEAT * action.repeated | COMPACTED * bool(context.compactions)
        return cls(action.at.line, context.model, min(context.base // STEP, ALL_STEPS[-1]), marks)


def courses(calls: list[Call], finding_lines: Iterable[int]) -> dict[str, Course]:
    """By model. A finding is put down to the last call before it was raised."""
    flagged = {bisect_right(calls, line, key=lambda call: call.line) - 1 for line in finding_lines}
    columns: dict[str, tuple[bytearray, bytearray]] = {}
    for position, call in enumerate(calls):
        steps, marks = columns.setdefault(call.model, (bytearray(), bytearray()))
        steps.append(call.step)
        marks.append(call.marks | FINDING * (position in flagged))
    return {model: Course(bytes(steps), bytes(marks)) for model, (steps, marks) in columns.items()}
