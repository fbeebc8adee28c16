"""Whether the agent needs the user, for how long, and for what."""

from datetime import datetime
from typing import NamedTuple

from textual.content import Content

from skribbl.session.snapshot import Snapshot
from skribbl.session.status import State, Status
from skribbl.text import short_duration
from skribbl.tui.drawing import hanging, muted, safe
from skribbl.tui.panels.base import Panel

STATE_STYLES: dict[State, tuple[str, str]] = {
    "blocked": ("■", "$warning"),
    "failed": ("✗", "$alarm"),
    "waiting": ("◆", "$person"),
    "working": ("▸", "$accent"),
}
NEEDS = {"permission": "Needs permission", "plan": "Approve the plan", "answer": "Has a question"}


class Timed(NamedTuple):
    snapshot: Snapshot
    now: float


class StatusPanel(Panel[Timed]):
    """A banner while the agent cannot go on by itself, and otherwise nothing."""

    def draw(self, shown: Timed, width: int, height: int | None) -> list[Content]:
        status = shown.snapshot.status
        if shown.snapshot.progress < 1 or not (status.needs or status.state == "failed"):
            return []
        mark, color = STATE_STYLES[status.state]
        badge = Content.styled(f" {mark} {status.state.upper()} ", f"bold reverse {color}")
        return hanging(badge, status_detail(status), width, height or 2)


def status_label(status: Status, now: float) -> Content:
    """`■ blocked 4m`"""
    if status.silent_since:
        return muted(f"○ no result for {_age(status.silent_since, now)}")
    mark, color = STATE_STYLES[status.state]
    age = f" {_age(status.since, now)}" if status.since else ""
    return Content.assemble((f"{mark} {status.state}", f"bold {color}"), (age, color))


def status_detail(status: Status) -> Content:
    color = STATE_STYLES[status.state][1]
    if status.needs:
        lead = Content.styled(NEEDS[status.needs], color)
        return Content.assemble(lead, ": ", safe(status.detail)) if status.detail else lead
    if status.resets_at:
        resets = f"Resets {datetime.fromtimestamp(status.resets_at):%a %H:%M}"
        return Content.assemble((resets, color), ": ", safe(status.detail))
    return safe(status.detail, "$muted" if status.state == "working" else "")


def _age(since: float, now: float) -> str:
    """In whole minutes, so that a screen need not be redrawn each second."""
    return short_duration(now - since) if now - since >= 60 else "<1m"
