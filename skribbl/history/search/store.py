"""The search index's SQLite file.

FTS5 knows only which passages hold which runs of three characters. That finds text in any script and with any
punctuation, and is small. What it finds are candidates, which the caller checks against the text.
"""

import json
import os
import re
import sqlite3
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import msgspec

from skribbl.agents.base import Transcript
from skribbl.history.index.entries import Entry
from skribbl.history.search.records import Passage, SessionFacts, Update

BUSY_SECONDS = 60
MAX_TRIGRAMS = 60  # more would hardly narrow the candidates
SCHEMA = """
    PRAGMA synchronous = OFF;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS sessions (
        id INTEGER PRIMARY KEY, name BLOB UNIQUE, version TEXT, entry BLOB, facts BLOB, state BLOB
    );
    CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, session INTEGER, time REAL, kind TEXT, data BLOB);
    CREATE INDEX IF NOT EXISTS by_session ON passages (session);
    CREATE INDEX IF NOT EXISTS by_time ON passages (time, id, session, kind);
    CREATE VIRTUAL TABLE IF NOT EXISTS trigrams USING fts5(
        text, content='', detail=none, columnsize=0, tokenize='trigram case_sensitive 1'
    );
"""


class Stored(NamedTuple):
    id: int
    entry: Entry
    is_current: bool  # made by this version of the code


class Store:
    def __init__(self, place: Path | str, version: str) -> None:
        self._version, self._has_deleted = version, False
        self._db = sqlite3.connect(place, timeout=BUSY_SECONDS)

    def prepare(self) -> None:
        self._db.executescript(SCHEMA)

    def close(self) -> None:
        self._db.close()

    def sessions(self) -> dict[Transcript, Stored]:
        rows = self._db.execute("SELECT id, entry, version FROM sessions").fetchall()
        found = (Stored(number, _decode_entry(entry), version == self._version) for number, entry, version in rows)
        return {stored.entry.transcript: stored for stored in found}

    def state(self, transcript: Transcript) -> bytes:
        """From which reading goes on. Empty if it must start afresh."""
        query = "SELECT state FROM sessions WHERE name = ? AND version = ?"
        row = self._db.execute(query, (_name(transcript), self._version)).fetchone()
        return bytes(row[0]) if row else b""

    def facts(self, session: int) -> SessionFacts:
        row = self._db.execute("SELECT facts FROM sessions WHERE id = ?", (session,)).fetchone()
        return msgspec.msgpack.decode(zlib.decompress(row[0]), type=SessionFacts) if row else SessionFacts()

    def put(self, entry: Entry, state: bytes, state_before: bytes, modified: float) -> None:
        """Store a reading that began at `state_before`, unless another process has stored the same lines meanwhile."""
        update = msgspec.msgpack.decode(entry.summary, type=Update) if entry.summary else Update()
        row = (
            _name(entry.transcript),
            self._version,
            _encode_entry(msgspec.structs.replace(entry, summary=b"")),
            zlib.compress(msgspec.msgpack.encode(update.facts)),
            state,
        )
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            if self.state(entry.transcript) != state_before:
                return
            if update.from_start:
                self._delete(entry.transcript)
            session = self._db.execute(
                "REPLACE INTO sessions VALUES ((SELECT id FROM sessions WHERE name = ?1), ?1, ?2, ?3, ?4, ?5)", row
            ).lastrowid
            for passage in update.passages:
                values = session, passage.time or modified, passage.kind, zlib.compress(msgspec.msgpack.encode(passage))
                number = self._db.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?)", values).lastrowid
                self._db.execute("INSERT INTO trigrams (rowid, text) VALUES (?, ?)", (number, _indexed(passage)))

    def forget(self, transcript: Transcript) -> None:
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            self._delete(transcript)

    def purge(self) -> None:
        """FTS5 keeps the trigrams of deleted text until it is told to merge."""
        if self._has_deleted:
            with self._db:
                self._db.execute("INSERT INTO trigrams (trigrams) VALUES ('optimize')")

    def candidates(self, words: Iterable[str]) -> list[tuple[int, int, float, str]]:
        """The id, session, time and kind of each passage that may hold these case-folded words, newest first."""
        trigrams = list(dict.fromkeys(trigram for word in words for trigram in _trigrams(word)))
        match = " ".join('"' + trigram.replace('"', '""') + '"' for trigram in trigrams[:MAX_TRIGRAMS])
        query = "SELECT id, session, time, kind FROM passages INDEXED BY by_time {} ORDER BY time DESC, id DESC"
        if not match:
            return self._db.execute(query.format("")).fetchall()
        condition = "WHERE id IN (SELECT rowid FROM trigrams WHERE trigrams MATCH ?)"
        return self._db.execute(query.format(condition), (match,)).fetchall()

    def passage(self, number: int, session: int) -> Passage | None:
        """None if another process has deleted it meanwhile."""
        row = self._db.execute("SELECT data FROM passages WHERE id = ? AND session = ?", (number, session)).fetchone()
        return _decode_passage(row[0]) if row else None

    def _delete(self, transcript: Transcript) -> None:
        name, of_session = (
            (_name(transcript),),
            "FROM passages WHERE session = (SELECT id FROM sessions WHERE name = ?)",
        )
        for number, data in self._db.execute(f"SELECT id, data {of_session}", name).fetchall():
            text = _indexed(_decode_passage(data))
            self._db.execute("INSERT INTO trigrams (trigrams, rowid, text) VALUES ('delete', ?, ?)", (number, text))
            self._has_deleted = True
        self._db.execute(f"DELETE {of_session}", name)
        self._db.execute("DELETE FROM sessions WHERE name = ?", name)


def _indexed(passage: Passage) -> str:
    folded = passage.text.casefold()
    return folded + "".join(_tripled(folded))


def _trigrams(word: str) -> list[str]:
    return [word[at : at + 3] for at in range(len(word) - 2)] or _tripled(word)


def _tripled(text: str) -> list[str]:
    """Each character beyond ASCII as a trigram, since a Chinese or Japanese word may be too short to have any."""
    return [character * 3 for character in sorted(set(re.findall(r"[^\x00-\x7f]", text)))]


def _name(transcript: Transcript) -> bytes:
    return os.fsencode(str(transcript))


def _decode_passage(data: bytes) -> Passage:
    return msgspec.msgpack.decode(zlib.decompress(data), type=Passage)


def _encode_entry(entry: Entry) -> bytes:
    """msgspec cannot encode a file name that is not text."""
    return zlib.compress(json.dumps(msgspec.to_builtins(entry)).encode())


def _decode_entry(data: bytes) -> Entry:
    return msgspec.convert(json.loads(zlib.decompress(data)), Entry)
