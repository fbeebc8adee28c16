"""Choosing one thing from a list."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen

from skribbl.tui.ink import BLANK, safe, spread
from skribbl.tui.widgets.rows import RowList

MOST_ROWS = 16

Value = TypeVar("Value")


class Choice(NamedTuple, Generic[Value]):
    value: Value
    label: str
    aside: Content = BLANK


class PickerScreen(ModalScreen[Value]):
    """Dismissed with the chosen value, or with None."""

    DEFAULT_CSS = """
    PickerScreen { align: center middle; background: $background 70%; }
    PickerScreen > Vertical {
        width: 64; max-width: 100%; max-height: 100%;
        border: round $muted; border-title-color: $foreground; border-title-style: bold; background: $background;
    }
    """
    BINDINGS = [Binding("escape,q", "dismiss", "Close")]

    def __init__(self, title: str, choices: Sequence[Choice[Value]], current: Value | None = None) -> None:
        super().__init__()
        self._title, self._choices = title, choices
        self._current = next((index for index, choice in enumerate(choices) if choice.value == current), 0)

    def compose(self) -> ComposeResult:
        with Vertical() as frame:
            frame.border_title, frame.styles.height = self._title, min(len(self._choices), MOST_ROWS) + 2
            yield RowList(self._draw)

    def on_mount(self) -> None:
        rows = self.query_one(RowList)
        rows.show(len(self._choices))
        rows.go_to(self._current)

    def on_row_list_opened(self, event: RowList.Opened) -> None:
        self.dismiss(self._choices[event.index].value)

    def _draw(self, index: int, width: int) -> list[Content]:
        return [spread(safe(self._choices[index].label), self._choices[index].aside, width)]
