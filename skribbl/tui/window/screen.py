"""What fills the window: by kind, what is stale, and the heaviest items."""

from collections.abc import Callable

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.screen import Screen

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.history.window.breakdown import Breakdown, WindowItem, measure_window
from skribbl.text import short_tokens
from skribbl.tui.background import in_thread
from skribbl.tui.drawing import muted
from skribbl.tui.panels.bars import KeyBar, Notice, NoticesPanel, Title, TitleBar
from skribbl.tui.window.panels import ITEM_KEYS, BasisPanel, HeaviestPanel, KindsPanel, MapPanel, StalePanel

TITLE = Content.styled("What fills the window", "bold")


class WindowScreen(Screen[int]):
    """A chosen item opens in the screen that `review` makes. Without `review`, this closes with the item's line."""

    CSS_PATH = "window.tcss"
    BINDINGS = [
        *(Binding(key, f"go_to({rank})", "Go to this item", show=False) for rank, key in enumerate(ITEM_KEYS)),
        Binding("k", "scroll(-1)", "Scroll", show=False),
        Binding("j", "scroll(1)", "Scroll", show=False),
        Binding("escape,q,c", "dismiss", "Back"),
    ]

    def __init__(
        self,
        transcript: Transcript,
        config: Config,
        line: int | None = None,
        review: Callable[[int], Screen[None]] | None = None,
    ) -> None:
        super().__init__()
        self._transcript, self._config, self._line, self._review = transcript, config, line, review
        self._heaviest: tuple[WindowItem, ...] = ()

    def compose(self) -> ComposeResult:
        yield TitleBar(Title(TITLE, muted("measuring…")))
        with VerticalScroll():
            yield from (NoticesPanel(), MapPanel())
            yield Container(Container(KindsPanel(), StalePanel()), HeaviestPanel(), id="columns")
            yield BasisPanel()
        yield KeyBar([("↑↓", "scroll"), ("1…0", "go to an item"), ("esc", "back")])

    @work
    async def on_mount(self) -> None:
        title, notices = self.query_one(TitleBar), self.query_one(NoticesPanel)
        basis = self.query_one(BasisPanel)
        panels = [basis, *(self.query_one(kind) for kind in (MapPanel, KindsPanel, StalePanel, HeaviestPanel))]
        try:
            breakdown = await in_thread(lambda stop: measure_window(self._transcript, self._config, self._line, stop))
        except SkribblError as error:
            title.show(Title(TITLE))
            notices.show([Notice("✗", str(error), "$alarm")])
            return
        self._heaviest = breakdown.heaviest
        title.show(Title(TITLE + muted(f" at line {self._line:,}" if self._line else ""), _total(breakdown)))
        notices.show([Notice("!", breakdown.trouble, "$warning")] if breakdown.trouble else [])
        for panel in panels if breakdown.total else [basis]:
            panel.show(breakdown)

    def action_go_to(self, rank: int) -> None:
        if rank >= len(self._heaviest):
            return
        if self._review:
            self.app.push_screen(self._review(self._heaviest[rank].line))
        else:
            self.dismiss(self._heaviest[rank].line)

    def action_scroll(self, lines: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=lines, animate=False)


def _total(breakdown: Breakdown) -> Content:
    context = breakdown.context
    prefix = "~" if context.estimated else ""
    total = prefix + short_tokens(breakdown.total) if breakdown.total else "unknown"
    return Content.assemble((total, "bold"), muted(f" of {context.limit_text}" if context.limit else ""))
