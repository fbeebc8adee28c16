"""The index of all sessions: a summary of each, brought up to date by reading only what is new."""

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from skribbl.agents.base import Listing, Transcript
from skribbl.config import Config
from skribbl.history.index.entries import Entry, Fold, Result, Task, unread_bytes
from skribbl.history.index.store import Store
from skribbl.session import cache_files
from skribbl.session.version import analysis_version
from skribbl.text import count, digest

PARALLEL_BYTES = 8 << 20  # less is read sooner than processes start
SESSION_BYTES = 50_000  # what opening a session costs, in bytes that could be read in that time

Summary = TypeVar("Summary")
Progress = Callable[[int, int], None]
Stop = Callable[[], bool]


class Index(Generic[Summary]):
    """One thread at a time updates it. Any thread may read `summaries` meanwhile, by key."""

    def __init__(self, fold: Fold, summary_type: type[Summary], config: Config) -> None:
        self.summaries: dict[Transcript, Summary] = {}
        self._fold, self._config = fold, config
        self._decode = msgspec.msgpack.Decoder(summary_type).decode
        self._entries: dict[Transcript, Entry] = {}
        self._store: Store | None = None

    def update(
        self, listings: Sequence[Listing], on_progress: Progress | None = None, stop: Stop | None = None
    ) -> None:
        """Read what changed in these sessions, in their order.

        `on_progress(done, total)` is called before the first of those is read, and after each.
        """
        with closing(self._store or self._load(listings)) as store:
            sizes = {listing: unread_bytes(listing, self._entries.get(listing.transcript)) for listing in listings}
            stale = [listing for listing, size in sizes.items() if size]
            if not stale:
                return
            report = on_progress or (lambda done, total: None)
            report(0, len(stale))
            tasks = (Task(self._fold, one, self._config, store.state(str(one.transcript))) for one in stale)
            work = sum(sizes.values()) + len(stale) * SESSION_BYTES
            with closing(run_tasks(tasks, work, stop or (lambda: False))) as results:
                for done, (entry, state) in enumerate(results, 1):
                    self._add(entry)
                    with suppress(UnicodeError):  # a file name that is not text can only be read afresh each time
                        store.put(str(entry.transcript), msgspec.msgpack.encode(entry), state)
                    report(done, len(stale))

    def troubles(self, listings: Sequence[Listing]) -> Iterator[str]:
        """What could not be read of these sessions."""
        for entry in filter(None, (self._entries.get(listing.transcript) for listing in listings)):
            yield from entry.troubles
            if entry.skipped:
                yield f"{entry.transcript}: {count(entry.skipped, 'damaged line')} skipped"

    def _load(self, listings: Sequence[Listing]) -> Store:
        store = self._store = Store(self._fold.kind, index_version(self._config))
        listed = {str(listing.transcript) for listing in listings}
        store.forget(lambda name: name not in listed and not any(map(os.path.exists, (name, name.rpartition("#")[0]))))
        cache_files.clean_up()
        for data in store.entries():
            entry = msgspec.msgpack.decode(data, type=Entry)
            if not entry.troubles:  # the cause may be gone, so each process tries again
                self._add(entry)
        return store

    def _add(self, entry: Entry) -> None:
        self._entries[entry.transcript] = msgspec.structs.replace(entry, summary=b"")
        if entry.summary:
            self.summaries[entry.transcript] = self._decode(entry.summary)
        else:
            self.summaries.pop(entry.transcript, None)


def run_tasks(tasks: Iterator[Task], work: int, stop: Stop) -> Generator[Result]:
    if work >= PARALLEL_BYTES:
        from skribbl.history.index.workers import run_in_parallel

        yield from run_in_parallel(tasks, stop)
    else:
        while not stop() and (task := next(tasks, None)):
            yield task.run()


def index_version(config: Config) -> str:
    """Verdicts depend on the settings of [context] as well, and summaries on the code of `skribbl.history`."""
    code = max((path.stat().st_mtime_ns for path in Path(__file__).parents[1].glob("*/*.py")), default=0)
    return f"{analysis_version(config)}-{digest(f'{code} {config.context}'):x}"
