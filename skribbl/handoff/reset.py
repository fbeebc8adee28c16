"""What a person pastes into the agent around a handoff. Each is one line, so that pasting does not send it."""

from pathlib import Path

from skribbl.handoff.destination import project_folder, real
from skribbl.handoff.sections import brief
from skribbl.parse.prose.own_lines import COMPACT_CLOSING, REASONS_PROMPT, START_LINE
from skribbl.redact import redact
from skribbl.session.snapshot import Snapshot
from skribbl.text import one_line

FOCUS_CHARS = 1500


def start_line(snapshot: Snapshot, path: Path) -> str:
    """The first prompt of the fresh session."""
    return START_LINE.format(path=_as_seen_by_agent(snapshot, path))


def compact_command(snapshot: Snapshot) -> str:
    """The agent's command to compact, with a focus if it takes one. Empty if it has none."""
    command = snapshot.wording.compact
    return command.replace("{focus}", _focus(snapshot)) if "{focus}" in command else command


def reasons_prompt(snapshot: Snapshot, path: Path) -> str:
    """Asks the old session for what a transcript does not show. Below the marker, it outlives the next handoff."""
    return REASONS_PROMPT.format(path=_as_seen_by_agent(snapshot, path))


def _focus(snapshot: Snapshot) -> str:
    """Whole items, the most needed first, while they fit."""
    facts = brief(snapshot)
    wanted = (
        ("Keep the goal", [facts.goal] if facts.goal else []),
        ("Keep the open error", facts.broken[:1]),
        ("Keep these rules word for word", facts.rules),
        ("Keep that these failed", facts.dead_ends),
    )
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


def _as_seen_by_agent(snapshot: Snapshot, path: Path) -> str:
    place, base = real(path.parent) / path.name, real(project_folder(snapshot) or Path())
    shown = place.relative_to(base) if place.is_relative_to(base) else place
    return redact(one_line(str(shown)))
