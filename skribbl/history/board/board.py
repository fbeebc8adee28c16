"""Every running session, of every agent and project. Synchronous: the caller supplies the clock and the loop."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from math import inf
from pathlib import Path

from msgspec import Struct

from skribbl.agents.base import Listing, Transcript
from skribbl.agents.locator import SessionLocator
from skribbl.agents.reader import MALFORMED
from skribbl.agents.registry import agent_named
from skribbl.config import Config
from skribbl.events import Quota
from skribbl.history.board.checkouts import SharedCheckout, shared_checkouts
from skribbl.history.usage.totals import DaySpend, DayTotals
from skribbl.session.backoff import Backoff
from skribbl.session.follower import Tail, deadline
from skribbl.session.snapshot import LEVELS, Snapshot
from skribbl.session.status import IDLE_SECONDS, STATES
from skribbl.storage import change_marks

RECENT_SECONDS = 3600
WATCHED_SESSIONS = 40  # a new file beside one of the latest sessions starts a search at once
SEARCH_BACKOFF = Backoff(share=0.002, min_seconds=2, max_seconds=20)
SPEND_SECONDS = 3  # at least, between two additions of the day's spend


class BoardView(Struct, frozen=True):
    sessions: tuple[Snapshot, ...] = ()  # those that need the user first
    shared: tuple[SharedCheckout, ...] = ()
    quotas: dict[str, tuple[Quota, ...]] = {}  # by agent
    today: DaySpend | None = None  # None until it has been added up
    troubles: tuple[str, ...] = ()


class Board:
    def __init__(self, config: Config, agent: str | None = None) -> None:
        self.config, self.view = config, BoardView()
        self._locator = SessionLocator(config, agent)
        self._totals = DayTotals(config)
        self._listings: list[Listing] = []
        self._tails: dict[Transcript, Tail] = {}
        self._open: set[str] = set()  # ids of the sessions that a client has open
        self._folders: set[Path] = set()
        self._marks = change_marks(self._folders)
        self._snapshots: list[Snapshot] = []
        self._next_search = self._next_spend = 0.0
        self._spend_outdated = True

    @property
    def is_reading(self) -> bool:
        return any(snapshot.progress < 1 for snapshot in self._snapshots)

    def poll(self, now: float, seconds: float = inf) -> None:
        """Read what is new, for at most `seconds` in each session. If nothing is, that takes a few calls of stat."""
        marks = change_marks(self._folders)
        searching = marks != self._marks or time.monotonic() >= self._next_search
        if searching:
            self._marks = marks  # a folder that the search adds differs next time, so a file made meanwhile is found
            self._search(now)
        for tail in self._tails.values():
            tail.advance(now, deadline(seconds), rescan=searching)
        snapshots = [tail.snapshot for tail in self._tails.values()]
        if searching or snapshots != self._snapshots:
            self._snapshots, self._spend_outdated = snapshots, True
            self._update_view(now, self.view.today)

    def add_up_spend(self, now: float, stop: Callable[[], bool] = lambda: False) -> None:
        """Apart from `poll`, since the first time it reads all of today's sessions."""
        if self._spend_outdated and time.monotonic() >= self._next_spend:
            self._spend_outdated = False
            self._update_view(now, self._totals.of(date.fromtimestamp(now), self._listings, stop))
            self._next_spend = time.monotonic() + SPEND_SECONDS

    def close(self) -> None:
        for tail in self._tails.values():
            tail.save()

    def _search(self, now: float) -> None:
        began = time.thread_time()
        self._locator.troubles.clear()
        self._listings = self._locator.everywhere()
        self._open = set(self._open_ids())
        running = {one.id: one.transcript for one in reversed(self._listings) if self._may_be_running(one, now)}
        folders = {one.transcript.path.parent for one in self._listings[:WATCHED_SESSIONS]}
        folders |= {folder.parent for folder in folders} | {root for _, root in self._locator.roots()}
        self._next_search = time.monotonic() + SEARCH_BACKOFF.pause_after(time.thread_time() - began)

        for ended in self._tails.keys() - running.values():
            self._tails.pop(ended).save()
        for transcript in running.values():
            if transcript not in self._tails:
                self._tails[transcript] = Tail(transcript, self.config, now)
        self._folders = folders.union(*(tail.folders for tail in self._tails.values()))

    def _open_ids(self) -> Iterator[str]:
        """Any one session of a store leads to all of the store's clients."""
        for agent, root in self._locator.roots():
            transcripts = (one.transcript for one in self._listings if one.transcript.agent == agent.name)
            if newest := next((one for one in transcripts if one.path.is_relative_to(root)), None):
                with suppress(OSError, *MALFORMED):
                    yield from agent.clients(newest).values()

    def _may_be_running(self, listing: Listing, now: float) -> bool:
        if listing.id in self._open:
            return True
        if now - listing.modified > RECENT_SECONDS:
            return False
        with suppress(OSError, *MALFORMED):
            return agent_named(listing.transcript.agent).is_running(listing) is not False
        return True

    def _update_view(self, now: float, today: DaySpend | None) -> None:
        shown = [snapshot for snapshot in self._snapshots if not self._has_ended(snapshot, now)]
        self.view = BoardView(
            sessions=tuple(sorted(shown, key=lambda snapshot: _urgency(snapshot, now))),
            shared=shared_checkouts(shown, now),
            quotas=_latest_quotas(self._snapshots, now),
            today=today,
            troubles=self._locator.trouble_lines(),
        )

    def _has_ended(self, snapshot: Snapshot, now: float) -> bool:
        """Where no client can be seen, a session ends some time after it has finished its turn."""
        status = snapshot.status
        if snapshot.session_id in self._open or snapshot.transcript.path.stem in self._open:
            return False
        return status.state == "waiting" and not status.needs and now - (snapshot.latest or now) > IDLE_SECONDS


def _urgency(snapshot: Snapshot, now: float) -> tuple[bool, int, bool, int, float]:
    """The smallest comes first. A session that was left waiting for long no longer stands before those at work."""
    status = snapshot.status
    since = status.since or now
    left_waiting = status.state == "waiting" and not status.needs and now - since > RECENT_SECONDS
    return left_waiting, STATES.index(status.state), not status.needs, -LEVELS.index(snapshot.verdict.level), -since


def _latest_quotas(snapshots: Sequence[Snapshot], now: float) -> dict[str, tuple[Quota, ...]]:
    """An agent's sessions share its quota, so the one that was last at work knows best."""
    latest = {}
    for snapshot in sorted(snapshots, key=lambda snapshot: snapshot.latest or 0):
        if quotas := tuple(quota for quota in snapshot.spend.quotas if (quota.resets_at or now) >= now):
            latest[snapshot.transcript.agent] = quotas
    return latest
