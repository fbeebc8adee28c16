"""Styled lines of an exact width. A `str` given to these helpers is text, never markup."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from textual.content import Content

from skribbl.redact import redact
from skribbl.session.snapshot import LEVEL_MARKS, Level
from skribbl.signals.base import Severity
from skribbl.state.feed import Tone
from skribbl.text import clean

# Each meaning has a mark as well as a colour.
LEVEL_STYLES: dict[Level, tuple[str, str]] = {
    "healthy": (LEVEL_MARKS["healthy"], "$good"),
    "look": (LEVEL_MARKS["look"], "$warning"),
    "handoff": (LEVEL_MARKS["handoff"], "$alarm"),
}
SEVERITY_STYLES: dict[Severity, tuple[str, str]] = {
    "note": ("○", "$muted"),
    "warning": ("●", "$warning"),
    "alarm": ("▲", "$alarm"),
}
TONE_STYLES: dict[Tone, str] = {
    "plain": "$muted",
    "good": "$good",
    "bad": "$alarm",
    "person": "$person",
    "notice": "$warning",
}
LONG_FOLDERS = 16  # characters
BLANK = Content()
DOT = Content.styled(" · ", "$muted")

Cell = tuple[str, str]  # a character and its style


@lru_cache(maxsize=128)
def safe(text: str, style: str = "") -> Content:
    """Text from a transcript or a file name as one line: inert, and without its secrets."""
    return Content.styled(" ".join(redact(clean(text)).split()), style)


def shortened(text: str, width: int, style: str = "") -> Content:
    """Like `safe`, but if the text does not fit, test ids drop their file and long paths their folders."""
    line = safe(text, style)
    if line.cell_length <= width:
        return line
    return Content.styled(" ".join(map(_short_name, line.plain.split(" "))), style)


def _short_name(word: str) -> str:
    file, _, test = word.partition("::")
    if test and "." in file:
        return test
    folders, _, name = word.rpartition("/")
    is_long_path = name and len(folders) > LONG_FOLDERS and folders[0] not in "“(" and ":" not in folders
    return f"…/{name}" if is_long_path else word


def path_end(path: str, width: int, style: str = "") -> Content:
    """A path that is too long is cut at its start, to keep the file's name."""
    line = safe(path, style)
    if line.cell_length <= width or width < 2:
        return line
    return Content.styled("…", style) + line[1 - width :]


def muted(text: str) -> Content:
    return Content.styled(text, "$muted")


def fit(line: Content, width: int) -> Content:
    return line.truncate(width, ellipsis=True) if width > 0 else BLANK


def justify(left: Content, right: Content, width: int) -> Content:
    """One at each end of a line. The left is cut first."""
    left = fit(left, width - right.cell_length - 1 if right else width)
    return fit(Content.assemble(left, " " * (width - left.cell_length - right.cell_length), right), width)


def heading(title: str, width: int, figure: Content = BLANK) -> Content:
    """`Context ───── 231k of 367k`. With no room for both, the figure stays."""
    figure = Content.assemble(" ", figure) if figure else figure
    rule = width - len(title) - figure.cell_length - 1
    if rule < 0 and figure:
        return fit(figure[1:], width)
    return fit(Content.assemble((title, "bold"), " ", ("─" * rule, "$faint"), figure), width)


def wrap(text: Content, width: int, most: int | None = None) -> list[Content]:
    """The text broken between words, and cut short with an ellipsis after `most` lines."""
    lines = [line.rstrip() for line in text.wrap(max(width, 2))] or [BLANK]
    if most is not None and len(lines) > most:
        lines[most - 1 :] = [fit(Content(" ").join(lines[most - 1 :]), width)]
    return lines


def hanging(mark: Content, text: Content, width: int, most: int | None = None) -> list[Content]:
    """The text wrapped beside its mark."""
    indent = mark.cell_length + 1
    first, *rest = wrap(text, width - indent, most)
    return [Content.assemble(mark, " ", first), *(line.pad_left(indent) for line in rest)]


def flow(items: Iterable[Content], width: int, separator: Content = DOT) -> list[Content]:
    """As many whole items on each line as fit."""
    lines: list[Content] = []
    for item in filter(None, items):
        if lines and lines[-1].cell_length + separator.cell_length + item.cell_length <= width:
            lines[-1] = Content.assemble(lines[-1], separator, item)
        else:
            lines.append(fit(item, width))
    return lines


def dotted(*items: Content) -> Content:
    """`shop · main`, without the items that are empty."""
    parts = [part for item in items if item for part in (DOT, item)]
    return Content.assemble(*parts[1:])  # `join` counts the separator's width once too often, if it is cached


def join_cells(cells: Sequence[Cell]) -> Content:
    runs = groupby(cells, key=itemgetter(1))
    return Content.assemble(*(("".join(map(itemgetter(0), run)), style) for style, run in runs))


def time_of_day(time: float | None) -> str:
    return f"{datetime.fromtimestamp(time):%H:%M}" if time else ""


def home_path(path: Path) -> str:
    """`~/shop/NOTES.md`"""
    return str("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path)


def with_cursor_bar(line: Content, width: int) -> Content:
    return Content.assemble(("▌", "$accent"), line).truncate(width, pad=True).stylize_before("on $selection")
