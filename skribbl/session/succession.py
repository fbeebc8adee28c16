"""Which of a folder's other sessions takes over from the one being watched, and which are only its neighbours."""

from collections.abc import Sequence

from skribbl.agents.base import Listing, Transcript, list_file
from skribbl.agents.registry import agent_named
from skribbl.session.take_snapshot import IDLE_SECONDS

QUIET_SECONDS = 120  # where a client leaves no trace, a session that waits this long while another begins has ended
PARTING_SECONDS = 2  # a cleared session may still get a last row or two


class Succession:
    """What has happened in a folder since one of its sessions was picked. Listings come newest first."""

    def __init__(self, transcript: Transcript, listings: Sequence[Listing]) -> None:
        self._transcript = transcript
        self._agent = agent_named(transcript.agent)
        self._old = {listing.transcript for listing in listings}
        self._at_rest = {listing.transcript: listing.modified for listing in listings}
        self._stirred: dict[Transcript, float] = {}  # when each was first seen to have changed
        self._claimed: set[Transcript] = set()  # those that a client was seen to have open
        self._alongside: set[Transcript] = set()  # those that ran while ours did
        self._client = ""  # the one that last had ours open
        self._id = ""  # as ours was first listed: an agent may list only the newest file of a session
        self.see(listings)

    def see(self, listings: Sequence[Listing]) -> None:
        self._own = next((one for one in listings if one.transcript == self._transcript), None) or self._unlisted()
        self._id = self._id or self._own.id
        self._others = [listing for listing in listings if listing is not self._own]
        self._clients = self._agent.clients(self._transcript)
        self._client = next((name for name, held in self._clients.items() if held == self._own.id), self._client)
        for listing in listings:
            if listing.modified != self._at_rest.get(listing.transcript):
                self._stirred.setdefault(listing.transcript, listing.modified)
        self._running = self._is_running(self._own) if self._own.modified else False
        for other in self._stirring():
            if self._running or self._own.modified > self._stirred[other.transcript] + PARTING_SECONDS:
                self._alongside.add(other.transcript)
            if self._is_running(other) is False and other.transcript in self._alongside:
                self._lay_to_rest(other)

    def stay_despite_others(self, now: float) -> None:
        """The person chose this session over the ones that are running now."""
        self._alongside |= {other.transcript for other in self._others if self._seems_alive(other, now)}

    def knew(self, transcript: Transcript) -> bool:
        """Whether the session was there from the first, so that it is resumed rather than new."""
        return transcript in self._old

    def successor(self) -> Transcript | None:
        """The session that our client went on to, by /clear or /resume, or ours gone on in a newer file."""
        named = self._clients.get(self._client)
        for other in self._others:
            goes_on = other.id == self._id and other.modified > self._own.modified
            if goes_on or (other.id == named != self._own.id) or self._clears(other):
                return other.transcript
        return None

    def replacement(self, now: float, *, working: bool) -> Transcript | None:
        """A session that started after ours had ended."""
        quiet = not working and now - self._own.modified >= QUIET_SECONDS
        if self._running or (self._running is None and not quiet):
            return None
        return next((other.transcript for other in self._stirring() if other.transcript not in self._alongside), None)

    def other_session(self, now: float) -> Transcript | None:
        """The latest other session that is at work here."""
        return next((other.transcript for other in self._stirring() if self._seems_alive(other, now)), None)

    def _stirring(self) -> list[Listing]:
        return [other for other in self._others if other.transcript in self._stirred]

    def _lay_to_rest(self, closed: Listing) -> None:
        """If it is resumed, that is a new start."""
        self._alongside.remove(closed.transcript)
        del self._stirred[closed.transcript]
        self._at_rest[closed.transcript] = closed.modified
        self._old.add(closed.transcript)

    def _unlisted(self) -> Listing:
        """Ours, if it belongs to another folder or is gone."""
        session_id = self._transcript.key or self._transcript.path.stem
        found = next(list_file(self._transcript.agent, self._transcript.path, session_id), None)
        return Listing(self._transcript, session_id, found.modified if found else 0)

    def _is_running(self, listing: Listing) -> bool | None:
        """A session that grows and was never claimed has a client that we cannot see, as in a container."""
        running = agent_named(listing.transcript.agent).is_running(listing)
        if running:
            self._claimed.add(listing.transcript)
        if listing.transcript in self._claimed:
            return bool(running)
        return None if listing.transcript in self._stirred else running

    def _seems_alive(self, listing: Listing, now: float) -> bool:
        return now - listing.modified < IDLE_SECONDS and self._is_running(listing) is not False

    def _clears(self, other: Listing) -> bool:
        """Some clients do not say that they moved on. Then a /clear is ours if we were the last to speak before it."""
        return (
            other.transcript not in self._old
            and other.transcript not in self._claimed
            and other.transcript.agent == self._transcript.agent
            and self._own.modified <= self._stirred[other.transcript] + PARTING_SECONDS
            and all(rest.modified <= self._own.modified for rest in self._others if rest is not other)
            and self._agent.began_by_clearing(other.transcript)
        )
