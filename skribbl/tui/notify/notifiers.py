"""What is worth a notification, in the pane and in the list of sessions."""

from typing import TYPE_CHECKING

from skribbl.redact import redact
from skribbl.session.snapshot import LEVEL_WORDS, LEVELS, Snapshot
from skribbl.text import clean, clip
from skribbl.tui.notify.sending import Notification, Occasion, Sender

if TYPE_CHECKING:  # the pane starts without the index
    from skribbl.history.sessions.session_list import SessionRow


class PaneNotifier:
    """Tells the person that the verdict has worsened, or that the agent waits for them."""

    def __init__(self, sender: Sender) -> None:
        self._sender = sender
        self._before: Snapshot | None = None
        self._known_level = 0  # the person has seen or been told of this much
        self._owes_waiting = False

    def see(self, snapshot: Snapshot, now: float) -> None:
        """What comes too soon after the last notification is held back, and sent later if it still holds."""
        if snapshot.progress < 1:
            return
        before, self._before = self._before, snapshot
        level = LEVELS.index(snapshot.verdict.level)
        if not before or before.transcript != snapshot.transcript:
            self._known_level, self._owes_waiting = level, False
            return
        self._known_level = min(self._known_level, level)
        self._owes_waiting = snapshot.status == "waiting" and (self._owes_waiting or before.status == "working")
        worse = level > self._known_level
        if (worse or (self._owes_waiting and self._sender.config.when_waiting)) and self._sender.is_ready(now):
            self._known_level, self._owes_waiting = level, False
            self._sender.send(_about_snapshot("verdict" if worse else "waiting", snapshot), now)


class ListNotifier:
    """Tells of the session in a list that worsened last."""

    def __init__(self, sender: Sender) -> None:
        self._sender = sender
        self._owed: Notification | None = None

    def worsened(self, row: "SessionRow") -> Notification:
        self._owed = _about_row(row)
        return self._owed

    def ring_if_due(self, now: float) -> None:
        """What comes too soon after the last ring waits its turn."""
        if self._owed and self._sender.is_ready(now):
            self._sender.send(self._owed, now)
            self._owed = None


def _about_snapshot(event: Occasion, snapshot: Snapshot) -> Notification:
    worsened = event == "verdict"
    headline = LEVEL_WORDS[snapshot.verdict.level] if worsened else "waiting for you"
    return Notification(
        event,
        title=_line(f"skribbl: {headline} in {snapshot.project_name or snapshot.agent_title}"),
        message=_line(snapshot.verdict.reason if worsened else f"{snapshot.agent_title} has finished its turn."),
        verdict=snapshot.verdict.level,
        agent=snapshot.transcript.agent,
        session_id=snapshot.session_id,
        project=snapshot.project,
        transcript=clean(str(snapshot.transcript)),
    )


def _about_row(row: "SessionRow") -> Notification:
    verdict = row.verdict or "healthy"
    return Notification(
        "verdict",
        title=_line(f"skribbl: {LEVEL_WORDS[verdict]} in {row.project_name or row.agent}"),
        message=_line(row.reason or ""),
        verdict=verdict,
        agent=row.agent,
        session_id=clean(row.id),
        project=row.project,
        transcript=clean(str(row.transcript)),
    )


def _line(text: str) -> str:
    return clip(redact(clean(text)), 200)
