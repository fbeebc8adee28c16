"""The agent's work: what is done or still broken, and the latest activity."""

from functools import lru_cache

from textual.content import Content

from skribbl.session.snapshot import Snapshot, StateLine
from skribbl.state.feed import Activity
from skribbl.tui.drawing import BLANK, TONE_STYLES, fit, heading, justify, muted, safe, shortened, time_of_day
from skribbl.tui.panels.base import Panel

STATE_STYLES = {"broken": ("✗", "$alarm"), "unsure": ("?", "$warning"), "done": ("✓", "$good")}
ROOM_FOR_STATUS = 48
ROOM_FOR_STATE_TIME = 72
ROOM_FOR_TIME = 46
VERB_WIDTH = 6
USER_KINDS = ("prompt", "brief", "interrupt", "rewind")
USUAL_HEIGHT = 6


class StatePanel(Panel[Snapshot]):
    def draw(self, shown: Snapshot, width: int, height: int | None) -> list[Content]:
        if not shown.state:
            return [heading("State", width, muted("nothing checked yet"))]
        lines = shown.state[: None if height is None else max(height - 1, 0)]
        hidden = len(shown.state) - len(lines)
        title = heading("State", width, muted(f"{hidden} more") if hidden else BLANK)
        return [title, *(_state_line(line, width) for line in lines)]


def _state_line(line: StateLine, width: int) -> Content:
    mark, color = STATE_STYLES[line.mark]
    status = safe(line.status, color).truncate(width // 3, ellipsis=True) if width >= ROOM_FOR_STATUS else BLANK
    if width >= ROOM_FOR_STATE_TIME and line.at.time:
        status += muted(f"  {time_of_day(line.at.time)}")
    text = shortened(line.text, width - status.cell_length - 3)
    return justify(Content.assemble((mark, f"bold {color}"), " ", text), status, width)


class FeedPanel(Panel[Snapshot]):
    def draw(self, shown: Snapshot, width: int, height: int | None) -> list[Content]:
        rows = (USUAL_HEIGHT if height is None else height) - 1
        if rows < 1:
            return []
        return [heading("Activity", width), *(_activity_line(activity, width) for activity in shown.feed[-rows:])]


def verb_cell(activity: Activity) -> Content:
    return Content.styled(activity.verb.ljust(VERB_WIDTH), "bold $person" if activity.kind in USER_KINDS else "$muted")


@lru_cache(maxsize=64)
def _activity_line(activity: Activity, width: int) -> Content:
    tone = TONE_STYLES[activity.tone]
    time = f"{time_of_day(activity.time)}  " if activity.time and width >= ROOM_FOR_TIME else ""
    text_style = tone if activity.tone != "plain" and not activity.result else ""
    if activity.kind == "reply":
        text_style = "$muted"
    result = safe(activity.result.partition(",")[0] if width < ROOM_FOR_TIME else activity.result, tone)
    result = fit(result, width // 3)
    left = Content.assemble(muted(time), verb_cell(activity))
    room = width - left.cell_length - (result.cell_length + 1 if result else 0)
    return justify(left + shortened(activity.text, room, text_style), result, width)
