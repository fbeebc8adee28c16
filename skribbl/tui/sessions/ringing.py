"""Ringing for a session in the list, in the way that the config asks for."""

from skribbl.guard.notifying import Notification, Notifier
from skribbl.history.sessions.session_list import SessionRow
from skribbl.session.snapshot import LEVEL_WORDS
from skribbl.text import clean


class ListNotifier(Notifier):
    _owed: Notification | None = None

    def worsened(self, row: SessionRow) -> Notification:
        verdict = row.verdict or "healthy"
        self._owed = Notification(
            "verdict",
            title=f"skribbl: {LEVEL_WORDS[verdict]} in {clean(row.project_name) or row.agent}",
            message=" ".join((row.reason or "").split()),
            verdict=verdict,
            agent=row.agent,
            session_id=clean(row.id),
            project=row.project,
            transcript=clean(str(row.transcript)),
        )
        return self._owed

    def ring_if_due(self, now: float) -> None:
        """What comes too soon after the last ring waits its turn."""
        if self._owed and (self._last_sent is None or not 0 <= now - self._last_sent < self._config.min_seconds):
            self._send(self._owed)
            self._owed, self._last_sent = None, now
