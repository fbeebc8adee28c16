"""One session kept up to date, for a front end that stays open."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.session import checkpoint
from skribbl.session.snapshot import Snapshot
from skribbl.session.take_snapshot import take_snapshot

STALE_SECONDS = 15  # the status changes with time alone, and the status line's reports come by another way
NEARLY_READ = 0.98


class Tail:
    def __init__(self, transcript: Transcript, config: Config, now: float) -> None:
        """Returns at once, however long the transcript: the first snapshot may have only the fill."""
        self._session = session = checkpoint.resume(transcript, config)
        if session.progress < NEARLY_READ:
            with suppress(OSError, SkribblError):  # catching up meets the same fault, and names it
                session.peek()
        self.snapshot: Snapshot = take_snapshot(session, now)
        self._taken, self._unsaved = now, False

    @property
    def folders(self) -> set[Path]:
        return {path.parent for path in self._session.paths}

    def advance(self, now: float, stop: Callable[[], bool], *, rescan: bool) -> None:
        """Read what is new until `stop` says so. The snapshot is replaced only if it may have changed."""
        loading = self.snapshot.progress < 1
        changed = self._session.catch_up(stop, rescan=rescan)
        self._unsaved |= changed
        if changed or loading or not 0 <= now - self._taken < STALE_SECONDS:
            self.retake(now)
        if loading and self._session.caught_up:
            self.save()

    def retake(self, now: float) -> None:
        self.snapshot, self._taken = take_snapshot(self._session, now), now

    def save(self) -> None:
        if self._unsaved:
            checkpoint.save(self._session)
            self._unsaved = False
