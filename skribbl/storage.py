"""Where skribbl keeps its own files, and how any file is written safely."""

import os
from collections.abc import Callable
from pathlib import Path

import platformdirs


def config_dir() -> Path:
    """The user's settings and themes."""
    return platformdirs.user_config_path("skribbl", appauthor=False)


def cache_dir() -> Path:
    """What can be rebuilt: the index, checkpoints, prices."""
    return platformdirs.user_cache_path("skribbl", appauthor=False)


def state_dir() -> Path:
    """What cannot be rebuilt: dismissals, earlier versions of notes."""
    return platformdirs.user_state_path("skribbl", appauthor=False)


def make_private_dir(folder: Path) -> Path:
    """Create the folder and any missing parents, for the owner's eyes only: they hold text from transcripts."""
    if not folder.is_dir():
        make_private_dir(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def write_atomic(
    path: Path, data: bytes, mode: int = 0o600, *, durable: bool = True, finish: Callable[[Path], None] | None = None
) -> None:
    """Replace the file in one step, so that a crash or a full disk leaves the old content whole.

    A cache may pass `durable=False` to skip waiting for the disk. `finish` gets the complete draft just before it
    takes the file's place, and can call the write off by raising.
    """
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if finish:
            finish(draft)
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def write_cache(path: Path, data: bytes) -> bool:
    """Keep something that can be rebuilt. A cache that cannot be written costs time and nothing else."""
    try:
        make_private_dir(path.parent)
        write_atomic(path, data, durable=False)
    except OSError:
        return False
    return True
