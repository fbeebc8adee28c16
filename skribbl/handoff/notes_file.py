"""Reading and rewriting a file that is the user's, in its own encoding, so that no failure loses any of it."""

import codecs
import errno
import os
import shutil
import stat
import sys
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from skribbl.errors import SkribblError
from skribbl.storage import write_atomic
from skribbl.text import detect_encoding

MAX_BYTES = 64 << 20
BOM = "\ufeff"


class ChangedMeanwhileError(SkribblError):
    """Another program wrote the file after it was read."""


class NotesFile(Struct, frozen=True):
    """A file as it was when read. Bytes of a legacy encoding pass through `text` as lone surrogates."""

    path: Path  # with symlinks resolved
    raw: bytes | None  # None if there was no file
    text: str = ""
    bom: str = ""
    encoding: str = "utf-8"

    @property
    def is_legacy(self) -> bool:
        return any("\udc80" <= character <= "\udcff" for character in set(self.text))

    def write(self, text: str) -> None:
        """Replace the file in one step, keeping its mode, owner and attributes, unless it changed since it was read."""
        # The mode is checked too, because root may write anything.
        if self.raw is not None and not (os.access(self.path, os.W_OK) and self.path.stat().st_mode & 0o222):
            raise PermissionError(errno.EACCES, "the file is read-only")
        data = (self.bom + text).encode(self.encoding, "surrogateescape" if self.encoding == "utf-8" else "replace")
        write_atomic(self.path, data, 0o666 if self.raw is None else 0o600, finish=self._finish)

    def delete(self) -> None:
        self._check_unchanged()
        self.path.unlink()

    def _finish(self, draft: Path) -> None:
        if self.raw is not None:
            with suppress(OSError):  # not every file system has owners and modes
                if sys.platform != "win32":
                    old = self.path.stat()
                    os.chown(draft, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
            with suppress(OSError):
                shutil.copystat(self.path, draft)
                os.utime(draft)
        self._check_unchanged()

    def _check_unchanged(self) -> None:
        if _read_bytes(self.path) != self.raw:
            raise ChangedMeanwhileError(f"{self.path}: another program keeps changing it; nothing was written")


def read_notes(path: Path) -> NotesFile:
    path = Path(os.path.realpath(path))
    raw = _read_bytes(path)
    if not raw:
        return NotesFile(path, raw)
    encoding = detect_encoding(raw).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):  # name the byte order, so that it is kept on writing
        encoding += "-le" if raw.startswith(codecs.BOM_UTF16_LE) else "-be"
    try:
        text = raw.decode(encoding, "surrogateescape" if encoding == "utf-8" else "strict")
    except UnicodeDecodeError:
        raise SkribblError(f"{path}: is damaged {encoding.upper()}; nothing was written") from None
    return NotesFile(path, raw, text.removeprefix(BOM), BOM if text.startswith(BOM) else "", encoding)


def _read_bytes(path: Path) -> bytes | None:
    try:
        found = path.stat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(found.st_mode):
        kind = "a folder" if stat.S_ISDIR(found.st_mode) else "a pipe or device"
        raise SkribblError(f"{path}: is {kind}, not a file")
    if found.st_size > MAX_BYTES:
        raise SkribblError(f"{path}: is over {MAX_BYTES >> 20} MB, too large for a file of notes")
    return path.read_bytes()
