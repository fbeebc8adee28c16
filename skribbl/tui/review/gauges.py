"""The state as of the cursor: the live pane's own panels, or a few lines of them where there is little room."""

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from skribbl.session.snapshot import Snapshot
from skribbl.text import money, short_tokens
from skribbl.tui.ink import muted
from skribbl.tui.panels.base import Panel
from skribbl.tui.panels.context import ContextPanel, bar
from skribbl.tui.panels.findings import FindingsPanel
from skribbl.tui.panels.spend import SpendPanel
from skribbl.tui.panels.state import StatePanel
from skribbl.tui.panels.verdict import VerdictPanel

FIGURES_WIDTH = 23


class MeterPanel(Panel[Snapshot]):
    """Context and spend on one line."""

    def draw(self, shown: Snapshot, width: int, height: int | None) -> list[Content]:
        context, spend = shown.context, shown.spend
        fill = "unknown" if context.tokens is None else "~" * context.estimated + short_tokens(context.tokens)
        limit = f" of {'~' * context.limit.guessed}{short_tokens(context.limit.tokens)}" if context.limit else ""
        cost = money(spend.dollars) + "+" * bool(spend.dollars and spend.is_floor) if spend.usage else ""
        figures = Content.assemble((fill, "bold"), muted(limit), "  ", (cost, "bold"))
        room = width - max(FIGURES_WIDTH, figures.cell_length + 1)
        return [bar(context, room) + figures.pad_left(width - room - figures.cell_length) if room > 0 else figures]


class Gauges(Vertical):
    def compose(self) -> ComposeResult:
        findings = FindingsPanel()
        findings.can_focus = False
        yield from (VerdictPanel(), MeterPanel(), ContextPanel(), SpendPanel(), findings, StatePanel())

    def show(self, snapshot: Snapshot) -> None:
        for panel in self.query(Panel):
            panel.show(snapshot)
