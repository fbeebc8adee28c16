"""The live pane."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.getters import app
from textual.message import Message
from textual.screen import Screen

from skribbl.agents.base import Transcript
from skribbl.errors import SkribblError
from skribbl.session.follower import Follower, FollowerView, Waiting, Watching
from skribbl.session.sidecar import toggle_dismissed
from skribbl.session.snapshot import FindingView, Snapshot
from skribbl.text import clean
from skribbl.tui.app import SkribblApp
from skribbl.tui.ink import home_path
from skribbl.tui.live.header import HeaderPanel, Timed
from skribbl.tui.live.notices import caveats, hints
from skribbl.tui.live.waiting import WaitingPanel
from skribbl.tui.live.worker import Watcher, for_at_most
from skribbl.tui.notify.notifiers import PaneNotifier
from skribbl.tui.notify.sending import Sender
from skribbl.tui.panels.base import Panel
from skribbl.tui.panels.context import ContextPanel
from skribbl.tui.panels.feed import FeedPanel
from skribbl.tui.panels.findings import FindingsPanel
from skribbl.tui.panels.keys import KeyBar
from skribbl.tui.panels.notices import NoticesPanel
from skribbl.tui.panels.spend import SpendPanel
from skribbl.tui.panels.state import StatePanel
from skribbl.tui.panels.verdict import VerdictPanel

FIRST_SLICE_SECONDS = 0.1  # most sessions are read in this time, and their first frame is whole
TICK_SECONDS = 15
WAITING_KEYS = (("s", "sessions"), ("q", "quit"), ("?", "help"))
WATCHING_KEYS = (
    ("h", "handoff"),
    ("enter", "evidence"),
    ("s", "sessions"),
    ("r", "review"),
    ("c", "context"),
    ("d", "dismiss"),
    ("q", "quit"),
    ("?", "help"),
)


class LiveScreen(Screen[None]):
    app = app(SkribblApp)
    AUTO_FOCUS = None
    BINDINGS = [
        Binding("h", "hand_off", "Hand off", tooltip="Write NOTES.md and show it"),
        Binding("d", "dismiss_finding", "Dismiss", tooltip="Dismiss the finding, or bring it back"),
        Binding("r", "review", "Review", tooltip="Step through this session"),
        Binding("c", "window", "Context", tooltip="See what fills the context"),
        Binding("s", "sessions", "Sessions", tooltip="Browse sessions"),
        Binding("n", "neighbour", "Other session", tooltip="Switch to the other session at work here"),
    ]

    @dataclass
    class Seen(Message):
        view: FollowerView

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, LiveScreen.Seen)

    def __init__(self, follower: Follower, clock: Callable[[], float] = time.time) -> None:
        """From its first frame on, only the watcher's thread touches the follower."""
        super().__init__()
        if isinstance(follower.view, Watching) and follower.view.snapshot.progress < 1:
            has_fill = follower.view.snapshot.context.measured
            follower.read(clock(), for_at_most(0 if has_fill else FIRST_SLICE_SECONDS))
        self.view = follower.view
        self._clock, self._config = clock, follower.config
        self._scope = (follower.folder, follower.agent)
        self._watcher = Watcher(follower, lambda view: self.post_message(self.Seen(view)), clock)
        self._owes_handoff = False
        self._below_line: Transcript | None = None  # the session, if it was last seen below its warning line
        self._panels: tuple[Panel[Snapshot], ...] = ()

    @property
    def snapshot(self) -> Snapshot | None:
        return self.view.snapshot if isinstance(self.view, Watching) else None

    def compose(self) -> ComposeResult:
        self._panels = (VerdictPanel(), ContextPanel(), SpendPanel(), FindingsPanel(), StatePanel(), FeedPanel())
        verdict, context, spend, findings, state, feed = self._panels
        yield WaitingPanel()
        with Container(id="pane"):
            yield HeaderPanel()
            yield verdict
            yield NoticesPanel(id="hints")
            yield Container(context, spend, id="gauges")
            yield Container(Container(findings, state, id="standing"), feed, id="story")
            yield NoticesPanel(id="caveats")
        yield KeyBar()

    def on_mount(self) -> None:
        self._notifier = PaneNotifier(Sender(self._config.notify, self.app.write_to_terminal, self._complain))
        self._show(self.view)
        self.set_interval(TICK_SECONDS, self._tick)
        self.call_after_refresh(self.run_worker, self._watcher.run, thread=True)

    def on_unmount(self) -> None:
        self._watcher.stop()

    def on_live_screen_seen(self, message: Seen) -> None:
        self._show(message.view)

    def _show(self, view: FollowerView) -> None:
        self.view = view
        self.set_class(isinstance(view, Waiting), "-waiting")
        if isinstance(view, Waiting):
            self.query_one(WaitingPanel).show(view)
            self.query_one(KeyBar).show(WAITING_KEYS)
            return
        snapshot = view.snapshot
        self.query_one("#story").display = snapshot.progress == 1  # until then it would be some earlier hour's
        for panel in self._panels:
            panel.show(snapshot)
        self.query_one(HeaderPanel).show(Timed(snapshot, self._clock()))
        self.query_one("#hints", NoticesPanel).show(list(hints(view)))
        self.query_one("#caveats", NoticesPanel).show(list(caveats(snapshot)))
        keys = [hint for hint in WATCHING_KEYS if snapshot.findings or hint[0] not in ("enter", "d")]
        self.query_one(KeyBar).show(keys)
        if not self.focused:
            self.set_focus(self.query_one(FindingsPanel), scroll_visible=False)
        if snapshot.progress == 1:
            self._react(snapshot)

    def _tick(self) -> None:
        """Time alone changes how long a session has been idle, and frees a notification that was held back."""
        if self.snapshot:
            self.query_one(HeaderPanel).show(Timed(self.snapshot, self._clock()))
            self._notifier.see(self.snapshot, self._clock())

    def _react(self, snapshot: Snapshot) -> None:
        self._notifier.see(snapshot, self._clock())
        below = (snapshot.context.tokens or 0) < snapshot.context.warn_at
        if self._config.handoff.automatic and not below and self._below_line == snapshot.transcript:
            self.run_worker(lambda: self._hand_off_unasked(snapshot), thread=True)
        self._below_line = snapshot.transcript if below else None
        if self._owes_handoff:
            self._owes_handoff = False
            self.action_hand_off()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.snapshot is not None or action not in ("hand_off", "dismiss_finding", "review", "window")

    def action_hand_off(self) -> None:
        from skribbl.tui.handoff_screen import HandoffScreen

        if self.snapshot and self.snapshot.progress == 1:
            self.app.push_screen(HandoffScreen(self.snapshot, self._config))
        else:
            self._owes_handoff = True
            self.notify("The note will be written as soon as the whole session is read.")

    def action_review(self, line: int | None = None) -> None:
        from skribbl.tui.review.screen import ReviewScreen

        if self.snapshot:
            self.app.push_screen(ReviewScreen(self.snapshot.transcript, self._config, line))

    def action_window(self) -> None:
        from skribbl.tui.window.screen import WindowScreen

        if self.snapshot:
            self.app.push_screen(WindowScreen(self.snapshot.transcript, self._config))

    def action_sessions(self) -> None:
        from skribbl.tui.sessions.screen import SessionsScreen

        self.app.push_screen(SessionsScreen(self._config, *self._scope, self._clock), self._switch_to)

    def action_neighbour(self) -> None:
        if isinstance(self.view, Watching) and self.view.other_session:
            self._switch_to(self.view.other_session)
        else:
            self.notify("No other session is at work here.")

    def action_dismiss_finding(self) -> None:
        if view := self.query_one(FindingsPanel).selected:
            self._toggle(view)

    def on_findings_panel_opened(self, message: FindingsPanel.Opened) -> None:
        from skribbl.tui.evidence_screen import Choice, EvidenceScreen

        def act(choice: Choice) -> None:
            if isinstance(choice, int):
                self.action_review(choice)
            elif choice:
                self._toggle(message.view)

        self.app.push_screen(EvidenceScreen(message.view), act)

    def _switch_to(self, transcript: Transcript | None) -> None:
        if transcript:
            self._watcher.order(lambda follower, now: follower.watch(transcript, now))

    def _toggle(self, view: FindingView) -> None:
        try:
            if self.snapshot:
                toggle_dismissed(self.snapshot.transcript, view.finding.id)
        except SkribblError as error:
            self._complain(str(error))
        self._watcher.order(Follower.refresh)

    def _hand_off_unasked(self, snapshot: Snapshot) -> None:
        from skribbl.handoff.saving import hand_off

        try:
            written = hand_off(snapshot, self._config)
        except SkribblError as error:
            self._complain(str(error))
        else:
            words = "\n".join([f"Wrote {home_path(written.path)}. It is time for a fresh session.", *written.notices])
            self.notify(clean(words), title="Past your warning line", timeout=60, markup=False)

    def _complain(self, cause: str) -> None:
        self.notify(clean(cause), severity="error", timeout=15, markup=False)
