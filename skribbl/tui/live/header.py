"""Which session this is, and whether it is at work."""

from typing import NamedTuple

from textual.content import Content

from skribbl.session.snapshot import Snapshot
from skribbl.text import short_duration
from skribbl.tui.ink import DOT, flow, muted, safe, spread
from skribbl.tui.panels.base import Panel

ROOM_FOR_WORDS = 56


class Timed(NamedTuple):
    snapshot: Snapshot
    now: float


class HeaderPanel(Panel[Timed]):
    def draw(self, shown: Timed, width: int, height: int | None) -> list[Content]:
        snapshot, status = shown.snapshot, _status(shown, width)
        room = width - status.cell_length - 2
        names = (snapshot.branch, snapshot.model.removeprefix("claude-"), snapshot.agent_title)
        project = safe(snapshot.project_name or snapshot.session_id[:8], "bold")
        left, *left_out = flow([project, *(safe(name, "$muted") for name in names)], room) or [project]
        if snapshot.title and not left_out and room - left.cell_length > 20:
            left = Content.assemble(left, DOT, safe(snapshot.title, "italic $muted"))
        return [spread(left, status.pad_left(1), width)]


def _status(shown: Timed, width: int) -> Content:
    snapshot, now = shown
    if snapshot.status == "working":
        return Content.styled("▸ working", "$accent")
    if snapshot.status == "waiting":
        return Content.styled("◆ waiting for you" if width >= ROOM_FOR_WORDS else "◆ waiting", "bold $person")
    return muted(f"idle {short_duration(now - (snapshot.latest or now))}")
