"""What is done, what is still broken, and what nobody has checked."""

from textual.content import Content

from skribbl.session.snapshot import Snapshot, StateLine
from skribbl.tui.ink import BLANK, heading, muted, safe, spread, terse, time_of_day
from skribbl.tui.panels.base import Panel

LOOKS = {"broken": ("✗", "$alarm"), "unsure": ("?", "$warning"), "done": ("✓", "$good")}
ROOM_FOR_STATUS = 48
ROOM_FOR_TIME = 72


class StatePanel(Panel[Snapshot]):
    def draw(self, shown: Snapshot, width: int, height: int | None) -> list[Content]:
        if not shown.state:
            return [heading("State", width, muted("nothing checked yet"))]
        lines = shown.state[: None if height is None else max(height - 1, 0)]
        hidden = len(shown.state) - len(lines)
        title = heading("State", width, muted(f"{hidden} more") if hidden else BLANK)
        return [title, *(_line(line, width) for line in lines)]


def _line(line: StateLine, width: int) -> Content:
    mark, color = LOOKS[line.mark]
    status = safe(line.status, color).truncate(width // 3, ellipsis=True) if width >= ROOM_FOR_STATUS else BLANK
    if width >= ROOM_FOR_TIME and line.at.time:
        status += muted(f"  {time_of_day(line.at.time)}")
    return spread(
        Content.assemble((mark, f"bold {color}"), " ", terse(line.text, width - status.cell_length - 3)), status, width
    )
