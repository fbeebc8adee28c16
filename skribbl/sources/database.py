"""Reading an agent's SQLite database while the agent writes to it."""

import sqlite3
import time
from collections.abc import Callable, Generator, Set
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

from skribbl.errors import SkribblError, reason
from skribbl.sources.base import Cursor, Record, RewrittenError, Stamp
from skribbl.text import digest

BUSY_SECONDS = 2.0
SETTLING_NS = 1_000_000_000
GROUP_SPAN = 1 << 20  # an offset is a group's position times this, plus a record's position in the group
_ALLOWED_ACTIONS = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
    sqlite3.SQLITE_TRANSACTION,
)
Answer = TypeVar("Answer")


class Database(NamedTuple):
    path: Path
    tables: Set[str]  # SQLite itself refuses to read any other: logins are kept in the same file

    def ask(self, question: Callable[[sqlite3.Connection], Answer]) -> Answer:
        """Run some queries on one snapshot. The connection is short, since a reader holds up the writer's cleanup."""
        try:
            before = self.stamp()
            if not any(self._with_suffix(suffix).exists() for suffix in ("-wal", "-journal")):
                # No client has it open. Even a read-only connection would leave -wal and -shm files behind; an
                # immutable one does not, and its result is valid if no client wrote meanwhile.
                with suppress(sqlite3.Error):
                    answer = self._ask(question, "immutable=1")
                    if self.stamp() == before:
                        return answer
            return self._ask(question, "mode=ro")
        except sqlite3.Error as error:
            raise SkribblError(f"{self.path}: {reason(error)}") from None

    def stamp(self) -> Stamp:
        """A commit changes only the write-ahead log, so that is part of the stamp."""
        main = Stamp.of(self.path)
        with suppress(OSError):
            log = Stamp.of(self._with_suffix("-wal"))
            return Stamp(main.inode, main.size + log.size, max(main.modified, log.modified))
        return main

    def settled_stamp(self) -> Stamp | None:
        """None just after a write: a commit becomes visible a moment after its last change to the stamp."""
        stamp = self.stamp()
        return None if abs(time.time_ns() - stamp.modified) < SETTLING_NS else stamp

    def _ask(self, question: Callable[[sqlite3.Connection], Answer], mode: str) -> Answer:
        address = f"{self.path.resolve().as_uri()}?{mode}"
        with closing(sqlite3.connect(address, timeout=BUSY_SECONDS, uri=True, isolation_level=None)) as connection:
            connection.row_factory = sqlite3.Row
            connection.text_factory = lambda data: data.decode("utf-8", "replace")
            connection.set_authorizer(self._authorise)
            connection.execute("BEGIN")
            return question(connection)

    def _authorise(self, action: int, table: str | None, _column: object, _schema: object, view: str | None) -> int:
        readable = action == sqlite3.SQLITE_READ and (table in self.tables or table == "sqlite_master")
        # A view under a table's name could compute for ever.
        return sqlite3.SQLITE_OK if (readable or action in _ALLOWED_ACTIONS) and view is None else sqlite3.SQLITE_DENY

    def _with_suffix(self, suffix: str) -> Path:
        return Path(f"{self.path.resolve()}{suffix}")


def table_names(connection: sqlite3.Connection) -> set[str]:
    return {row[0] for row in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


class Group(NamedTuple):
    """The records of one row and its children, as far as they will not change again."""

    records: list[bytes]
    complete: bool = True  # whether nothing more will be added


class Page(NamedTuple):
    heading: bytes  # the first record of all
    groups: list[Group]
    total: int


class PageQuery(Protocol):
    def __call__(self, connection: sqlite3.Connection, start: int) -> Page:
        """The groups from this position on: at least two, if there are that many."""


class DatabaseSource:
    """Records from rows that are added at the end and filled in over time. Only the newest rows are read again.

    A change to the heading or to the group that was read last, or a deletion before it, means starting over.
    """

    def __init__(self, database: Database, page: PageQuery) -> None:
        self.path = database.path
        self._database = database
        self._page = page
        self._total = 0

    def read(self, cursor: Cursor) -> Generator[Record]:
        stamp = self._database.settled_stamp()
        if cursor.finished and stamp and stamp == cursor.stamp:
            return
        cursor.stamp, cursor.finished = stamp, False
        while (yield from self._read_page(cursor)):
            pass
        cursor.finished = True

    def progress(self, cursor: Cursor) -> float:
        return 1.0 if cursor.finished else min(cursor.offset / GROUP_SPAN / max(self._total, 1), 0.99)

    def _read_page(self, cursor: Cursor) -> Generator[Record, None, bool]:
        """Returns whether another page follows."""
        start, taken = divmod(cursor.offset, GROUP_SPAN)
        page = self._database.ask(lambda connection: self._page(connection, start))
        self._total = page.total
        for position, group in enumerate(page.groups or [Group([], complete=False)], start):
            records = group.records if position else [page.heading, *group.records]
            mark = digest(page.heading)
            for data in records[:taken]:
                mark = digest(b"%d%b" % (mark, data))
            if taken and cursor.mark not in (None, mark):
                raise RewrittenError
            for offset, data in enumerate(records[taken:], position * GROUP_SPAN + taken):
                mark = digest(b"%d%b" % (mark, data))
                cursor.offset, cursor.line, cursor.mark = offset + 1, cursor.line + 1, mark
                yield Record(cursor.line, offset, data)
            if not group.complete:
                return False
            taken = 0
        return start + len(page.groups) < page.total and cursor.offset // GROUP_SPAN > start
