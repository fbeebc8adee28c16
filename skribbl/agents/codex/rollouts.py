"""The rollout files on disk. A history can hold thousands, so each folder is listed and each header read once."""

import os
import re
from bisect import bisect_left, insort
from collections.abc import Generator, Iterable, Iterator
from datetime import date, timedelta
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from skribbl.agents.codex import rows
from skribbl.agents.codex.user_text import folder_in
from skribbl.agents.common.discovery import kept_once_found, kept_until_changed
from skribbl.agents.common.fields import joined_text
from skribbl.agents.reader import MALFORMED
from skribbl.errors import SkribblError
from skribbl.sources.base import Cursor, Record
from skribbl.sources.decoding import open_utf8
from skribbl.sources.lines import MAX_LINE, LineSource

STORES = ("sessions", "archived_sessions")
DEPTH = 3  # year, month, day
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
    base: rows.HistoryBase | None = None
    ordinal: int = 0  # how many records of earlier files come before this one


class RolloutStore:
    """The files of one store, until one is added or removed."""

    def __init__(self, rollouts: Iterable[Rollout]) -> None:
        self.files = {rollout.id: rollout for rollout in rollouts}
        self.threads: dict[str, list[Rollout]] = {}  # each one's files, oldest first
        for file in sorted(self.files.values(), key=lambda file: file.age_order):
            self.threads.setdefault(file.thread, []).append(file)
        self._children: dict[str, list[Rollout]] = {}
        self._unplaced = sorted(self.files.values())

    def header(self, rollout: Rollout) -> Header:
        return _header_of(rollout.path) or Header()

    def descendants(self, own: Rollout) -> list[Rollout]:
        """Subagents, and theirs in turn. Only files that are young enough to be among them are opened."""
        first = bisect_left(self._unplaced, _day_before(self.files.get(own.thread, own).started), key=itemgetter(0))
        younger, self._unplaced[first:] = self._unplaced[first:], []
        for file in younger:
            header = _header_of(file.path)
            if header is None:
                self._unplaced.append(file)
            elif header.parent:
                insort(self._children.setdefault(header.parent, []), file)
        family, asked = [own], set()
        for member in family:  # which grows as it is walked
            if member.thread not in asked:
                asked.add(member.thread)
                family += [child for child in self._children.get(member.thread, ()) if child.thread not in asked]
        return family[1:]


class FolderListing(NamedTuple):
    folders: list[Path]
    rollouts: list[Rollout]


class Catalogue:
    def __init__(self) -> None:
        self._stores: dict[tuple[Path, int], tuple[list[list[Rollout]], RolloutStore]] = {}

    def under(self, root: Path) -> RolloutStore:
        return self._store(root, [root / name for name in STORES if (root / name).is_dir()] or [root], DEPTH)

    def around(self, path: Path) -> RolloutStore:
        """The store that holds a file or, if it was copied out, the files beside it."""
        top = next((folder for folder in path.parents[: DEPTH + 1] if folder.name in STORES), None)
        return self.under(top.parent) if top else self._store(path.parent, [path.parent], 0)

    def _store(self, root: Path, tops: list[Path], depth: int) -> RolloutStore:
        listed = [rollouts for top in reversed(tops) for rollouts in _walk(top, depth)]
        key = root, depth
        if key not in self._stores or self._stores[key][0] != listed:
            self._stores[key] = listed, RolloutStore(chain.from_iterable(listed))
        return self._stores[key][1]


def _walk(folder: Path, depth: int) -> Iterator[list[Rollout]]:
    try:
        contents = _list(folder)
    except OSError:
        return
    yield contents.rollouts
    if depth:
        for inner in contents.folders:
            yield from _walk(inner, depth - 1)


@kept_until_changed
def _list(folder: Path) -> FolderListing:
    with os.scandir(folder) as scan:  # in reverse, so that x.jsonl replaces the x.jsonl.zst that it came from
        entries = sorted(scan, key=lambda entry: entry.name, reverse=True)
    return FolderListing(
        [folder / entry.name for entry in entries if entry.is_dir()],
        [rollout for entry in entries if entry.is_file() and (rollout := Rollout.of(folder / entry.name))],
    )


class Continuation(LineSource):
    """A file that goes on from another. Its lines are numbered on, as Codex's ordinals are, to keep their order."""

    def __init__(self, path: Path, lines_before: int) -> None:
        super().__init__(path)
        self._lines_before = lines_before

    def read(self, cursor: Cursor) -> Generator[Record]:
        cursor.line = max(cursor.line, self._lines_before)
        return super().read(cursor)


@kept_once_found
def _header_of(path: Path) -> Header | None:
    """None while the file is too short to tell."""
    try:
        return _read_header(path)
    except (SkribblError, *MALFORMED):
        return Header()


def _read_header(path: Path) -> Header | None:
    with open_utf8(path) if path.suffix == ".zst" else path.open("rb") as file:  # which reads far less ahead
        for _ in range(OPENING_RECORDS):
            line = file.readline(MAX_LINE)
            if not line.endswith(b"\n"):
                return None
            row = rows.decode_row(line)
            if row.type == "session_meta":
                meta = rows.decode_meta(row.payload)
                return Header(meta.cwd or "", meta.is_subagent, meta.parent, meta.history_base, row.ordinal or 0)
            if row.type == "message" and (folder := folder_in(joined_text(rows.decode_payload(line).content))):
                return Header(folder)
    return Header()


def _day_before(started: str) -> str:
    """Names are in local time, which can go backwards."""
    try:
        return (date.fromisoformat(started[:10]) - timedelta(days=1)).isoformat()
    except (ValueError, OverflowError):
        return ""
