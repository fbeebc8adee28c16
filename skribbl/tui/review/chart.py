"""A track over working time: fill, spend, what happened when, and where the cursor is."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import NamedTuple

from textual import events
from textual.content import Content
from textual.message import Message

from skribbl.history.timeline.timeline import Timeline
from skribbl.history.timeline.track import ChartColumn, Mark, Track
from skribbl.session.snapshot import ContextView
from skribbl.state.prices import NANO
from skribbl.text import money, short_tokens
from skribbl.tui.drawing import SEVERITY_STYLES, Cell, join_cells, muted
from skribbl.tui.panels.base import Panel
from skribbl.tui.panels.context import BLOCKS, COMPACTION, block, fill_color

GUTTER = 8
TICK_EVERY = 14  # columns
EMPTY: Cell = (" ", "")
MARK_STYLES: dict[Mark, Cell] = {"prompt": ("◆", "$person"), "pass": ("✓", "$good"), "fail": ("✗", "$alarm")}
MARK_STYLES.update(SEVERITY_STYLES.items())

# Rows of marks, by the least height that has room for them. A column shows the first of a lane's marks that it has.
Lane = tuple[str, tuple[Mark, ...]]
LANES: dict[int, tuple[Lane, ...]] = {
    8: (("you", ("prompt",)), ("checks", ("fail", "pass")), ("flags", ("alarm", "warning", "note"))),
    6: (("you", ("prompt",)), ("checks", ("alarm", "warning", "fail", "pass"))),
    0: (("", ("alarm", "warning", "fail", "prompt", "pass")),),
}

Row = tuple[str, list[Cell]]  # a label for the gutter, and a cell for each column


class ChartData(NamedTuple):
    timeline: Timeline
    track: Track
    length: int  # of the track, which grows while it is read
    context: ContextView | None  # for the warning line; not known until all is read


class TimelineChart(Panel[ChartData]):
    @dataclass
    class Picked(Message):
        index: int

    _cursor = 0
    _columns: Sequence[ChartColumn] = ()
    _rows: tuple[tuple[int, int], list[Row]] | None = None  # kept while only the cursor moves

    def show(self, shown: ChartData) -> None:
        self._rows = None
        super().show(shown)

    def point_at(self, index: int) -> None:
        before, self._cursor = self._column_of(self._cursor), index
        if self._column_of(index) != before:
            self.redraw()

    def step_in_next_column(self, direction: int) -> int:
        """The first step of the next column that has any."""
        here = self._column_of(self._cursor)
        ahead = self._columns[here + 1 :] if direction > 0 else self._columns[:here][::-1]
        return next((column.first for column in ahead if column.end > column.first), self._cursor + direction)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and 0 <= offset.x - GUTTER < len(self._columns):
            self.post_message(self.Picked(self._columns[offset.x - GUTTER].first))

    def draw(self, shown: ChartData, width: int, height: int | None) -> list[Content]:
        room = (width - GUTTER, height or 0)
        if not self._rows or self._rows[0] != room:
            self._columns = shown.track.columns(room[0], partial(shown.timeline.cost_at, shown.track))
            self._rows = room, _rows(shown, self._columns, room[1]) if self._columns else []
        here = self._column_of(self._cursor)
        return [
            muted(f"{label:>{GUTTER - 1}} ")
            + join_cells([*cells[:here], _with_cursor(cells[here]), *cells[here + 1 :]])
            for label, cells in self._rows[1]
        ]

    def _column_of(self, index: int) -> int:
        return min(bisect_right(self._columns, index, key=lambda column: column.end), max(len(self._columns) - 1, 0))


def _rows(shown: ChartData, columns: Sequence[ChartColumn], height: int) -> list[Row]:
    lanes = next(lanes for least, lanes in LANES.items() if height >= least)
    below = _spend(columns, height // 6) + [_lane(columns, *lane) for lane in lanes]
    if height > 4:
        below.append(_axis(columns))
    return _fill(columns, shown.context, max(height - len(below), 1)) + below


def _fill(columns: Sequence[ChartColumn], context: ContextView | None, height: int) -> list[Row]:
    peak = max(column.fill for column in columns)
    warning_row = int(context.warn_at / peak * height) if context and context.warn_at < peak and height > 1 else None

    def cell(column: ChartColumn, row: int) -> Cell:
        if "compaction" in column.marks:
            return COMPACTION if row == height - 1 else "┊", "bold $person"
        char = block(column.fill, peak, height, row)
        if char != " ":
            reach = min(column.fill, (row + 1) * peak / height)
            return char, f"{fill_color(reach, context) if context else '$accent'} 55%"
        return ("┄", "$warning 60%") if row == warning_row else EMPTY

    prefix = "~" if context and not context.measured else ""
    labels = {0: "fill", height - 1: prefix + short_tokens(peak)}
    return [(labels.get(row, ""), [cell(column, row) for column in columns]) for row in reversed(range(height))]


def _spend(columns: Sequence[ChartColumn], height: int) -> list[Row]:
    total = max(column.cost for column in columns)
    figure = money(total / NANO)
    labels = {0: "spend", height - 1: figure if len(figure) < GUTTER else figure.partition(".")[0]}
    return [
        (labels.get(row, ""), [(block(column.cost, total, height, row), "$muted 45%") for column in columns])
        for row in reversed(range(height if total else 0))
    ]


def _lane(columns: Sequence[ChartColumn], label: str, marks: Sequence[Mark]) -> Row:
    return label, [next((MARK_STYLES[mark] for mark in marks if mark in column.marks), EMPTY) for column in columns]


def _axis(columns: Sequence[ChartColumn]) -> Row:
    """Breaks are left out of working time, so the times of day are not evenly spaced."""
    cells: list[Cell] = [("─", "$faint")] * len(columns)
    day = None
    for start in range(0, len(columns) - len("┴ Mon 00:00"), TICK_EVERY):
        time = columns[start].time
        if time:
            moment = datetime.fromtimestamp(time)
            label = f" {moment:%H:%M} " if moment.date() == day else f" {moment:%a %H:%M} "
            day = moment.date()
            cells[start : start + len(label) + 1] = [("┴", "$faint"), *((char, "$muted") for char in label)]
    return "", cells


def _with_cursor(cell: Cell) -> Cell:
    char, style = cell
    if char in " ┄─┴":
        return "│", "$foreground"
    return char, "$foreground" if char in BLOCKS else f"{style} reverse"
