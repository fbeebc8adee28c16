"""Reading a session's events, with a check that a checkpoint may fall after any record."""

from contextlib import closing
from pathlib import Path

import msgspec

from skribbl.agents.finding import recognise
from skribbl.agents.reading import Bookmark, Reader
from skribbl.agents.registry import agent_named


def readers_of(path):
    transcript = recognise(Path(path))
    return [Reader(part) for part in agent_named(transcript.agent).parts(transcript)]


def events_of(path):
    whole = []
    for reader in readers_of(path):
        events = [event for _, found in reader.read() for event in found]
        assert (reader.skipped, reader.parser.unknown) == (0, {})
        assert list(_record_by_record(reader.part)) == events
        whole += events
    return whole


def only(events, *kinds):
    """The events of these kinds, without their places, for comparing."""
    return [
        msgspec.structs.replace(event, time=None, stream="", line=0) for event in events if isinstance(event, kinds)
    ]


def _record_by_record(part):
    bookmark = None
    while True:
        reader = Reader(part, bookmark)
        with closing(reader.read()) as records:
            if (taken := next(records, None)) is None:
                return
        yield from taken[1]
        bookmark = msgspec.msgpack.decode(msgspec.msgpack.encode(reader.bookmark()), type=Bookmark)
