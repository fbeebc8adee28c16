"""Where skribbl keeps its own files, and how any file is written safely."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from zlib import crc32

import platformdirs

from skribbl.errors import SkribblError, reason

LOCK_SECONDS = 5


def config_dir() -> Path:
    """The user's settings and themes."""
    return platformdirs.user_config_path("skribbl", appauthor=False)


def cache_dir() -> Path:
    """What can be rebuilt: the index, checkpoints, prices."""
    return platformdirs.user_cache_path("skribbl", appauthor=False)


def state_dir() -> Path:
    """What cannot be rebuilt: dismissals, earlier versions of notes."""
    return platformdirs.user_state_path("skribbl", appauthor=False)


def current_dir() -> Path:
    """An agent may have removed the worktree that the shell is still in."""
    try:
        return Path.cwd()
    except OSError as error:
        raise SkribblError(f"the current folder: {reason(error)}") from None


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


def remove_drafts(path: Path) -> None:
    """Clear away what a killed `write_atomic` left. Only for the holder of the folder's lock."""
    for draft in path.parent.glob(f".*.{'[0-9a-f]' * 8}.tmp"):
        if draft.name.rsplit(".", 2)[0] == f".{path.name}":
            with suppress(OSError):
                draft.unlink()


def write_cache(path: Path, data: bytes) -> bool:
    """Keep something that can be rebuilt. A cache that cannot be written costs time and nothing else."""
    try:
        make_private_dir(path.parent)
        write_atomic(path, data, durable=False)
    except OSError:
        return False
    return True


def seal(data: bytes) -> bytes:
    """With a checksum, for a cache whose damage nothing else would notice."""
    return crc32(data).to_bytes(4) + data


def unseal(sealed: object) -> bytes:
    """What was sealed, or nothing if it is damaged."""
    return data if isinstance(sealed, bytes) and crc32(data := sealed[4:]).to_bytes(4) == sealed[:4] else b""


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other skribbl processes out. The lock is on the folder, so it leaves no file and ends with its holder.

    Where folders cannot be locked (Windows, some network shares), nobody is kept out.
    """
    with ExitStack() as stack:
        if sys.platform != "win32":
            with suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
                stack.callback(os.close, descriptor)
                _wait_for_lock(descriptor, folder)
        yield


def _wait_for_lock(descriptor: int, folder: Path) -> None:
    import fcntl

    deadline = time.monotonic() + LOCK_SECONDS
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(0.01)
    raise SkribblError(f"{folder}: another program holds a lock on it; nothing was written")
