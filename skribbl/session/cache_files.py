"""The cache's files for each session. They go when its transcript is deleted, or has not changed for a month."""

import os
import shutil
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import quote_from_bytes, unquote_to_bytes

from skribbl.agents.base import Transcript
from skribbl.session.sidecar import report_path, storage_key
from skribbl.storage import cache_dir, delete_old_files, write_cache

KEPT_SECONDS = 30 * 86400
MAX_PATH_BYTES = 20_000


def guard_folder(key: str) -> Path:
    return cache_dir() / "guard" / key


def read_checkpoint(transcript: Transcript) -> bytes:
    return (_checkpoints() / storage_key(transcript)).read_bytes().partition(b"\n")[2]


def write_checkpoint(transcript: Transcript, data: bytes) -> bool:
    """The file's first line names the transcript."""
    path = _checkpoints() / storage_key(transcript)
    if not path.exists():
        _clean_up_once(path.parent)
    return write_cache(path, quote_from_bytes(os.fsencode(transcript.path.resolve())).encode() + b"\n" + data)


def clean_up() -> None:
    for path in _checkpoints().glob("[!.]*"):  # not the drafts of other processes
        with suppress(OSError):
            if _is_old(path) or not _names_a_file(path):
                shutil.rmtree(guard_folder(path.name), ignore_errors=True)
                report_path(path.name).unlink(missing_ok=True)
                path.unlink()
    delete_old_files(_checkpoints(), KEPT_SECONDS)
    for folder in guard_folder("").glob("*"):
        with suppress(OSError):
            if _is_old(folder):
                shutil.rmtree(folder)


@cache
def _clean_up_once(folder: Path) -> None:
    """For each process, which may write thousands of checkpoints."""
    clean_up()


def _checkpoints() -> Path:
    return cache_dir() / "checkpoints"


def _is_old(path: Path) -> bool:
    return path.stat().st_mtime < time.time() - KEPT_SECONDS


def _names_a_file(checkpoint: Path) -> bool:
    with checkpoint.open("rb") as file:
        return os.path.lexists(unquote_to_bytes(file.readline(MAX_PATH_BYTES).rstrip()))
