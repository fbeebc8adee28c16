"""Following a folder's work from session to session. Synchronous: the caller brings the clock and the loop."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct, structs

from skribbl.agents.base import Listing, Transcript
from skribbl.agents.locator import SessionLocator
from skribbl.config import Config
from skribbl.errors import EmptyTranscriptError, SkribblError
from skribbl.session.snapshot import Snapshot
from skribbl.session.succession import Succession
from skribbl.session.tail import Tail

JUST_STARTED_SECONDS = 600  # a named file that has been empty for longer is a mistake
SWITCH_SHOWN_SECONDS = 600

Why = Literal["cleared", "resumed", "ended"]


class Waiting(Struct, frozen=True):
    """There is no session yet."""

    wanted: str  # the folder, or the file that was named
    places: tuple[tuple[str, Path, bool], ...]  # each agent's title, a root, and whether it exists
    troubles: tuple[str, ...]


class Switch(Struct, frozen=True):
    """The follower changed sessions by itself."""

    why: Why
    at: float
    tokens_before: int | None
    tokens_saved: int | None = None  # known once the new session has reported its fill


class Watching(Struct, frozen=True):
    snapshot: Snapshot
    other_session: Transcript | None = None  # on offer
    switch: Switch | None = None  # while it is news


FollowerView = Waiting | Watching


class Follower:
    def __init__(self, config: Config, folder: Path, now: float, agent: str | None = None, named: str | None = None):
        """A `named` session is never left unasked. Raises SkribblError if the name leads nowhere."""
        self.config, self.folder, self.agent = config, folder, agent
        self._locator = SessionLocator(config, agent)
        self._named = named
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
        places = tuple((agent.title, root, root.exists()) for agent, root in self._locator.roots())
        troubles = tuple(f"{root}: {cause}" for root, cause in self._locator.troubles.items())
        return Waiting(str(self.folder), places, troubles)

    @property
    def folders(self) -> set[Path]:
        """Where a change would be worth waking for."""
        return self._tail.folders if self._tail else {Path(self._named).parent} if self._named else set()

    def look_around(self, now: float) -> None:
        """Search the folder's sessions, and attach or move on if it is time. Meant for every few seconds."""
        if not self._tail:
            try:
                self._find_first(now)
            except SkribblError as error:
                self._trouble = "" if isinstance(error, EmptyTranscriptError) else str(error)
            return
        snapshot, listings = self._tail.snapshot, self._listings()
        succession = self._succession = self._succession or Succession(snapshot.transcript, listings)
        succession.see(listings)
        successor = succession.successor()
        if self._named:
            self._other_session = successor
        elif onward := successor or succession.replacement(now, working=snapshot.status == "working"):
            why: Why = "ended" if not successor else "resumed" if succession.knew(successor) else "cleared"
            self._attach(onward, listings, now)
            self._switch = Switch(why, now, None if succession.knew(onward) else snapshot.context.tokens)
        else:
            self._other_session = succession.other_session(now)

    def read(self, now: float, stop: Callable[[], bool] = lambda: False, *, rescan: bool = True) -> None:
        """Take in what the session has added, until `stop` says so. `rescan` looks for new subagents."""
        if self._tail:
            self._tail.advance(now, stop, rescan=rescan)
            self._switch = self._switch and _updated(self._switch, self._tail.snapshot, now)

    def watch(self, transcript: Transcript, now: float) -> None:
        """The person's own choice."""
        self._attach(transcript, self._listings(), now).stay_despite_others(now)

    def refresh(self, now: float) -> None:
        """Something beside the transcript has changed, such as a dismissal."""
        if self._tail:
            self._tail.retake(now)

    def close(self) -> None:
        if self._tail:
            self._tail.save()

    def _find_first(self, now: float) -> None:
        if self._named:
            self._tail = Tail(self._locator.resolve(self._named, self.folder), self.config, now)
        elif listings := self._listings():
            self._attach(listings[0].transcript, listings, now)

    def _listings(self) -> list[Listing]:
        self._locator.troubles.clear()
        with suppress(OSError):  # the folder itself may be gone
            return self._locator.near(self.folder)
        return []

    def _attach(self, transcript: Transcript, listings: list[Listing], now: float) -> Succession:
        self.close()
        self._tail, self._succession = Tail(transcript, self.config, now), Succession(transcript, listings)
        self._other_session = self._switch = None
        return self._succession


def _updated(switch: Switch, snapshot: Snapshot, now: float) -> Switch | None:
    if now - switch.at > SWITCH_SHOWN_SECONDS:
        return None
    if switch.tokens_saved is None and switch.tokens_before and snapshot.context.reported and snapshot.progress == 1:
        return structs.replace(switch, tokens_saved=max(switch.tokens_before - snapshot.context.reported, 0))
    return switch
