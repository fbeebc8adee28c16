"""The story of a session as a list to step and jump through, into subagents and back."""

from typing import NamedTuple

from textual.binding import Binding
from textual.content import Content

from skribbl.events import MAIN
from skribbl.history.timeline.timeline import Timeline
from skribbl.history.timeline.track import FINDING_MARKS, Mark, Step, Track, neighbour
from skribbl.text import count
from skribbl.tui.ink import muted, time_of_day
from skribbl.tui.review.lines import story_line
from skribbl.tui.widgets.picker import Choice, PickerScreen
from skribbl.tui.widgets.rows import RowList

JUMPS: dict[str, tuple[Mark, ...]] = {
    "findings": FINDING_MARKS,
    "prompts": ("prompt",),
    "compactions": ("compaction",),
    "checks": ("pass", "fail"),
}


class Place(NamedTuple):
    track: Track
    cursor: int

    @property
    def step(self) -> Step | None:
        return self.track.steps[self.cursor] if self.cursor < len(self.track.steps) else None


def _both_ways(key: str, action: str, noun: str, aside: str = "") -> list[Binding]:
    """The small letter goes on, and the capital goes back."""
    tooltip = f"Next or previous {noun} {aside}".strip()
    return [
        Binding(key, action.format(1), f"Next {noun}", tooltip=tooltip),
        Binding(key.upper(), action.format(-1), f"Previous {noun}", tooltip=tooltip),
    ]


class Story(RowList):
    BINDINGS = [
        Binding("left", "screen.skip(-1)", "Along the chart", show=False),
        Binding("right", "screen.skip(1)", "Along the chart", show=False),
        *_both_ways("f", "jump('findings', {})", "finding"),
        *_both_ways("p", "jump('prompts', {})", "prompt", "(◆ on the chart)"),
        *_both_ways("m", "jump('compactions', {})", "compaction"),
        *_both_ways("t", "jump('checks', {})", "check", "(test, build or lint)"),
        *_both_ways("n", "match({})", "match"),
        Binding("e", "evidence", "Evidence", tooltip="Mark the finding's evidence"),
        Binding("a", "subagent", "Subagent", tooltip="Enter this call's subagent, or choose one"),
    ]

    def __init__(self, timeline: Timeline) -> None:
        super().__init__(self._draw_step)
        self.outer: list[Place] = []  # where each subagent was entered from
        self.matches: dict[int, int] = {}  # each matching step, and its number among them
        self._timeline, self._stream = timeline, MAIN

    @property
    def here(self) -> Place:
        tracks = self._timeline.tracks  # which start afresh if the transcript is rewritten while it is read
        return Place(tracks.get(self._stream, tracks[MAIN]), self.cursor)

    @property
    def in_main(self) -> Place:
        return self.outer[0] if self.outer else self.here

    def grow(self) -> None:
        self.show(len(self.here.track.steps))

    def enter(self, stream: str | None, index: int = 0) -> None:
        if stream:
            self.outer = [] if stream == MAIN else self.outer + [self.here] * (stream != self._stream)
            self._switch(Place(self._timeline.tracks[stream], index))

    def leave(self) -> None:
        self._switch(self.outer.pop())

    def mark(self, indices: list[int]) -> None:
        """Mark these steps, and go to the next of them."""
        self.matches = {index: number for number, index in enumerate(indices, 1)}
        self.grow()
        self.go_to(neighbour(indices, self.cursor, 1) if indices else self.cursor)

    def action_jump(self, name: str, direction: int) -> None:
        self._go_round(self.here.track.marked(*JUMPS[name]), direction, f"No {name} here.")

    def action_match(self, direction: int) -> None:
        self._go_round(list(self.matches), direction, "Search with / first.")

    def action_evidence(self) -> None:
        if (step := self.here.step) and step.finding and step.finding.evidence:
            self.cursor = -1  # so that the first piece of evidence is next
            self.mark(sorted({self.here.track.index_at(item.at.line) for item in step.finding.evidence}))
        else:
            self.notify("Go to a finding first, with f.", timeout=2)

    def action_subagent(self) -> None:
        others = [track for name, track in list(self._timeline.tracks.items()) if name != MAIN and track.steps]
        others.sort(key=lambda track: track.steps[0].activity.time or 0)
        if (step := self.here.step) and step.subagent:
            self.enter(step.subagent)
        elif others:
            self.app.push_screen(PickerScreen("Subagents", list(map(_choice, others)), self._stream), self.enter)
        else:
            self.notify("This session has no subagents.", timeout=2)

    def _go_round(self, indices: list[int], direction: int, otherwise: str) -> None:
        if indices:
            self.go_to(neighbour(indices, self.cursor, direction))
        else:
            self.notify(otherwise, timeout=2)

    def _switch(self, place: Place) -> None:
        self._stream, self.cursor = place.track.stream, place.cursor
        self.mark([])

    def _draw_step(self, index: int, width: int) -> list[Content]:
        steps = self.here.track.steps[index : index + 1]
        return [story_line(step, width, hit=index in self.matches) for step in steps]


def _choice(track: Track) -> Choice[str]:
    flags = len(track.marked("warning", "alarm"))
    facts = muted(f"{count(len(track.steps), 'step')}  {time_of_day(track.steps[0].activity.time)}")
    return Choice(track.stream, track.title, Content.assemble((f"● {flags}  " * bool(flags), "$warning"), facts))
