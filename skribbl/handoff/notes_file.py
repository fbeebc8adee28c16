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

MAX_BYTES = 64 << 20
BOMS = (  # UTF-32's little-endian mark begins with UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)


class ChangedMeanwhileError(SkribblError):
    """Another program wrote the file after it was read."""


class NotesFile(Struct, frozen=True):
    """A file as it was when read. Bytes of a legacy encoding pass through `text` as lone surrogates."""

    path: Path  # with symlinks resolved
    raw: bytes | None  # None if there was no file
    text: str = ""
    bom: bytes = b""
    encoding: str = "utf-8"

    @property
    def is_legacy(self) -> bool:
        return any("\udc80" <= character <= "\udcff" for character in set(self.text))

    def write(self, text: str) -> None:
        """Replace the file in one step, keeping its mode, owner and attributes, unless it changed since it was read."""
        # The mode is asked too, because root may write anything.
        if self.raw is not None and not (os.access(self.path, os.W_OK) and self.path.stat().st_mode & 0o222):
            raise PermissionError(errno.EACCES, "the file is read-only")
        data = self.bom + text.encode(self.encoding, "surrogateescape" if self.encoding == "utf-8" else "replace")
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
    bom, encoding = next((pair for pair in BOMS if raw.startswith(pair[0])), (b"", _unmarked_encoding(raw)))
    try:
        text = raw.removeprefix(bom).decode(encoding, "surrogateescape" if encoding == "utf-8" else "strict")
    except UnicodeDecodeError:
        raise SkribblError(f"{path}: is damaged {encoding.upper()}; nothing was written") from None
    return NotesFile(path, raw, text, bom, encoding)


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


def _unmarked_encoding(raw: bytes) -> str:
    """UTF-16 without a mark shows in the zero byte of each ASCII character, always on the same side."""
    even, odd = raw[0:4000:2].count(0), raw[1:4000:2].count(0)
    if len(raw) % 2 or abs(even - odd) * 4 <= len(raw[:4000]):
        return "utf-8"
    return "utf-16-be" if even > odd else "utf-16-le"
