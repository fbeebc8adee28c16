"""The parts that only the live pane has: its top line, its notices, and what it shows before there is a session."""

from collections.abc import Iterator
from pathlib import Path

from textual.content import Content

from skribbl.agents.registry import agent_named
from skribbl.handoff.corrections import correction_to_pin
from skribbl.session.follower import SwitchReason, Waiting, Watching
from skribbl.session.snapshot import Snapshot
from skribbl.text import count, short_tokens
from skribbl.tui.drawing import BLANK, DOT, flow, hanging, heading, home_path, justify, muted, safe, wrap
from skribbl.tui.panels.bars import Notice
from skribbl.tui.panels.base import Panel
from skribbl.tui.panels.status import Timed, status_label

SWITCH_TEXTS: dict[SwitchReason, str] = {
    "cleared": "Followed {clear}",
    "resumed": "Followed to the resumed session",
    "ended": "Moved to the new session",
    "restarted": "Followed to the fresh session",
}


class HeaderPanel(Panel[Timed]):
    def draw(self, shown: Timed, width: int, height: int | None) -> list[Content]:
        snapshot, status = shown.snapshot, status_label(shown.snapshot.status, shown.now)
        room = width - status.cell_length - 2
        names = (snapshot.branch, snapshot.model.removeprefix("claude-"), snapshot.agent_title)
        project = safe(snapshot.project_name or snapshot.session_id[:8], "bold")
        left, *left_out = flow([project, *(safe(name, "$muted") for name in names)], room) or [project]
        if snapshot.title and not left_out and room - left.cell_length > 20:
            left = Content.assemble(left, DOT, safe(snapshot.title, "italic $muted"))
        return [justify(left, status.pad_left(1), width)]


class WaitingPanel(Panel[Waiting]):
    def draw(self, shown: Waiting, width: int, height: int | None) -> list[Content]:
        wanted = safe(home_path(Path(shown.wanted)), "bold")
        if shown.roots:
            words = Content.assemble("Start a coding agent in ", wanted, " and it will appear here.")
        else:
            words = Content.assemble(wanted, " has no conversation yet.")
        lines = [Content.styled(" WAITING ", "bold reverse $accent"), BLANK, *wrap(words, width), BLANK]
        for trouble in shown.troubles:
            lines += hanging(Content.styled("✗", "$alarm"), safe(trouble, "$alarm"), width)
        if shown.roots:
            lines.append(heading("Looking in", width, muted("✓ exists")))
        column = max((len(title) for title, _, _ in shown.roots), default=0)
        for title, root, exists in sorted(shown.roots, key=lambda root: not root[2]):
            style = "" if exists else "$muted"
            name = Content.assemble(("✓ " if exists else "  ", "$good"), (title.ljust(column), style))
            lines += hanging(name, safe(home_path(root), style), width, 2)
        return lines


def hints(view: Watching) -> Iterator[Notice]:
    snapshot, switch = view.snapshot, view.switch
    if snapshot.progress == 1 and correction_to_pin(snapshot):
        yield Notice("p", "Pin your correction as a rule", "$accent")
    if snapshot.good_moment and snapshot.progress == 1:
        yield Notice("h", f"Good moment to hand off: {snapshot.good_moment}", "$accent")
    if switch:
        text = SWITCH_TEXTS[switch.reason].format(clear=snapshot.wording.clear or "the reset")
        if switch.tokens_saved:
            text += f", freed {short_tokens(switch.tokens_saved)} tokens"
        yield Notice("↻", text, "$good")
    if view.other_session:
        yield Notice("n", f"Switch to another {agent_named(view.other_session.agent).title} session here", "$accent")


def caveats(snapshot: Snapshot) -> Iterator[Notice]:
    """Reasons to doubt what the pane shows."""
    for trouble in snapshot.troubles:
        if snapshot.status.detail.split() != trouble.split():  # the API's error is shown with the status
            yield Notice("✗", trouble.replace(snapshot.transcript.location, "Cannot read the transcript"), "$alarm")
    if snapshot.skipped:
        text = f"Skipped {count(snapshot.skipped, 'bad line')}"
        if snapshot.skipped_lines:
            text += ": " + ", ".join(map(str, snapshot.skipped_lines[:5]))
        yield Notice("!", f"{text}, …" if len(snapshot.skipped_lines) > 5 else text, "$warning")
    if snapshot.gaps:
        yield Notice("i", snapshot.gaps, "$muted")
