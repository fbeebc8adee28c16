"""Reading one part of a session: records in, clean and redacted events out, bad lines counted."""

from collections.abc import Generator, Iterator
from contextlib import closing
from functools import cache
from typing import Any

import msgspec
from msgspec import Struct

from skribbl.agents.base import Parser, Part
from skribbl.errors import SkribblError
from skribbl.events import About, Event, Fill, Usage
from skribbl.secrets.known import Fingerprint, KnownSecrets, map_texts
from skribbl.sources.base import Cursor, Record
from skribbl.sources.repair import salvage
from skribbl.text import clean

# What a record of the wrong shape can make a parser raise.
MALFORMED = (ValueError, TypeError, AttributeError, LookupError, ArithmeticError, RecursionError)
SKIPPED_LINES_KEPT = 20
BATCH_BYTES = 250_000
SPEND = (Usage, About)  # asked for these alone, a parser takes its short cut: see `Parser.parse_spend`
# Fields that tie events together or name a place, and hold no free text.
NOT_REDACTED = ("id", "stream", "batch", "job", "name", "model", "version", "session_id", "folder", "branch")

Parsed = tuple[Record, list[Event]]


class Bookmark(Struct):
    """All that is needed to go on reading a part later."""

    cursor: Cursor
    parser: msgspec.Raw
    skipped: int
    skipped_lines: list[int]
    secrets: list[Fingerprint] = []
    place: str = ""


class Reader:
    def __init__(self, part: Part, bookmark: Bookmark | None = None) -> None:
        self.part = part
        self.cursor = bookmark.cursor if bookmark else Cursor()
        self.skipped = bookmark.skipped if bookmark else 0
        self.skipped_lines = bookmark.skipped_lines if bookmark else []
        # Each part has its own, so that the order in which parts are read changes nothing.
        self.secrets = KnownSecrets(bookmark.secrets if bookmark else ())
        self._place = bookmark.place if bookmark else ""  # folder and id, which stay whole if a password repeats them
        self._has_parsed = False  # since the parser was last redacted
        saved = bookmark.parser if bookmark else msgspec.msgpack.encode(part.parser)
        self.parser: Parser = msgspec.msgpack.decode(saved, type=type(part.parser))

    def bookmark(self) -> Bookmark:
        parser = msgspec.Raw(msgspec.msgpack.encode(self.parser))
        return Bookmark(self.cursor, parser, self.skipped, self.skipped_lines, self.secrets.fingerprints, self._place)

    def read(self, only: tuple[type[Event], ...] = (Event,), *, ahead: bool = False) -> Generator[Parsed]:
        """Each new record with its events. Close the generator to stop early; the next call goes on from there.

        With `ahead` it is faster, but the caller must take every record. Raises RewrittenError if the part must be
        read again from its start, by a new reader.
        """
        with closing(self._parse_all(only)) as parsed:
            for record, events in _in_batches(parsed) if ahead else parsed:
                if only is not SPEND:
                    for event in events:
                        self._redact_event(event)
                yield record, events

    def redact_fields(self, item: Struct) -> None:
        """Masks secrets in place, before anything can cut one in two."""
        for name in _free_text_fields(type(item)):
            text = getattr(item, name)
            if text:
                msgspec.structs.force_setattr(item, name, self.secrets.redact(text, self._place))
        for name in _text_fields(type(item))[1]:
            for inner in getattr(item, name):
                self.redact_fields(inner)

    def redact_parser(self) -> None:
        """It may hold text that is not an event yet, such as a queued prompt."""
        if self._has_parsed:
            self.parser = map_texts(self.parser, lambda text: self.secrets.redact(text, self._place))
            self._has_parsed = False

    def _redact_event(self, event: Event) -> None:
        if not self._place and isinstance(event, About) and event.folder:
            self._place = f"{event.folder} {event.session_id}"
        if not isinstance(event, (Usage, Fill)):  # half of all events, and they hold no free text
            self.redact_fields(event)

    def _parse_all(self, only: tuple[type[Event], ...]) -> Generator[Parsed]:
        with closing(self.part.source.read(self.cursor)) as records:
            for record in records:
                self._has_parsed = True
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


def _in_batches(parsed: Iterator[Parsed]) -> Iterator[Parsed]:
    """Parsing many records and then folding them keeps the code of each in the processor's caches."""
    batch, size = [], 0
    try:
        for record, events in parsed:
            batch.append((record, events))
            size += len(record.data)
            if size > BATCH_BYTES:
                yield from batch
                batch, size = [], 0
    except (OSError, SkribblError):
        yield from batch  # the cursor has passed them
        raise
    yield from batch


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
def _free_text_fields(kind: type[Struct]) -> list[str]:
    return [name for name in _text_fields(kind)[0] if name not in NOT_REDACTED]


@cache
def _text_fields(kind: type[Struct]) -> tuple[list[str], list[str]]:
    types: dict[str, Any] = {field.name: field.type for field in msgspec.structs.fields(kind)}
    texts = [name for name, held in types.items() if held is str]
    return texts, [name for name, held in types.items() if getattr(held, "__args__", ())[-1:] == (...,)]
