"""How full the context is, against the warning line and the point of compaction."""

from textual.content import Content

from skribbl.session.snapshot import ContextView, Snapshot
from skribbl.session.take_snapshot import WARNING_SHARE
from skribbl.text import short_duration, short_tokens
from skribbl.tui.ink import BLANK, DOT, Cell, heading, join_cells, muted, safe
from skribbl.tui.panels.base import Panel
from skribbl.tui.panels.chart import ROWS_FOR_AXES, chart, fill_color

USUAL_HEIGHT = 5
ROOM_FOR_ORIGIN = 24


class ContextPanel(Panel[Snapshot]):
    """Figures, a bar and a caption. The chart takes whatever height is left."""

    def draw(self, shown: Snapshot, width: int, height: int | None) -> list[Content]:
        context, height = shown.context, height or USUAL_HEIGHT
        if shown.spend.usage and not (shown.spend.replies or context.measured):
            # Most of a fresh context is the system prompt, which no transcript holds.
            return [heading("Context", width, muted("pending")), muted("Known with the first reply")]
        lines = [heading("Context", width, _figure(context, width)), bar(context, width), _caption(context, width)]
        if height - len(lines) > ROWS_FOR_AXES:
            lines.append(BLANK)
        return lines + (chart(context, width, height - len(lines)) if shown.progress == 1 else [])


def bar(context: ContextView, width: int) -> Content:
    """From empty to the point of compaction, with the warning line marked and named."""
    tokens, color = context.tokens or 0, fill_color(context.tokens or 0, context)
    scale = context.limit.tokens if context.limit else max(context.warn_at / WARNING_SHARE, tokens)
    filled = min(max(round(tokens / scale * width), bool(tokens)), width)
    cells: list[Cell] = [("█", color)] * filled + [("░", "$faint on $surface")] * (width - filled)
    mark, name = int(context.warn_at / scale * width), short_tokens(context.warn_at)
    label = "│" + name * (mark + len(name) < width)
    for index, char in zip(range(mark, width), label, strict=False):
        cells[index] = (char, f"reverse {color}" if index < filled else "$muted on $surface")
    return join_cells(cells)


def _figure(context: ContextView, width: int) -> Content:
    if context.tokens is None:
        return muted("pending" if context.measured else "unknown")
    fill = Content.styled(context.fill_text, "bold")
    if not (limit := context.limit):
        return fill
    share = Content.styled(f"{context.tokens / limit.tokens:.0%}", f"bold {fill_color(context.tokens, context)}")
    whole = Content.assemble(fill, muted(f" of {context.limit_text}  "), share)
    return whole if whole.cell_length <= width else Content.assemble(fill, " ", share)


def _caption(context: ContextView, width: int) -> Content:
    origin = context.limit.origin if context.limit else "unknown"
    if context.seconds_left is None:
        return safe(f"limit: {origin}", "$muted")
    pace = Content.assemble(f"~{short_duration(context.seconds_left)}", muted(" to compaction"))
    room = width - pace.cell_length - DOT.cell_length
    return Content.assemble(pace, DOT, safe(origin, "$muted")) if room >= min(len(origin), ROOM_FOR_ORIGIN) else pace
