"""What a person pastes into the agent around a handoff. Each is one line, so that pasting does not send it."""

from pathlib import Path

from skribbl.handoff.destination import project_folder, real
from skribbl.handoff.drafting import draft_items
from skribbl.handoff.note import arrange
from skribbl.parse.prose.own_lines import COMPACT_CLOSING, REASONS_PROMPT, START_LINE
from skribbl.redact import redact
from skribbl.session.snapshot import Snapshot
from skribbl.text import one_line

FOCUS_CHARS = 1500


def start_line(snapshot: Snapshot, path: Path, folder: Path | None = None) -> str:
    """The first prompt of the fresh session, which runs in `folder`, or else where the old one did."""
    return START_LINE.format(path=_as_seen_from(folder or project_folder(snapshot), path))


def compact_command(snapshot: Snapshot) -> str:
    """The agent's command to compact, with a focus if it takes one. Empty if it has none."""
    command = snapshot.wording.compact
    return command.replace("{focus}", _focus(snapshot)) if "{focus}" in command else command


def reasons_prompt(snapshot: Snapshot, path: Path) -> str:
    """Asks the old session for what a transcript does not show. Below the marker, it outlives the next handoff."""
    return REASONS_PROMPT.format(path=_as_seen_from(project_folder(snapshot), path))


def _focus(snapshot: Snapshot) -> str:
    """Whole items, the most needed first, while they fit."""
    sections = arrange(draft_items(snapshot))
    labels = {
        "Goal": "Keep the goal",
        "Still broken": "Keep the open error",
        "Constraints": "Keep these rules word for word",
        "Tried and failed": "Keep that these failed",
    }
    wanted = [(label, [item.text for item in sections.get(name, ())]) for name, label in labels.items()]
    parts, room = [], FOCUS_CHARS
    for label, items in wanted:
        fitting = []
        for item in items:
            if len(item) <= room:
                fitting.append(item.rstrip("."))
                room -= len(item)
        if fitting:
            parts.append(f"{label}: {'; '.join(fitting)}.")
    return " ".join([*parts, COMPACT_CLOSING])


def _as_seen_from(folder: Path | None, path: Path) -> str:
    place, base = real(path.parent) / path.name, real(folder or Path())
    shown = place.relative_to(base) if place.is_relative_to(base) else place
    return redact(one_line(str(shown)))
