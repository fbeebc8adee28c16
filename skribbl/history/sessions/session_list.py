"""The list of sessions, of every agent."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from skribbl.agents.base import Listing, Transcript
from skribbl.agents.locator import SessionLocator
from skribbl.agents.reader import MALFORMED
from skribbl.agents.registry import agent_named
from skribbl.config import Config
from skribbl.handoff.markers import session_label
from skribbl.history.index.index import Index, Progress, Stop
from skribbl.history.sessions.summaries import ANALYSIS, Analysis, SessionSummary, Status
from skribbl.history.stats.series import CallSeries
from skribbl.text import folder_name

MAY_RUN_SECONDS = 86400  # a session that was silent for longer is not asked whether a client has it open


class SessionRow(SessionSummary, frozen=True, kw_only=True):
    """A session in a list: its summary, and its present status. `verdict` is None until it has been analysed."""

    transcript: Transcript
    id: str
    agent: str
    modified: float
    status: Status = "idle"
    running: bool = False
    predecessor: str = ""  # the id of the listed session whose note it carries on
    successor: str = ""  # and of the latest that carries on from its note

    @property
    def project_name(self) -> str:
        return folder_name(self.project)


class SessionList:
    """`refresh` may run in a worker thread while another thread asks for `rows`."""

    def __init__(self, config: Config, agent: str | None = None, clock: Callable[[], float] = time.time) -> None:
        self._locator = SessionLocator(config, agent)
        self._index = Index(ANALYSIS, Analysis, config)
        self._clock = clock
        self._listings: list[Listing] = []
        self._open: dict[Transcript, bool | None] = {}  # whether a client has it open
        self._near: dict[Path, set[Transcript]] = {}
        self._refreshing = threading.Lock()

    def refresh(
        self,
        on_progress: Progress | None = None,
        stop: Stop | None = None,
        folder: Path | None = None,
        newest: int | None = None,
    ) -> None:
        """Find the sessions, and analyse what changed, newest first.

        `on_progress(done, total)` is called in this thread, and only if there is something to read: first when every
        session has a row, then after each. With `folder`, only its sessions are analysed, and with `newest`, only
        so many, and those that they carry on from.
        """
        with self._refreshing:
            self._locator.troubles.clear()
            listings = self._locator.everywhere()
            list_changed = {one.transcript for one in listings} != {one.transcript for one in self._listings}
            recent = self._clock() - MAY_RUN_SECONDS
            self._open = {one.transcript: _is_open(one) for one in listings if one.modified > recent}
            self._listings = listings
            if list_changed:
                self._near = {}
            wanted = self._listings_in(folder)
            self._index.update(wanted[:newest], on_progress, stop)
            if newest:
                self._analyse_predecessors(wanted[:newest], wanted[newest:])

    def rows(self, folder: Path | None = None) -> list[SessionRow]:
        """Newest first. A folder's sessions include those of the other worktrees of its repository."""
        now = self._clock()
        return _linked([self._row(listing, now) for listing in self._listings_in(folder)])

    def series(self) -> list[dict[str, CallSeries]]:
        """The tool calls of each session that was analysed, by model."""
        analyses = (self._index.summaries.get(listing.transcript) for listing in self._listings)
        return [analysis.series for analysis in analyses if analysis]

    def troubles(self, folder: Path | None = None) -> list[str]:
        """What could not be searched or read, a line each."""
        roots = self._locator.trouble_lines()
        return [*roots, *self._index.troubles(self._listings_in(folder))]

    def _analyse_predecessors(self, shown: list[Listing], others: list[Listing]) -> None:
        """A session that carries on from another takes its title."""
        analyses = filter(None, (self._index.summaries.get(listing.transcript) for listing in shown))
        labels = {analysis.summary.started_from for analysis in analyses}
        earlier = [listing for listing in others if session_label(listing.id) in labels]
        if earlier:
            self._index.update(earlier)
            self._analyse_predecessors(earlier, [listing for listing in others if listing not in earlier])

    def _listings_in(self, folder: Path | None) -> list[Listing]:
        if folder is None:
            return self._listings
        near = self._near  # which a refresh may replace meanwhile
        if folder not in near:
            near[folder] = {listing.transcript for listing in self._locator.of_project(folder)}
        return [listing for listing in self._listings if listing.transcript in near[folder]]

    def _row(self, listing: Listing, now: float) -> SessionRow:
        transcript = listing.transcript
        analysis, is_open = self._index.summaries.get(transcript), self._open.get(transcript)
        status = analysis.status(now, listing.modified) if analysis and is_open is not False else "idle"
        client = agent_named(transcript.agent).client_state(transcript) if is_open and status == "working" else None
        if client and client.activity not in ("busy", None):
            status = "waiting"
        return SessionRow(
            *structs.astuple(analysis.summary if analysis else SessionSummary()),
            transcript=transcript,
            id=listing.id,
            agent=transcript.agent,
            modified=listing.modified,
            status=status,
            running=is_open or status != "idle",
        )


def _linked(rows: list[SessionRow]) -> list[SessionRow]:
    """The rows with their predecessors and successors. A start line gives no title, so that is inherited."""
    linked = list(rows)
    oldest_first = sorted(range(len(rows)), key=lambda index: rows[index].started or rows[index].modified)
    positions = {session_label(rows[index].id): index for index in oldest_first}
    for index in oldest_first:
        earlier = positions.get(rows[index].started_from)
        if rows[index].started_from and earlier is not None:
            old, new = linked[earlier], linked[index]
            linked[earlier] = structs.replace(old, successor=new.id)
            linked[index] = structs.replace(new, predecessor=old.id, title=new.title or old.title)
    return linked


def _is_open(listing: Listing) -> bool | None:
    with suppress(OSError, *MALFORMED):
        return agent_named(listing.transcript.agent).is_running(listing)
    return None
