"""How full the context is, against the warning line and the point of compaction."""

from textual.content import Content

from skribbl.session.snapshot import ContextView, Snapshot
from skribbl.text import short_duration, short_tokens
from skribbl.tui.ink import BLANK, flow, heading, muted, safe
from skribbl.tui.panels.base import Panel
from skribbl.tui.panels.chart import ROWS_FOR_AXES, Cell, chart, fill_color, join_cells

USUAL_HEIGHT = 5


class ContextPanel(Panel[Snapshot]):
    """Figures, a bar and a caption. The chart takes whatever height is left."""

    def draw(self, shown: Snapshot, width: int, height: int | None) -> list[Content]:
        context, height = shown.context, height or USUAL_HEIGHT
        caption = flow(_facts(context), width)[: 2 if height > USUAL_HEIGHT + 1 else 1]
        lines = [heading("Context", width, _figure(context)), bar(context, width), *caption]
        if height - len(lines) > ROWS_FOR_AXES:
            lines.append(BLANK)
        return lines + (chart(context, width, height - len(lines)) if shown.progress == 1 else [])


def bar(context: ContextView, width: int) -> Content:
    tokens = context.tokens or 0
    scale = context.limit.tokens if context.limit else max(context.warn_at / 0.75, tokens)
    filled = min(max(round(tokens / scale * width), bool(tokens)), width)
    cells: list[Cell] = [("━", fill_color(tokens, context))] * filled + [("─", "$faint")] * (width - filled)
    if (mark := int(context.warn_at / scale * width)) < width:
        cells[mark] = ("╋" if mark < filled else "╂", "$foreground")
    return join_cells(cells)


def _figure(context: ContextView) -> Content:
    if context.tokens is None:
        return muted("pending" if context.measured else "unknown")
    fill = Content.styled("~" * context.estimated + short_tokens(context.tokens), "bold")
    if not (limit := context.limit):
        return fill
    share = Content.styled(f"{context.tokens / limit.tokens:.0%}", f"bold {fill_color(context.tokens, context)}")
    return Content.assemble(fill, muted(f" of {'~' * limit.guessed}{short_tokens(limit.tokens)}  "), share)


def _facts(context: ContextView) -> list[Content]:
    left = context.seconds_left
    return [
        BLANK if left is None else Content.assemble(f"~{short_duration(left)}", muted(" to compaction")),
        muted(f"warn at {short_tokens(context.warn_at)}"),
        safe(f"limit: {context.limit.origin if context.limit else 'unknown'}", "$muted"),
    ]
