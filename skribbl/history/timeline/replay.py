"""A session's state at any line, replayed from the closest of a few saved states."""

from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from threading import Lock
from typing import NamedTuple

import msgspec

from skribbl.agents.base import Transcript
from skribbl.agents.reader import Reader
from skribbl.config import Config
from skribbl.errors import SkribblError, reason
from skribbl.events import MAIN, Event
from skribbl.session.session import Saved, Session
from skribbl.sources.base import RewrittenError
from skribbl.state.ledger import Entry

MIN_GAP = 200  # lines between two saved states
MAX_SPREAD = 32  # states along the whole transcript; each grows with the session
MAX_RECENT = 6  # states near where the cursor has lately been

Position = dict[str, int]  # by part, the last line that is read


class SavedState(NamedTuple):
    position: Position
    state: bytes


class Replay:
    def __init__(self, transcript: Transcript, config: Config) -> None:
        self._transcript, self._config = transcript, config
        self._spread: list[SavedState] = []
        self._recent = deque[SavedState](maxlen=MAX_RECENT)
        self._saved_at, self._gap = 0, MIN_GAP
        self._lock = Lock()

    @property
    def next_line(self) -> int:
        """Of the main part: where a state should next be saved."""
        return self._saved_at + self._gap

    def save(self, session: Session) -> None:
        """Keep a state from the first reading. When there are too many, every other one is dropped."""
        self._saved_at = session.readers[MAIN].cursor.line
        self._spread.append(_saved_state(session))
        if len(self._spread) > MAX_SPREAD:
            self._spread, self._gap = self._spread[::2], self._gap * 2

    def to(self, target: Position, part: str, save_at: Position) -> tuple[Session, list[tuple[Event, list[Entry]]]]:
        """The session at the target, and the events of the last record that `part` gave.

        If `save_at` is far from every saved state, the state there is saved on the way.
        """
        before = target | {part: target[part] - 1}
        with self._lock, rereading(self._transcript):
            usable = (saved for saved in (*self._spread, *self._recent) if _is_within(saved.position, before))
            start = max(usable, key=lambda saved: sum(saved.position.values()), default=None)
            session = self._restore(start)
            if _is_within(save_at, before) and _lines_to(session, save_at) >= MIN_GAP:
                _advance(session, save_at)
                self._recent.append(_saved_state(session))
            events = _advance(session, target).get(part)
        if not events or events[0][0].line != target[part]:
            raise _changed(self._transcript)
        return session, events

    def _restore(self, start: SavedState | None) -> Session:
        saved = msgspec.msgpack.decode(start.state, type=Saved) if start else None
        session = Session(self._transcript, self._config, saved=saved)
        for part in session.agent.parts(self._transcript):
            session.readers[part.name] = Reader(part, saved.bookmarks.get(part.name) if saved else None)
        session.caught_up = True
        return session


@contextmanager
def rereading(transcript: Transcript) -> Iterator[None]:
    """Turns the failures of reading a transcript once more into errors that name the cause."""
    try:
        yield
    except RewrittenError:
        raise _changed(transcript) from None
    except OSError as error:
        raise SkribblError(f"{error.filename or transcript}: {reason(error)}") from None


def _changed(transcript: Transcript) -> SkribblError:
    return SkribblError(f"{transcript}: was rewritten since it was read; open it again")


def _advance(session: Session, target: Position) -> dict[str, list[tuple[Event, list[Entry]]]]:
    """Unlike `Session.catch_up`, this never takes a record past the target, so the session can go on later."""
    last = {}
    for name, reader in session.readers.items():
        if reader.cursor.line < target.get(name, 0):
            with closing(reader.read()) as records:
                for record, events in records:
                    last[name] = [(event, session.apply(event)) for event in events]
                    if record.line >= target[name]:
                        break
    return last


def _saved_state(session: Session) -> SavedState:
    position = {name: reader.cursor.line for name, reader in session.readers.items()}
    return SavedState(position, msgspec.msgpack.encode(session.saved()))


def _is_within(position: Position, limit: Position) -> bool:
    return all(line <= limit.get(name, 0) for name, line in position.items())


def _lines_to(session: Session, target: Position) -> int:
    return sum(max(target.get(name, 0) - reader.cursor.line, 0) for name, reader in session.readers.items())
