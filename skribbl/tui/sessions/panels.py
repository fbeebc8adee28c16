"""What stands above and below the list of sessions."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from textual.content import Content

from skribbl.history.sessions.browsing import Selection
from skribbl.history.sessions.session_list import SessionRow
from skribbl.session.snapshot import LEVEL_WORDS
from skribbl.text import count, folder_name
from skribbl.tui.ink import BLANK, DOT, flow, hanging, muted, safe, spread, terse, wrap
from skribbl.tui.panels.base import Panel
from skribbl.tui.sessions.table import ROOM_FOR_COLUMNS, headings, verdict

PADDING = 2
VERDICT_WIDTH = 16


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
        tally = DOT.join(filter(None, (Content.styled(f"{running} running" * bool(running), "$accent"), muted(number))))
        lines = [spread(DOT.join(_filters(shown)), tally, width), _rule(shown.progress, width)]
        if shown.troubles:
            more = f" (and {len(shown.troubles) - 1} more)" * (len(shown.troubles) > 1)
            lines.append(safe(f"! {shown.troubles[0]}", "$warning").truncate(width - len(more), ellipsis=True) + more)
        if not shown.rows:
            return [*lines, BLANK, *wrap(muted(_why_empty(shown)), width)]
        return lines + [headings(width)] * (width + PADDING >= ROOM_FOR_COLUMNS)


class AboutPanel(Panel[Sequence[SessionRow]]):
    """The session under the cursor, if there is one: its verdict with the reason, and what the row has no room for."""

    def draw(self, shown: Sequence[SessionRow], width: int, height: int | None) -> list[Content]:
        if not shown:
            return []
        row = shown[0]
        facts = (
            row.agent,
            row.model,
            row.started and f"{datetime.fromtimestamp(row.started):%Y-%m-%d %H:%M}",
            row.prompts and count(row.prompts, "prompt"),
            row.compactions and count(row.compactions, "compaction"),
            row.id,
            row.project,
        )
        said = hanging(
            verdict(row).stylize("bold") + " ",
            terse(row.reason or "", width - VERDICT_WIDTH),
            width,
            1 if width > 100 else 2,
        )
        return [*said, *flow((safe(fact, "$muted") for fact in facts if fact), width)]


def _filters(shown: Overview) -> Iterator[Content]:
    selection = shown.selection
    yield Content.styled("Sessions", "bold")
    place = shown.folder.name if shown.folder else folder_name(selection.project)
    yield safe(place, "$accent") if place else muted("all projects")
    chosen = (selection.agent, *(word for level, word in LEVEL_WORDS.items() if level == selection.verdict))
    yield from (safe(word, "$accent") for word in chosen if word)
    yield muted("best match" if selection.is_by_match else f"by {selection.order}")


def _rule(progress: tuple[int, int] | None, width: int) -> Content:
    done, total = progress or (0, 0)
    label = f" reading {done:,} of {total:,}" if total else ""
    filled = (width - len(label)) * done // max(total, 1)
    return Content.assemble(("━" * filled, "$accent"), ("─" * (width - len(label) - filled), "$faint"), muted(label))


def _why_empty(shown: Overview) -> str:
    if shown.total:
        return "No session matches. Press p, a or v to widen the filters."
    return "Looking…" if shown.progress else "No sessions yet. `skribbl doctor` shows where skribbl looks."
