"""One stream's steps in a timeline, and the same steps as columns of a chart."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Literal

from msgspec import Struct

from skribbl.signals.base import Finding
from skribbl.state.feed import Activity
from skribbl.state.receipt import Receipt

STEP_SECONDS = 1  # each step is given this much more, or those with one timestamp or none would share a column

Mark = Literal["prompt", "compaction", "pass", "fail", "note", "warning", "alarm"]
FINDING_MARKS: tuple[Mark, ...] = ("note", "warning", "alarm")


class EventAddress(Struct, frozen=True, gc=False):
    """Where an event is kept, to read it back from there."""

    part: str
    line: int
    event: int  # one record can hold several


class TimelineStep(Struct, gc=False):
    """Kept small: the step's full text is read back from its address."""

    address: EventAddress
    activity: Activity
    active: float  # seconds of work since the stream began
    fill: int
    cost: int  # nanodollars that this stream has spent so far
    mark: Mark | None = None
    finding: Finding | None = None  # as it was at this step
    receipt: Receipt | None = None
    action: int | None = None  # which of the event's entries; a poll that sees a job end makes two
    call_line: int = 0  # of an action, whose address is that of its result
    subagent: str = ""  # the stream that this call started


class ChartColumn(Struct, frozen=True):
    """A stretch of time on a chart."""

    first: int  # index of its first step; of the next one, if it has none
    end: int
    time: float | None  # of that step
    fill: int  # at its highest
    cost: int  # by its end
    marks: frozenset[Mark]


class Track:
    """It only grows, so a screen may draw it while a worker is still reading."""

    def __init__(self, stream: str) -> None:
        self.stream = stream
        self.steps: list[TimelineStep] = []
        self._marked: dict[Mark, list[int]] = defaultdict(list)

    @property
    def title(self) -> str:
        """The first prompt, which for a subagent is its brief."""
        prompts = self._marked.get("prompt", [0])
        return self.steps[prompts[0]].activity.text if self.steps else ""

    def add(self, step: TimelineStep) -> None:
        self.steps.append(step)
        if step.mark:
            self._marked[step.mark].append(len(self.steps) - 1)

    def replace_steps(self, steps: list[TimelineStep]) -> None:
        """For an audit, which adds steps in the middle."""
        new = Track(self.stream)
        for step in steps:
            new.add(step)
        self.steps, self._marked = new.steps, new._marked

    def marked(self, *marks: Mark) -> list[int]:
        return sorted(index for mark in marks for index in self._marked.get(mark, ()))

    def index_at(self, line: int) -> int:
        """The first step on this line, or the one whose call is on it, or else the last one before it."""
        index = bisect_left(self.steps, line, key=lambda step: step.address.line)
        if index < len(self.steps) and self.steps[index].address.line == line:
            return index
        called = (later for later in range(index, len(self.steps)) if self.steps[later].call_line == line)
        return next(called, max(index - 1, 0))

    def index_of(self, finding: Finding) -> int:
        """Where a finding reached its highest severity."""
        for index in reversed(self.marked(*FINDING_MARKS)):
            earlier = self.steps[index].finding
            if earlier and earlier.id == finding.id:
                return index
        return 0

    def columns(self, width: int, cost_of: Callable[[TimelineStep], int]) -> list[ChartColumn]:
        """Equal stretches of working time."""
        steps, length = self.steps, len(self.steps)
        if not length or width < 1:
            return []

        def time_of(index: int) -> float:
            return steps[index].active - steps[0].active + index * STEP_SECONDS

        times = (time_of(length - 1) * column / width for column in range(1, width))
        edges = [max(bisect_left(range(length), time, key=time_of), 1) for time in times]
        marked = list(self._marked.items())
        return [
            ChartColumn(
                first,
                end,
                steps[min(first, length - 1)].activity.time,
                max((step.fill for step in steps[first:end]), default=steps[end - 1].fill),
                cost_of(steps[end - 1]),
                frozenset(mark for mark, at in marked if bisect_left(at, first) < bisect_left(at, end)),
            )
            for first, end in pairwise([0, *edges, length])
        ]


def neighbour(indices: Sequence[int], index: int, direction: int) -> int:
    """The closest of these sorted indices after (1) or before (-1) this one, going round at the ends."""
    position = bisect_right(indices, index) if direction > 0 else bisect_left(indices, index) - 1
    return indices[position % len(indices)]
