"""A session saved in the cache. The pane, hooks, commands and the index share it, and each reads only what is new."""

from contextlib import suppress
from zlib import crc32

import msgspec

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.events import MAIN
from skribbl.session import cache_files
from skribbl.session.collector import Collector
from skribbl.session.session import Saved, Session, read_session
from skribbl.session.version import analysis_version


class SharedSession(Session):
    """A session with all that a checkpoint holds."""

    def __init__(self, transcript: Transcript, config: Config, saved: Saved | None, collector: Collector) -> None:
        super().__init__(transcript, config, collector, saved)
        self.collector = collector

    def mask_all(self) -> None:
        super().mask_all()
        collector = self.collector
        collector.receipts, collector.prompts = self.secrets.masked((collector.receipts, collector.prompts))


def resume(transcript: Transcript, config: Config) -> SharedSession:
    """The session as it was last saved, or a fresh one if the checkpoint is missing, damaged or outdated."""
    with suppress(OSError, ValueError, RecursionError):
        header, _, data = cache_files.read_checkpoint(transcript).partition(b"\n")
        if header == _header(config, data):
            session = SharedSession(transcript, config, *msgspec.msgpack.decode(data, type=tuple[Saved, Collector]))
            if session.find_parts():
                return session
    return SharedSession(transcript, config, None, Collector())


def save(session: SharedSession) -> bool:
    session.mask_all()
    data = msgspec.msgpack.encode((session.saved(), session.collector))
    return cache_files.write_checkpoint(session.transcript, _header(session.config, data) + b"\n" + data)


def update(transcript: Transcript, config: Config) -> SharedSession:
    """The session read to its end, and saved. What could not be read is in its `troubles`."""
    session = resume(transcript, config)
    if session.catch_up() and session.main.state.clock.line:
        save(session)
    return session


def read(transcript: Transcript, config: Config) -> SharedSession:
    """Like `update`, for commands that can do nothing with a transcript that cannot be read."""
    session = update(transcript, config)
    if MAIN in session.troubles:
        raise SkribblError(session.troubles[MAIN])
    return session


def read_until(transcript: Transcript, config: Config, last_line: int | None) -> Session:
    """A checkpoint cannot serve for an earlier line."""
    return read_session(transcript, config, last_line) if last_line else read(transcript, config)


def _header(config: Config, data: bytes) -> bytes:
    return f"{analysis_version(config)} {crc32(data)}".encode()
