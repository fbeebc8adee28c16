"""The story of a session as a list to step and jump through, into subagents and back."""

from typing import NamedTuple

from textual.binding import Binding
from textual.content import Content

from skribbl.events import MAIN
from skribbl.history.timeline.timeline import Timeline
from skribbl.history.timeline.track import FINDING_MARKS, Mark, TimelineStep, Track, neighbour
from skribbl.text import count
from skribbl.tui.drawing import (
    BLANK,
    SEVERITY_STYLES,
    TONE_STYLES,
    fit,
    justify,
    muted,
    path_end,
    safe,
    shortened,
    time_of_day,
)
from skribbl.tui.lists import Choice, PickerScreen, RowList
from skribbl.tui.panels.findings import finding_title
from skribbl.tui.panels.work import ROOM_FOR_TIME, VERB_WIDTH, verb_cell

JUMPS: dict[str, tuple[Mark, ...]] = {
    "findings": FINDING_MARKS,
    "prompts": ("prompt",),
    "compactions": ("compaction",),
    "checks": ("pass", "fail"),
}
ROOM_FOR_DETAILS = 80
MESSAGE_STYLES = {
    "prompt": "bold $person",
    "brief": "bold $person",
    "reply": "",
    "thinking": "italic $muted",
    "summary": "italic $muted",
}
CHECK_MARKS = {"pass": "✓ ", "fail": "✗ "}


class Position(NamedTuple):
    track: Track
    cursor: int

    @property
    def line(self) -> int | None:
        """None at the last step, which stands for the whole session."""
        return self.track.steps[self.cursor].address.line if self.cursor < len(self.track.steps) - 1 else None

    @property
    def step(self) -> TimelineStep | None:
        return self.track.steps[self.cursor] if self.cursor < len(self.track.steps) else None


def _next_and_previous(key: str, action: str, noun: str, hint: str = "") -> list[Binding]:
    """The lower-case key goes forward, and the upper-case key back."""
    tooltip = f"Next or previous {noun} {hint}".strip()
    return [
        Binding(key, action.format(1), f"Next {noun}", tooltip=tooltip),
        Binding(key.upper(), action.format(-1), f"Previous {noun}", tooltip=tooltip),
    ]


class Story(RowList):
    BINDINGS = [
        Binding("left", "screen.skip(-1)", "Along the chart", show=False),
        Binding("right", "screen.skip(1)", "Along the chart", show=False),
        *_next_and_previous("f", "jump('findings', {})", "finding"),
        *_next_and_previous("p", "jump('prompts', {})", "prompt", "(◆ on the chart)"),
        *_next_and_previous("m", "jump('compactions', {})", "compaction"),
        *_next_and_previous("t", "jump('checks', {})", "check", "(test, build or lint)"),
        *_next_and_previous("n", "match({})", "match"),
        Binding("e", "evidence", "Evidence", tooltip="Mark the finding's evidence"),
        Binding("s", "subagent", "Subagent", tooltip="Enter this call's subagent, or choose one"),
    ]

    def __init__(self, timeline: Timeline) -> None:
        super().__init__(self._draw_step)
        self.parents: list[Position] = []  # where each subagent was entered from
        self.matches: dict[int, int] = {}  # each matching step, and its number among them
        self._timeline, self._stream = timeline, MAIN

    @property
    def here(self) -> Position:
        tracks = self._timeline.tracks  # which start afresh if the transcript is rewritten while it is read
        return Position(tracks.get(self._stream, tracks[MAIN]), self.cursor)

    @property
    def in_main(self) -> Position:
        return self.parents[0] if self.parents else self.here

    def update_rows(self) -> None:
        self.show(len(self.here.track.steps))

    def stay_on_line(self, before: list[TimelineStep]) -> None:
        """If an audit has added steps to the main track, which had these, keep the cursor on its line."""
        track, cursor = self.in_main
        if track.steps is before or cursor >= len(before):
            return
        position = Position(track, track.index_at(before[cursor].address.line))
        if self.parents:
            self.parents[0] = position
        else:
            self._switch(position)

    def enter(self, stream: str | None, index: int = 0) -> None:
        if stream:
            if stream == MAIN:
                self.parents = []
            elif stream != self._stream:
                self.parents.append(self.here)
            self._switch(Position(self._timeline.tracks[stream], index))

    def leave(self) -> None:
        self._switch(self.parents.pop())

    def mark(self, indices: list[int]) -> None:
        """Mark these steps, and go to the next of them."""
        self.matches = {index: number for number, index in enumerate(indices, 1)}
        self.update_rows()
        self.go_to(neighbour(indices, self.cursor, 1) if indices else self.cursor)

    def action_jump(self, name: str, direction: int) -> None:
        self._go_to_next(self.here.track.marked(*JUMPS[name]), direction, f"No {name} here.")

    def action_match(self, direction: int) -> None:
        self._go_to_next(list(self.matches), direction, "Search with / first.")

    def action_evidence(self) -> None:
        step = self.here.step
        if step and step.finding and step.finding.evidence:
            self.cursor = -1  # so that the first piece of evidence is next
            self.mark(sorted({self.here.track.index_at(item.at.line) for item in step.finding.evidence}))
        else:
            self.notify("Go to a finding first, with f.", timeout=2)

    def action_subagent(self) -> None:
        others = [track for name, track in list(self._timeline.tracks.items()) if name != MAIN and track.steps]
        others.sort(key=lambda track: track.steps[0].activity.time or 0)
        step = self.here.step
        if step and step.subagent:
            self.enter(step.subagent)
        elif others:
            self.app.push_screen(PickerScreen("Subagents", list(map(_choice, others)), self._stream), self.enter)
        else:
            self.notify("This session has no subagents.", timeout=2)

    def _go_to_next(self, indices: list[int], direction: int, otherwise: str) -> None:
        if indices:
            self.go_to(neighbour(indices, self.cursor, direction))
        else:
            self.notify(otherwise, timeout=2)

    def _switch(self, position: Position) -> None:
        self._stream, self.cursor = position.track.stream, position.cursor
        self.mark([])

    def _draw_step(self, index: int, width: int) -> list[Content]:
        step = Position(self.here.track, index).step
        return [story_line(step, width, hit=index in self.matches)] if step else []


def _choice(track: Track) -> Choice[str]:
    flags = len(track.marked("warning", "alarm"))
    facts = muted(f"{count(len(track.steps), 'step')}  {time_of_day(track.steps[0].activity.time)}")
    return Choice(track.stream, track.title, Content.assemble((f"● {flags}  " if flags else "", "$warning"), facts))


def story_line(step: TimelineStep, width: int, *, hit: bool) -> Content:
    activity = step.activity
    time = f"{time_of_day(activity.time)} " if activity.time and width >= ROOM_FOR_TIME else ""
    margin = Content.assemble(muted(time), ("»" if hit else " ", "bold $accent"))
    if step.mark == "compaction":
        return margin + Content.styled(f"↓ {activity.text} ".ljust(width - margin.cell_length, "┄"), "$person")
    result = fit(_result(step, width), width // 3)
    text = _text(step, width - margin.cell_length - VERB_WIDTH - result.cell_length - 1)
    return justify(margin + _verb(step) + (text.stylize("underline") if hit else text), result, width)


def _verb(step: TimelineStep) -> Content:
    if not step.finding:
        return verb_cell(step.activity)
    mark, color = SEVERITY_STYLES[step.finding.severity]
    return Content.styled(mark.ljust(VERB_WIDTH), color)


def _text(step: TimelineStep, width: int) -> Content:
    """Messages, edits and checks are bright, and routine calls are muted."""
    kind, text = step.activity.kind, step.activity.text
    if step.finding:
        return finding_title(step.finding, width, f"bold {SEVERITY_STYLES[step.finding.severity][1]}")
    if step.receipt:
        return shortened(text, width, TONE_STYLES[step.activity.tone])
    if kind in ("read", "edit"):
        return path_end(text, width, "$muted" if kind == "read" else "")
    if kind in MESSAGE_STYLES:
        return safe(text.replace("**", "").lstrip("# "), MESSAGE_STYLES[kind])
    style = TONE_STYLES[step.activity.tone] if step.action is None else "$muted"
    return safe(text, "" if step.mark else style)


def _result(step: TimelineStep, width: int) -> Content:
    result, tone = step.activity.result, step.activity.tone
    if step.finding:
        return safe(result, SEVERITY_STYLES[step.finding.severity][1]) if width >= ROOM_FOR_DETAILS else BLANK
    if step.subagent and tone != "bad":
        return Content.styled("subagent ›", "$accent")
    result = result if width >= ROOM_FOR_DETAILS else result.partition(",")[0]
    return safe(CHECK_MARKS.get(step.mark or "", "") + result, TONE_STYLES[tone])
