"""Virtual lists: only the rows in sight are ever drawn, so their number does not matter."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textual import events
from textual.binding import Binding
from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from skribbl.tui.ink import BLANK, fit

MARGIN = 2  # rows kept in sight beyond the cursor
VI_KEYS = {"k": "move(-1)", "j": "move(1)", "g": "edge(-1)", "G": "edge(1)"}

Draw = Callable[[int, int], Sequence[Content]]  # the lines of a row, given its index and the width


class Rows(ScrollView, can_focus=True):
    DEFAULT_CSS = "Rows { height: 1fr; overflow: hidden scroll; text-wrap: nowrap; }"
    ALLOW_SELECT = False

    def __init__(self, draw: Draw, *, id: str | None = None) -> None:
        super().__init__(id=id)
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

    @dataclass
    class Moved(Message):
        index: int

    @dataclass
    class Opened(Message):
        index: int

    cursor = 0

    def go_to(self, index: int) -> None:
        self.cursor = min(max(index, 0), max(self.count - 1, 0))
        self._reveal()
        self.refresh()
        self.post_message(self.Moved(self.cursor))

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
        if offset is None or (index := (self.scroll_offset.y + offset.y) // self.row_height) >= self.count:
            return
        if index == self.cursor:
            self.action_open()
        else:
            self.go_to(index)

    def on_resize(self) -> None:
        self._reveal()

    def _reveal(self) -> None:
        """A step scrolls as little as it can; a jump puts the cursor in the middle."""
        top, page = self.scroll_offset.y // self.row_height, self.size.height // self.row_height
        margin = max(min(MARGIN, (page - 1) // 2), 0)
        if not top - 1 <= self.cursor <= top + page:
            self._scroll_to_row(self.cursor - page // 2)
        elif not top + margin <= self.cursor < top + page - margin:
            self._scroll_to_row(self.cursor - margin if self.cursor < top + margin else self.cursor + margin + 1 - page)

    def _scroll_to_row(self, row: int) -> None:
        self.scroll_to(y=row * self.row_height, animate=False, force=True, immediate=True)

    def _is_chosen(self, index: int) -> bool:
        return index == self.cursor

    def _lines(self, index: int, width: int) -> Sequence[Content]:
        lines = [fit(line, width - 2) for line in self._draw(index, width - 2)]
        if not self._is_chosen(index):
            return [line.pad_left(1) for line in lines]
        barred = (Content.assemble(("▌", "$accent"), line) for line in lines)
        return [line.truncate(width, pad=True).stylize_before("on $selection") for line in barred]
