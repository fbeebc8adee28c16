"""The table of sessions: its rows, the overview above them, and the chosen session's details below."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from textual.content import Content

from skribbl.history.sessions.browsing import Selection
from skribbl.history.sessions.session_list import SessionRow
from skribbl.session.snapshot import LEVEL_WORDS
from skribbl.text import count, folder_name, money, short_duration, short_tokens
from skribbl.tui.drawing import (
    BLANK,
    LEVEL_STYLES,
    SEVERITY_STYLES,
    dotted,
    fit,
    flow,
    hanging,
    justify,
    muted,
    safe,
    shortened,
    wrap,
)
from skribbl.tui.panels.base import Panel
from skribbl.tui.sessions.hits import ListRow, about_hit

ROOM_FOR_COLUMNS = 110
ROOM_FOR_FIGURES = 50
GAP = "  "
STATUS_STYLES = {"working": "bold $accent", "waiting": "bold $person", "idle": "$muted"}
PADDING = 2
VERDICT_WIDTH = 16
SHORT_ID = 8


def _mark(row: SessionRow) -> Content:
    return Content.styled(*LEVEL_STYLES[row.worst]) if row.worst else muted("·")


def _verdict(row: SessionRow) -> Content:
    words = Content.styled(LEVEL_WORDS[row.worst], LEVEL_STYLES[row.worst][1]) if row.worst else muted("not read")
    return Content.assemble(_mark(row), " ", words)


def _title(row: SessionRow) -> Content:
    title = safe(row.title, "bold" if row.running else "") if row.title else safe(row.id, "$muted")
    return Content.styled("↻ ", "$good") + title if row.successor else title


def _age(row: SessionRow, now: float) -> Content:
    if row.running:
        return Content.styled("open" if row.status == "idle" else row.status, STATUS_STYLES[row.status])
    return muted(f"{short_duration(now - row.modified).partition(' ')[0]} ago")


def _length(row: SessionRow) -> Content:
    return Content(short_duration(row.active_seconds) if row.active_seconds else "")


def _peak(row: SessionRow) -> Content:
    return Content(short_tokens(row.peak) if row.peak else "")


def _spend(row: SessionRow) -> Content:
    plus = "+" if row.dollars_floor else ""
    return BLANK if row.dollars is None else Content(money(row.dollars) + plus)


def _findings(row: SessionRow) -> Content:
    found = row.findings
    counts = ((found.alarms, SEVERITY_STYLES["alarm"]), (found.warnings, SEVERITY_STYLES["warning"])) if found else ()
    return Content(" ").join(Content.styled(f"{sign} {number}", color) for number, (sign, color) in counts if number)


class Column(NamedTuple):
    heading: str
    width: int  # 0: what the others leave
    cell: Callable[[SessionRow, float], Content]
    right: bool = False
    min_width: int = 0  # the least width of the whole row at which it is shown


COLUMNS = (
    Column("At its worst", 14, lambda row, _: _verdict(row)),
    Column("Project", 16, lambda row, _: safe(row.project_name, "$accent")),
    Column("Branch", 16, lambda row, _: safe(row.branch, "$muted")),
    Column("Title", 0, lambda row, _: _title(row)),
    Column("Agent", 11, lambda row, _: muted(row.agent), min_width=140),
    Column("Age", 8, _age, right=True),
    Column("Length", 7, lambda row, _: _length(row), right=True),
    Column("Peak", 4, lambda row, _: _peak(row), right=True),
    Column("Spend", 8, lambda row, _: _spend(row), right=True),
    Column("Findings", 8, lambda row, _: _findings(row), right=True),
)


def _headings(width: int) -> Content:
    return _columns(lambda column: muted(column.heading), width - 1)  # the list keeps a column for its scrollbar


def as_columns(row: SessionRow, now: float, width: int) -> list[Content]:
    return [_columns(lambda column: column.cell(row, now), width)]


def as_two_lines(row: SessionRow, now: float, width: int) -> list[Content]:
    project = dotted(safe(row.project_name, "$accent"), safe(row.branch, "$muted"))
    widths = ((_length, 8), (_peak, 6), (_spend, 9)) if width >= ROOM_FOR_FIGURES else ((_spend, 9),)
    figures = (_right(cell(row).stylize("$muted"), room) for cell, room in widths)
    return [
        justify(Content.assemble(_mark(row), " ", _title(row)), _findings(row) + _right(_age(row, now), 9), width),
        justify(project.pad_left(2), Content().join(figures), width),
    ]


def _right(text: Content, width: int) -> Content:
    return text.pad_left(max(width - text.cell_length, 0))


def _columns(cell: Callable[[Column], Content], width: int) -> Content:
    shown = [column for column in COLUMNS if width >= column.min_width]
    rest = width - sum(column.width + len(GAP) for column in shown) + len(GAP)
    cells = []
    for column in shown:
        room = column.width or rest
        text = fit(cell(column), room)
        cells.append(_right(text, room) if column.right else text.pad_right(room - text.cell_length))
    return Content(GAP).join(cells)


class Overview(NamedTuple):
    rows: Sequence[SessionRow]  # those that are shown
    total: int
    folder: Path | None
    selection: Selection
    progress: tuple[int, int] | None
    troubles: Sequence[str]


class OverviewPanel(Panel[Overview]):
    """The title with the filters in force, the progress of the index, and the columns' headings."""

    def draw(self, shown: Overview, width: int, height: int | None) -> list[Content]:
        running = sum(row.running for row in shown.rows)
        number = f"{len(shown.rows):,} of {shown.total:,}" if len(shown.rows) != shown.total or not running else ""
        tally = dotted(Content.styled(f"{running} running" if running else "", "$accent"), muted(number))
        lines = [justify(dotted(*_filters(shown)), tally, width), _progress_bar(shown.progress, width)]
        if shown.troubles:
            more = f" (and {len(shown.troubles) - 1} more)" if len(shown.troubles) > 1 else ""
            lines.append(safe(f"! {shown.troubles[0]}", "$warning").truncate(width - len(more), ellipsis=True) + more)
        if not shown.rows:
            return [*lines, BLANK, *wrap(muted(_why_empty(shown)), width)]
        return [*lines, _headings(width)] if width + PADDING >= ROOM_FOR_COLUMNS else lines


class AboutPanel(Panel[Sequence[ListRow]]):
    """The session under the cursor, if any: its worst verdict with the reason, and what the row has no room for."""

    def draw(self, shown: Sequence[ListRow], width: int, height: int | None) -> list[Content]:
        if not shown:
            return []
        row, hit = shown[0]
        if hit:
            return about_hit(hit, shown[0].resume_command, width, height or 2)
        facts = (
            row.successor and f"↻ n: continued in {row.successor[:SHORT_ID]}",
            row.predecessor and f"continues {row.predecessor[:SHORT_ID]}",
            row.agent,
            row.model,
            row.started and f"{datetime.fromtimestamp(row.started):%Y-%m-%d %H:%M}",
            row.prompts and count(row.prompts, "prompt"),
            row.compactions and count(row.compactions, "compaction"),
            row.id,
            row.project,
        )
        cleared = "" if row.worst == row.verdict else "since cleared: "
        reason = shortened(cleared + (row.worst_reason or ""), width - VERDICT_WIDTH)
        lines = hanging(_verdict(row).stylize("bold") + " ", reason, width, 1 if width > 100 else 2)
        return [*lines, *flow((safe(fact, "$muted") for fact in facts if fact), width)]


def _filters(shown: Overview) -> Iterator[Content]:
    selection = shown.selection
    yield Content.styled("Sessions", "bold")
    project = shown.folder.name if shown.folder else folder_name(selection.project)
    yield safe(project, "$accent") if project else muted("all projects")
    chosen = (selection.agent, *(word for level, word in LEVEL_WORDS.items() if level == selection.verdict))
    yield from (safe(word, "$accent") for word in chosen if word)
    yield muted("best match" if selection.is_by_match else f"by {selection.order}")


def _progress_bar(progress: tuple[int, int] | None, width: int) -> Content:
    done, total = progress or (0, 0)
    label = f" reading {done:,} of {total:,}" if total else ""
    filled = (width - len(label)) * done // max(total, 1)
    return Content.assemble(("━" * filled, "$accent"), ("─" * (width - len(label) - filled), "$faint"), muted(label))


def _why_empty(shown: Overview) -> str:
    if shown.progress:
        return "Looking…"
    if shown.total:
        return "No session matches. Press p, a or v to widen the filters."
    return "No sessions yet. `skribbl doctor` shows where skribbl looks."
