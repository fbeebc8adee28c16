"""The text of a note, within its budget."""

from skribbl.config import HandoffConfig
from skribbl.handoff.budget import fit
from skribbl.handoff.carrying import Carried
from skribbl.handoff.disk import Disk
from skribbl.handoff.next_step import recheck
from skribbl.handoff.sections import all_sections
from skribbl.handoff.wording import plain
from skribbl.session.snapshot import Snapshot

MARKER_LINES, MARKER_CHARS = 2, 160
OMISSIONS_CHARS = 200
WORTH_A_LINE = 30  # below this need, a line is noise even where there is room


def compose(
    snapshot: Snapshot,
    settings: HandoffConfig,
    *,
    goal: str = "",
    disk: Disk | None = None,
    carried: Carried | None = None,
) -> str:
    title = f"# Handoff from {snapshot.agent_title}: {plain(snapshot.project_name, 60)}".removesuffix(": ")
    closing = f"{recheck(snapshot.ledger)} {snapshot.gaps}".strip()
    sections = all_sections(snapshot, goal=goal, disk=disk, carried=carried)
    room = settings.max_chars - MARKER_CHARS - OMISSIONS_CHARS - len(title) - len(closing)
    wanted = {name: [line for line in lines if line.need >= WORTH_A_LINE] for name, lines in sections.items()}
    kept = fit(wanted, settings.max_lines - MARKER_LINES - 2, room)
    cut = {name.partition(" (")[0].lower(): len(lines) - len(kept.get(name, ())) for name, lines in sections.items()}
    if omissions := ", ".join(f"{name} {number}" for name, number in cut.items() if number):
        closing += f" Lines left out: {omissions}."
    body = ["\n".join([f"## {name}", *(f"- {line.text}" for line in lines)]) for name, lines in kept.items()]
    return "\n\n".join([title, *body, closing]) + "\n"
