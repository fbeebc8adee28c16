"""The state as of the cursor: the live pane's own panels, or a few lines of them where there is little room."""

import asyncio

from textual import work
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from skribbl.history.timeline.timeline import Timeline
from skribbl.session.snapshot import Snapshot
from skribbl.text import money
from skribbl.tui.background import errors_as_notices
from skribbl.tui.drawing import muted
from skribbl.tui.panels.base import Panel
from skribbl.tui.panels.context import ContextPanel, bar
from skribbl.tui.panels.findings import FindingsPanel, VerdictPanel
from skribbl.tui.panels.spend import SpendPanel
from skribbl.tui.panels.work import StatePanel
from skribbl.tui.review.story import Position

FIGURES_WIDTH = 23
SETTLE_SECONDS = 0.06  # longer than a key's repeat, so that no snapshot is taken for rows that are scrolled past


class MeterPanel(Panel[Snapshot]):
    """Context and spend on one line."""

    def draw(self, shown: Snapshot, width: int, height: int | None) -> list[Content]:
        context, spend = shown.context, shown.spend
        limit = f" of {context.limit_text}" if context.limit else ""
        plus = "+" if spend.dollars and spend.is_floor else ""
        cost = money(spend.dollars) + plus if spend.usage else ""
        figures = Content.assemble((context.fill_text, "bold"), muted(limit), "  ", (cost, "bold"))
        room = width - max(FIGURES_WIDTH, figures.cell_length + 1)
        return [bar(context, room) + figures.pad_left(width - room - figures.cell_length) if room > 0 else figures]


class Gauges(Vertical):
    def __init__(self, timeline: Timeline) -> None:
        super().__init__()
        findings = FindingsPanel()
        findings.can_focus = False
        self._panels = (VerdictPanel(), MeterPanel(), ContextPanel(), SpendPanel(), findings, StatePanel())
        self._timeline = timeline
        self._wanted: Position | None = None

    def compose(self) -> ComposeResult:
        yield from self._panels

    def follow(self, position: Position) -> None:
        idle, self._wanted = self._wanted is None, position
        if idle:
            self._catch_up()

    @work
    async def _catch_up(self) -> None:
        """Take one snapshot at a time, always for where the cursor is now."""
        while self._wanted:
            position = self._wanted
            await asyncio.sleep(SETTLE_SECONDS)
            if position is self._wanted and position.step:
                with errors_as_notices(self, "Could not read the transcript again"):
                    snapshot = await asyncio.to_thread(self._timeline.snapshot_at, *position)
                    for panel in self._panels:
                        panel.show(snapshot)
            if position is self._wanted:
                self._wanted = None
