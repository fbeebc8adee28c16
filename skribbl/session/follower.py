"""Following a folder's work from session to session. Synchronous: the caller supplies the clock and the loop."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct, structs

from skribbl.agents.base import Listing, Transcript
from skribbl.agents.locator import SessionLocator
from skribbl.config import Config
from skribbl.errors import EmptyTranscriptError, SkribblError
from skribbl.session import checkpoint, sidecar
from skribbl.session.snapshot import Snapshot
from skribbl.session.status import IDLE_SECONDS, session_status
from skribbl.session.succession import Succession
from skribbl.session.take_snapshot import take_snapshot
from skribbl.storage import change_marks

JUST_STARTED_SECONDS = 600  # a named file that has been empty for longer is a mistake
SWITCH_SHOWN_SECONDS = 600
RESTART_SECONDS = 3  # the user is waiting, so this is checked more often than the folder's sessions may be

SwitchReason = Literal["cleared", "resumed", "ended", "restarted"]
FindRestart = Callable[[Snapshot, float], Transcript | None]  # the session begun from its note since a time
STALE_SECONDS = 15  # the status changes with time alone, and when a client crashes
NEARLY_READ = 0.98


class Waiting(Struct, frozen=True):
    """There is no session yet."""

    wanted: str  # the folder, or the file that was named
    roots: tuple[tuple[str, Path, bool], ...]  # each agent's title, a root, and whether it exists
    troubles: tuple[str, ...]


class Switch(Struct, frozen=True):
    """The follower changed sessions by itself."""

    reason: SwitchReason
    at: float
    tokens_before: int | None
    tokens_saved: int | None = None  # known once the new session has reported its fill


class Watching(Struct, frozen=True):
    snapshot: Snapshot
    other_session: Transcript | None = None  # one that the user can switch to
    switch: Switch | None = None  # for SWITCH_SHOWN_SECONDS after it happened


FollowerView = Waiting | Watching


class Follower:
    def __init__(
        self,
        config: Config,
        folder: Path,
        now: float,
        agent: str | None = None,
        named: str | None = None,
        find_restart: FindRestart | None = None,
    ):
        """A `named` session is left only by the user or a restart. Raises SkribblError if the name leads nowhere."""
        self.config, self.folder, self.agent = config, folder, agent
        self._locator = SessionLocator(config, agent)
        self._named, self._find_restart = named, find_restart
        self._attached_at = self._restart_checked = now
        self._restarts: set[Transcript] = set()
        self._tail: Tail | None = None
        self._succession: Succession | None = None
        self._other_session: Transcript | None = None
        self._switch: Switch | None = None
        self._trouble = ""
        try:
            self._find_first(now)
        except EmptyTranscriptError:
            if now - Path(named or "").stat().st_mtime > JUST_STARTED_SECONDS:
                raise

    @property
    def view(self) -> FollowerView:
        if self._tail:
            return Watching(self._tail.snapshot, self._other_session, self._switch)
        if self._named:
            return Waiting(self._named, (), (self._trouble,) if self._trouble else ())
        roots = tuple((agent.title, root, root.exists()) for agent, root in self._locator.roots())
        troubles = self._locator.trouble_lines()
        return Waiting(str(self.folder), roots, troubles)

    @property
    def folders(self) -> set[Path]:
        """The folders to watch for changes."""
        if self._tail:
            return self._tail.folders
        return {Path(self._named).parent} if self._named else set()

    def check_sessions(self, now: float) -> None:
        """Search the folder's sessions, and attach or move on if it is time. Meant for every few seconds."""
        if not self._tail:
            try:
                self._find_first(now)
            except SkribblError as error:
                self._trouble = "" if isinstance(error, EmptyTranscriptError) else str(error)
            return
        snapshot, listings = self._tail.snapshot, self._listings()
        succession = self._succession or Succession(snapshot.transcript, listings)
        self._succession = succession
        succession.update(listings)
        successor = succession.successor()
        if self._named:
            self._other_session = successor
            return
        target = successor or succession.replacement(now, working=_is_at_work(snapshot, now))
        if not target:
            self._other_session = succession.other_session(now)
            return
        resumed = succession.existed_before(target)
        reason: SwitchReason = "ended"
        if successor:
            reason = "resumed" if resumed else "cleared"
        self._attach(target, listings, now)
        self._switch = Switch(reason, now, None if resumed else snapshot.context.tokens)

    def read(self, now: float, stop: Callable[[], bool] = lambda: False, *, rescan: bool = True) -> None:
        """Read what the session has added, until `stop` says so. `rescan` looks for new subagents."""
        if self._tail and not 0 <= now - self._restart_checked < RESTART_SECONDS:
            self._restart_checked = now
            self._follow_restart(self._tail.snapshot, now)
        if self._tail:
            self._tail.advance(now, stop, rescan=rescan)
            if self._switch:
                self._switch = _updated(self._switch, self._tail.snapshot, now)

    def watch(self, transcript: Transcript, now: float) -> None:
        """Switch to a session that the user chose."""
        self._attach(transcript, self._listings(), now).ignore_running_others(now)

    def refresh(self, now: float) -> None:
        """Something beside the transcript has changed, such as a dismissal."""
        if self._tail:
            self._tail.refresh(now)

    def close(self) -> None:
        if self._tail:
            self._tail.save()

    def _find_first(self, now: float) -> None:
        if self._named:
            self._tail = Tail(self._locator.resolve(self._named, self.folder), self.config, now)
        elif listings := self._listings():
            self._attach(listings[0].transcript, listings, now)

    def _follow_restart(self, snapshot: Snapshot, now: float) -> None:
        """The old session may well go on running, and the new one may be of any agent."""
        target = self._find_restart(snapshot, self._attached_at) if self._find_restart else None
        if not target or target in self._restarts:  # the user may have come back from it
            return
        self._restarts.add(target)
        if target.agent not in self._locator.agent_names:
            self.agent, self._locator = None, SessionLocator(self.config)
        self.watch(target, now)
        self._switch = Switch("restarted", now, snapshot.context.tokens)

    def _listings(self) -> list[Listing]:
        self._locator.troubles.clear()
        with suppress(OSError):  # the folder itself may be gone
            return self._locator.near(self.folder)
        return []

    def _attach(self, transcript: Transcript, listings: list[Listing], now: float) -> Succession:
        self.close()
        self._tail, self._succession = Tail(transcript, self.config, now), Succession(transcript, listings)
        self._other_session = self._switch = None
        self._attached_at = now
        return self._succession


def deadline(seconds: float) -> Callable[[], bool]:
    """A `stop` for one slice of reading."""
    end = time.monotonic() + seconds
    return lambda: time.monotonic() > end


def _is_at_work(snapshot: Snapshot, now: float) -> bool:
    return snapshot.status.state == "working" and now - (snapshot.latest or now) <= IDLE_SECONDS


def _updated(switch: Switch, snapshot: Snapshot, now: float) -> Switch | None:
    if now - switch.at > SWITCH_SHOWN_SECONDS:
        return None
    if switch.tokens_saved is None and switch.tokens_before and snapshot.context.reported and snapshot.progress == 1:
        return structs.replace(switch, tokens_saved=max(switch.tokens_before - snapshot.context.reported, 0))
    return switch


class Tail:
    """One session and its snapshot, kept up to date."""

    def __init__(self, transcript: Transcript, config: Config, now: float) -> None:
        """Returns at once, however long the transcript: the first snapshot may have only the fill."""
        self._session = session = checkpoint.resume(transcript, config)
        if session.progress < NEARLY_READ:
            with suppress(OSError, SkribblError):  # `catch_up` reports the same error
                session.peek()
        self._unsaved = False
        self._client_files: list[Path] = []
        self.refresh(now)

    @property
    def folders(self) -> set[Path]:
        return {path.parent for path in (*self._session.paths, *self._client_files)}

    def advance(self, now: float, stop: Callable[[], bool], *, rescan: bool) -> None:
        """Read what is new until `stop` says so. The snapshot is replaced only if it may have changed."""
        loading = self.snapshot.progress < 1
        changed = self._session.catch_up(stop, rescan=rescan)
        self._unsaved |= changed
        if changed or loading or change_marks(self._other_files) != self._marks or self._status_has_changed(now):
            self.refresh(now)
        if loading and self._session.caught_up:
            self.save()

    def refresh(self, now: float) -> None:
        transcript = self._session.transcript
        client = self._session.agent.client_state(transcript)
        if client:  # if not, its file may only be half written
            self._client_files = [client.file]
        self._other_files = [*sidecar.paths(transcript), *self._client_files]
        self._marks = change_marks(self._other_files)  # before they are read, so that no change is missed
        self.snapshot: Snapshot = take_snapshot(self._session, now)
        self._checked = now

    def save(self) -> None:
        if self._unsaved:
            checkpoint.save(self._session)
            self._unsaved = False

    def _status_has_changed(self, now: float) -> bool:
        if 0 <= now - self._checked < STALE_SECONDS:
            return False
        self._checked = now
        report = sidecar.client_report(self._session.transcript)
        return session_status(self._session, report, now) != self.snapshot.status
