"""The rollout files on disk. A history can hold thousands, so each folder is listed and each header read once."""

import os
import re
import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from skribbl.agents.codex import rows
from skribbl.agents.codex.speakers import folder_in
from skribbl.agents.reading import MALFORMED
from skribbl.agents.tools import joined_text
from skribbl.errors import SkribblError
from skribbl.sources.base import Cursor, Record
from skribbl.sources.lines import LineSource

STORES = ("sessions", "archived_sessions")
DEPTH = 3  # year, month, day
SETTLED = 2.0  # seconds after which a folder's time can be trusted to show the next change
OPENING_RECORDS = 10
_NAME = re.compile(r"rollout-(\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d)-([\w-]+?)(?:_([\w-]+))?\.jsonl(?:\.zst)?")


class Rollout(NamedTuple):
    """What a file's name says. A thread gets a further file each time that it is reverted."""

    started: str  # in local time
    thread: str
    id: str  # of this file
    path: Path

    @classmethod
    def of(cls, path: Path) -> "Rollout | None":
        name = _NAME.fullmatch(path.name)
        return cls(name[1], name[2], name[3] or name[2], path) if name else None

    @property
    def age_order(self) -> tuple[bool, str]:
        """Among the files of one thread. Ids sort by their time, which no change of time zone disturbs."""
        return self.id != self.thread, self.id


class Header(NamedTuple):
    folder: str = ""
    subagent: bool = False
    parent: str = ""
    base: rows.Base | None = None
    ordinal: int = 0  # how many records of earlier files come before this one


class Contents(NamedTuple):
    modified: int
    folders: list[Path]
    rollouts: list[Rollout]


class Catalogue:
    def __init__(self) -> None:
        self._contents: dict[Path, Contents] = {}
        self._headers: dict[str, Header] = {}

    def under(self, root: Path) -> dict[str, Rollout]:
        """Every file by its id. Of a plain and a compressed copy, the plain one is current."""
        stores = [root / name for name in STORES if (root / name).is_dir()] or [root]
        return {rollout.id: rollout for store in reversed(stores) for rollout in self._walk(store, DEPTH)}

    def around(self, path: Path) -> dict[str, Rollout]:
        """The files of the store that holds this one or, if it was copied out, those beside it."""
        store = next((folder for folder in path.parents[: DEPTH + 1] if folder.name in STORES), None)
        return self.under(store.parent) if store else {rollout.id: rollout for rollout in self._walk(path.parent, 0)}

    def header(self, rollout: Rollout) -> Header:
        key = str(rollout.path)
        if key not in self._headers:
            try:
                if header := _read_header(rollout.path):
                    self._headers[key] = header
            except (SkribblError, *MALFORMED):
                self._headers[key] = Header()
            except OSError:
                pass
        return self._headers.get(key) or Header()

    def _walk(self, folder: Path, depth: int) -> Iterator[Rollout]:
        with suppress(OSError):
            contents = self._list(folder)
            yield from contents.rollouts
            for inner in contents.folders if depth else ():
                yield from self._walk(inner, depth - 1)

    def _list(self, folder: Path) -> Contents:
        modified = folder.stat().st_mtime_ns
        if (known := self._contents.get(folder)) and known.modified == modified:
            return known
        with os.scandir(folder) as scan:
            entries = sorted(scan, key=lambda entry: entry.name, reverse=True)  # x.jsonl after x.jsonl.zst
        contents = Contents(
            modified,
            [Path(entry) for entry in entries if entry.is_dir()],
            [rollout for entry in entries if entry.is_file() and (rollout := Rollout.of(Path(entry)))],
        )
        if abs(time.time() - modified / 1e9) > SETTLED:
            self._contents[folder] = contents
        return contents


class Continuation(LineSource):
    """A file that goes on from another. Its lines are numbered on, as Codex's ordinals are, to keep their order."""

    def __init__(self, path: Path, lines_before: int) -> None:
        super().__init__(path)
        self._lines_before = lines_before

    def read(self, cursor: Cursor) -> Generator[Record]:
        cursor.line = max(cursor.line, self._lines_before)
        return super().read(cursor)


def _read_header(path: Path) -> Header | None:
    """None while the file is too short to tell."""
    cursor = Cursor()
    with closing(LineSource(path).read(cursor)) as records:
        for record in islice(records, OPENING_RECORDS):
            row = rows.decode_row(record.data)
            if row.type == "session_meta":
                meta = rows.decode_meta(row.payload)
                return Header(meta.cwd or "", meta.is_subagent, meta.parent, meta.history_base, row.ordinal or 0)
            if row.type == "message" and (folder := folder_in(joined_text(rows.decode_payload(record.data).content))):
                return Header(folder)
    return None if cursor.finished else Header()
