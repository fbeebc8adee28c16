"""Which of a folder's other sessions takes over from the watched one, and which only run at the same time."""

from collections.abc import Sequence

from skribbl.agents.base import Listing, Transcript, list_file
from skribbl.agents.registry import agent_named
from skribbl.session.status import IDLE_SECONDS

QUIET_SECONDS = 120  # if its client cannot be seen, a session that waits this long has ended once another begins
LAST_ROW_SECONDS = 2  # a cleared session may still get a last row or two


class Succession:
    """What has happened in a folder since one of its sessions was picked. Listings come newest first."""

    def __init__(self, transcript: Transcript, listings: Sequence[Listing]) -> None:
        self._transcript = transcript
        self._agent = agent_named(transcript.agent)
        self._known = {listing.transcript for listing in listings}
        self._baseline = {listing.transcript: listing.modified for listing in listings}  # to detect changes
        self._first_change: dict[Transcript, float] = {}  # when each was first seen to have changed
        self._had_client: set[Transcript] = set()  # those that a client was seen to have open
        self._concurrent: set[Transcript] = set()  # those that ran while ours did
        self._client = ""  # the one that last had ours open
        self._id = ""  # as ours was first listed: an agent may list only the newest file of a session
        self.update(listings)

    def update(self, listings: Sequence[Listing]) -> None:
        self._own = next((one for one in listings if one.transcript == self._transcript), None) or self._unlisted()
        self._id = self._id or self._own.id
        self._others = [listing for listing in listings if listing is not self._own]
        self._clients = self._agent.clients(self._transcript)
        self._client = next((name for name, open_id in self._clients.items() if open_id == self._own.id), self._client)
        for listing in listings:
            if listing.modified != self._baseline.get(listing.transcript):
                self._first_change.setdefault(listing.transcript, listing.modified)
        self._running = self._is_running(self._own) if self._own.modified else False
        for other in self._changed_others():
            if self._running or self._own.modified > self._first_change[other.transcript] + LAST_ROW_SECONDS:
                self._concurrent.add(other.transcript)
            if self._is_running(other) is False and other.transcript in self._concurrent:
                self._forget_activity(other)

    def ignore_running_others(self, now: float) -> None:
        """The user chose this session over the ones that are running now."""
        self._concurrent |= {other.transcript for other in self._others if self._may_be_running(other, now)}

    def existed_before(self, transcript: Transcript) -> bool:
        """Whether the session was already listed, so that it is resumed and not new."""
        return transcript in self._known

    def successor(self) -> Transcript | None:
        """The session that our client went on to, by /clear or /resume, or a newer file of our own session."""
        open_id = self._clients.get(self._client)
        for other in self._others:
            is_newer_file = other.id == self._id and other.modified > self._own.modified
            client_moved = other.id == open_id and other.id != self._own.id
            if is_newer_file or client_moved or self._is_our_clear(other):
                return other.transcript
        return None

    def replacement(self, now: float, *, working: bool) -> Transcript | None:
        """A session that started after ours had ended."""
        quiet = not working and now - self._own.modified >= QUIET_SECONDS
        if self._running or (self._running is None and not quiet):
            return None
        changed = (other.transcript for other in self._changed_others())
        return next((transcript for transcript in changed if transcript not in self._concurrent), None)

    def other_session(self, now: float) -> Transcript | None:
        """The latest other session that is at work here."""
        return next((other.transcript for other in self._changed_others() if self._may_be_running(other, now)), None)

    def _changed_others(self) -> list[Listing]:
        return [other for other in self._others if other.transcript in self._first_change]

    def _forget_activity(self, closed: Listing) -> None:
        """Treat a closed session as one that never ran beside ours, so that it can take over if it is resumed."""
        self._concurrent.remove(closed.transcript)
        del self._first_change[closed.transcript]
        self._baseline[closed.transcript] = closed.modified
        self._known.add(closed.transcript)

    def _unlisted(self) -> Listing:
        """A listing for our session, if it belongs to another folder or is gone."""
        session_id = self._transcript.key or self._transcript.path.stem
        found = next(list_file(self._transcript.agent, self._transcript.path, session_id), None)
        return Listing(self._transcript, session_id, found.modified if found else 0)

    def _is_running(self, listing: Listing) -> bool | None:
        """None if unknown: a session that grows with no visible client may run in a container."""
        running = agent_named(listing.transcript.agent).is_running(listing)
        if running:
            self._had_client.add(listing.transcript)
        if listing.transcript in self._had_client:
            return bool(running)
        return None if listing.transcript in self._first_change else running

    def _may_be_running(self, listing: Listing, now: float) -> bool:
        return now - listing.modified < IDLE_SECONDS and self._is_running(listing) is not False

    def _is_our_clear(self, other: Listing) -> bool:
        """Some clients do not say that they moved on. Then a /clear belongs to the session that changed last."""
        return (
            other.transcript not in self._known
            and other.transcript not in self._had_client
            and other.transcript.agent == self._transcript.agent
            and self._own.modified <= self._first_change[other.transcript] + LAST_ROW_SECONDS
            and all(rest.modified <= self._own.modified for rest in self._others if rest is not other)
            and self._agent.began_by_clearing(other.transcript)
        )
