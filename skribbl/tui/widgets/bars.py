"""The lines at the top and the bottom of a screen: its title, and a box to search from."""

from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.widgets import Input, Label

from skribbl.tui.ink import BLANK, spread
from skribbl.tui.panels.base import Panel


class Title(NamedTuple):
    left: Content
    right: Content = BLANK


class TitleBar(Panel[Title]):
    DEFAULT_CSS = "TitleBar { height: 1; padding: 0 1; }"

    def draw(self, shown: Title, width: int, height: int | None) -> list[Content]:
        return [spread(shown.left, shown.right, width)]


class SearchBox(HorizontalGroup):
    """Hidden until it is asked for."""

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

    def ask(self) -> None:
        self.display = True
        self.input.focus()
