"""A step of the story as one line."""

from textual.content import Content

from skribbl.history.timeline.track import Step
from skribbl.tui.ink import BLANK, SEVERITY_LOOKS, TONE_STYLES, fit, muted, path_end, safe, spread, terse, time_of_day

ROOM_FOR_TIME = 46
ROOM_FOR_DETAILS = 80
VERB_WIDTH = 6
SPEECH_STYLES = {"you": "bold $person", "says": "", "think": "italic $muted", "recap": "italic $muted"}
CHECK_MARKS = {"pass": "✓ ", "fail": "✗ "}


def story_line(step: Step, width: int, *, hit: bool) -> Content:
    activity = step.activity
    time = f"{time_of_day(activity.time)} " if activity.time and width >= ROOM_FOR_TIME else ""
    margin = Content.assemble(muted(time), ("»" if hit else " ", "bold $accent"))
    if step.mark == "compaction":
        return margin + Content.styled(f"↓ {activity.text} ".ljust(width - margin.cell_length, "┄"), "$person")
    result = fit(_result(step, width), width // 3)
    text = _text(step, width - margin.cell_length - VERB_WIDTH - result.cell_length - 1)
    return spread(margin + _verb(step) + (text.stylize("underline") if hit else text), result, width)


def _verb(step: Step) -> Content:
    verb = step.activity.verb
    usual = (verb, "bold $person" if verb == "you" else "$muted")
    word, style = SEVERITY_LOOKS[step.finding.severity] if step.finding else usual
    return Content.styled(word.ljust(VERB_WIDTH), style)


def _text(step: Step, width: int) -> Content:
    """Speech, edits and checks stand out; routine calls recede."""
    verb, text = step.activity.verb, step.activity.text
    if step.finding:
        return terse(text, width, f"bold {SEVERITY_LOOKS[step.finding.severity][1]}")
    if verb in ("read", "edit"):
        return path_end(text, width, "$muted" if verb == "read" else "")
    if verb in SPEECH_STYLES and step.activity.tone != "notice":
        return safe(text.replace("**", "").lstrip("# "), SPEECH_STYLES[verb])
    return safe(text, "" if step.mark else "$muted" if step.action is not None else TONE_STYLES[step.activity.tone])


def _result(step: Step, width: int) -> Content:
    result, tone = step.activity.result, step.activity.tone
    if step.finding:
        return safe(result, SEVERITY_LOOKS[step.finding.severity][1]) if width >= ROOM_FOR_DETAILS else BLANK
    if step.subagent and tone != "bad":
        return Content.styled("subagent ›", "$accent")
    result = result if width >= ROOM_FOR_DETAILS else result.partition(",")[0]
    return safe(CHECK_MARKS.get(step.mark or "", "") + result, TONE_STYLES[tone])
