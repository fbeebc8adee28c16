"""Lists that draw only their visible rows, so that length does not matter, and a dialog to choose from one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.cache import LRUCache
from textual.containers import Vertical
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.screen import ModalScreen
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from skribbl.tui.drawing import BLANK, fit, justify, safe, with_cursor_bar

MARGIN = 2  # rows kept visible beyond the cursor
VI_KEYS = {"k": "move(-1)", "j": "move(1)", "g": "edge(-1)", "G": "edge(1)"}

Draw = Callable[[int, int], Sequence[Content]]  # the lines of a row, given its index and the width
MAX_PICKER_ROWS = 16

Value = TypeVar("Value")


class Rows(ScrollView, can_focus=True):
    DEFAULT_CSS = "Rows { height: 1fr; overflow: hidden scroll; text-wrap: nowrap; }"
    ALLOW_SELECT = False

    def __init__(self, draw: Draw) -> None:
        super().__init__()
        self.count, self.row_height = 0, 1
        self._draw = draw
        self._strips: LRUCache[tuple[int, int, bool], list[Strip]] = LRUCache(512)

    def show(self, count: int, row_height: int = 1) -> None:
        """Draw anew, with this many rows."""
        self.count, self.row_height = count, row_height
        self.virtual_size = Size(0, count * row_height)
        self._strips.clear()
        self.refresh()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def render_line(self, y: int) -> Strip:
        width = self.scrollable_content_region.width
        index, line = divmod(self.scroll_offset.y + y, self.row_height)
        if index >= self.count or width < 1:
            return Strip.blank(width, self.rich_style)
        key = (index, width, self._is_chosen(index))
        if key not in self._strips:
            lines = [*self._lines(index, width), *[BLANK] * self.row_height][: self.row_height]
            text = Content("\n").join(line.truncate(width, ellipsis=True, pad=True) for line in lines)
            self._strips[key] = Visual.to_strips(self, text, width, self.row_height, self.visual_style)
        return self._strips[key][line]

    def _is_chosen(self, index: int) -> bool:
        return False

    def _lines(self, index: int, width: int) -> Sequence[Content]:
        return self._draw(index, width)


class RowList(Rows):
    """With a cursor. A click moves it, and a click on it opens the row."""

    BINDINGS = [
        Binding("up", "move(-1)", "Up or down", show=False),
        Binding("down", "move(1)", "Up or down", show=False),
        Binding("pageup", "page(-1)", "A page up or down", show=False),
        Binding("pagedown", "page(1)", "A page up or down", show=False),
        Binding("home", "edge(-1)", "First or last", show=False),
        Binding("end", "edge(1)", "First or last", show=False),
        *(Binding(key, action, "As in vi", show=False) for key, action in VI_KEYS.items()),
        Binding("enter", "open", "Open", show=False),
    ]

    class Moved(Message):
        """The cursor has moved."""

    @dataclass
    class Opened(Message):
        index: int

    cursor = 0

    def go_to(self, index: int) -> None:
        self.cursor = min(max(index, 0), max(self.count - 1, 0))
        self._scroll_to_cursor()
        self.refresh()
        self.post_message(self.Moved())

    def action_move(self, rows: int) -> None:
        self.go_to(self.cursor + rows)

    def action_page(self, direction: int) -> None:
        rows = direction * max(self.size.height // self.row_height - 1, 1)
        self._scroll_to_row(self.scroll_offset.y // self.row_height + rows)
        self.action_move(rows)

    def action_edge(self, direction: int) -> None:
        self.action_move(direction * self.count)

    def action_open(self) -> None:
        if self.count:
            self.post_message(self.Opened(self.cursor))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None:
            return
        index = (self.scroll_offset.y + offset.y) // self.row_height
        if index == self.cursor:
            self.action_open()
        elif index < self.count:
            self.go_to(index)

    def on_resize(self) -> None:
        self._scroll_to_cursor()

    def _scroll_to_cursor(self) -> None:
        """A step scrolls as little as it can; a jump puts the cursor in the middle."""
        top, page = self.scroll_offset.y // self.row_height, self.size.height // self.row_height
        margin = max(min(MARGIN, (page - 1) // 2), 0)
        if not top - 1 <= self.cursor <= top + page:
            self._scroll_to_row(self.cursor - page // 2)
        elif self.cursor < top + margin:
            self._scroll_to_row(self.cursor - margin)
        elif self.cursor >= top + page - margin:
            self._scroll_to_row(self.cursor + margin + 1 - page)

    def _scroll_to_row(self, row: int) -> None:
        self.scroll_to(y=row * self.row_height, animate=False, force=True, immediate=True)

    def _is_chosen(self, index: int) -> bool:
        return index == self.cursor

    def _lines(self, index: int, width: int) -> Sequence[Content]:
        lines = [fit(line, width - 2) for line in self._draw(index, width - 2)]
        if not self._is_chosen(index):
            return [line.pad_left(1) for line in lines]
        return [with_cursor_bar(line, width) for line in lines]


class Choice(NamedTuple, Generic[Value]):
    value: Value
    label: str
    detail: Content = BLANK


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
            frame.border_title, frame.styles.height = self._title, min(len(self._choices), MAX_PICKER_ROWS) + 2
            yield RowList(self._draw)

    def on_mount(self) -> None:
        rows = self.query_one(RowList)
        rows.show(len(self._choices))
        rows.go_to(self._current)

    def on_row_list_opened(self, event: RowList.Opened) -> None:
        self.dismiss(self._choices[event.index].value)

    def _draw(self, index: int, width: int) -> list[Content]:
        return [justify(safe(self._choices[index].label), self._choices[index].detail, width)]
