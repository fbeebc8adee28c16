"""A widget that draws a value as lines of text, and repaints only when they change."""

from typing import Generic, TypeVar

from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from skribbl.tui.ink import fit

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
        after = {room: self._lines(*room) for room in before if room[0] == self.size.width}
        if not after or any(len(lines) != len(before[room]) for room, lines in after.items() if room[1] is None):
            self.refresh(layout=True)
        elif not all(_same(lines, before[room]) for room, lines in after.items()):
            self.refresh()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width, None))

    @property
    def room(self) -> tuple[int, int | None]:
        """The width and height to draw for: no height if the panel grows with its lines, and they all fit."""
        width, height = self.size
        grows = self.styles.height is not None and self.styles.height.is_auto
        return width, None if grows and len(self._lines(width, None)) <= height else height

    def render(self) -> Content:
        return Content("\n").join(self._lines(*self.room))

    def _lines(self, width: int, height: int | None) -> list[Content]:
        if (width, height) not in self._drawn:
            lines = [] if self.shown is None else self.draw(self.shown, width, height)
            self._drawn[width, height] = [fit(line, width) for line in lines[:height]]
        return self._drawn[width, height]


def _same(these: list[Content], those: list[Content]) -> bool:
    return len(these) == len(those) and all(map(Content.is_same, these, those))
