"""One session as a timeline above its story, with the gauges as of the cursor."""

from contextlib import suppress

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.content import Content
from textual.getters import app
from textual.screen import Screen
from textual.widgets import Input

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.events import MAIN
from skribbl.history.timeline.timeline import Timeline
from skribbl.text import count
from skribbl.tui.app import SkribblApp
from skribbl.tui.audit import AuditBar
from skribbl.tui.background import errors_as_notices, in_thread
from skribbl.tui.drawing import dotted, muted, safe
from skribbl.tui.handoff_screen import HandoffScreen
from skribbl.tui.panels.bars import KeyBar, Keys, Notice, NoticesPanel, SearchBox, Title, TitleBar
from skribbl.tui.panels.findings import FindingsPanel
from skribbl.tui.review.chart import ChartData, TimelineChart
from skribbl.tui.review.detail import DetailScreen
from skribbl.tui.review.gauges import Gauges
from skribbl.tui.review.story import Story
from skribbl.tui.window.screen import WindowScreen

POLL_SECONDS = 1.0
KEYS = (
    ("enter", "open"),
    ("f", "finding"),
    ("/", "search"),
    ("h", "handoff"),
    ("a", "audit"),
    ("c", "context"),
    ("p", "prompt"),
    ("m", "compaction"),
    ("t", "check"),
    ("esc", "back"),
    ("?", "help"),
)


class ReviewScreen(Screen[None]):
    app = app(SkribblApp)
    CSS_PATH = "review.tcss"
    AUTO_FOCUS = "Story"
    BINDINGS = [
        Binding("slash", "search", "Search", tooltip="Search messages, output and diffs"),
        Binding("h", "hand_off", "Hand off", tooltip="Write NOTES.md as of the cursor"),
        Binding("a", "audit", "Audit", tooltip="Have a fresh model read up to the cursor, or stop it"),
        Binding("c", "window", "Context", tooltip="See what fills the context at the cursor"),
        Binding("escape,q", "back", "Back"),
    ]

    def __init__(self, transcript: Transcript, config: Config, line: int | None = None, stream: str = MAIN) -> None:
        """The cursor starts on `line` of `stream`, or else at the end."""
        super().__init__()
        self._config, self._line, self._stream = config, line, stream
        self._timeline = Timeline(transcript, config)
        self._reading, self._searching = True, False
        # Held, not looked up: a worker may still finish while the screen is being taken down.
        self._story, self._gauges = Story(self._timeline), Gauges(self._timeline)
        self._title, self._notices, self._chart, self._keys = TitleBar(), NoticesPanel(), TimelineChart(), KeyBar(KEYS)
        self._search_box = SearchBox("Search messages, output and diffs")

    def compose(self) -> ComposeResult:
        yield from (self._title, self._notices, AuditBar(self.app.audits), self._chart)
        yield Container(self._story, self._gauges, id="body")
        yield from (self._search_box, self._keys)

    @work(group="load")
    async def on_mount(self) -> None:
        self._show_position()
        try:
            await in_thread(self._timeline.load, self._show_progress)
            self._notices.show([Notice("!", notice, "$warning") for notice in self._timeline.notices])
        except SkribblError as error:
            self._notices.show([Notice("✗", str(error), "$alarm")])
        self._reading = False
        await self._show_progress()
        track, index = self._story.here
        if not (index or self._story.parents):  # unless the user has begun to read
            track = self._timeline.tracks.get(self._stream, track)
            self._story.enter(track.stream)
            index = track.index_at(self._line) if self._line else len(track.steps)
        self._story.go_to(index)
        self.set_timer(POLL_SECONDS, self._read_on)

    @work(group="load")
    async def _read_on(self) -> None:
        """Follow a session that is still running. A cursor on the last step moves with it."""
        track = self._story.here.track
        last, main_steps = len(track.steps) - 1, self._timeline.tracks[MAIN].steps
        with suppress(SkribblError):  # what was read stays, and the next try may succeed
            if await in_thread(self._timeline.read_on):
                self._notices.show([Notice("!", notice, "$warning") for notice in self._timeline.notices])
                await self._show_progress()
                here = self._story.here
                if here.track is track and here.cursor >= last:
                    self._story.go_to(len(track.steps))
                else:
                    self._story.stay_on_line(main_steps)
        self.set_timer(POLL_SECONDS, self._read_on)

    def on_row_list_moved(self) -> None:
        self._show_position()
        self._gauges.follow(self._story.here)

    @on(Story.Opened)
    @work(exclusive=True, group="open")
    async def _open(self) -> None:
        position = self._story.here
        if position.step:
            with errors_as_notices(self, "Could not open it"):
                detail = await in_thread(lambda _: self._timeline.detail(*position))
                self._push(DetailScreen(position.step, detail))

    def on_timeline_chart_picked(self, event: TimelineChart.Picked) -> None:
        self._story.go_to(event.index)

    def on_findings_panel_opened(self, event: FindingsPanel.Opened) -> None:
        finding = event.view.finding
        if track := self._timeline.tracks.get(finding.source):
            self._story.enter(finding.source, track.index_of(finding))

    def action_skip(self, direction: int) -> None:
        self._story.go_to(self._chart.step_in_next_column(direction))

    def action_search(self) -> None:
        self._search_box.open()

    @on(Input.Submitted)
    @work(exclusive=True, group="search")
    async def _search(self, event: Input.Submitted) -> None:
        track, query = self._story.here.track, event.value.strip()
        found: list[int] = []
        self._close_search(searching=True)
        if query:
            with errors_as_notices(self, "Could not search"):
                found = await in_thread(lambda stop: self._timeline.search(track, query, stop))
                if not found:
                    self.notify(f"Not found: {query}", timeout=2, markup=False)
        self._searching = False
        self._story.mark(found if track is self._story.here.track else [])

    @work(exclusive=True, group="open")
    async def action_hand_off(self) -> None:
        position = self._story.in_main
        if self._reading and not position.cursor:  # the note would be of the first prompt alone
            self.notify("The session is still being read.", timeout=2)
        elif position.step:
            with errors_as_notices(self, "Could not hand off"):
                snapshot = await in_thread(lambda _: self._timeline.snapshot_at(*position))
                self._push(HandoffScreen(snapshot, self._config))

    def action_audit(self) -> None:
        position, final = self._story.in_main, self._timeline.final
        if final and position.track.steps:
            self.app.audits.toggle(self._timeline.transcript, self._config, position.line or final.line)
        elif self._reading:
            self.notify("The session is still being read.", timeout=2)

    def action_window(self) -> None:
        def go_to(line: int | None) -> None:
            if line is not None:
                self._story.enter(MAIN, self._timeline.tracks[MAIN].index_at(line))

        self.app.push_screen(WindowScreen(self._timeline.transcript, self._config, self._story.in_main.line), go_to)

    def action_back(self) -> None:
        if self._search_box.display or self._searching or self._story.matches:
            self.workers.cancel_group(self, "search")
            self._close_search(searching=False)
        elif self._story.parents:
            self._story.leave()
        else:
            self.dismiss()

    def _push(self, screen: Screen[None]) -> None:
        if self.is_active:  # the user may have gone elsewhere meanwhile
            self.app.push_screen(screen)

    def _close_search(self, *, searching: bool) -> None:
        self._search_box.display, self._searching = False, searching
        self._story.focus()
        self._story.mark([])

    async def _show_progress(self) -> None:
        self._story.update_rows()
        self._show_position()

    def _show_position(self) -> None:
        (track, index), final = self._story.here, self._timeline.final
        data = ChartData(self._timeline, track, len(track.steps), final.context if final else None)
        if data != self._chart.shown:
            self._chart.show(data)
        self._chart.point_at(index)
        if self._story.parents:
            names = [Content.styled("subagent", "bold $accent"), safe(track.title)]
        else:
            names = [safe(final.project_name, "bold"), safe(final.title)] if final else [safe(track.title)]
        self._title.show(Title(dotted(*names), muted(f" {self._status()}")))
        keys = (*self._extra_keys(), *KEYS)
        if keys != self._keys.shown:
            self._keys.show(keys)

    def _status(self) -> str:
        matches, here = self._story.matches, self._story.here
        if self._searching:
            return "searching…"
        if matches:
            number = f"{matches[here.cursor]:,} of " if here.cursor in matches else ""
            return number + count(len(matches), "match", "matches")
        if self._reading:
            return f"reading {self._timeline.progress:.0%}"
        return f"line {here.step.address.line:,}" if here.step else ""

    def _extra_keys(self) -> Keys:
        step = self._story.here.step
        keys = (
            ("esc", "leave", self._story.parents and not self._story.matches),
            ("n", "next match", self._story.matches),
            ("e", "evidence", step and step.finding),
            ("s", "subagent", step and step.subagent),
        )
        return [(key, label) for key, label, available in keys if available]
