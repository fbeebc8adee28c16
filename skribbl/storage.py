"""Where skribbl keeps its own files, and how any file is written safely."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from zlib import crc32

import platformdirs

from skribbl.errors import SkribblError, naming_errors
from skribbl.projects import folder_key

LOCK_SECONDS = 5
REPLACE_PAUSES = (0.01, 0.05, 0.2, 0.5)  # seconds


def config_dir() -> Path:
    """The user's settings and themes."""
    return platformdirs.user_config_path("skribbl", appauthor=False)


def cache_dir() -> Path:
    """What can be rebuilt: the index, checkpoints."""
    return platformdirs.user_cache_path("skribbl", appauthor=False)


def state_dir() -> Path:
    """What cannot be rebuilt: dismissals, earlier versions of notes."""
    return platformdirs.user_state_path("skribbl", appauthor=False)


def current_dir() -> Path:
    """An agent may have removed the worktree that the shell is still in."""
    with naming_errors("the current folder"):
        return Path.cwd()


def make_private_dir(folder: Path) -> Path:
    """Create the folder and any missing parents, readable only by the owner: they hold text from transcripts."""
    if not folder.is_dir():
        make_private_dir(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def write_atomic(
    path: Path, data: bytes, mode: int = 0o600, *, durable: bool = True, finish: Callable[[Path], None] | None = None
) -> None:
    """Replace the file in one step, so that a crash or a full disk leaves the old content whole.

    A cache may pass `durable=False` to skip waiting for the disk. `finish` gets the complete draft just before it
    takes the file's place, and can cancel the write by raising.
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
        _replace(draft, path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while any program has the file open, as a reader or a virus scanner does for a moment."""
    if sys.platform == "win32":
        for pause in REPLACE_PAUSES:
            with suppress(PermissionError):
                draft.replace(path)
                return
            time.sleep(pause)
    draft.replace(path)


def remove_drafts(path: Path) -> None:
    """Delete what a killed `write_atomic` left. Only for the holder of the folder's lock."""
    for draft in path.parent.glob(f".*.{'[0-9a-f]' * 8}.tmp"):
        if draft.name.rsplit(".", 2)[0] == f".{path.name}":
            with suppress(OSError):
                draft.unlink()


def write_cache(path: Path, data: bytes) -> bool:
    """Returns whether it was written. Failure is no error, since a cache can be rebuilt."""
    try:
        make_private_dir(path.parent)
        write_atomic(path, data, durable=False)
    except OSError:
        return False
    return True


def change_marks(paths: Iterable[Path]) -> dict[Path, tuple[int, int]]:
    """A value that differs once any of these files or folders has changed, appeared or gone."""
    marks = {}
    for path in paths:
        try:
            status = path.stat()
        except OSError:
            continue
        marks[path] = status.st_mtime_ns, status.st_size
    return marks


def delete_old_files(folder: Path, seconds: float) -> None:
    with suppress(OSError):
        for path in folder.iterdir():
            if path.stat().st_mtime < time.time() - seconds:
                path.unlink()


@contextmanager
def locked(folder: Path, lock_file: Path | None = None) -> Iterator[None]:
    """Keep other skribbl processes from changing this folder. The lock file is in the cache, never in a project.

    Where it cannot be made or locked, the work goes ahead without it.
    """
    import filelock  # slow to import, and most commands take no lock

    lock_file = lock_file or cache_dir() / "locks" / f"{crc32(os.fsencode(folder_key(folder))):08x}"
    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):
            make_private_dir(lock_file.parent)
            try:
                stack.enter_context(filelock.FileLock(lock_file, LOCK_SECONDS))
            except filelock.Timeout:
                raise SkribblError(f"{folder}: another program holds a lock on it; nothing was written") from None
        yield
