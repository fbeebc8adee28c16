"""A widget that draws a value as lines of text, and repaints only the lines that change."""

from itertools import zip_longest
from typing import Generic, TypeVar

from textual.content import Content
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from skribbl.tui.drawing import BLANK, fit

Shown = TypeVar("Shown")


class Panel(Widget, Generic[Shown]):
    DEFAULT_CSS = "Panel { height: auto; text-wrap: nowrap; }"
    ALLOW_SELECT = False

    def __init__(self, shown: Shown | None = None, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.shown = shown
        self._drawn: dict[tuple[int, int | None], list[Content]] = {}

    def draw(self, shown: Shown, width: int, height: int | None) -> list[Content]:
        """The lines for this much room. With no height, as many as it takes."""
        raise NotImplementedError

    def show(self, shown: Shown) -> None:
        self.shown = shown
        self.redraw()

    def redraw(self) -> None:
        before, self._drawn = self._drawn, {}
        unlimited = (self.size.width, None)
        if self._grows and (unlimited not in before or len(before[unlimited]) != len(self._lines(*unlimited))):
            self.refresh(layout=True)
        elif self.room not in before:
            self.refresh()
        else:
            for row, (old, new) in enumerate(zip_longest(before[self.room], self._lines(*self.room), fillvalue=BLANK)):
                if not new.is_same(old):
                    self.refresh(Region(0, row, self.size.width, 1))

    @property
    def room(self) -> tuple[int, int | None]:
        """The width and height to draw for: no height if the panel grows with its lines, and they all fit."""
        width, height = self.size
        return width, None if self._grows and len(self._lines(width, None)) <= height else height

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width, None))

    def render_line(self, y: int) -> Strip:
        width, height = self.room
        lines = self._lines(width, height)
        line = lines[y] if y < len(lines) else BLANK
        style = self.visual_style
        # Textual's own way makes a style for each position in a line, to allow selecting, and caches thousands.
        return Strip(line.expand_tabs().render_segments(style)).adjust_cell_length(width, style.rich_style)

    @property
    def _grows(self) -> bool:
        return self.styles.height is not None and self.styles.height.is_auto

    def _lines(self, width: int, height: int | None) -> list[Content]:
        if (width, height) not in self._drawn:
            lines = [] if self.shown is None else self.draw(self.shown, width, height)
            self._drawn[width, height] = [fit(line, width) for line in lines[:height]]
        return self._drawn[width, height]
