"""The board of running sessions."""

import subprocess
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Vertical
from textual.content import Content
from textual.getters import app
from textual.message import Message
from textual.screen import Screen

from skribbl.errors import reason
from skribbl.history.board.board import Board, BoardView
from skribbl.session.snapshot import Snapshot
from skribbl.tui.app import SkribblApp
from skribbl.tui.background import errors_as_notices, show_error
from skribbl.tui.board.panels import ROW_HEIGHT, AboutPanel, QuotaPanel, SummaryPanel, TodayPanel, notices, session_row
from skribbl.tui.drawing import safe
from skribbl.tui.lists import RowList
from skribbl.tui.live.screen import pane_for
from skribbl.tui.notifications import Notifier
from skribbl.tui.panels.bars import KeyBar, NoticesPanel
from skribbl.tui.panels.context import ContextPanel
from skribbl.tui.panels.findings import FindingsPanel, VerdictPanel
from skribbl.tui.panels.receipt import ReceiptPanel
from skribbl.tui.panels.status import Timed
from skribbl.tui.panels.work import FeedPanel

POLL_SECONDS = 0.5
SLICE_SECONDS = 0.2  # of reading one session, so that a long one holds up no other
TICK_SECONDS = 15
TMUX_SECONDS = 5
KEYS = (("enter", "watch"), ("t", "tmux pane"), ("h", "handoff"), ("q", "quit"), ("?", "help"))


class BoardScreen(Screen[None]):
    app = app(SkribblApp)
    CSS_PATH = Path(__file__).with_name("board.tcss")  # a relative one would be looked for beside a subclass
    AUTO_FOCUS = "RowList"
    BINDINGS = [
        Binding("t", "jump", "Jump", tooltip="Go to the session's tmux pane"),
        Binding("h", "hand_off", "Hand off", tooltip="Write the session's NOTES.md and show it"),
    ]

    @dataclass
    class Updated(Message):
        view: BoardView

    def __init__(self, board: Board, clock: Callable[[], float] = time.time) -> None:
        """Once the screen is open, the board is used only on its own thread."""
        super().__init__()
        self._board, self._config, self._clock = board, board.config, clock
        self._view, self._stopping = board.view, threading.Event()
        self._list, self._about, self._notices = RowList(self._draw), AboutPanel(), NoticesPanel()
        self._overview = (SummaryPanel(), TodayPanel(), QuotaPanel())
        self._detail = Vertical(id="detail")
        findings, self._receipt = FindingsPanel(), ReceiptPanel()
        findings.can_focus = False
        self._panels = (VerdictPanel(), ContextPanel(), findings, self._receipt, FeedPanel())

    @property
    def _chosen(self) -> Snapshot | None:
        sessions = self._view.sessions
        return sessions[self._list.cursor] if self._list.cursor < len(sessions) else None

    def compose(self) -> ComposeResult:
        yield Container(*self._overview, id="overview")
        yield self._notices
        with Container(id="body"):
            yield self._list
            with self._detail:
                yield from (self._about, *self._panels)
        yield KeyBar(KEYS)

    def on_mount(self) -> None:
        for panel, title in zip((*self._overview, self._list), ("Agents", "Today", "Quota", "Sessions"), strict=True):
            panel.border_title = title
        on_error = partial(show_error, self, title="Could not notify")
        self._notifier = Notifier(self._config.notify, self._clock(), self.app.write_to_terminal, on_error)
        self.set_interval(TICK_SECONDS, lambda: self._show(self._view))
        self.run_worker(self._follow, thread=True)

    def on_unmount(self) -> None:
        self._stopping.set()

    def on_resize(self) -> None:
        self.call_after_refresh(self.on_row_list_moved)

    def on_board_screen_updated(self, message: Updated) -> None:
        self._show(message.view)

    def on_row_list_moved(self) -> None:
        snapshot = self._chosen
        self._detail.visible = snapshot is not None
        if snapshot and self.has_class("-wide"):
            self._detail.border_title = safe(snapshot.project_name or snapshot.agent_title)
            self._receipt.display = bool(snapshot.ledger.receipt and snapshot.ledger.receipt.shows_work)
            self._about.show(Timed(snapshot, self._clock()))
            for panel in self._panels:
                if panel.shown is not snapshot:
                    panel.show(snapshot)

    def on_row_list_opened(self) -> None:
        if self._chosen:
            with errors_as_notices(self, "Could not watch it"):
                self.app.push_screen(pane_for(self._config, self._chosen.transcript, self._clock))

    def on_findings_panel_opened(self) -> None:
        self.on_row_list_opened()

    def action_hand_off(self) -> None:
        from skribbl.tui.handoff_screen import HandoffScreen

        if self._chosen and self._chosen.progress < 1:
            self.notify("The session is still being read.", timeout=2)
        elif self._chosen:
            self.app.push_screen(HandoffScreen(self._chosen, self._config))

    def action_jump(self) -> None:
        if self._chosen and self._chosen.status.tmux_pane:
            self._switch_to(self._chosen.status.tmux_pane)
        elif self._chosen:
            self.notify("Its tmux pane is not known. Agents other than Claude Code need the guard for this.")

    @work(thread=True)
    def _switch_to(self, pane: str) -> None:
        try:
            done = subprocess.run(["tmux", "switch-client", "-t", pane], capture_output=True, timeout=TMUX_SECONDS)
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            show_error(self, f"tmux: {reason(error)}")
        else:
            if done.returncode:
                show_error(self, f"tmux: {done.stderr.decode(errors='replace')}", "Could not go to its pane")

    def _follow(self) -> None:
        board, sent = self._board, None
        while not self._stopping.is_set():
            board.poll(self._clock(), SLICE_SECONDS)
            if sent and not board.is_reading:
                board.add_up_spend(self._clock(), self._stopping.is_set)
            if board.view != sent:
                sent = board.view
                self.post_message(self.Updated(sent))
            if board.view.today and not board.is_reading:
                self._stopping.wait(POLL_SECONDS)
        board.close()

    def _show(self, view: BoardView) -> None:
        """The cursor stays with its session when the order changes, so that a key never acts on another."""
        chosen, self._view = self._chosen, view
        for snapshot in view.sessions:
            self._notifier.update(snapshot, self._clock())
        for panel in self._overview:
            panel.show(view)
        self._notices.show(list(notices(view)))
        self._list.show(len(view.sessions), ROW_HEIGHT)
        transcripts = [snapshot.transcript for snapshot in view.sessions]
        self._list.go_to(transcripts.index(chosen.transcript) if chosen and chosen.transcript in transcripts else 0)

    def _draw(self, index: int, width: int) -> list[Content]:
        return session_row(self._view.sessions[index], self._clock(), width)
