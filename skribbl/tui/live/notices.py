"""What the pane has to say beside its figures: things to act on, and reasons to doubt what it shows."""

from collections.abc import Iterator

from skribbl.agents.registry import agent_named
from skribbl.session.follower import Watching, Why
from skribbl.session.snapshot import Snapshot
from skribbl.text import count, short_tokens
from skribbl.tui.panels.notices import Notice

MOVES: dict[Why, str] = {
    "cleared": "Followed {clear}",
    "resumed": "Followed to the resumed session",
    "ended": "Moved to the new session",
}


def hints(view: Watching) -> Iterator[Notice]:
    snapshot, switch = view.snapshot, view.switch
    if snapshot.verdict.good_moment and snapshot.progress == 1:
        yield Notice("h", f"Good moment to hand off: {snapshot.verdict.good_moment}", "$accent")
    if switch:
        tokens_saved = f", shed {short_tokens(switch.tokens_saved)} tokens" if switch.tokens_saved else ""
        yield Notice("↻", MOVES[switch.why].format(clear=snapshot.wording.clear or "the reset") + tokens_saved, "$good")
    if view.other_session:
        yield Notice("n", f"Switch to another {agent_named(view.other_session.agent).title} session here", "$accent")


def caveats(snapshot: Snapshot) -> Iterator[Notice]:
    for trouble in snapshot.troubles:
        yield Notice("✗", trouble.replace(snapshot.transcript.location, "Cannot read the transcript"), "$alarm")
    if snapshot.skipped:
        lines = ", ".join(map(str, snapshot.skipped_lines[:5])) + ", …" * (len(snapshot.skipped_lines) > 5)
        yield Notice("!", f"Skipped {count(snapshot.skipped, 'bad line')}{f': {lines}' * bool(lines)}", "$warning")
    if snapshot.gaps:
        yield Notice("i", snapshot.gaps, "$muted")
