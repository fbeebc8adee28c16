"""The latest things that happened, newest last."""

from functools import lru_cache

from textual.content import Content

from skribbl.session.snapshot import Snapshot
from skribbl.state.feed import Activity
from skribbl.tui.ink import TONE_STYLES, fit, heading, muted, safe, spread, terse, time_of_day
from skribbl.tui.panels.base import Panel

ROOM_FOR_TIME = 46
USUAL_HEIGHT = 6


class FeedPanel(Panel[Snapshot]):
    def draw(self, shown: Snapshot, width: int, height: int | None) -> list[Content]:
        rows = (USUAL_HEIGHT if height is None else height) - 1
        if rows < 1:
            return []
        return [heading("Activity", width), *(activity_line(activity, width) for activity in shown.feed[-rows:])]


@lru_cache(maxsize=128)
def activity_line(activity: Activity, width: int) -> Content:
    tone = TONE_STYLES[activity.tone]
    time = f"{time_of_day(activity.time)}  " if activity.time and width >= ROOM_FOR_TIME else ""
    text_style = "$muted" if activity.verb == "says" else "" if activity.result or activity.tone == "plain" else tone
    verb = Content.styled(f"{activity.verb:<6}", "bold $person" if activity.verb == "you" else "$muted")
    result = safe(activity.result.partition(",")[0] if width < ROOM_FOR_TIME else activity.result, tone)
    result = fit(result, width // 3)
    text = terse(activity.text, width - len(time) - verb.cell_length - result.cell_length - bool(result), text_style)
    return spread(Content.assemble(muted(time), verb, text), result, width)
