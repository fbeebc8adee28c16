"""How full the context is, against the warning line and the point of compaction: as a bar, and as a chart over time."""

from collections.abc import Sequence
from typing import NamedTuple

from textual.content import Content

from skribbl.session.snapshot import ContextView, Snapshot
from skribbl.session.take_snapshot import WARNING_SHARE
from skribbl.state.context import Point
from skribbl.text import money, short_duration, short_tokens
from skribbl.tui.drawing import BLANK, DOT, Cell, heading, join_cells, justify, muted, safe
from skribbl.tui.panels.base import Panel

USUAL_HEIGHT = 5
ROOM_FOR_ORIGIN = 24
BLOCKS = " ▁▂▃▄▅▆▇█"
COMPACTION = "↓"
SHADE = "55%"  # the bar above the chart is the brighter
HEADROOM = 1.15
SHORTEST_SPAN = 300  # seconds: a short session grows from the left
ROWS_FOR_AXES = 6
GUTTER = 5


class ContextPanel(Panel[Snapshot]):
    """Figures, a bar and a caption. The chart takes whatever height is left."""

    def draw(self, shown: Snapshot, width: int, height: int | None) -> list[Content]:
        context, height = shown.context, height or USUAL_HEIGHT
        if shown.fill_is_pending:
            return [heading("Context", width, muted("pending")), muted("Known with the first reply")]
        lines = [heading("Context", width, _figure(context, width)), bar(context, width)]
        if context.is_past_line:
            lines.append(_past_line(context, width))
        lines.append(_caption(context, width))
        if height - len(lines) > ROWS_FOR_AXES:
            lines.append(BLANK)
        return lines + (chart(context, width, height - len(lines)) if shown.progress == 1 else [])


def bar(context: ContextView, width: int) -> Content:
    """From empty to the point of compaction, with the warning line marked and named."""
    tokens, color = context.tokens or 0, fill_color(context.tokens or 0, context)
    scale = context.limit.tokens if context.limit else max(context.warn_at / WARNING_SHARE, tokens)
    filled = min(_scaled(tokens, scale, width), width)
    cells: list[Cell] = [("█", color)] * filled + [("░", "$faint on $surface")] * (width - filled)
    mark, name = int(context.warn_at / scale * width), short_tokens(context.warn_at)
    label = f"│{name}" if mark + len(name) < width else "│"
    if len(name) <= mark and mark + 1 < filled < mark + len(label):  # the fill would end inside the number
        mark, label = mark - len(name), f"{name}│"
    for index, char in zip(range(mark, width), label, strict=False):
        cells[index] = (char, f"reverse {color}" if index < filled else "$muted on $surface")
    return join_cells(cells)


def _figure(context: ContextView, width: int) -> Content:
    if context.tokens is None:
        return muted("pending" if context.measured else "unknown")
    fill = Content.styled(context.fill_text, "bold")
    if not context.limit:
        return fill
    color = fill_color(context.tokens, context)
    share = Content.styled(f"{context.tokens / context.limit.tokens:.0%}", f"bold {color}")
    whole = Content.assemble(fill, muted(f" of {context.limit_text}  "), share)
    return whole if whole.cell_length <= width else Content.assemble(fill, " ", share)


def _past_line(context: ContextView, width: int) -> Content:
    """As much as fits of what a reset would save."""
    words, saving = Content.styled("Past your line", "$warning"), context.saving
    if not saving:
        return words
    tokens = f"~{short_tokens(saving.tokens)}"
    price = f" ({money(saving.dollars)})" if saving.dollars else ""
    whole = Content.assemble(words, DOT, muted(f"a reset saves {tokens}{price} per reply"))
    return whole if whole.cell_length <= width else Content.assemble(words, DOT, muted(f"reset saves {tokens}"))


def _caption(context: ContextView, width: int) -> Content:
    origin = context.limit.origin if context.limit else "unknown"
    if context.seconds_left is None:
        return safe(f"limit: {origin}", "$muted")
    pace = Content.assemble(f"~{short_duration(context.seconds_left)}", muted(" to compaction"))
    room = width - pace.cell_length - DOT.cell_length
    return Content.assemble(pace, DOT, safe(origin, "$muted")) if room >= min(len(origin), ROOM_FOR_ORIGIN) else pace


class Sample(NamedTuple):
    tokens: int
    compacted: bool


def fill_color(tokens: float, context: ContextView) -> str:
    if context.alarm_at and tokens > context.alarm_at:
        return "$alarm"
    return "$warning" if tokens >= context.warn_at else "$accent"


def chart(context: ContextView, width: int, height: int) -> list[Content]:
    if not context.history or height < 1 or width < GUTTER * 2:
        return []
    peak = max(point.tokens for point in context.history)
    top = max(peak, context.warn_at) * HEADROOM
    top = max(min(top, context.limit.tokens), peak) if context.limit else top
    if height < ROWS_FOR_AXES:
        return _plot(context, _samples(context.history, width), top, height)
    width, height = width - GUTTER, height - 1
    labels = {_row_of(peak, top, height): peak, _row_of(context.warn_at, top, height): context.warn_at}
    rows = zip(reversed(range(height)), _plot(context, _samples(context.history, width), top, height), strict=True)
    key = f"┄ your warning line   {COMPACTION} compaction" if width > 56 else ""
    span = muted(f"{short_duration(context.history[-1].active - context.history[0].active)} of work")
    return [
        *(line + muted(f"{short_tokens(labels[row]):>{GUTTER}}" if row in labels else "") for row, line in rows),
        justify(muted(key), span, width),
    ]


def _samples(history: Sequence[Point], width: int) -> list[Sample]:
    """The fill at the end of each slice of time. Slices that are still to come are empty."""
    times = [point.active - history[0].active for point in history]
    span = max(times[-1], SHORTEST_SPAN)
    if not times[-1]:  # the transcript has no clock
        times, span = list(range(len(history))), max(len(history), width)
    samples: list[Sample] = []
    for time, point in zip(times, history, strict=True):
        index = min(int(time / span * width), width - 1)
        samples += [Sample(samples[-1].tokens if samples else 0, False)] * (index + 1 - len(samples))
        samples[index] = Sample(point.tokens, point.compacted or samples[index].compacted)
    return samples + [Sample(0, False)] * (width - len(samples))


def block(value: float, top: float, height: int, row: int) -> str:
    """One cell of a vertical bar that would be `height` rows high at `top`. Row 0 is the lowest."""
    eighths = _scaled(value, top, height * 8) - row * 8
    return BLOCKS[min(max(eighths, 0), 8)]


def _scaled(value: float, top: float, size: int) -> int:
    """At least 1 for any value above 0, so that it shows."""
    return max(round(value / top * size), 1) if value > 0 else 0


def _row_of(tokens: float, top: float, height: int) -> int:
    return int(tokens / top * height - 0.001)


def _plot(context: ContextView, samples: list[Sample], top: float, height: int) -> list[Content]:
    """The part of a column that lies past a threshold takes that threshold's colour."""
    warning_row = _row_of(context.warn_at, top, height) if height > 2 else None

    def cell(sample: Sample, row: int) -> Cell:
        char = block(sample.tokens, top, height, row)
        if sample.compacted and row == height - 1:
            return COMPACTION, "$person"
        if char != " ":
            return char, f"{fill_color(min(sample.tokens, (row + 1) * top / height), context)} {SHADE}"
        if sample.compacted:
            return "┊", "$person"
        return ("┄", f"$warning {SHADE}") if row == warning_row else (" ", "")

    return [join_cells([cell(sample, row) for sample in samples]) for row in reversed(range(height))]
