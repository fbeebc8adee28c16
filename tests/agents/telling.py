"""Reading a written session back as events."""

from contextlib import closing
from pathlib import Path

import msgspec
from msgspec import structs

from skribbl.agents.locator import SessionLocator
from skribbl.agents.reader import Bookmark, Reader
from skribbl.agents.registry import agent_named
from skribbl.config import Config
from skribbl.events import ToolResult, Usage

FOLDER = Path("/projects/shop")


def parts_of(session):
    transcript = SessionLocator(Config()).resolve(str(session), FOLDER)
    return agent_named(transcript.agent).parts(transcript)


def drain(reader):
    return [event for _, events in reader.read() for event in events]


def told(session, *kinds):
    """The events of a session, or those of some kinds. No record may be skipped or unknown."""
    events = []
    for reader in map(Reader, parts_of(session)):
        events += drain(reader)
        assert (reader.skipped, reader.parser.unknown) == (0, {})
    return [event for event in events if not kinds or isinstance(event, kinds)]


def told_through_checkpoints(session):
    """The events, with reading stopped, saved and begun afresh after every record."""
    events = []
    for index in range(len(parts := parts_of(session))):
        bookmark = None
        while True:
            reader = Reader(parts[index], bookmark)
            with closing(reader.read()) as records:
                if (taken := next(records, None)) is None:
                    break
            events += taken[1]
            bookmark = msgspec.msgpack.decode(msgspec.msgpack.encode(reader.bookmark()), type=Bookmark)
    return events


def events_of(session):
    """The events, which must be the same wherever a checkpoint falls."""
    events = told(session)
    assert told_through_checkpoints(session) == events
    return events


def only(events, *kinds):
    """The events of these kinds, without their places, for comparing."""
    return [structs.replace(event, time=None, stream="", line=0) for event in events if isinstance(event, kinds)]


def outcomes(session):
    return [(result.status, result.exit_code, result.output) for result in told(session, ToolResult)]


def spent(session):
    """Uncached input, cache reads and output."""
    usages = {usage.id: usage for usage in told(session, Usage)}.values()
    return tuple(sum(getattr(usage, name) for usage in usages) for name in ("input", "cache_read", "output"))


def discovered(agent, folder=None, roots=()):
    locator = SessionLocator(Config(roots={agent: tuple(roots)}), agent)
    return [listing.id for listing in (locator.near(folder) if folder else locator.everywhere())]
