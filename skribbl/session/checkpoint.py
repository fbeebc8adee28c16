"""A session saved in the cache, so that the next process reads only what is new."""

import os
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec

import skribbl
from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.session.session import Saved, Session
from skribbl.session.sidecar import storage_key
from skribbl.state.prices import price_version
from skribbl.storage import cache_dir, write_cache
from skribbl.text import digest

KEPT_SECONDS = 30 * 86400
FOLDING_PACKAGES = ("agents", "evidence", "state", "signals", "session")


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
        _prune(path.parent)
    return write_cache(path, f"{analysis_version(session.config)}\n".encode() + msgspec.msgpack.encode(session.saved()))


def analysis_version(config: Config) -> str:
    """Changes with anything that would make the same transcript fold differently."""
    settings = msgspec.msgpack.encode([config.signals, config.prices], order="sorted")
    return f"{_code_version():x}-{price_version()}-{digest(settings):x}"


@cache
def _code_version() -> int:
    """An install from a git URL can change the code and keep the version number."""
    root = Path(skribbl.__file__).parent
    times = [
        Path(folder, name).stat().st_mtime_ns
        for package in FOLDING_PACKAGES
        for folder, _, names in os.walk(root / package)
        for name in names
        if not name.endswith(".pyc")
    ]
    return digest(f"{skribbl.__version__} {max(times, default=0)}")


def _path(transcript: Transcript) -> Path:
    return cache_dir() / "checkpoints" / storage_key(transcript)


def _prune(folder: Path) -> None:
    with suppress(OSError):
        for path in folder.iterdir():
            if path.stat().st_mtime < time.time() - KEPT_SECONDS:
                path.unlink()
