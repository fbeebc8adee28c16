"""A session's sources, state and signals as one object that catches up with its files."""

from collections.abc import Callable, Sequence
from contextlib import closing
from math import inf
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from skribbl.agents.base import Part, Transcript
from skribbl.agents.reader import MALFORMED, Bookmark, Reader
from skribbl.agents.registry import agent_named
from skribbl.config import Config
from skribbl.errors import SkribblError, trouble_with
from skribbl.events import MAIN, About, Compaction, Event, Fill, Rewind, Usage
from skribbl.secrets.known import KnownSecrets
from skribbl.session.rewind import rewind
from skribbl.session.stream import Stream, StreamState
from skribbl.sources.base import Record, RewrittenError
from skribbl.sources.lines import LineSource
from skribbl.state.ledger import Entry
from skribbl.state.prices import Prices
from skribbl.state.spend import Charge, Spend

TAIL_SIZES = (1 << 20, 16 << 20)


class Observer(Protocol):
    """Sees each event after it was folded in. For views that need more than a session keeps."""

    def see(self, part: Part, record: Record, event: Event, entries: Sequence[Entry], stream: Stream) -> None: ...

    def restart(self) -> None:
        """The transcript was rewritten, and is read again from its start."""


class Saved(Struct):
    """A session as plain data."""

    bookmarks: dict[str, Bookmark]
    streams: dict[str, StreamState]
    spend: Spend


class Session:
    def __init__(
        self, transcript: Transcript, config: Config, observer: Observer | None = None, saved: Saved | None = None
    ) -> None:
        self.transcript = transcript
        self.config = config
        self.agent = agent_named(transcript.agent)
        self.prices = Prices(config.prices)
        self.caught_up = False
        self.last_line: int | None = None  # where reading was told to end
        self.troubles: dict[str, str] = {}  # parts that cannot be read, and why
        self.preview: StreamState | None = None  # the end of a long transcript, while its start is being read
        self._observer = observer
        self._start(saved or Saved({}, {}, Spend()))

    @property
    def main(self) -> Stream:
        return self.streams[MAIN]

    @property
    def paths(self) -> list[Path]:
        paths = [reader.part.source.path for reader in self.readers.values()]
        return list(dict.fromkeys(paths)) or [self.transcript.path]

    @property
    def progress(self) -> float:
        reader = self.readers.get(MAIN)
        if self.caught_up:
            return 1.0
        return min(reader.part.source.progress(reader.cursor), 0.99) if reader else 0.0

    @property
    def secrets(self) -> KnownSecrets:
        """Those of all parts. One part may hold, with nothing around it, a value that another shows to be a secret."""
        return KnownSecrets(each for reader in self.readers.values() for each in reader.secrets.fingerprints)

    def catch_up(
        self, stop: Callable[[], bool] | None = None, *, last_line: int | None = None, rescan: bool = True
    ) -> bool:
        """Read what is new, and say whether there was any.

        Reading pauses when `stop` says so, and ends for good at `last_line` of the main file. `rescan` looks for new
        subagents. A part that cannot be read is named in `troubles`, and what was read of it is kept.
        """
        troubles_before, changed = dict(self.troubles), False
        if rescan or not self.readers:
            self.find_parts()
        self.caught_up, self.last_line = False, last_line
        for reader in list(self.readers.values()):
            position = reader.cursor.offset
            try:
                finished = self._read(reader, stop, last_line)
                self.troubles.pop(reader.part.name, None)
            except RewrittenError:
                self._start(Saved({}, {}, Spend()))
                if self._observer:
                    self._observer.restart()
                self.catch_up(stop, last_line=last_line)
                return True
            except (OSError, SkribblError) as error:
                finished, self.troubles[reader.part.name] = True, trouble_with(reader.part.source.path, error)
            if reader.cursor.offset != position:
                changed = True
                for stream in self.streams.values():
                    stream.update_feed()
            if not finished:
                return True
        self.caught_up, self.preview = True, None
        return changed or self.troubles != troubles_before

    def apply(self, event: Event) -> list[Entry]:
        """Fold one event in. Hooks use this for what has not reached the transcript yet."""
        name = event.stream or MAIN
        if name not in self.streams:
            self.streams[name] = Stream(name, self.config)
        stream = self.streams[name]
        if isinstance(event, Usage):
            charge = Charge.of(event, self.prices)
            self.spend.add(event.id, charge)
            stream.state.clock.meter(event, charge.cost)
        elif isinstance(event, Rewind):
            # A subagent has a file of its own, or else shares the main one.
            own = (reader for reader in self.readers.values() if reader.part.stream == name)
            reader = next(own, self.readers[MAIN])
            rewind(stream, event, reader.part, self.prices)
            stream.mask(reader.secrets)
        return stream.apply(event)

    def peek(self) -> None:
        """Take the fill from the end of a long transcript, to have something to show at once."""
        part = next((part for part in self.agent.parts(self.transcript) if part.name == MAIN), None)
        if not (part and isinstance(part.source, LineSource)):
            return
        for size in TAIL_SIZES:
            cursor = part.source.skip_to_tail(size)
            if not cursor:
                return
            reader, stream = Reader(part), Stream(MAIN, self.config)
            reader.cursor = cursor
            for _, events in reader.read(only=(About, Fill, Compaction)):
                for event in (event for event in events if event.stream == MAIN):
                    stream.apply(event)
            if stream.state.context.measured:
                self.preview = stream.state
                return

    def mask_all(self) -> None:
        """Before it is stored: a parser may hold text that is no event yet, and a part may hold another's secret."""
        for reader in self.readers.values():
            reader.redact_parser()
        secrets = self.secrets
        for reader in self.readers.values():
            reader.parser = secrets.masked(reader.parser)
        for stream in self.streams.values():
            stream.mask(secrets)

    def find_parts(self) -> bool:
        """False if a part that was saved is gone. What it added cannot be taken out again."""
        try:
            parts = self.agent.parts(self.transcript)
        except (OSError, SkribblError, *MALFORMED) as error:
            self.troubles[MAIN] = trouble_with(self.transcript.path, error)
            return True
        for part in parts:
            if part.name not in self.readers:
                self.readers[part.name] = Reader(part, self._bookmarks.pop(part.name, None))
        return not self._bookmarks

    def saved(self) -> Saved:
        bookmarks = self._bookmarks | {name: reader.bookmark() for name, reader in self.readers.items()}
        return Saved(bookmarks, {name: stream.saved() for name, stream in self.streams.items()}, self.spend)

    def _start(self, saved: Saved) -> None:
        self.readers: dict[str, Reader] = {}
        self.streams = {name: Stream(name, self.config, state) for name, state in saved.streams.items()}
        self.streams.setdefault(MAIN, Stream(MAIN, self.config))
        self.spend = saved.spend
        self._bookmarks = saved.bookmarks

    def _mask_earlier(self, reader: Reader) -> None:
        if reader.part.stream in self.streams:
            self.streams[reader.part.stream].mask(reader.secrets)

    def _read(self, reader: Reader, stop: Callable[[], bool] | None, last_line: int | None) -> bool:
        """False if it paused before the end."""
        line_limit = time_limit = inf
        if last_line and reader.part.stream == MAIN:
            line_limit = last_line
        elif last_line:  # a subagent has lines of its own, so it is read up to the time that the main stream reached
            time_limit = self.main.state.clock.latest or 0
        if reader.cursor.line >= line_limit:
            return True
        known = len(reader.secrets.fingerprints)
        with closing(reader.read(ahead=not (stop or last_line))) as records:
            for record, events in records:
                if record.line > line_limit or (events and (events[0].time or 0) > time_limit):
                    return True
                if len(reader.secrets.fingerprints) > known:
                    known = len(reader.secrets.fingerprints)
                    self._mask_earlier(reader)
                for event in events:
                    entries = self.apply(event)
                    if self._observer:
                        self._observer.see(reader.part, record, event, entries, self.streams[event.stream])
                if reader.cursor.line >= line_limit:
                    return True
                if stop and stop():
                    return False
        return True


def read_session(
    transcript: Transcript, config: Config, last_line: int | None = None, observer: Observer | None = None
) -> Session:
    """A session read to its end, for commands that run once."""
    session = Session(transcript, config, observer)
    session.catch_up(last_line=last_line)
    if MAIN in session.troubles:
        raise SkribblError(session.troubles[MAIN])
    return session
