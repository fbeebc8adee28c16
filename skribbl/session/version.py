"""Telling whether something that was cached still holds. Nothing heavy is imported, for the sake of quick commands."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec

import skribbl
from skribbl.config import Config
from skribbl.text import digest

ANALYSIS_PACKAGES = ("secrets", "agents", "parse", "state", "signals", "session")


def analysis_version(config: Config) -> str:
    """Changes with anything that would change the analysis of the same transcript."""
    settings = msgspec.msgpack.encode([config.signals, config.prices], order="sorted")
    return f"{_code_version():x}-{digest(settings):x}"


@cache
def _code_version() -> int:
    """An install from a git URL can change the code and keep the version number."""
    root = Path(skribbl.__file__).parent
    times = [time for package in ANALYSIS_PACKAGES for time in _file_times(root / package)]
    return digest(f"{skribbl.__version__} {max(times, default=0)}")


def _file_times(folder: Path | str) -> Iterator[int]:
    """Every hook does this, and pathlib would take several times as long."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir():
                yield entry.stat().st_mtime_ns
            elif entry.name != "__pycache__":
                yield from _file_times(entry.path)
