"""The sessions of every agent. Those that are running update as they go, and ring when they worsen."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.getters import app
from textual.screen import Screen
from textual.widgets import Input

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.history.sessions.browsing import ORDERS, Selection, Vigil
from skribbl.history.sessions.session_list import SessionList, SessionRow
from skribbl.session.snapshot import LEVEL_WORDS
from skribbl.text import clean
from skribbl.tui.app import SkribblApp
from skribbl.tui.background import Stop, off_thread, reporting
from skribbl.tui.ink import muted
from skribbl.tui.notify.notifiers import ListNotifier
from skribbl.tui.notify.sending import Sender
from skribbl.tui.panels.keys import KeyBar
from skribbl.tui.review.screen import ReviewScreen
from skribbl.tui.sessions.panels import AboutPanel, Overview, OverviewPanel
from skribbl.tui.sessions.table import ROOM_FOR_COLUMNS, as_columns, as_two_lines
from skribbl.tui.widgets.bars import SearchBox
from skribbl.tui.widgets.picker import Choice, PickerScreen
from skribbl.tui.widgets.rows import RowList

POLL_SECONDS = 2.0
MOST_POLL_SECONDS = 10.0
POLL_SHARE = 0.02  # of one core: a long history is looked through less often
KEYS = (
    ("enter", "review"),
    ("w", "watch"),
    ("/", "search"),
    ("p", "project"),
    ("o", "order"),
    ("v", "verdict"),
    ("a", "agent"),
    ("esc", "back"),
    ("?", "help"),
)


class SessionsScreen(Screen[Transcript]):
    """Dismissed with the session that the pane beneath should watch, or with None."""

    app = app(SkribblApp)
    CSS_PATH = "sessions.tcss"
    AUTO_FOCUS = "RowList"
    BINDINGS = [
        Binding("up", "move(-1)", show=False),  # for when the search box has the focus
        Binding("down", "move(1)", show=False),
        Binding("w", "watch", "Watch", tooltip="Watch this session in the live pane"),
        Binding("slash", "search", "Search", tooltip="Search titles, prompts and files"),
        Binding("p", "choose_project", "Project", tooltip="Show this folder, one project, or all"),
        Binding("a", "choose_agent", "Agent", tooltip="Show one agent, or all"),
        Binding("v", "choose_verdict", "Verdict", tooltip="Show one verdict, or all"),
        Binding("o", "choose_order", "Order", tooltip="Choose the order"),
        Binding("escape,q", "back", "Back"),
    ]

    def __init__(
        self, config: Config, folder: Path | None, agent: str | None = None, clock: Callable[[], float] = time.time
    ) -> None:
        """It opens on the sessions of `folder` and its worktrees; if there are none, on all."""
        super().__init__()
        self._config, self._folder, self._clock = config, folder, clock
        self._sessions, self._vigil = SessionList(config, agent, clock), Vigil()
        self._selection = Selection()
        self._all: list[SessionRow] = []
        self._shown: list[SessionRow] = []
        self._near: frozenset[Transcript] = frozenset()
        self._near_only = True
        self._progress: tuple[int, int] | None = (0, 0)  # None once the first reading is done
        self._drawn: object = None
        self._troubles: list[str] = []
        self._overview, self._about = OverviewPanel(), AboutPanel()
        self._list, self._search_box = RowList(self._draw), SearchBox("Search titles, prompts and files")

    @property
    def _chosen(self) -> SessionRow | None:
        return next(iter(self._shown[self._list.cursor :]), None)

    def compose(self) -> ComposeResult:
        yield from (self._overview, self._list, self._about, self._search_box)
        yield KeyBar([hint for hint in KEYS if hint[0] != "w" or self.check_action("watch", ())])

    def on_mount(self) -> None:
        self._notifier = ListNotifier(Sender(self._config.notify, self.app.write_to_terminal, self._complain))
        self._show([])
        self._poll()

    def on_resize(self) -> None:
        self._show(self._shown)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "watch" or self.app.screen_stack[1] is not self  # the first is Textual's own blank one

    def on_row_list_moved(self) -> None:
        self._about.show([self._chosen] if self._chosen else [])

    def on_row_list_opened(self) -> None:
        if self._chosen:
            self.app.push_screen(ReviewScreen(self._chosen.transcript, self._config))

    def on_input_changed(self, event: Input.Changed) -> None:
        self._select(query=event.value)

    def on_input_submitted(self) -> None:
        self._search_box.display = bool(self._selection.query)
        self._list.focus()

    def action_move(self, rows: int) -> None:
        self._list.action_move(rows)

    def action_watch(self) -> None:
        if self._chosen:
            self.dismiss(self._chosen.transcript)

    def action_search(self) -> None:
        self._search_box.ask()

    def action_back(self) -> None:
        if self._search_box.display:
            self._search_box.input.clear()
            self._search_box.display = False
            self._list.focus()
        else:
            self.dismiss()

    def action_choose_project(self) -> None:
        names = {row.project: row.project_name for row in self._all if row.project}
        twins = Counter(names.values())
        labels = {project: project if twins[name] > 1 else name for project, name in names.items()}
        choices: list[Choice[Any]] = self._tally("All projects", labels, lambda row: row.project)
        if self._near:
            choices.insert(0, Choice(self._folder, "This folder and its worktrees", muted(f"{len(self._near):,}")))

        def choose(project: str | Path | None) -> None:
            if project is not None:
                self._near_only = isinstance(project, Path)
                self._select(project="" if self._near_only else project)

        current = self._folder if self._near_only and self._near else self._selection.project
        self.app.push_screen(PickerScreen("Project", choices, current), choose)

    def action_choose_agent(self) -> None:
        agents = {row.agent: row.agent for row in self._all}
        self._ask("agent", self._tally("All agents", agents, lambda row: row.agent, self._in_scope()))

    def action_choose_verdict(self) -> None:
        words = {str(level): word for level, word in LEVEL_WORDS.items()}
        self._ask("verdict", self._tally("All verdicts", words, lambda row: row.verdict, self._in_scope()))

    def action_choose_order(self) -> None:
        self._ask("order", [Choice(order, f"By {order}") for order in ORDERS])

    def _ask(self, field: str, choices: Sequence[Choice[str]]) -> None:
        picker = PickerScreen(field.capitalize(), choices, getattr(self._selection, field))
        self.app.push_screen(picker, lambda value: None if value is None else self._select(**{field: value}))

    def _tally(
        self,
        everything: str,
        labels: dict[str, str],
        value_of: Callable[[SessionRow], str | None],
        rows: Sequence[SessionRow] | None = None,
    ) -> list[Choice[str]]:
        counts = Counter(map(value_of, self._all if rows is None else rows))
        some = (Choice(value, label, muted(f"{counts[value]:,}")) for value, label in labels.items())
        return [Choice("", everything, muted(f"{counts.total():,}")), *some]

    def _select(self, **changes: object) -> None:
        self._selection = replace(self._selection, **changes)
        self._list.go_to(0)
        self._arrange()

    def _in_scope(self) -> list[SessionRow]:
        if self._near_only and self._near:
            return [row for row in self._all if row.transcript in self._near]
        return [row for row in self._all if self._selection.project in ("", row.project)]

    def _poll(self) -> None:
        self.run_worker(self._read(), group="read")

    async def _read(self) -> None:
        first, began = bool(self._progress), time.process_time()
        with reporting(self, "Could not list the sessions"):
            for folder in dict.fromkeys([self._folder if first else None, None]):  # what is in sight first
                await off_thread(partial(self._refresh, folder), self._take_rows)
            self._progress = None
            await self._take_rows()
        self._near_only = self._near_only and bool(self._near)
        pause = 0 if first else (time.process_time() - began) / POLL_SHARE
        self.set_timer(min(max(pause, POLL_SECONDS), MOST_POLL_SECONDS), self._poll)

    def _refresh(self, folder: Path | None, stop: Stop) -> None:
        def note(done: int, total: int) -> None:
            self._progress = self._progress and (done, total)

        self._sessions.refresh(note, stop, folder)

    async def _take_rows(self) -> None:
        def look() -> tuple[list[SessionRow], list[SessionRow], list[str]]:
            near = self._sessions.rows(self._folder) if self._folder else []
            return self._sessions.rows(), near, self._sessions.troubles()

        self._all, near, self._troubles = await asyncio.to_thread(look)
        self._near = frozenset(row.transcript for row in near)
        # Until the first reading is done, a row may be what the cache remembers of yesterday.
        for row in () if self._progress else self._vigil.worsened(self._all):
            note = self._notifier.worsened(row)
            self.notify(note.message, title=note.title, severity="warning", timeout=15, markup=False)
        self._notifier.ring_if_due(self._clock())
        self._arrange()

    @work(exclusive=True, group="arrange")
    async def _arrange(self) -> None:
        self._show(await asyncio.to_thread(self._selection.apply, self._in_scope()))

    def _show(self, rows: list[SessionRow]) -> None:
        """A cursor that the person has moved stays with its session when the order changes."""
        chosen = self._chosen.transcript if self._chosen and self._list.cursor else None
        self._shown, row_height = rows, 1 if self.size.width >= ROOM_FOR_COLUMNS else 2
        if (drawn := (rows, row_height, self._clock() // 60)) != self._drawn:  # ages move by the minute
            self._drawn = drawn
            self._list.show(len(rows), row_height)
        index = next((index for index, row in enumerate(rows) if row.transcript == chosen), 0)
        if index == self._list.cursor:
            self.on_row_list_moved()
        else:
            self._list.go_to(index)
        folder = self._folder if self._near_only and self._near else None
        overview = Overview(rows, len(self._all), folder, self._selection, self._progress, self._troubles)
        self._overview.show(overview)

    def _draw(self, index: int, width: int) -> list[Content]:
        return (as_columns if self._list.row_height == 1 else as_two_lines)(self._shown[index], self._clock(), width)

    def _complain(self, cause: str) -> None:
        self.notify(clean(cause), title="Could not notify", severity="error", markup=False)
