"""Short messages, each beside a mark."""

from collections.abc import Sequence
from typing import NamedTuple

from textual.content import Content

from skribbl.tui.ink import hanging, safe
from skribbl.tui.panels.base import Panel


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
