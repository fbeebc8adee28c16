"""The live pane."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.getters import app
from textual.message import Message
from textual.screen import Screen

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.handoff.corrections import correction_to_pin
from skribbl.handoff.restarts import find_restart
from skribbl.session.follower import Follower, FollowerView, Waiting, Watching, deadline
from skribbl.session.sidecar import toggle_dismissed
from skribbl.session.snapshot import Snapshot
from skribbl.storage import current_dir
from skribbl.text import clean
from skribbl.tui.app import SkribblApp
from skribbl.tui.audit import LiveAuditBar
from skribbl.tui.background import show_error
from skribbl.tui.drawing import home_path
from skribbl.tui.live.earlier_fix import EarlierFixPanel
from skribbl.tui.live.panels import HeaderPanel, WaitingPanel, caveats, hints
from skribbl.tui.live.worker import FollowerThread
from skribbl.tui.notifications import Notifier
from skribbl.tui.panels.bars import KeyBar, NoticesPanel
from skribbl.tui.panels.base import Panel
from skribbl.tui.panels.context import ContextPanel
from skribbl.tui.panels.findings import FindingsPanel, VerdictPanel
from skribbl.tui.panels.receipt import ReceiptPanel
from skribbl.tui.panels.spend import SpendPanel
from skribbl.tui.panels.status import StatusPanel, Timed
from skribbl.tui.panels.work import FeedPanel, StatePanel

FIRST_SLICE_SECONDS = 0.1  # most sessions are read in this time, and their first frame is whole
TICK_SECONDS = 15
WAITING_KEYS = (("s", "sessions"), ("q", "quit"), ("?", "help"))
WATCHING_KEYS = (
    ("esc", "back"),
    ("h", "handoff"),
    ("enter", "evidence"),
    ("a", "audit"),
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
        Binding(
            "d", "dismiss_finding", "Dismiss", tooltip="Dismiss the verdict or the chosen finding, or bring that back"
        ),
        Binding("p", "pin", "Pin", tooltip="Pin a correction that you had to repeat, as a rule"),
        Binding("f", "earlier_fix", "Earlier fix", tooltip="See how an earlier session fixed the open error"),
        Binding("a", "audit", "Audit", tooltip="Have a fresh model read the session, or stop it"),
        Binding("r", "review", "Review", tooltip="Step through this session"),
        Binding("c", "window", "Context", tooltip="See what fills the context"),
        Binding("s", "sessions", "Sessions", tooltip="Browse sessions"),
        Binding("n", "other_session", "Other session", tooltip="Switch to the other session at work here"),
        Binding("escape,q", "back", "Back"),
    ]

    @dataclass
    class Updated(Message):
        view: FollowerView

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, LiveScreen.Updated)

    def __init__(self, follower: Follower, clock: Callable[[], float] = time.time) -> None:
        """From its first frame on, the follower is used only on its own thread."""
        super().__init__()
        if isinstance(follower.view, Watching) and follower.view.snapshot.progress < 1:
            has_fill = follower.view.snapshot.context.measured
            follower.read(clock(), deadline(0 if has_fill else FIRST_SLICE_SECONDS))
        self.view = follower.view
        self._clock, self._config = clock, follower.config
        self._scope = (follower.folder, follower.agent)
        self._thread = FollowerThread(follower, lambda view: self.post_message(self.Updated(view)), clock)
        self._handoff_pending = False
        self._below_line: Transcript | None = None  # the session, if it was last seen below its warning line
        self._panels: tuple[Panel[Snapshot], ...] = ()

    @property
    def snapshot(self) -> Snapshot | None:
        return self.view.snapshot if isinstance(self.view, Watching) else None

    @property
    def _has_screen_beneath(self) -> bool:
        return self is not self.app.first_screen

    def compose(self) -> ComposeResult:
        verdict, context, spend = VerdictPanel(), ContextPanel(), SpendPanel()
        findings, receipt, state, feed = FindingsPanel(), ReceiptPanel(), StatePanel(), FeedPanel()
        self._panels = (verdict, context, spend, findings, receipt, state, feed)
        yield WaitingPanel()
        with Container(id="pane"):
            yield HeaderPanel()
            yield StatusPanel()
            yield verdict
            yield NoticesPanel(id="hints")
            yield EarlierFixPanel(self._config)
            yield LiveAuditBar(self.app.audits, lambda _: self._thread.submit(Follower.refresh), self._config)
            yield Container(context, spend, id="gauges")
            yield Container(Container(findings, receipt, state, id="status"), feed, id="story")
            yield NoticesPanel(id="caveats")
        yield KeyBar()

    def on_mount(self) -> None:
        self._notifier = Notifier(self._config.notify, self._clock(), self.app.write_to_terminal, self._show_error)
        self._show(self.view)
        self.set_interval(TICK_SECONDS, self._tick)
        self.call_after_refresh(self.run_worker, self._thread.run, thread=True)

    def on_unmount(self) -> None:
        self._thread.stop()

    def on_live_screen_updated(self, message: Updated) -> None:
        self._show(message.view)

    def _show(self, view: FollowerView) -> None:
        self.view = view
        self.set_class(isinstance(view, Waiting), "-waiting")
        if isinstance(view, Waiting):
            self.query_one(WaitingPanel).show(view)
            self.query_one(KeyBar).show(WAITING_KEYS)
            return
        snapshot = view.snapshot
        self.query_one("#story").display = snapshot.progress == 1  # until then it would be out of date
        self.query_one(ReceiptPanel).display = bool(snapshot.ledger.receipt and snapshot.ledger.receipt.shows_work)
        for panel in self._panels:
            panel.show(snapshot)
        self._show_status(snapshot)
        self.query_one("#hints", NoticesPanel).show(list(hints(view)))
        self.query_one("#caveats", NoticesPanel).show(list(caveats(snapshot)))
        offered = {"enter": bool(snapshot.findings), "d": bool(snapshot.findings or snapshot.verdict.key)}
        offered |= {"esc": self._has_screen_beneath, "q": not self._has_screen_beneath}
        self.query_one(KeyBar).show([(key, label) for key, label in WATCHING_KEYS if offered.get(key, True)])
        if not self.focused:
            self.set_focus(self.query_one(FindingsPanel), scroll_visible=False)
        if snapshot.progress == 1:
            self._after_reading(snapshot)

    def _show_status(self, snapshot: Snapshot) -> None:
        timed = Timed(snapshot, self._clock())
        self.query_one(HeaderPanel).show(timed)
        self.query_one(StatusPanel).show(timed)

    def _tick(self) -> None:
        """Time alone changes how long a session has waited, and releases a notification that was held back."""
        if self.snapshot:
            self._show_status(self.snapshot)
            self._notifier.update(self.snapshot, self._clock())

    def _after_reading(self, snapshot: Snapshot) -> None:
        self.query_one(LiveAuditBar).follow(snapshot)
        self._notifier.update(snapshot, self._clock())
        self.query_one(EarlierFixPanel).follow(snapshot)
        below = not snapshot.context.is_past_line
        if self._config.handoff.automatic and not below and self._below_line == snapshot.transcript:
            self.run_worker(lambda: self._hand_off_automatically(snapshot), thread=True)
        self._below_line = snapshot.transcript if below else None
        if self._handoff_pending:
            self._handoff_pending = False
            self.action_hand_off()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "back":
            return self._has_screen_beneath
        return self.snapshot is not None or action not in ("hand_off", "audit", "dismiss_finding", "review", "window")

    def action_back(self) -> None:
        self.dismiss()

    def action_hand_off(self) -> None:
        from skribbl.tui.handoff_screen import HandoffScreen

        if self.snapshot and self.snapshot.progress == 1:
            self.app.push_screen(HandoffScreen(self.snapshot, self._config))
        else:
            self._handoff_pending = True
            self.notify("The note will be written as soon as the whole session is read.")

    def action_pin(self) -> None:
        from skribbl.tui.live.pin import PinScreen

        if self.snapshot and (correction := correction_to_pin(self.snapshot)):
            self.app.push_screen(PinScreen(self.snapshot, correction), lambda _: self._show(self.view))
        else:
            self.notify("There is no repeated correction to pin.", timeout=2)

    def action_earlier_fix(self) -> None:
        from skribbl.tui.review.screen import ReviewScreen

        if fix := self.query_one(EarlierFixPanel).shown_fix:
            listing, outcome = fix
            self.app.push_screen(ReviewScreen(listing.transcript, self._config, outcome.fix[0].line, outcome.stream))
        else:
            self.notify("No earlier session is known to have fixed an open error.", timeout=2)

    def action_audit(self) -> None:
        if self.snapshot:
            self.app.audits.toggle(self.snapshot.transcript, self._config, None)

    def action_review(self, line: int | None = None) -> None:
        from skribbl.tui.review.screen import ReviewScreen

        if self.snapshot:
            self.app.push_screen(ReviewScreen(self.snapshot.transcript, self._config, line))

    def action_window(self) -> None:
        from skribbl.tui.review.screen import ReviewScreen
        from skribbl.tui.window.screen import WindowScreen

        if self.snapshot:
            review = partial(ReviewScreen, self.snapshot.transcript, self._config)
            self.app.push_screen(WindowScreen(self.snapshot.transcript, self._config, review=review))

    def action_sessions(self) -> None:
        from skribbl.tui.sessions.screen import SessionsScreen

        self.app.push_screen(SessionsScreen(self._config, *self._scope, self._clock), self._switch_to)

    def action_other_session(self) -> None:
        if isinstance(self.view, Watching) and self.view.other_session:
            self._switch_to(self.view.other_session)
        else:
            self.notify("No other session is at work here.")

    def action_dismiss_finding(self) -> None:
        """The finding under the cursor, or else what the banner shows, or else the first note."""
        findings = self.query_one(FindingsPanel)
        view = findings.selected
        if view and findings.has_cursor:
            self._toggle(view.key)
        elif self.snapshot and self.snapshot.verdict.key:
            self._toggle(self.snapshot.verdict.key)
        elif view and view.finding.open:
            self._toggle(view.key)
        else:
            self.notify("There is nothing to dismiss.", timeout=2)

    def on_findings_panel_opened(self, message: FindingsPanel.Opened) -> None:
        from skribbl.tui.evidence_screen import EvidenceScreen

        def act(choice: int | str | None) -> None:
            if isinstance(choice, int):
                self.action_review(choice)
            elif choice:
                self._toggle(message.view.key)

        self.app.push_screen(EvidenceScreen(message.view), act)

    def _switch_to(self, transcript: Transcript | None) -> None:
        if transcript:
            self._thread.submit(lambda follower, now: follower.watch(transcript, now))

    def _toggle(self, key: str) -> None:
        try:
            if self.snapshot:
                toggle_dismissed(self.snapshot.transcript, key)
        except SkribblError as error:
            self._show_error(str(error))
        self._thread.submit(Follower.refresh)

    def _hand_off_automatically(self, snapshot: Snapshot) -> None:
        from skribbl.handoff.saving import hand_off

        try:
            written = hand_off(snapshot, self._config)
        except SkribblError as error:
            self._show_error(str(error))
        else:
            text = "\n".join([f"Wrote {home_path(written.path)}. It is time for a fresh session.", *written.notices])
            self.notify(clean(text), title="Past your warning line", timeout=60, markup=False)

    def _show_error(self, cause: str) -> None:
        show_error(self, cause, timeout=15)


def pane_for(config: Config, transcript: Transcript, clock: Callable[[], float] = time.time) -> LiveScreen:
    """A pane on one session, to open over a list."""
    return LiveScreen(Follower(config, current_dir(), clock(), named=str(transcript), find_restart=find_restart), clock)
