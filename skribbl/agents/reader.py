"""Reading one part of a session: records in, clean events out, bad lines counted."""

from collections.abc import Generator
from contextlib import closing
from functools import cache
from typing import Any

import msgspec
from msgspec import Struct

from skribbl.agents.base import Parser, Part
from skribbl.events import About, Event, Usage
from skribbl.sources.base import Cursor, Record
from skribbl.sources.repair import salvage
from skribbl.text import clean

# What a record of the wrong shape can make a parser raise.
MALFORMED = (ValueError, TypeError, AttributeError, LookupError, ArithmeticError, RecursionError)
SKIPPED_LINES_KEPT = 20
SPEND = (Usage, About)  # asked for these alone, a parser takes its short cut: see `Parser.parse_spend`


class Bookmark(Struct):
    """All that is needed to go on reading a part later."""

    cursor: Cursor
    parser: msgspec.Raw
    skipped: int
    skipped_lines: list[int]


class Reader:
    def __init__(self, part: Part, bookmark: Bookmark | None = None) -> None:
        self.part = part
        self.cursor = bookmark.cursor if bookmark else Cursor()
        self.skipped = bookmark.skipped if bookmark else 0
        self.skipped_lines = bookmark.skipped_lines if bookmark else []
        saved = bookmark.parser if bookmark else msgspec.msgpack.encode(part.parser)
        self.parser: Parser = msgspec.msgpack.decode(saved, type=type(part.parser))

    def bookmark(self) -> Bookmark:
        return Bookmark(self.cursor, msgspec.Raw(msgspec.msgpack.encode(self.parser)), self.skipped, self.skipped_lines)

    def read(self, only: tuple[type[Event], ...] = (Event,)) -> Generator[tuple[Record, list[Event]]]:
        """Each new record with its events. Close the generator to stop early; the next call goes on from there.

        Raises RewrittenError if the part must be read again from its start, by a new reader.
        """
        with closing(self.part.source.read(self.cursor)) as records:
            for record in records:
                try:
                    events = self._parse(record, only)
                except MALFORMED as error:
                    events = self._parse_damaged(record, only, error)
                yield record, events

    def _parse(self, record: Record, only: tuple[type[Event], ...]) -> list[Event]:
        events = []
        for event in self.parser.parse_spend(record) if only is SPEND else self.parser.parse(record):
            if isinstance(event, only):
                event.line = record.line
                event.stream = event.stream or self.part.stream
                clean_fields(event)
                events.append(event)
        return events

    def _parse_damaged(self, record: Record, only: tuple[type[Event], ...], error: Exception) -> list[Event]:
        # Only a record that failed to decode is tried again: any other may already have changed the parser.
        undecoded = isinstance(error, msgspec.DecodeError | UnicodeError) and bool(record.data)
        objects, lost = salvage(record.data) if undecoded else ([], True)
        events = []
        for data in objects:
            try:
                events += self._parse(record._replace(data=data), only)
            except MALFORMED:
                lost = True
        if lost:
            self.skipped += 1
            if len(self.skipped_lines) < SKIPPED_LINES_KEPT:
                self.skipped_lines.append(record.line)
        return events


def clean_fields(item: Struct) -> None:
    """Cleans every text field in place. All text from a transcript passes through here."""
    texts, lists = _text_fields(type(item))
    for name in texts:
        text = getattr(item, name)
        # Most fields are short names, for which this test is far quicker than a call.
        if not (len(text) < 80 and text.isprintable()) and (cleaned := clean(text)) is not text:
            msgspec.structs.force_setattr(item, name, cleaned)
    for name in lists:
        for inner in getattr(item, name):
            clean_fields(inner)


@cache
def _text_fields(kind: type[Struct]) -> tuple[list[str], list[str]]:
    types: dict[str, Any] = {field.name: field.type for field in msgspec.structs.fields(kind)}
    texts = [name for name, held in types.items() if held is str]
    return texts, [name for name, held in types.items() if getattr(held, "__args__", ())[-1:] == (...,)]
