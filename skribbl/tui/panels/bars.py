"""The lines at the top and bottom of a screen: its title, notices, search box and keys."""

from collections.abc import Sequence
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.style import Style
from textual.widgets import Input, Label

from skribbl.tui.drawing import BLANK, flow, hanging, justify, muted, safe
from skribbl.tui.panels.base import Panel

KEY_NAMES = {"?": "question_mark", "esc": "escape", "/": "slash"}
GAP = Content("  ")

Keys = Sequence[tuple[str, str]]  # each a key and what it does


class Title(NamedTuple):
    left: Content
    right: Content = BLANK


class TitleBar(Panel[Title]):
    DEFAULT_CSS = "TitleBar { height: 1; padding: 0 1; }"

    def draw(self, shown: Title, width: int, height: int | None) -> list[Content]:
        return [justify(shown.left, shown.right, width)]


class SearchBox(HorizontalGroup):
    """Hidden until it is opened."""

    DEFAULT_CSS = """
    SearchBox { display: none; padding: 0 1; background: $surface; }
    SearchBox Label { width: 2; color: $accent; text-style: bold; }
    SearchBox Input, SearchBox Input:focus { width: 1fr; background: $surface; background-tint: transparent; }
    """

    def __init__(self, placeholder: str) -> None:
        super().__init__()
        self.input = Input(placeholder=placeholder, compact=True)
        self.input.cursor_blink = False

    def compose(self) -> ComposeResult:
        yield Label("/")
        yield self.input

    def open(self) -> None:
        self.display = True
        self.input.focus()


class Notice(NamedTuple):
    mark: str
    text: str
    style: str


class NoticesPanel(Panel[Sequence[Notice]]):
    def draw(self, shown: Sequence[Notice], width: int, height: int | None) -> list[Content]:
        most = None if height is None else max(height // max(len(shown), 1), 1)
        return [
            line
            for mark, text, style in shown
            for line in hanging(Content.styled(mark, f"bold {style}"), safe(text, style), width, most)
        ]


class KeyBar(Panel[Keys]):
    """Keys that can be clicked. If they do not fit, keys are dropped from the end, except the last."""

    def draw(self, shown: Keys, width: int, height: int | None) -> list[Content]:
        hints = [_key_hint(key, label) for key, label in shown]
        while height and len(hints) > 1 and len(flow(hints, width, GAP)) > height:
            del hints[-2]
        return flow(hints, width, GAP)

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)


def _key_hint(key: str, label: str) -> Content:
    press = Style.from_meta({"key": KEY_NAMES.get(key, key)})
    return Content.assemble((key, "bold $accent"), " ", muted(label)).stylize(press)
