"""A note's text, with a cursor on one of its items."""

from collections.abc import Iterator, Sequence

from textual import events
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.geometry import Region

from skribbl.handoff.items import Item
from skribbl.redact import redact
from skribbl.text import clean
from skribbl.tui.drawing import BLANK, hanging, muted, safe, with_cursor_bar, wrap
from skribbl.tui.panels.base import Panel

PAGE_ITEMS = 5

Line = str | Item


class NotePanel(Panel[Sequence[Line]], can_focus=True):
    """Of the note's Markdown only headings, bullets and code are drawn, so nothing can be a link."""

    BINDINGS = [
        Binding("up,k", "move(-1)", "Choose a line", show=False),
        Binding("down,j", "move(1)", "Choose a line", show=False),
        Binding("pageup", f"move(-{PAGE_ITEMS})", show=False),
        Binding("pagedown", f"move({PAGE_ITEMS})", show=False),
        Binding("home", "edge(-1)", show=False),
        Binding("end", "edge(1)", show=False),
    ]

    _cursor = 0

    @property
    def items(self) -> list[Item]:
        return [line for line in self.shown or () if isinstance(line, Item)]

    @property
    def selected(self) -> Item | None:
        return self.items[self._cursor] if self.items else None

    def show_note(self, text: str, items: Sequence[Item]) -> None:
        """The cursor goes to a line that the user has just written, and otherwise keeps its place."""
        before = self.items
        by_line = {redact(clean(f"- {item.shown}")): item for item in items}
        lines = (line for line in redact(clean(text)).splitlines() if not line.startswith("<!--"))
        self.shown = [by_line.get(line, line) for line in lines]
        new = (index for index, item in enumerate(self.items) if before and item.by_user and item not in before)
        self._go_to(next(new, self._cursor))

    def draw(self, shown: Sequence[Line], width: int, height: int | None) -> list[Content]:
        return [row for _, row in self._rows(width)]

    def action_move(self, items: int) -> None:
        self._go_to(self._cursor + items)

    def action_edge(self, direction: int) -> None:
        self.action_move(direction * len(self.items))

    def on_click(self, event: events.Click) -> None:
        lines = [line for line, _ in self._rows(self.size.width)]
        if event.y < len(lines) and isinstance(clicked := lines[event.y], Item):
            self._go_to(self.items.index(clicked))

    def scroll_to_cursor(self) -> None:
        """With the row above, which may be its heading. The first item brings the title, and the last the footer."""
        if not self.items:
            return
        lines = [line for line, _ in self._rows(self.size.width)]
        top, height = lines.index(self.items[self._cursor]), lines.count(self.items[self._cursor])
        page = self.query_ancestor(VerticalScroll)
        if self._cursor == 0:
            page.scroll_home(animate=False, immediate=True)
        elif self._cursor == len(self.items) - 1:
            page.scroll_end(animate=False, immediate=True)
        page.scroll_to_region(Region(0, top - 1, 1, height + 1), animate=False, immediate=True)

    def _go_to(self, index: int) -> None:
        self._cursor = max(min(index, len(self.items) - 1), 0)
        self.redraw()
        self.call_after_refresh(self.scroll_to_cursor)

    def _rows(self, width: int) -> Iterator[tuple[Line, Content]]:
        """Each row on the screen, with the line that it is part of."""
        selected = self.selected
        for line in self.shown or ():
            for row in _draw_line(line, width - 2):
                if line == selected:
                    yield line, with_cursor_bar(row, width)
                else:
                    yield line, row.pad_left(1)


def _draw_line(line: Line, width: int) -> list[Content]:
    if isinstance(line, Item):
        bullet = Content.styled("◆", "$person") if line.by_user else muted("•")
        return hanging(bullet, _with_code(line.text) + muted(clean(line.shown.removeprefix(line.text))), width)
    if line.startswith("#"):
        return wrap(safe(line.lstrip("# "), "bold $accent"), width)
    if line.startswith("- "):
        return hanging(muted("•"), _with_code(line[2:]), width)
    return wrap(_with_code(line).stylize_before("$muted"), width) if line else [BLANK]


def _with_code(line: str) -> Content:
    """Colour the text between backticks, and drop the backticks."""
    parts = safe(line).plain.split("`")
    if len(parts) % 2 == 0:
        return safe(line)
    return Content.assemble(*((part, "$person" if index % 2 else "") for index, part in enumerate(parts)))
