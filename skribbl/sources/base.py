"""What every source of records has in common."""

from collections.abc import Generator
from pathlib import Path
from typing import NamedTuple, Protocol

from msgspec import Struct


class Record(NamedTuple):
    """One JSON value of a transcript. `data` is empty if it was too large to read."""

    line: int
    offset: int  # a cursor with this offset reads this record next
    data: bytes


class Stamp(Struct, frozen=True, array_like=True):
    """Enough about a file to tell that it has changed."""

    inode: int
    size: int
    modified: int

    @classmethod
    def of(cls, path: Path) -> "Stamp":
        status = path.stat()
        return cls(status.st_ino % 2**63, status.st_size, status.st_mtime_ns)


class Cursor(Struct):
    """How far a source was read. It can be saved, and moves on as records are taken."""

    offset: int = 0
    line: int = 0
    mark: int | None = None  # a digest of what was read last, to notice that it was replaced
    stamp: Stamp | None = None  # of the file, when it was last opened
    finished: bool = False  # whether that reading reached the end
    skipping: bool = False  # inside a line that is too long


class RewrittenError(Exception):
    """What was read before is no longer there, so reading must start again."""


class Source(Protocol):
    @property
    def path(self) -> Path:
        """The file to watch."""

    def read(self, cursor: Cursor) -> Generator[Record]:
        """The records after the cursor. The caller may stop at any one, and go on later."""

    def progress(self, cursor: Cursor) -> float:
        """The share that was read, from 0 to 1."""
