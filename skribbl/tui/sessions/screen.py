"""The sessions of every agent. Those that are running update as they go."""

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

from skribbl.agents.base import Listing, Transcript
from skribbl.config import Config
from skribbl.history.search.hits import Hit, Query
from skribbl.history.search.index import SearchIndex
from skribbl.history.sessions.browsing import SORT_KEYS, Selection
from skribbl.history.sessions.session_list import SessionList, SessionRow
from skribbl.session.backoff import Backoff
from skribbl.session.snapshot import LEVEL_WORDS
from skribbl.tui.app import SkribblApp
from skribbl.tui.background import Stop, copy, errors_as_notices, in_thread
from skribbl.tui.drawing import muted
from skribbl.tui.lists import Choice, PickerScreen, RowList
from skribbl.tui.panels.bars import KeyBar, SearchBox
from skribbl.tui.review.screen import ReviewScreen
from skribbl.tui.sessions.hits import ListRow, hit_lines, with_hits
from skribbl.tui.sessions.table import ROOM_FOR_COLUMNS, AboutPanel, Overview, OverviewPanel, as_columns, as_two_lines

POLL_BACKOFF = Backoff(share=0.02, min_seconds=2, max_seconds=10)
HITS_PER_SESSION, MAX_HITS = 5, 500
SEARCH_HELP = "Search titles, messages, commands and output"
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
        Binding("n", "successor", "Successor", tooltip="Go to the session that carries on from this one (↻)"),
        Binding("slash", "search", "Search", tooltip=SEARCH_HELP),
        Binding("c", "copy_resume", "Copy", tooltip="Copy the command that resumes this session"),
        Binding("p", "choose_project", "Project", tooltip="Show this folder, one project, or all"),
        Binding("a", "choose_agent", "Agent", tooltip="Show one agent, or all"),
        Binding("v", "choose_verdict", "Verdict", tooltip="Show one verdict, or all"),
        Binding("o", "choose_order", "Order", tooltip="Choose the order"),
        Binding("escape,q", "back", "Back"),
    ]

    def __init__(
        self,
        config: Config,
        folder: Path | None,
        agent: str | None = None,
        clock: Callable[[], float] = time.time,
        pane_for: Callable[[Transcript], Screen[None]] | None = None,
    ) -> None:
        """It opens on the sessions of `folder` and its worktrees; if there are none, on all.

        `pane_for` makes a pane to watch a session in, where there is none beneath.
        """
        super().__init__()
        self._config, self._folder, self._clock = config, folder, clock
        self._sessions, self._pane_for = SessionList(config, agent, clock), pane_for
        self._selection = Selection()
        self._all: list[SessionRow] = []
        self._shown: list[ListRow] = []
        self._hits: list[Hit] = []
        self._searched: tuple[str, list[Listing]] = ("", [])  # what the hits are for
        self._searching = False
        self._indexing: tuple[int, int] | None = None
        self._local: frozenset[Transcript] = frozenset()
        self._local_only = True
        self._progress: tuple[int, int] | None = (0, 0)  # None once the first reading is done
        self._drawn: object = None
        self._troubles: list[str] = []
        self._overview, self._about = OverviewPanel(), AboutPanel()
        self._list, self._search_box = RowList(self._draw), SearchBox(SEARCH_HELP)

    @property
    def _chosen(self) -> ListRow | None:
        return self._shown[self._list.cursor] if self._list.cursor < len(self._shown) else None

    def compose(self) -> ComposeResult:
        yield from (self._overview, self._list, self._about, self._search_box)
        yield KeyBar(KEYS)

    def on_mount(self) -> None:
        self._show([])
        self._poll()

    def on_resize(self) -> None:
        self._show(self._shown)

    def on_row_list_moved(self) -> None:
        self._about.show([self._chosen] if self._chosen else [])

    def on_row_list_opened(self) -> None:
        if self._chosen:
            session, hit = self._chosen
            place = (hit.line, hit.stream) if hit else ()
            self.app.push_screen(ReviewScreen(session.transcript, self._config, *place))

    def on_input_changed(self, event: Input.Changed) -> None:
        self._select(query=event.value)

    def on_input_submitted(self) -> None:
        self._search_box.display = bool(self._selection.query)
        self._list.focus()

    def action_move(self, rows: int) -> None:
        self._list.action_move(rows)

    def action_watch(self) -> None:
        if self._chosen and self._pane_for:
            with errors_as_notices(self, "Could not watch it"):
                self.app.push_screen(self._pane_for(self._chosen.session.transcript))
        elif self._chosen:
            self.dismiss(self._chosen.session.transcript)

    def action_successor(self) -> None:
        ids = [row.session.id for row in self._shown]
        if self._chosen and self._chosen.session.successor in ids:
            self._list.go_to(ids.index(self._chosen.session.successor))
        else:
            self.notify("No session in this list carries on from this one.")

    def action_copy_resume(self) -> None:
        if self._chosen and self._chosen.resume_command:
            copy(self.app, self._chosen.resume_command)
            self.notify(self._chosen.resume_command, title="Copied", markup=False)
        else:
            self.notify("There is no command to resume this session.")

    def action_search(self) -> None:
        self._search_box.open()

    def action_back(self) -> None:
        if self._search_box.display:
            self._search_box.input.clear()
            self._search_box.display = False
            self._list.focus()
        else:
            self.dismiss()

    def action_choose_project(self) -> None:
        names = {row.project: row.project_name for row in self._all if row.project}
        name_counts = Counter(names.values())
        labels = {project: project if name_counts[name] > 1 else name for project, name in names.items()}
        choices: list[Choice[Any]] = _counted_choices("All projects", labels, [row.project for row in self._all])
        if self._local:
            choices.insert(0, Choice(self._folder, "This folder and its worktrees", muted(f"{len(self._local):,}")))

        def choose(project: str | Path | None) -> None:
            if project is not None:
                self._local_only = isinstance(project, Path)
                self._select(project="" if self._local_only else project)

        current = self._folder if self._local_only and self._local else self._selection.project
        self.app.push_screen(PickerScreen("Project", choices, current), choose)

    def action_choose_agent(self) -> None:
        agents = {row.agent: row.agent for row in self._all}
        self._choose("agent", _counted_choices("All agents", agents, [row.agent for row in self._in_scope()]))

    def action_choose_verdict(self) -> None:
        words = {str(level): word for level, word in LEVEL_WORDS.items()}
        self._choose("verdict", _counted_choices("All verdicts", words, [row.worst for row in self._in_scope()]))

    def action_choose_order(self) -> None:
        self._choose("order", [Choice(order, f"By {order}") for order in SORT_KEYS])

    def _choose(self, field: str, choices: Sequence[Choice[str]]) -> None:
        picker = PickerScreen(field.capitalize(), choices, getattr(self._selection, field))
        self.app.push_screen(picker, lambda value: None if value is None else self._select(**{field: value}))

    def _select(self, **changes: object) -> None:
        self._selection = replace(self._selection, **changes)
        self._list.go_to(0)
        self._filter_and_sort()

    def _in_scope(self) -> list[SessionRow]:
        if self._local_only and self._local:
            return [row for row in self._all if row.transcript in self._local]
        return [row for row in self._all if self._selection.project in ("", row.project)]

    def _poll(self) -> None:
        self.run_worker(self._read(), group="read")

    async def _read(self) -> None:
        first, began = bool(self._progress), time.process_time()
        with errors_as_notices(self, "Could not list the sessions"):
            if first and self._folder:  # its sessions are the ones on screen
                await in_thread(partial(self._refresh, self._folder), self._load_rows)
            await in_thread(partial(self._refresh, None), self._load_rows)
            self._progress = None
            await self._load_rows()
        self._local_only = self._local_only and bool(self._local)
        spent = 0 if first else time.process_time() - began
        self.set_timer(POLL_BACKOFF.pause_after(spent), self._poll)

    def _refresh(self, folder: Path | None, stop: Stop) -> None:
        def on_progress(done: int, total: int) -> None:
            if self._progress:
                self._progress = (done, total)

        self._sessions.refresh(on_progress, stop, folder)

    async def _load_rows(self) -> None:
        def load() -> tuple[list[SessionRow], list[SessionRow], list[str]]:
            local = self._sessions.rows(self._folder) if self._folder else []
            return self._sessions.rows(), local, self._sessions.troubles()

        self._all, local, self._troubles = await asyncio.to_thread(load)
        self._local = frozenset(row.transcript for row in local)
        self._filter_and_sort()

    @work(exclusive=True, group="sort")
    async def _filter_and_sort(self) -> None:
        if not self._searching and self._searched != self._to_search():
            self._searching = True
            self._search_text()
        hits = self._hits if self._searched[0] == self._selection.query else []
        self._show(await asyncio.to_thread(with_hits, self._in_scope(), self._selection, hits))

    def _to_search(self) -> tuple[str, list[Listing]]:
        query = self._selection.query
        rows = self._selection.filter(self._in_scope()) if query.strip() else []
        return query, [Listing(row.transcript, row.id, row.modified) for row in rows]

    @work(group="search")
    async def _search_text(self) -> None:
        """Typing does not cancel it, since it may be building the index. The next search follows when it ends."""
        text, listings = wanted = self._to_search()
        query, hits = Query(text, limit=MAX_HITS, per_session=HITS_PER_SESSION), []

        def on_progress(done: int, total: int) -> None:
            self._indexing = (done, total) if total > 1 else None  # one running session changes all the time

        async def show_progress() -> None:
            self._show(self._shown)

        if listings:
            with errors_as_notices(self, "Could not search"):
                found = await in_thread(
                    lambda stop: SearchIndex(listings, on_progress, stop).search(query), show_progress
                )
                hits = found.hits
        self._hits, self._searched, self._searching, self._indexing = hits, wanted, False, None
        self._filter_and_sort()

    def _show(self, rows: list[ListRow]) -> None:
        """A cursor that the user has moved stays with its row when the order changes."""
        chosen = self._chosen.key if self._chosen and self._list.cursor else None
        self._shown, row_height = rows, 1 if self.size.width >= ROOM_FOR_COLUMNS else 2
        drawn = (rows, row_height, self._clock() // 60)  # ages change by the minute
        if drawn != self._drawn:
            self._drawn = drawn
            self._list.show(len(rows), row_height)
        index = next((index for index, row in enumerate(rows) if row.key == chosen), 0)
        if index == self._list.cursor:
            self.on_row_list_moved()
        else:
            self._list.go_to(index)
        folder = self._folder if self._local_only and self._local else None
        sessions = [row.session for row in rows if not row.hit]
        progress = self._indexing or self._progress or ((0, 0) if self._searching else None)
        self._overview.show(Overview(sessions, len(self._all), folder, self._selection, progress, self._troubles))

    def _draw(self, index: int, width: int) -> list[Content]:
        session, hit = self._shown[index]
        if hit:
            return hit_lines(hit, width, self._list.row_height)
        draw_row = as_columns if self._list.row_height == 1 else as_two_lines
        return draw_row(session, self._clock(), width)


def _counted_choices(all_label: str, labels: dict[str, str], values: Sequence[str | None]) -> list[Choice[str]]:
    counts = Counter(values)
    choices = (Choice(value, label, muted(f"{counts[value]:,}")) for value, label in labels.items())
    return [Choice("", all_label, muted(f"{len(values):,}")), *choices]
