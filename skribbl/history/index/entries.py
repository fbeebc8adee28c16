"""What the index holds for one session: how it is made, and how to tell that it is out of date."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from skribbl.agents.base import Listing, Transcript
from skribbl.agents.reader import MALFORMED
from skribbl.agents.registry import agent_named
from skribbl.config import Config
from skribbl.errors import SkribblError, trouble_with
from skribbl.sources.database import Database
from skribbl.text import digest

SETTLED_SECONDS = 3600  # after this long without a change, a session gains no new file unless an old one changes too


class Folded(NamedTuple):
    summary: bytes
    state: bytes
    troubles: Sequence[str]  # files that could not be read
    skipped: int  # lines


class Fold(NamedTuple):
    """One way to read sessions. Its functions are sent to other processes, by name."""

    kind: str
    read: Callable[[Transcript, Config, bytes], Folded]  # goes on from a state that it gave, or from b""
    companions: Callable[[Transcript], Iterable[Path]] | None = None  # other files that its summary depends on


class Entry(Struct, frozen=True):
    transcript: Transcript
    files: tuple[str, ...] = ()
    stamp: int = 0
    size: int = 0
    summary: bytes = b""  # empty if nothing could be read
    troubles: tuple[str, ...] = ()
    skipped: int = 0


Result = tuple[Entry, bytes]  # with the state from which reading goes on


class FileStatus(NamedTuple):
    stamp: int
    size: int
    settled: bool


class _State(Struct):
    parts: frozenset[int]  # digests of their paths
    folded: bytes


class Task(NamedTuple):
    fold: Fold
    listing: Listing
    config: Config
    state: bytes

    def run(self) -> Result:
        """Whatever goes wrong with one transcript must not hide the others."""
        try:
            return self._read()
        except Exception as error:
            return Task(self.fold, self.listing, self.config, b"").run() if self.state else self.failed(error)

    def failed(self, error: Exception) -> Result:
        transcript = self.listing.transcript
        files = (transcript.location,)
        stamp, size, _ = _file_status(self.listing, files)
        return Entry(transcript, files, stamp, size, troubles=(trouble_with(transcript, error),)), b""

    def _read(self) -> Result:
        transcript = self.listing.transcript
        paths = sorted(_part_files(transcript))
        parts = frozenset(map(digest, paths))
        files = (*paths, *map(str, self.fold.companions(transcript) if self.fold.companions else ()))
        stamp, size, _ = _file_status(self.listing, files)  # before reading, so that what comes meanwhile is not missed
        earlier = msgspec.msgpack.decode(self.state, type=_State) if self.state else None
        # What a file added cannot be taken out again once the file is gone.
        folded = self.fold.read(transcript, self.config, earlier.folded if earlier and earlier.parts <= parts else b"")
        entry = Entry(transcript, files, stamp, size, folded.summary, tuple(folded.troubles), folded.skipped)
        return entry, msgspec.msgpack.encode(_State(parts, folded.state))


def unread_bytes(listing: Listing, entry: Entry | None) -> int:
    """Roughly how much there is to read. 0 if, and only if, the entry is up to date."""
    found = _file_status(listing, entry.files if entry else [listing.transcript.location])
    if entry and found.stamp == entry.stamp and (found.settled or not _has_new_files(entry)):
        return 0
    grown = found.size - entry.size if entry and found.size >= entry.size else found.size
    return max(grown, 1)


def _file_status(listing: Listing, files: Iterable[str]) -> FileStatus:
    """Settling changes the stamp too, so that each session gets one last search for new files."""
    transcript, now = listing.transcript, time.time()
    if transcript.key:
        files = [name for name in files if name != transcript.location]  # other sessions change the database too
    marks: list[object] = [listing.modified]
    size, changed = 0, listing.modified
    for name in files:
        with suppress(OSError):
            status = os.stat(name)  # noqa: PTH116 - three times as fast, for thousands of files at each refresh
            marks.append((name, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
            size, changed = size + status.st_size, max(changed, status.st_ctime)
    settled = now - changed > SETTLED_SECONDS
    if transcript.key and not settled:
        with suppress(OSError):
            marks.append(Database(transcript.path, frozenset()).settled_stamp() or now)
    return FileStatus(digest(f"{settled} {marks}"), size, settled)


def _has_new_files(entry: Entry) -> bool:
    try:
        return not _part_files(entry.transcript).issubset(entry.files)
    except (OSError, SkribblError, *MALFORMED):
        return not entry.troubles


def _part_files(transcript: Transcript) -> frozenset[str]:
    return frozenset(str(part.source.path) for part in agent_named(transcript.agent).parts(transcript))
