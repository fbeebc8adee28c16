"""Helpers for finding sessions. Discovery runs every few seconds, so what it reads is cached."""

import re
import time
from collections.abc import Callable
from functools import wraps
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import TypeVar, TypeVarTuple

import msgspec

HEADER_BYTES = 8192
MAX_PATH = 1024
SETTLING_SECONDS = 2.0  # after which a folder's time can be trusted to show the next change
Found = TypeVar("Found")
Key = TypeVarTuple("Key")


def kept_once_found(look: Callable[[*Key], Found | None]) -> Callable[[*Key], Found | None]:
    """Caches a value that never changes, but may not be on disk yet. None and an OSError are not cached."""
    known: dict[tuple[*Key], Found] = {}

    @wraps(look)
    def cached(*key: *Key) -> Found | None:
        found = known.get(key)
        if found is None:
            try:
                found = look(*key)
            except OSError:
                return None
            if found is not None:
                known[key] = found
        return found

    return cached


def kept_until_changed(survey: Callable[[Path], Found]) -> Callable[[Path], Found]:
    """Caches a folder's listing until a file is added or removed."""
    known: dict[Path, tuple[int | None, Found]] = {}

    @wraps(survey)
    def cached(folder: Path) -> Found:
        modified = folder.stat().st_mtime_ns
        if folder not in known or known[folder][0] != modified:
            settled = abs(time.time() - modified / 1e9) > SETTLING_SECONDS
            known[folder] = modified if settled else None, survey(folder)
        return known[folder][1]

    return cached


@kept_once_found
def header_text(path: str, key: str) -> str | None:
    """The first text that a file gives for a key, near its start."""
    with Path(path).open("rb") as file:
        header = file.read(HEADER_BYTES)
    if found := re.search(rb'"%b"\s*+:\s*+("(?>(?:[^"\\]++|\\.)*)")' % key.encode(), header):
        try:
            return msgspec.json.decode(found[1], type=str)
        except ValueError:
            return ""
    return "" if len(header) == HEADER_BYTES else None


def store_in(root: Path, name: str) -> Path:
    """A root is an agent's own folder or, if the user added it, perhaps the store inside that."""
    return root / name if (root / name).is_dir() else root


def folder_above(path: str, is_project: Callable[[str], bool]) -> str:
    """Some agents keep only a hash or a slug of their folder. An absolute path inside that folder reveals it."""
    inside = (PurePosixPath if path.startswith("/") else PureWindowsPath)(path[:MAX_PATH])
    return next(filter(is_project, map(str, (inside, *inside.parents))), "") if inside.is_absolute() else ""
