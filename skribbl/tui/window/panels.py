"""Panels that draw a breakdown of the window."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from textual.content import Content

from skribbl.history.window.breakdown import KINDS, STALE_TITLES, Breakdown, Share, WindowItem
from skribbl.text import short_tokens
from skribbl.tui.drawing import BLANK, Cell, flow, hanging, heading, join_cells, justify, muted, path_end, safe, wrap
from skribbl.tui.panels.base import Panel

ITEM_KEYS = "1234567890"
FIGURES_WIDTH = 11
TITLE_WIDTH = max(map(len, (*(title for title, _ in KINDS.values()), *STALE_TITLES.values()))) + 1
METHODS = {"tiktoken": "with tiktoken", "length": "by length"}
STALE_WORDS = {"duplicate": "repeated"}  # the other reasons are shown by their names

# A theme has few colours, so kinds are drawn in groups. Whatever is not listed is a tool.
GROUP_STYLES: dict[str, Cell] = {
    "overhead": ("□", "$muted"),
    "messages": ("●", "$person"),
    "tools": ("■", "$accent"),
    "stale": ("×", "bold $warning"),
    "free": ("·", "$faint"),
}
GROUPS: dict[str, str] = {
    **dict.fromkeys(("setup", "unseen"), "overhead"),
    **dict.fromkeys(("prompts", "replies", "summary"), "messages"),
    **dict.fromkeys(map(str, STALE_TITLES), "stale"),
    "free": "free",
}


class MapPanel(Panel[Breakdown]):
    """The window from its oldest token to the point of compaction, left to right and top to bottom."""

    def draw(self, shown: Breakdown, width: int, height: int | None) -> list[Content]:
        limit = shown.context.limit
        columns, height = max((width + 1) // 2, 1), max((height or 0) - 1, 1)
        per_cell = max(limit.tokens if limit else 0, shown.total) / (columns * height)
        ends = list(accumulate((item.tokens for item in shown.items), initial=shown.preloaded))
        names = ["setup", *(item.stale or item.kind for item in shown.items), "unseen"]

        def cell(index: int) -> Cell:
            token = (index + 0.5) * per_cell
            name = names[bisect_right(ends, token)] if token < shown.total else "free"
            sign, style = _group_style(name)
            return f"{sign} ", style

        rows = [join_cells([cell(row * columns + x) for x in range(columns)]).rstrip() for row in range(height)]
        key = Content("  ").join(Content.assemble(sign, muted(f" {name}")) for name, sign in GROUP_STYLES.items())
        scale = muted(f"oldest first, ~{short_tokens(per_cell)} tokens each")
        return [*rows, flow([key, scale], width, Content(" " * max(width - len(key) - len(scale), 2)))[0]]


class KindsPanel(Panel[Breakdown]):
    def draw(self, shown: Breakdown, width: int, height: int | None) -> list[Content]:
        return [heading("By kind", width), *_shares(shown, shown.parts, width)]


class StalePanel(Panel[Breakdown]):
    def draw(self, shown: Breakdown, width: int, height: int | None) -> list[Content]:
        stale = shown.stale
        figure = _figures(shown, stale.tokens).stylize("bold") if stale.tokens else muted("none")
        return [heading("Stale", width, figure), *_shares(shown, shown.stale_parts, width), *_remedy(stale, width)]


class HeaviestPanel(Panel[Breakdown]):
    def draw(self, shown: Breakdown, width: int, height: int | None) -> list[Content]:
        items = zip(ITEM_KEYS, shown.heaviest, strict=False)
        return [heading("Heaviest", width), *(_item(shown, key, item, width) for key, item in items)]


class BasisPanel(Panel[Breakdown]):
    """How the figures were estimated."""

    def draw(self, shown: Breakdown, width: int, height: int | None) -> list[Content]:
        if not shown.total:
            return wrap(muted("Nothing is known to be in the window at this point."), width)
        if shown.context.measured:
            return wrap(muted(f"Estimated {METHODS[shown.method]}, and scaled to the reported total."), width)
        return wrap(muted(f"This transcript reports no usage, so all is estimated {METHODS[shown.method]}."), width)


def _group_style(name: str) -> Cell:
    return GROUP_STYLES[GROUPS.get(name, "tools")]


def _shares(breakdown: Breakdown, shares: Sequence[Share], width: int) -> Iterator[Content]:
    """All bars are on one scale, on which the longest fills its room."""
    room = width - TITLE_WIDTH - FIGURES_WIDTH - 1
    longest = max(share.tokens for share in (*breakdown.parts, *breakdown.stale_parts))
    for share in shares:
        halves = max(round(share.tokens / longest * room * 2), 1)
        drawn = Content.styled("━" * (halves // 2) + "╸" * (halves % 2), _group_style(share.name)[1])
        left = Content(share.title.ljust(TITLE_WIDTH)) + drawn if room > 0 else Content(share.title)
        yield justify(left, _figures(breakdown, share.tokens), width)
        yield from _remedy(share, width)


def _remedy(share: Share, width: int) -> list[Content]:
    return hanging(muted("  →"), safe(share.remedy, "$muted"), width) if share.remedy else []


def _figures(breakdown: Breakdown, tokens: int) -> Content:
    share = breakdown.share(tokens)
    percent = "<1%" if share < 0.01 else f"{share:.0%}"
    return Content.assemble(f"{'~' + short_tokens(tokens):>6}", muted(f"{percent:>5}"))


def _item(breakdown: Breakdown, key: str, item: WindowItem, width: int) -> Content:
    stale = Content.styled(STALE_WORDS.get(item.stale, item.stale), "$warning") if item.stale else BLANK
    right = stale + _figures(breakdown, item.tokens)
    label = safe(item.label)
    if item.file_call:
        verb, path = item.file_call
        label = muted(f"{verb} ") + path_end(path, width - right.cell_length - 8)
    return justify(Content.assemble((key, "bold $accent"), " ", label), right, width)
