"""One step in full: a message, a call's output or its diff."""

from collections.abc import Iterator

from rich.cells import cell_len, chop_cells
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen

from skribbl.history.timeline.track import TimelineStep
from skribbl.session.story.details import Detail, DetailLine, Role
from skribbl.text import count
from skribbl.tui.background import copy, in_thread
from skribbl.tui.drawing import dotted, muted, safe, time_of_day
from skribbl.tui.lists import Rows
from skribbl.tui.panels.bars import KeyBar, Title, TitleBar

STYLES: dict[Role, str] = {
    "heading": "bold $accent",
    "text": "",
    "output": "",
    "command": "bold",
    "added": "$good",
    "removed": "$alarm",
    "aside": "$muted",
}


class DetailScreen(Screen[None]):
    DEFAULT_CSS = """
    DetailScreen TitleBar { background: $surface; }
    DetailScreen Rows { margin: 1 0 0 1; }
    """
    BINDINGS = [
        Binding("k", "scroll(-1)", "Scroll", show=False),
        Binding("j", "scroll(1)", "Scroll", show=False),
        Binding("y", "copy", "Copy all of it"),
        Binding("escape,q,enter", "dismiss", "Back"),
    ]

    def __init__(self, step: TimelineStep, detail: Detail) -> None:
        super().__init__()
        self._step, self._detail = step, detail
        self._wrapped: Detail = []
        self._rows = Rows(self._draw)

    def compose(self) -> ComposeResult:
        activity = self._step.activity
        kind = self._step.finding.severity if self._step.finding else activity.verb
        if self._step.receipt:
            kind = "receipt"
        facts = (safe(kind, "bold"), safe(activity.result), muted(time_of_day(activity.time)))
        yield TitleBar(Title(dotted(*facts), muted(f"line {activity.line:,}")))
        yield self._rows
        yield KeyBar([("↑↓", "scroll"), ("y", "copy"), ("esc", "back")])

    def on_resize(self) -> None:
        self._wrap(max(self.size.width - 3, 2))

    def action_scroll(self, lines: int) -> None:
        self._rows.scroll_relative(y=lines, animate=False)

    def action_copy(self) -> None:
        copy(self.app, "\n".join(line.text for line in self._detail))
        self.notify(count(len(self._detail), "line"), title="Copied")

    @work(exclusive=True)
    async def _wrap(self, width: int) -> None:
        self._wrapped = await in_thread(lambda _: [part for line in self._detail for part in _wrap_line(line, width)])
        self._rows.show(len(self._wrapped))

    def _draw(self, index: int, width: int) -> list[Content]:
        role, text = self._wrapped[index]
        return [Content.styled(text, STYLES[role])]


def _wrap_line(line: DetailLine, width: int) -> Iterator[DetailLine]:
    """Break between words where possible, and indent code and output. Linear, since a line may be megabytes long."""
    text, start, indent = line.text.expandtabs(4), 0, ""
    hang = 0 if line.role == "text" else min(len(text) - len(text.lstrip(" +-")) + 2, width // 3)
    while cell_len(text[start : start + width + 1]) > width - len(indent):
        room = width - len(indent)
        head = chop_cells(text[start : start + width + 1], room)[0]
        head = head[: head.rfind(" ") + 1] if head.rfind(" ") > room // 2 else head
        yield DetailLine(line.role, indent + head)
        start, indent = start + max(len(head), 1), " " * hang
    yield DetailLine(line.role, indent + text[start:])
