"""File events as a hint that a transcript may have changed.

They are unreliable: macOS reports no appends to a file that is held open, and network and Docker mounts report
nothing at all. So callers also give a timeout, and check the files either way.
"""

import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

# Our own reads raise "opened" and "closed", which would wake us for ever.
CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileModifiedEvent,
    events.FileCreatedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
]


class Waker(events.FileSystemEventHandler):
    def __init__(self) -> None:
        self._woken, self._new_file = threading.Event(), threading.Event()
        self._watches: dict[tuple[Path, int], ObservedWatch | None] = {}
        self._gone: set[Path] = set()  # a new folder may get the inode of the one that it replaces
        self._observer = Observer()
        self._observer.start()

    def watch(self, folders: Iterable[Path]) -> None:
        """Listen to these folders and no others. A folder that was deleted and made again counts as a new one."""
        wanted = set()
        for folder in folders:
            with suppress(OSError):
                wanted.add((folder, folder.stat().st_ino))
        gone, self._gone = self._gone, set()
        for key in [key for key in self._watches if key not in wanted or key[0] in gone]:
            if watch := self._watches.pop(key):
                with suppress(KeyError, OSError):
                    self._observer.unschedule(watch)
        for key in wanted - self._watches.keys():
            self._watches[key] = None
            with suppress(OSError):  # the system has no watches left, and the timeout has to be enough
                self._watches[key] = self._observer.schedule(self, str(key[0]), event_filter=CHANGES)

    def wait(self, timeout: float) -> bool:
        """Return at the next change or after `timeout` seconds, and say whether a new file has appeared."""
        self._woken.wait(timeout)
        self._woken.clear()
        if new_file := self._new_file.is_set():
            self._new_file.clear()
        return new_file

    def wake(self) -> None:
        self._woken.set()

    def close(self) -> None:
        self._observer.stop()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        name = str(event.src_path)
        if name.endswith("-shm") or (name.endswith("-wal") and event.event_type != "modified"):
            return  # reading a database makes these
        if isinstance(event, events.DirDeletedEvent):
            self._gone.add(Path(name))
        if event.event_type in ("created", "moved"):
            self._new_file.set()
        self.wake()
