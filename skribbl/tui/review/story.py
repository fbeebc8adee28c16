"""A step of the story as one line."""

from textual.content import Content

from skribbl.history.track import Step
from skribbl.tui.ink import SEVERITY_LOOKS, TONE_STYLES, muted, safe, spread, time_of_day

ROOM_FOR_TIME = 46
ROOM_FOR_DETAILS = 80
TEXT_STYLES = {"you": "bold $person", "says": "", "think": "italic $muted", "recap": "italic $muted"}
CHECK_MARKS = {"pass": "✓ ", "fail": "✗ "}


def story_line(step: Step, width: int, *, hit: bool) -> Content:
    """People and the agent speak in full colour; routine calls recede."""
    activity = step.activity
    time = f"{time_of_day(activity.time)} " if activity.time and width >= ROOM_FOR_TIME else ""
    margin = Content.assemble(muted(time), ("»" if hit else " ", "bold $accent"))
    if step.finding:
        mark, color = SEVERITY_LOOKS[step.finding.severity]
        left = Content.assemble((f"{mark:<6}", color), safe(activity.text, f"bold {color}"))
        right = safe(activity.result if width >= ROOM_FOR_DETAILS else "", color)
    elif step.mark == "compaction":
        left, right = Content.styled(f"↓ {activity.text} ".ljust(width - len(time) - 1, "┄"), "$person"), Content()
    else:
        tone = TONE_STYLES[activity.tone]
        style = TEXT_STYLES.get(activity.verb, "$muted") if activity.tone != "notice" or activity.result else tone
        verb = Content.styled(f"{activity.verb:<6}", "bold $person" if activity.verb == "you" else "$muted")
        left = verb + safe(activity.text, "" if step.mark in CHECK_MARKS or activity.verb == "edit" else style)
        result = activity.result if width >= ROOM_FOR_DETAILS else activity.result.partition(",")[0]
        right = safe(CHECK_MARKS.get(step.mark or "", "") + result, tone).truncate(max(width // 3, 1), ellipsis=True)
        right = Content.styled("a enters ›", "$accent") if step.subagent and activity.tone != "bad" else right
    return spread(margin + (left.stylize("underline", 6) if hit else left), right, width)
