"""The start of a file, from which to tell which agent wrote it."""

from contextlib import closing
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from skribbl.sources.base import Cursor
from skribbl.sources.decoding import open_utf8
from skribbl.sources.documents import read_document
from skribbl.sources.lines import LineSource
from skribbl.sources.repair import parse_object, salvage

SAMPLE_LINES = 200  # a file may begin with dozens of metadata rows
SAMPLE_BYTES = 4 << 20


class Sample:
    """Each view is read when it is first asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def start(self) -> bytes:
        """The first bytes, without padding."""
        with open_utf8(self.path) as file:
            return file.read(4096).lstrip(b"\xef\xbb\xbf \t\r\n\0")

    @property
    def is_database(self) -> bool:
        return self.start.startswith(b"SQLite format 3\0")

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """The objects on the first lines."""
        rows: list[dict[str, Any]] = []
        if self.is_database:
            return rows
        with closing(LineSource(self.path).read(Cursor())) as records:
            for record in islice(records, SAMPLE_LINES):
                if (row := parse_object(record.data)) is not None:
                    rows.append(row)
                elif not record.data[:1].isspace():  # indented lines belong to a document
                    rows.extend(filter(None, map(parse_object, salvage(record.data).objects)))
                if record.offset > SAMPLE_BYTES and len(rows) > 10:
                    break
        return rows

    @cached_property
    def document(self) -> dict[str, Any]:
        """The one object that the file holds, on one line or many. Empty if it holds anything else."""
        if not self.start.startswith(b"{"):
            return {}
        if self.start[1:].lstrip(b" \r").startswith(b"\n") or not self.rows:
            return read_document(self.path) or {}
        return self.rows[0] if len(self.rows) == 1 else {}
