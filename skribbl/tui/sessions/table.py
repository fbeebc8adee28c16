"""A session as a row: one line of columns where there is room, else two lines."""

from collections.abc import Callable
from typing import NamedTuple

from textual.content import Content

from skribbl.history.sessions.session_list import SessionRow
from skribbl.session.snapshot import LEVEL_WORDS
from skribbl.text import money, short_duration, short_tokens
from skribbl.tui.ink import BLANK, DOT, LEVEL_LOOKS, SEVERITY_LOOKS, fit, muted, safe, spread

ROOM_FOR_COLUMNS = 110
ROOM_FOR_FIGURES = 50
GAP = "  "
STATUS_STYLES = {"working": "bold $accent", "waiting": "bold $person", "idle": "$muted"}


def mark(row: SessionRow) -> Content:
    return Content.styled(*LEVEL_LOOKS[row.verdict]) if row.verdict else muted("·")


def verdict(row: SessionRow) -> Content:
    words = Content.styled(LEVEL_WORDS[row.verdict], LEVEL_LOOKS[row.verdict][1]) if row.verdict else muted("not read")
    return Content.assemble(mark(row), " ", words)


def _title(row: SessionRow) -> Content:
    return safe(row.title, "bold" if row.running else "") if row.title else safe(row.id, "$muted")


def _age(row: SessionRow, now: float) -> Content:
    if row.running:
        return Content.styled("open" if row.status == "idle" else row.status, STATUS_STYLES[row.status])
    return muted(f"{short_duration(now - row.modified).partition(' ')[0]} ago")


def _length(row: SessionRow) -> Content:
    return Content(short_duration(row.active_seconds) if row.active_seconds else "")


def _peak(row: SessionRow) -> Content:
    return Content(short_tokens(row.peak) if row.peak else "")


def _spend(row: SessionRow) -> Content:
    return BLANK if row.dollars is None else Content(money(row.dollars) + "+" * row.dollars_floor)


def _findings(row: SessionRow) -> Content:
    found = row.findings
    counts = ((found.alarms, SEVERITY_LOOKS["alarm"]), (found.warnings, SEVERITY_LOOKS["warning"])) if found else ()
    return Content(" ").join(Content.styled(f"{sign} {number}", color) for number, (sign, color) in counts if number)


class Column(NamedTuple):
    heading: str
    width: int  # 0: what the others leave
    cell: Callable[[SessionRow, float], Content]
    right: bool = False
    needs: int = 0  # the least width of the whole row at which it is shown


COLUMNS = (
    Column("Verdict", 14, lambda row, _: verdict(row)),
    Column("Project", 16, lambda row, _: safe(row.project_name, "$accent")),
    Column("Branch", 16, lambda row, _: safe(row.branch, "$muted")),
    Column("Title", 0, lambda row, _: _title(row)),
    Column("Agent", 11, lambda row, _: muted(row.agent), needs=140),
    Column("Age", 8, _age, right=True),
    Column("Length", 7, lambda row, _: _length(row), right=True),
    Column("Peak", 4, lambda row, _: _peak(row), right=True),
    Column("Spend", 8, lambda row, _: _spend(row), right=True),
    Column("Findings", 8, lambda row, _: _findings(row), right=True),
)


def headings(width: int) -> Content:
    return _columns(lambda column: muted(column.heading), width - 1)  # the list keeps a column for its scrollbar


def as_columns(row: SessionRow, now: float, width: int) -> list[Content]:
    return [_columns(lambda column: column.cell(row, now), width)]


def as_two_lines(row: SessionRow, now: float, width: int) -> list[Content]:
    place = DOT.join(filter(None, (safe(row.project_name, "$accent"), safe(row.branch, "$muted"))))
    widths = ((_length, 8), (_peak, 6), (_spend, 9)) if width >= ROOM_FOR_FIGURES else ((_spend, 9),)
    figures = (_right(cell(row).stylize("$muted"), room) for cell, room in widths)
    return [
        spread(Content.assemble(mark(row), " ", _title(row)), _findings(row) + _right(_age(row, now), 9), width),
        spread(place.pad_left(2), Content().join(figures), width),
    ]


def _right(text: Content, width: int) -> Content:
    return text.pad_left(max(width - text.cell_length, 0))


def _columns(cell: Callable[[Column], Content], width: int) -> Content:
    shown = [column for column in COLUMNS if width >= column.needs]
    rest = width - sum(column.width + len(GAP) for column in shown) + len(GAP)
    cells = []
    for column in shown:
        room = column.width or rest
        text = fit(cell(column), room)
        cells.append(_right(text, room) if column.right else text.pad_right(room - text.cell_length))
    return Content(GAP).join(cells)
