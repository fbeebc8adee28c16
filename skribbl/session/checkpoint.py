"""A session saved in the cache, so that the next process reads only what is new."""

from contextlib import suppress
from pathlib import Path

import msgspec

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.session.session import Saved, Session
from skribbl.session.sidecar import storage_key
from skribbl.session.version import analysis_version
from skribbl.storage import cache_dir, delete_old_files, write_cache

KEPT_SECONDS = 30 * 86400


def resume(transcript: Transcript, config: Config) -> Session:
    """The session as it was last saved, or a fresh one if the checkpoint is missing, damaged or outdated."""
    with suppress(OSError, ValueError, RecursionError):
        version, _, data = _path(transcript).read_bytes().partition(b"\n")
        if version == analysis_version(config).encode():
            session = Session(transcript, config, saved=msgspec.msgpack.decode(data, type=Saved))
            session.catch_up(lambda: True)  # a parser's saved state is decoded here, and may be damaged too
            return session
    return Session(transcript, config)


def save(session: Session) -> bool:
    path = _path(session.transcript)
    if not path.exists():
        delete_old_files(path.parent, KEPT_SECONDS)
    return write_cache(path, f"{analysis_version(session.config)}\n".encode() + msgspec.msgpack.encode(session.saved()))


def _path(transcript: Transcript) -> Path:
    return cache_dir() / "checkpoints" / storage_key(transcript)
