"""The index's SQLite file. It is only a cache, so its errors never reach the caller."""

import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from zlib import crc32

from skribbl.storage import cache_dir, make_private_dir

BUSY_SECONDS = 5.0
SCHEMA = """
    PRAGMA synchronous = OFF;
    PRAGMA auto_vacuum = FULL;
    CREATE TABLE IF NOT EXISTS entries (
        kind TEXT, session BLOB, version TEXT, entry BLOB, state BLOB, PRIMARY KEY (kind, session)
    );
"""
# Not a disk that is full, locked or read-only, where starting again would gain nothing.
DAMAGE = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CONSTRAINT)


def index_path() -> Path:
    return cache_dir() / "index.sqlite"


class Store:
    """One kind of entry for each session, with the state from which its reading goes on. For one thread at a time."""

    def __init__(self, kind: str, version: str) -> None:
        self._kind, self._version = kind, version
        self._connection: sqlite3.Connection | None = None
        self._in_memory = False

    def entries(self) -> list[bytes]:
        rows = self._run("SELECT entry FROM entries WHERE kind = ? AND version = ?", self._kind, self._version)
        return [entry for (stored,) in rows if (entry := _verified(stored))]

    def state(self, session: str) -> bytes:
        query = "SELECT state FROM entries WHERE kind = ? AND session = ? AND version = ?"
        rows = self._run(query, self._kind, os.fsencode(session), self._version)
        return _verified(rows[0][0]) if rows else b""

    def put(self, session: str, entry: bytes, state: bytes) -> None:
        """Each gets a checksum, since SQLite notices damage to its own structure but not to a value."""
        row = self._kind, os.fsencode(session), self._version, _with_checksum(entry), _with_checksum(state)
        self._run("REPLACE INTO entries VALUES (?, ?, ?, ?, ?)", *row)

    def forget(self, is_gone: Callable[[str], bool]) -> None:
        """Delete the sessions that are gone, of every kind and version."""
        for (session,) in self._run("SELECT DISTINCT session FROM entries"):
            if isinstance(session, bytes) and is_gone(os.fsdecode(session)):
                self._run("DELETE FROM entries WHERE session = ?", session)

    def close(self) -> None:
        """Close the file until it is next needed."""
        if self._connection and not self._in_memory:
            self._connection.close()
            self._connection = None

    def _run(self, statement: str, *values: object) -> Sequence[Any]:
        """After an error the file is reopened, or recreated. After a second one, an in-memory database is used."""
        for _ in range(2):
            try:
                self._connection = self._connection or _connect(private_file(index_path()))
                return self._connection.execute(statement, values).fetchall()
            except (sqlite3.Error, OSError, UnicodeError, MemoryError) as error:
                self.close()
                code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
                if code == sqlite3.SQLITE_BUSY:
                    break
                if code in DAMAGE and not isinstance(error, OSError):
                    remove_database(index_path())
        self._connection, self._in_memory = _connect(":memory:"), True
        return self._connection.execute(statement, values).fetchall()


def _with_checksum(data: bytes) -> bytes:
    return crc32(data).to_bytes(4) + data


def _verified(stored: object) -> bytes:
    """The data without its checksum, or nothing if it is damaged."""
    return stored[4:] if isinstance(stored, bytes) and stored == _with_checksum(stored[4:]) else b""


def _connect(place: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(place, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        connection.executescript(SCHEMA)
    except BaseException:
        connection.close()
        raise
    return connection


def private_file(path: Path) -> Path:
    """SQLite would make it readable by all, and gives its journal the same mode."""
    make_private_dir(path.parent)
    with suppress(FileExistsError):  # closing a file that exists would drop this process's locks on it
        path.touch(0o600, exist_ok=False)
    return path


def remove_database(path: Path) -> None:
    with suppress(OSError):
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
        path.unlink()
