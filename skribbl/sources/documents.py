"""Records from one JSON document, which is rewritten and not appended to."""

from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import Any

from skribbl.errors import SkribblError
from skribbl.sources.base import Cursor, Record, RewrittenError, Stamp
from skribbl.sources.decoding import check_expansion, open_utf8
from skribbl.sources.repair import parse_object
from skribbl.text import digest

MAX_DOCUMENT = 256 << 20


class ReloadingSource:
    """Loads all records whenever the file changes, and goes on from the cursor if those before it are the same.

    `load` gives each record as JSON. It returns None while the file is half written, and should hold back records
    that are still changing, since each change to one that was read means starting again.
    """

    def __init__(self, path: Path, load: Callable[[], Sequence[bytes] | None]) -> None:
        self.path = path
        self._load = load
        self._total = 0
        self._unread: tuple[Stamp, Sequence[bytes]] | None = None  # kept while a long one is read in pieces

    def read(self, cursor: Cursor) -> Generator[Record]:
        stamp = Stamp.of(self.path)
        if cursor.finished and stamp == cursor.stamp:
            return
        if self._unread and self._unread[0] == stamp == cursor.stamp:
            records = self._unread[1]
        elif (loaded := self._load()) is None:
            return
        else:
            records = loaded
            if cursor.stamp and cursor.mark != _chain(None, records[: cursor.offset]):
                raise RewrittenError
        self._unread, self._total = (stamp, records), len(records)
        cursor.stamp, cursor.finished = stamp, False
        for index in range(cursor.offset, len(records)):
            cursor.offset = cursor.line = index + 1
            cursor.mark = _chain(cursor.mark, [records[index]])
            yield Record(index + 1, index, records[index])
        self._unread, cursor.finished = None, True

    def progress(self, cursor: Cursor) -> float:
        return 1.0 if cursor.finished else min(cursor.offset / max(self._total, 1), 0.99)


def _chain(mark: int | None, records: Sequence[bytes]) -> int | None:
    for record in records:
        mark = digest(f"{mark}".encode() + record)
    return mark


def read_document(path: Path) -> dict[str, Any] | None:
    """The JSON object that a file holds, or None if it is not one (yet)."""
    with open_utf8(path) as file:
        data = file.read(MAX_DOCUMENT + 1)
        check_expansion(len(data), path.stat().st_size)
    if len(data) > MAX_DOCUMENT:
        raise SkribblError(f"{path}: a single JSON document may have at most {MAX_DOCUMENT >> 20} MiB")
    return parse_object(data)
