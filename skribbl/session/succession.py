"""Which of a folder's other sessions takes over from the one being watched, and which are only its neighbours."""

from collections.abc import Sequence

from skribbl.agents.base import Listing, Transcript
from skribbl.agents.registry import agent_named
from skribbl.session.observing import IDLE_SECONDS

QUIET_SECONDS = 120  # where a client leaves no trace, a session that waits this long while another begins has ended
PARTING_SECONDS = 2  # a cleared session may still get a last row or two


class Succession:
    """What has happened in a folder since one of its sessions was picked. Listings come newest first."""

    def __init__(self, transcript: Transcript, listings: Sequence[Listing]) -> None:
        self._transcript = transcript
        self._agent = agent_named(transcript.agent)
        self._at_first = {listing.transcript: listing.modified for listing in listings}
        self._old = set(self._at_first)
        self._stirred: dict[Transcript, float] = {}  # when each of the others was first seen to change
        self._alongside: set[Transcript] = set()  # those that ran while ours did
        self._client = ""
        self.see(listings)

    def see(self, listings: Sequence[Listing]) -> None:
        self._own = next((listing for listing in listings if listing.transcript == self._transcript), None)
        self._others = [listing for listing in listings if listing is not self._own]
        self._clients = self._agent.clients(self._transcript)
        own_id = self._own.id if self._own else self._transcript.path.stem
        holder = next((client for client, session in self._clients.items() if session == own_id), "")
        self._client = holder or self._client
        for other in self._others:
            if other.modified == self._at_first.get(other.transcript):
                continue
            began = self._stirred.setdefault(other.transcript, other.modified)
            if holder or self._last_write > began + PARTING_SECONDS:
                self._alongside.add(other.transcript)
            if other.transcript in self._alongside and _is_running(other) is False and not self._clears(other):
                # It has closed. If it is resumed, that is a new start.
                self._alongside.remove(other.transcript)
                self._at_first[other.transcript] = other.modified
                del self._stirred[other.transcript]

    def stay_despite_others(self, now: float) -> None:
        """The person chose this session over the ones that are running now."""
        self._alongside |= {other.transcript for other in self._others if _seems_alive(other, now)}

    def knew(self, transcript: Transcript) -> bool:
        """Whether the session was there from the first, so that it is resumed rather than new."""
        return transcript in self._old

    def successor(self) -> Transcript | None:
        """The session that our client went on to, by /clear or /resume."""
        named = self._clients.get(self._client)
        return next((other.transcript for other in self._others if other.id == named or self._clears(other)), None)

    def replacement(self, now: float, *, working: bool) -> Transcript | None:
        """A session that started after ours had ended."""
        fresh = [other.transcript for other in self._others if other.transcript in self._stirred]
        fresh = [transcript for transcript in fresh if transcript not in self._alongside]
        return fresh[0] if fresh and self._has_ended(now, working) else None

    def neighbour(self, now: float) -> Transcript | None:
        """The latest other session that is at work here."""
        stirring = (other for other in self._others if other.transcript in self._stirred)
        return next((other.transcript for other in stirring if _seems_alive(other, now)), None)

    @property
    def _last_write(self) -> float:
        if self._own:
            return self._own.modified
        try:
            return self._transcript.path.stat().st_mtime
        except OSError:
            return 0

    def _has_ended(self, now: float, working: bool) -> bool:
        if not self._transcript.path.exists():
            return True
        if self._client:
            return self._own is None or self._clients.get(self._client) != self._own.id
        running = _is_running(self._own) if self._own else None
        return not running if running is not None else not working and now - self._last_write >= QUIET_SECONDS

    def _clears(self, other: Listing) -> bool:
        """Older clients do not say that they moved on. Then a /clear is ours if we were the last to speak before it."""
        return (
            other.transcript not in self._old
            and other.transcript in self._stirred
            and other.transcript.agent == self._transcript.agent
            and other.id not in self._clients.values()
            and self._last_write <= self._stirred[other.transcript] + PARTING_SECONDS
            and all(rest.modified <= self._last_write for rest in self._others if rest is not other)
            and self._agent.began_by_clearing(other.transcript)
        )


def _is_running(listing: Listing) -> bool | None:
    return agent_named(listing.transcript.agent).is_running(listing)


def _seems_alive(listing: Listing, now: float) -> bool:
    return now - listing.modified < IDLE_SECONDS and _is_running(listing) is not False
