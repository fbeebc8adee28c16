"""What fills the window: by kind, what is stale, and the heaviest items."""

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.screen import Screen

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.history.window.breakdown import Breakdown, Item, measure_window
from skribbl.text import short_tokens
from skribbl.tui.background import off_thread
from skribbl.tui.ink import muted
from skribbl.tui.panels.keys import KeyBar
from skribbl.tui.panels.notices import Notice, NoticesPanel
from skribbl.tui.widgets.bars import Title, TitleBar
from skribbl.tui.window.panels import ITEM_KEYS, BasisPanel, HeaviestPanel, KindsPanel, MapPanel, StalePanel

TITLE = Content.styled("What fills the window", "bold")


class WindowScreen(Screen[int]):
    """Over a review, it is dismissed with the line of the item that the person wants to see, or with None."""

    CSS_PATH = "window.tcss"
    BINDINGS = [
        *(Binding(key, f"go_to({rank})", "Go to this item", show=False) for rank, key in enumerate(ITEM_KEYS)),
        Binding("k", "scroll(-1)", "Scroll", show=False),
        Binding("j", "scroll(1)", "Scroll", show=False),
        Binding("escape,q,c", "dismiss", "Back"),
    ]

    def __init__(self, transcript: Transcript, config: Config, line: int | None = None) -> None:
        super().__init__()
        self._transcript, self._config, self._line = transcript, config, line
        self._heaviest: tuple[Item, ...] = ()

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
        panels = [self.query_one(kind) for kind in (BasisPanel, MapPanel, KindsPanel, StalePanel, HeaviestPanel)]
        try:
            found = await off_thread(lambda stop: measure_window(self._transcript, self._config, self._line, stop))
        except SkribblError as error:
            title.show(Title(TITLE))
            notices.show([Notice("✗", str(error), "$alarm")])
            return
        self._heaviest = found.heaviest
        title.show(Title(TITLE + muted(f" at line {self._line:,}" if self._line else ""), _total(found)))
        notices.show([Notice("!", found.trouble, "$warning")] if found.trouble else [])
        for panel in panels if found.total else panels[:1]:
            panel.show(found)

    def action_go_to(self, rank: int) -> None:
        from skribbl.tui.review.screen import ReviewScreen  # which opens this one too

        for item in self._heaviest[rank : rank + 1]:
            if isinstance(self.app.screen_stack[-2], ReviewScreen):
                self.dismiss(item.line)
            else:
                self.app.push_screen(ReviewScreen(self._transcript, self._config, item.line))

    def action_scroll(self, lines: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=lines, animate=False)


def _total(breakdown: Breakdown) -> Content:
    context = breakdown.context
    total = "~" * context.estimated + short_tokens(breakdown.total) if breakdown.total else "unknown"
    return Content.assemble((total, "bold"), muted(f" of {context.limit_text}" if context.limit else ""))
