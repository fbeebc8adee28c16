"""The search index of some sessions, brought up to date before each question."""

import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import cache
from math import inf
from pathlib import Path
from typing import TypeVar

from skribbl.agents.base import Listing, Transcript
from skribbl.agents.reader import MALFORMED
from skribbl.agents.registry import agent_named
from skribbl.config import Config
from skribbl.errors import SkribblError, reason
from skribbl.history.index.entries import Task, unread_bytes
from skribbl.history.index.index import SESSION_BYTES, Progress, Stop, index_version, run_tasks
from skribbl.history.index.store import DAMAGE, private_file, remove_database
from skribbl.history.search.hits import Found, Query, find
from skribbl.history.search.records import Outcome
from skribbl.history.search.store import Store, Stored
from skribbl.storage import cache_dir

Answer = TypeVar("Answer")
Sessions = dict[int, Listing]  # by their id in the store
STORE_ERRORS = (sqlite3.Error, OSError, zlib.error, MemoryError, *MALFORMED)  # damaged data can raise any of these


def search_path() -> Path:
    return cache_dir() / "search.sqlite"


class SearchIndex:
    def __init__(
        self,
        listings: Sequence[Listing],
        on_progress: Progress | None = None,
        stop: Stop = lambda: False,
        max_bytes: float = inf,
    ) -> None:
        """Sessions are read in their order. Those that do not fit in `max_bytes` of reading stay as they are."""
        self.troubles: list[str] = []  # what could not be read
        self._listings, self._stop, self._max_bytes = listings, stop, max_bytes
        self._on_progress = on_progress or (lambda done, total: None)

    def search(self, query: Query) -> Found:
        return self._ask(lambda store, sessions: find(store, sessions, query))

    def outcomes(self) -> list[tuple[Listing, Outcome]]:
        """Of every error, in the order of the sessions and then latest first."""

        def collect(store: Store, sessions: Sessions) -> list[tuple[Listing, Outcome]]:
            return [(sessions[number], each) for number in sessions for each in reversed(store.facts(number).outcomes)]

        return self._ask(collect)

    def _ask(self, question: Callable[[Store, Sessions], Answer]) -> Answer:
        """A damaged file is built again. Where none can be written, the index is built in memory."""
        for _ in range(2):
            try:
                return self._ask_in(private_file(search_path()), question)
            except STORE_ERRORS as error:
                code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
                if isinstance(error, OSError) or code not in DAMAGE:
                    break
                remove_database(search_path())
        try:
            return self._ask_in(":memory:", question)
        except sqlite3.Error as error:
            raise SkribblError(f"search needs SQLite 3.34 or later, with FTS5: {reason(error)}") from None

    def _ask_in(self, place: Path | str, question: Callable[[Store, Sessions], Answer]) -> Answer:
        with closing(Store(place, index_version(Config()))) as store:
            store.prepare()
            stored = store.sessions()
            for transcript in _deleted(stored.keys() - {listing.transcript for listing in self._listings}):
                store.forget(transcript)
            if sizes := self._unread(stored):
                self._read(store, sizes)
                stored = store.sessions()
            store.purge()
            found = [(stored[one.transcript], one) for one in self._listings if one.transcript in stored]
            self.troubles = [trouble for each, _ in found for trouble in each.entry.troubles]
            return question(store, {each.id: listing for each, listing in found if each.is_current})

    def _unread(self, stored: dict[Transcript, Stored]) -> dict[Listing, int]:
        sizes, room = {}, self._max_bytes
        for listing in self._listings:
            known = stored.get(listing.transcript)
            usable = known and known.is_current and not known.entry.troubles  # the cause of a trouble may be gone
            size = unread_bytes(listing, known.entry if known and usable else None)
            if 0 < size <= room:
                sizes[listing] = size
                room -= size + SESSION_BYTES
        return sizes

    def _read(self, store: Store, sizes: dict[Listing, int]) -> None:
        from skribbl.history.search.reading import READING, WITHOUT_SIGNALS  # slow to import, and often not needed

        running: dict[Transcript, Task] = {}

        def tasks() -> Iterator[Task]:
            for listing in sizes:
                running[listing.transcript] = Task(READING, listing, WITHOUT_SIGNALS, store.state(listing.transcript))
                yield running[listing.transcript]

        self._on_progress(0, len(sizes))
        with closing(run_tasks(tasks(), sum(sizes.values()) + len(sizes) * SESSION_BYTES, self._stop)) as results:
            for done, (entry, state) in enumerate(results, 1):
                task = running.pop(entry.transcript)
                store.put(entry, state, task.state, task.listing.modified)
                self._on_progress(done, len(sizes))


def _deleted(transcripts: set[Transcript]) -> Iterator[Transcript]:
    @cache
    def keys(agent: str, path: Path) -> set[str]:
        with suppress(OSError, SkribblError, *MALFORMED):  # an emptied database is an error too
            return set(agent_named(agent).keys(path))
        return set()

    for one in transcripts:
        if not os.path.lexists(one.location) or (one.key and one.key not in keys(one.agent, one.path)):
            yield one
