"""Records from a JSONL file that may still be growing."""

from collections.abc import Generator, Iterator
from io import SEEK_END, BufferedReader
from pathlib import Path

from skribbl.sources.base import Cursor, Record, RewrittenError, Stamp
from skribbl.sources.decoding import BLOCK, check_expansion, open_utf8
from skribbl.sources.repair import salvage
from skribbl.text import digest

MAX_LINE = 32 << 20  # the longest line seen in real sessions has 1.2 MB
MARK_LENGTH = 512
NEWLINE = ord("\n")
BLANKS_ONE_BY_ONE = 16


class LineSource:
    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self, cursor: Cursor) -> Generator[Record]:
        stamp = Stamp.of(self.path)
        if cursor.finished and stamp == cursor.stamp:
            return
        with open_utf8(self.path) as file:
            _seek(file, cursor, stamp)
            cursor.stamp, cursor.finished = stamp, False
            try:
                yield from _records(file, cursor)
                cursor.finished = True
            finally:
                cursor.mark = _mark(file, cursor.offset, stamp)

    def progress(self, cursor: Cursor) -> float:
        if cursor.finished:
            return 1.0
        return min(cursor.offset / max(cursor.stamp.size, 1), 0.99) if cursor.stamp else 0.0

    def skip_to_tail(self, size: int) -> Cursor | None:
        """A cursor at the first line of the last `size` bytes, or None if the file is short or compressed."""
        with open_utf8(self.path) as file:
            if _is_compressed(file):
                return None
            start = file.seek(0, SEEK_END) - size
            if start <= 0:
                return None
            file.seek(start)
            return Cursor(offset=start + len(file.readline(size)))


def _is_compressed(file: object) -> bool:
    return not isinstance(file, BufferedReader)


def _seek(file: BufferedReader, cursor: Cursor, stamp: Stamp) -> None:
    before = cursor.stamp if cursor.offset else None
    if before and (before.inode != stamp.inode or _mark(file, cursor.offset, stamp) != cursor.mark):
        raise RewrittenError
    file.seek(cursor.offset)


def _mark(file: BufferedReader, offset: int, stamp: Stamp) -> int:
    """A digest of how the part that was read begins and ends: a file may be cut and regrow between two reads."""
    if _is_compressed(file):  # it does not grow, and going back would unpack it all again
        return digest(str(stamp))
    length = min(offset, MARK_LENGTH)
    file.seek(0)
    head = file.read(length)
    file.seek(offset - length)
    return digest(head + file.read(length))


def _records(file: BufferedReader, cursor: Cursor) -> Iterator[Record]:
    blanks = 0
    while data := file.readline(BLOCK if cursor.skipping else MAX_LINE):
        start, end = cursor.offset, cursor.offset + len(data)
        if cursor.stamp and end > cursor.stamp.size:
            check_expansion(end, cursor.stamp.size)
        ended = data[-1] == NEWLINE
        if ended and not (cursor.skipping or data.isspace()):  # nearly every line
            cursor.offset, blanks = end, 0
            cursor.line += 1
            yield Record(cursor.line, start, data)
            continue
        too_long = not ended and len(data) == MAX_LINE
        if not (ended or too_long or cursor.skipping or _is_whole(data)):
            return
        record = Record(cursor.line + 1, start, b"" if too_long else data)
        wanted = not cursor.skipping and (too_long or not data.isspace())
        cursor.offset = end
        if ended:
            cursor.line += 1
        cursor.skipping = (cursor.skipping or too_long) and not ended
        blanks = 0 if wanted or cursor.skipping else blanks + 1
        if wanted:
            yield record
        elif blanks > BLANKS_ONE_BY_ONE:
            _skip_blank_lines(file, cursor)


def _skip_blank_lines(file: BufferedReader, cursor: Cursor) -> None:
    """One by one, millions of them would take minutes, in which no caller could stop the reading."""
    ahead = file.peek(BLOCK)
    skipped = file.read(ahead.rfind(b"\n", 0, len(ahead) - len(ahead.lstrip())) + 1)
    cursor.offset, cursor.line = cursor.offset + len(skipped), cursor.line + skipped.count(b"\n")


def _is_whole(data: bytes) -> bool:
    """Whether a last line with no newline is complete, or is still being written."""
    return data.rstrip(b" \t\r\0").endswith(b"}") and not salvage(data).lost
