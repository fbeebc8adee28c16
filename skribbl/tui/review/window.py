"""What fills the window: by kind, what is stale, and the heaviest items."""

from collections.abc import Iterator

from msgspec.structs import replace
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.screen import Screen

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.history.breakdown import Breakdown, Item, Share, measure_window
from skribbl.text import short_tokens
from skribbl.tui.ink import BLANK, hanging, heading, muted, safe, spread, wrap
from skribbl.tui.panels.base import Panel
from skribbl.tui.panels.context import bar
from skribbl.tui.panels.keys import KeyBar
from skribbl.tui.panels.notices import Notice, NoticesPanel
from skribbl.tui.review.background import off_thread
from skribbl.tui.review.bars import Title, TitleBar

TITLE = Content.styled("What fills the window", "bold")
FIGURES_WIDTH = 11
ITEM_KEYS = "1234567890"
METHODS = {"tiktoken": "with tiktoken", "length": "by length"}
STALE_WORDS = {
    "solved": "solved",
    "changed": "changed since",
    "reread": "read again",
    "duplicate": "duplicate",
    "failed": "failed",
}


class TotalPanel(Panel[Breakdown]):
    def draw(self, shown: Breakdown, width: int, height: int | None) -> list[Content]:
        context = shown.context
        if not shown.total:
            return [muted("Nothing is known to be in the window at this point.")]
        basis = (
            f"Parts are estimated {METHODS[shown.method]}, and scaled to the total."
            if context.measured
            else f"This transcript reports no usage: all is estimated {METHODS[shown.method]}."
        )
        return [bar(replace(context, tokens=shown.total), width), *wrap(muted(basis), width)]


class KindsPanel(Panel[Breakdown]):
    def draw(self, shown: Breakdown, width: int, height: int | None) -> list[Content]:
        return [heading("By kind", width), *_shares(shown, shown.parts, "$accent", width)]


class StalePanel(Panel[Breakdown]):
    def draw(self, shown: Breakdown, width: int, height: int | None) -> list[Content]:
        stale = shown.stale
        figure = _figures(shown, stale.tokens)[1:].stylize("bold") if stale.tokens else muted("none")
        lines = [heading("Stale", width, figure), *_shares(shown, shown.stale_parts, "$warning", width)]
        return lines + _remedy(stale, width)


class HeaviestPanel(Panel[Breakdown]):
    def draw(self, shown: Breakdown, width: int, height: int | None) -> list[Content]:
        items = zip(ITEM_KEYS, shown.heaviest, strict=False)
        return [heading("Heaviest", width), *(_item(shown, key, item, width) for key, item in items)]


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
            yield from (NoticesPanel(), TotalPanel())
            yield Container(KindsPanel(), Container(StalePanel(), HeaviestPanel()), id="columns")
        yield KeyBar([("↑↓", "scroll"), ("1…0", "go to an item"), ("esc", "back")])

    @work
    async def on_mount(self) -> None:
        title, notices = self.query_one(TitleBar), self.query_one(NoticesPanel)
        try:
            found = await off_thread(lambda stop: measure_window(self._transcript, self._config, self._line, stop))
        except SkribblError as error:
            title.show(Title(TITLE))
            notices.show([Notice("✗", str(error), "$alarm")])
            return
        self._heaviest = found.heaviest
        title.show(Title(TITLE + muted(f" at line {self._line:,}" if self._line else ""), _total(found)))
        notices.show([Notice("!", found.trouble, "$warning")] if found.trouble else [])
        for kind in (TotalPanel, KindsPanel, StalePanel, HeaviestPanel)[: None if found.total else 1]:
            self.query_one(kind).show(found)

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
    limit = breakdown.context.limit
    total = "~" * breakdown.context.estimated + short_tokens(breakdown.total) if breakdown.total else "unknown"
    return Content.assemble(
        (total, "bold"), muted(f" of {'~' * limit.guessed}{short_tokens(limit.tokens)}" if limit else "")
    )


def _shares(breakdown: Breakdown, shares: tuple[Share, ...], color: str, width: int) -> Iterator[Content]:
    """All bars are on one scale, on which the largest kind fills its room."""
    title_width = max((len(share.title) for share in shares), default=0) + 1
    room = max(width - FIGURES_WIDTH - 1 - max(len(share.title) + 1 for share in (*breakdown.parts, *shares)), 0)
    for share in shares:
        halves = max(round(share.tokens / breakdown.parts[0].tokens * room * 2), 1)
        drawn = Content.styled("━" * (halves // 2) + "╸" * (halves % 2) if room else "", color)
        title = Content(share.title.ljust(max(title_width, width - FIGURES_WIDTH - 1 - room)))
        yield spread(title + drawn, _figures(breakdown, share.tokens), width)
        yield from _remedy(share, width)


def _remedy(share: Share, width: int) -> list[Content]:
    return hanging(muted(" ↳"), safe(share.remedy, "$muted"), width) if share.remedy else []


def _figures(breakdown: Breakdown, tokens: int) -> Content:
    share = breakdown.share(tokens)
    percent = "<1%" if share < 0.005 else f"{share:.0%}"
    return Content.assemble(f"{'~' + short_tokens(tokens):>6}", muted(f"{percent:>5}"))


def _item(breakdown: Breakdown, key: str, item: Item, width: int) -> Content:
    stale = Content.styled(STALE_WORDS[item.stale], "$warning") if item.stale else BLANK
    return spread(
        Content.assemble((key, "bold $accent"), " ", safe(item.label)), stale + _figures(breakdown, item.tokens), width
    )
