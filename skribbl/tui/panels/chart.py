"""Context over working time, drawn from block characters on a fixed scale."""

from collections.abc import Sequence
from typing import NamedTuple

from textual.content import Content

from skribbl.session.snapshot import ContextView
from skribbl.session.verdict import HAND_OFF_SHARE
from skribbl.state.context import Point
from skribbl.text import short_duration, short_tokens
from skribbl.tui.ink import join_cells, muted, spread

BLOCKS = " ▁▂▃▄▅▆▇█"
COMPACTION = "↓"
SHADE = "55%"  # the bar above the chart is the brighter
HEADROOM = 1.15
SHORTEST_SPAN = 300  # seconds: a young session grows from the left
ROWS_FOR_AXES = 6
GUTTER = 5


class Column(NamedTuple):
    tokens: int
    compacted: bool


def fill_color(tokens: float, context: ContextView) -> str:
    if context.limit and tokens > HAND_OFF_SHARE * context.limit.tokens:
        return "$alarm"
    return "$warning" if tokens >= context.warn_at else "$accent"


def chart(context: ContextView, width: int, height: int) -> list[Content]:
    if not context.history or height < 1 or width < GUTTER * 2:
        return []
    peak = max(point.tokens for point in context.history)
    top = max(peak, context.warn_at) * HEADROOM
    top = max(min(top, context.limit.tokens), peak) if context.limit else top
    if height < ROWS_FOR_AXES:
        return _plot(context, columns(context.history, width), top, height)
    width, height = width - GUTTER, height - 1
    labels = {_row_of(peak, top, height): peak, _row_of(context.warn_at, top, height): context.warn_at}
    rows = zip(reversed(range(height)), _plot(context, columns(context.history, width), top, height), strict=True)
    key = f"┄ your warning line   {COMPACTION} compaction" if width > 56 else ""
    span = muted(f"{short_duration(context.history[-1].active - context.history[0].active)} of work")
    return [
        *(line + muted(f"{short_tokens(labels[row]):>{GUTTER}}" if row in labels else "") for row, line in rows),
        spread(muted(key), span, width),
    ]


def columns(history: Sequence[Point], width: int) -> list[Column]:
    """The fill at the end of each slice of time. Slices that are still to come are empty."""
    times = [point.active - history[0].active for point in history]
    span = max(times[-1], SHORTEST_SPAN)
    if not times[-1]:  # the transcript has no clock
        times, span = list(range(len(history))), max(len(history), width)
    found: list[Column] = []
    for time, point in zip(times, history, strict=True):
        index = min(int(time / span * width), width - 1)
        found += [Column(found[-1].tokens if found else 0, False)] * (index + 1 - len(found))
        found[index] = Column(point.tokens, point.compacted or found[index].compacted)
    return found + [Column(0, False)] * (width - len(found))


def _row_of(tokens: float, top: float, height: int) -> int:
    return int(tokens / top * height - 0.001)


def _plot(context: ContextView, found: list[Column], top: float, height: int) -> list[Content]:
    """The part of a column that lies past a threshold takes that threshold's colour."""
    warning_row = _row_of(context.warn_at, top, height) if height > 2 else None
    heights = [max(round(column.tokens / top * height * 8), bool(column.tokens)) for column in found]
    colors = [f"{fill_color(column.tokens, context)} {SHADE}" for column in found]
    lines = []
    for row in reversed(range(height)):
        floor, ceiling = row * 8, (row + 1) * top / height
        full = f"{fill_color(ceiling, context)} {SHADE}"
        empty = ("┄", f"$warning {SHADE}") if row == warning_row else (" ", "")
        cells = [
            (BLOCKS[min(eighths - floor, 8)], full if column.tokens > ceiling else color) if eighths > floor else empty
            for column, eighths, color in zip(found, heights, colors, strict=True)
        ]
        for index in (index for index, column in enumerate(found) if column.compacted):
            if row == height - 1 or heights[index] <= floor:
                cells[index] = (COMPACTION if row == height - 1 else "┊", "$person")
        lines.append(join_cells(cells))
    return lines
