"""One session as a timeline above its story, with the gauges as of the cursor."""

import asyncio
from typing import NamedTuple

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Input

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.events import MAIN
from skribbl.history.timeline import Timeline
from skribbl.history.track import FINDING_MARKS, Mark, Track, neighbour
from skribbl.text import count
from skribbl.tui.handoff_screen import HandoffScreen
from skribbl.tui.ink import DOT, muted, safe, time_of_day
from skribbl.tui.panels.findings import FindingsPanel
from skribbl.tui.panels.keys import KeyBar
from skribbl.tui.panels.notices import Notice, NoticesPanel
from skribbl.tui.review.background import off_thread, reporting
from skribbl.tui.review.bars import SearchBox, Title, TitleBar
from skribbl.tui.review.chart import Charted, TimelineChart
from skribbl.tui.review.detail import DetailScreen
from skribbl.tui.review.gauges import Gauges
from skribbl.tui.review.picker import Choice, PickerScreen
from skribbl.tui.review.rows import RowList
from skribbl.tui.review.story import story_line
from skribbl.tui.review.window import WindowScreen

SETTLE_SECONDS = 0.06  # longer than a key's repeat, so that no state is worked out for rows that fly past
JUMPS: dict[str, tuple[Mark, ...]] = {
    "findings": FINDING_MARKS,
    "prompts": ("prompt",),
    "compactions": ("compaction",),
    "checks": ("pass", "fail"),
}
KEYS = (
    ("enter", "open"),
    ("f", "finding"),
    ("/", "search"),
    ("h", "handoff"),
    ("c", "window"),
    ("p", "prompt"),
    ("m", "compaction"),
    ("t", "check"),
    ("a", "subagent"),
    ("esc", "back"),
    ("?", "help"),
)


class Place(NamedTuple):
    track: Track
    step: int


class ReviewScreen(Screen[None]):
    CSS_PATH = "review.tcss"
    AUTO_FOCUS = "RowList"
    BINDINGS = [
        Binding("left", "skip(-1)", "Back or on in time", show=False),
        Binding("right", "skip(1)", "Back or on in time", show=False),
        Binding("f", "jump('findings', 1)", "Next finding", tooltip="Next or previous finding"),
        Binding("F", "jump('findings', -1)", "Previous finding", tooltip="Next or previous finding"),
        Binding("p", "jump('prompts', 1)", "Next prompt", tooltip="Next or previous prompt ◆"),
        Binding("P", "jump('prompts', -1)", "Previous prompt", tooltip="Next or previous prompt ◆"),
        Binding("m", "jump('compactions', 1)", "Next compaction", tooltip="Next or previous compaction"),
        Binding("M", "jump('compactions', -1)", "Previous compaction", tooltip="Next or previous compaction"),
        Binding("t", "jump('checks', 1)", "Next check", tooltip="Next or previous test, build or lint"),
        Binding("T", "jump('checks', -1)", "Previous check", tooltip="Next or previous test, build or lint"),
        Binding("slash", "search", "Search", tooltip="Search messages, output and diffs"),
        Binding("e", "evidence", "Evidence", tooltip="Mark this finding's evidence, as a search does"),
        Binding("n", "match(1)", "Next match", tooltip="Next or previous match"),
        Binding("N", "match(-1)", "Previous match", tooltip="Next or previous match"),
        Binding("a", "subagent", "Subagent", tooltip="Enter this call's subagent, or choose one"),
        Binding("h", "handoff", "Handoff", tooltip="Write the handoff as of the cursor"),
        Binding("c", "window", "Window", tooltip="What fills the window at the cursor"),
        Binding("escape,q", "back", "Back"),
    ]

    def __init__(self, transcript: Transcript, config: Config, line: int | None = None) -> None:
        """The cursor starts on `line`, or else at the end."""
        super().__init__()
        self._config, self._line = config, line
        self._timeline = Timeline(transcript, config)
        self._stream = MAIN
        self._outer: list[Place] = []  # where each subagent was entered from
        self._gauged: Place | None = None
        self._gauging = False
        self._matches: list[int] = []
        self._matched: frozenset[int] = frozenset()
        self._story, self._chart = RowList(self._draw), TimelineChart()
        self._search_box = SearchBox("Search messages, output and diffs")

    @property
    def _here(self) -> Place:
        return Place(self._timeline.tracks[self._stream], self._story.cursor)

    @property
    def _in_main(self) -> Place:
        return self._outer[0] if self._outer else self._here

    def compose(self) -> ComposeResult:
        yield from (TitleBar(), NoticesPanel(), self._chart)
        yield Container(self._story, Gauges(), id="body")
        yield from (self._search_box, KeyBar(KEYS))

    def on_mount(self) -> None:
        self._show_title()
        self._load()

    def on_row_list_moved(self) -> None:
        self._chart.point_at(self._story.cursor)
        self._show_title()
        if not self._gauging:
            self._gauging = True
            self._follow_cursor()

    @on(RowList.Opened)
    @work(exclusive=True, group="open")
    async def _open(self) -> None:
        track, index = self._here
        with reporting(self, "Could not open it"):
            detail = await off_thread(lambda _: self._timeline.detail(track, index))
            self.app.push_screen(DetailScreen(track.steps[index], detail))

    def on_timeline_chart_picked(self, event: TimelineChart.Picked) -> None:
        self._story.go_to(event.index)

    def on_findings_panel_opened(self, event: FindingsPanel.Opened) -> None:
        finding = event.view.finding
        if track := self._timeline.tracks.get(finding.source):
            self._enter(finding.source, track.index_of(finding))

    def action_skip(self, direction: int) -> None:
        self._story.go_to(self._chart.step_beside(direction))

    def action_jump(self, name: str, direction: int) -> None:
        self._go_round(self._here.track.marked(*JUMPS[name]), direction, f"No {name} here.")

    def action_match(self, direction: int) -> None:
        self._go_round(self._matches, direction, "Search with / first.")

    def action_search(self) -> None:
        self._search_box.ask()

    @on(Input.Submitted)
    @work(exclusive=True, group="search")
    async def _search(self, event: Input.Submitted) -> None:
        self._close_search()
        self._mark([])
        if query := event.value.strip():
            track = self._here.track
            self._search_box.display = True  # until the answer comes
            with reporting(self, "Could not search"):
                self._mark(await off_thread(lambda stop: self._timeline.search(track, query, stop)))
                self._go_round(self._matches, 1, f"Not found: {query}")
            self._search_box.display = False

    def action_evidence(self) -> None:
        track, index = self._here
        finding = track.steps[index].finding if track.steps else None
        if finding:
            self._mark(sorted({track.index_at(item.at.line) for item in finding.evidence}))
        self._go_round(self._matches if finding else [], 1, "Go to a finding first, with f.")

    def action_subagent(self) -> None:
        track, index = self._here
        others = [other for name, other in list(self._timeline.tracks.items()) if name != MAIN and other.steps]
        if track.steps and (name := track.steps[index].subagent):
            self._enter(name)
        elif others:
            self.app.push_screen(PickerScreen("Subagents", list(map(_subagent_choice, others))), self._enter)
        else:
            self.notify("This session has no subagents.")

    @work(exclusive=True, group="open")
    async def action_handoff(self) -> None:
        place = self._in_main
        if place.track.steps:
            with reporting(self, "Could not hand off"):
                snapshot = await off_thread(lambda _: self._timeline.snapshot_at(*place))
                self.app.push_screen(HandoffScreen(snapshot, self._config))

    def action_window(self) -> None:
        track, index = self._in_main
        line = track.steps[index].spot.line if index < len(track.steps) - 1 else None
        self.app.push_screen(WindowScreen(self._timeline.transcript, self._config, line), self._go_to_line)

    def action_back(self) -> None:
        if self._search_box.display or self._matches:
            self._stop_searching()
        elif self._outer:
            self._switch(self._outer.pop())
        else:
            self.dismiss()

    @work(group="load")
    async def _load(self) -> None:
        try:
            await off_thread(self._timeline.load, self._show_growth)
        except SkribblError as error:
            notices = [Notice("✗", str(error), "$alarm")]
        else:
            notices = [Notice("!", notice, "$warning") for notice in self._timeline.notices]
        self.query_one(NoticesPanel).show(notices)
        await self._show_growth()
        track, index = self._here
        if not (index or self._outer):  # unless the person has begun to read
            index = track.index_at(self._line) if self._line else len(track.steps)
        self._gauged = None
        self.call_after_refresh(self._story.go_to, index)

    async def _show_growth(self) -> None:
        if self._stream not in self._timeline.tracks:  # the transcript was rewritten while it was read
            self._stream, self._outer = MAIN, []
        self._show_track()

    @work(group="gauges")
    async def _follow_cursor(self) -> None:
        """One state at a time is worked out, always for where the cursor is now."""
        while (place := self._here) != self._gauged and place.track.steps:
            await asyncio.sleep(SETTLE_SECONDS)
            if place == self._here:
                self._gauged = place
                with reporting(self, "Could not read the transcript again"):
                    self.query_one(Gauges).show(await asyncio.to_thread(self._timeline.snapshot_at, *place))
        self._gauging = False

    def _go_round(self, indices: list[int], direction: int, otherwise: str) -> None:
        if indices:
            self._story.go_to(neighbour(indices, self._story.cursor, direction))
        else:
            self.notify(otherwise, timeout=2, markup=False)

    def _go_to_line(self, line: int | None) -> None:
        if line is not None:
            self._enter(MAIN, self._timeline.tracks[MAIN].index_at(line))

    def _enter(self, stream: str | None, index: int = 0) -> None:
        if stream:
            self._outer = [] if stream == MAIN else self._outer + [self._here] * (stream != self._stream)
            self._switch(Place(self._timeline.tracks[stream], index))

    def _switch(self, place: Place) -> None:
        self._stream = place.track.stream
        self._stop_searching()
        self._show_track()
        self._story.go_to(place.step)

    def _mark(self, matches: list[int]) -> None:
        self._matches, self._matched = matches, frozenset(matches)
        self._story.show(self._story.count)
        self.query_one(KeyBar).show([("n", "next match"), ("N", "previous"), *KEYS] if matches else KEYS)
        self._show_title()

    def _close_search(self) -> None:
        self._search_box.display = False
        self._story.focus()

    def _stop_searching(self) -> None:
        self.workers.cancel_group(self, "search")
        self._close_search()
        self._mark([])

    def _show_track(self) -> None:
        track, final = self._here.track, self._timeline.final
        self._story.show(len(track.steps))
        self._chart.show(Charted(self._timeline, track, final.context if final else None))
        self._show_title()

    def _show_title(self) -> None:
        (track, index), final = self._here, self._timeline.final
        names = (
            [safe(final.project_name, "bold"), safe(final.title)]
            if final
            else [safe(self._timeline.transcript.path.name)]
        )
        names = [Content.styled("subagent", "bold $accent"), safe(track.title)] if self._outer else names
        if not final and self._timeline.progress < 1:
            where = f"reading {self._timeline.progress:.0%}"
        elif self._matches:
            number = f"{self._matches.index(index) + 1:,} of " if index in self._matched else ""
            where = number + count(len(self._matches), "match", "matches")
        else:
            where = f"line {track.steps[index].spot.line:,}" if index < len(track.steps) else ""
        self.query_one(TitleBar).show(Title(DOT.join(filter(None, names)), muted(f" {where}")))

    def _draw(self, index: int, width: int) -> list[Content]:
        steps = self._here.track.steps
        return [story_line(step, width, hit=index in self._matched) for step in steps[index : index + 1]]


def _subagent_choice(track: Track) -> Choice[str]:
    flags = len(track.marked("warning", "alarm"))
    facts = muted(f"{count(len(track.steps), 'step')}  {time_of_day(track.steps[0].activity.time)}")
    return Choice(track.stream, track.title, Content.assemble((f"● {flags}  " * bool(flags), "$warning"), facts))
