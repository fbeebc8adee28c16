"""What skribbl remembers of notes: those it wrote for a folder, and the earlier versions that it replaced."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import unquote

import msgspec
from msgspec import Struct

from skribbl.errors import SkribblError
from skribbl.handoff.choices import Choices
from skribbl.handoff.destination import real
from skribbl.handoff.items import Item
from skribbl.handoff.markers import Block, find_block
from skribbl.handoff.notes_file import read_notes
from skribbl.parse.paths import file_name
from skribbl.storage import locked, make_private_dir, state_dir, write_atomic
from skribbl.text import clean, hex_digest

MAX_NOTES = 40
MAX_NOTES_OF_SESSION = 3


class WrittenNote(Struct):
    path: str  # as a file: URI
    session: str
    checksum: str
    body: str = ""  # as last seen, with any edits
    written: float = 0  # 0 if it was only found in the file
    handed_to: str = ""  # the session that the guard gave it to as it started
    cleared_to: str = ""  # and the one that got it after a /clear, or was begun with its start line
    items: list[Item] = []  # as written; the first release kept none
    removed: bool = False  # its file was later found without any note

    @property
    def file_name(self) -> str:
        return unquote(file_name(self.path))

    def is_block(self, block: Block) -> bool:
        return (self.session, self.checksum) == (block.session, block.checksum)


class Journal(Struct):
    notes: list[WrittenNote] = []  # in the order in which their files held them
    told_about_git: bool = False
    choices: dict[str, Choices] = {}  # by session

    def sync(self, path: Path, block: Block | None) -> WrittenNote | None:
        """Record the block that a file holds now. After an undo or a restore, that is not the one written last.

        What the user changed in a block since it was last seen becomes part of their choices.
        """
        uri = _uri(path)
        of_file = [note for note in reversed(self.notes) if note.path == uri]
        if not block:
            for removed in of_file:
                removed.removed = True
            return None
        note = next((note for note in of_file if note.is_block(block)), WrittenNote(uri, block.session, block.checksum))
        if note.written and note.body != clean(block.body):
            self.choices.setdefault(note.session, Choices()).take_edits(note.body, clean(block.body), note.items)
        note.body, note.removed = clean(block.body), False
        self.notes = [*(other for other in self.notes if other is not note), note]
        return note

    def sync_file(self, path: Path) -> None:
        """The file may have been edited since the journal last saw it."""
        with suppress(OSError, SkribblError):
            self.sync(path, find_block(read_notes(path).text))

    def add(self, path: Path, block: Block, items: list[Item], now: float) -> None:
        note = WrittenNote(_uri(path), block.session, block.checksum, block.body, now, items=items)
        self.notes.append(note)
        seen: Counter[str] = Counter()
        kept = []
        for note in reversed(self.notes):
            seen[note.session] += 1
            if seen[note.session] <= MAX_NOTES_OF_SESSION or note.handed_to or note.cleared_to:
                kept.append(note)
        self.notes = kept[:MAX_NOTES][::-1]


def _uri(path: Path) -> str:
    """A path in a form that JSON can hold, whatever bytes it is made of."""
    return (real(path.parent) / path.name).as_uri()


def read_journal(folder: Path) -> Journal:
    with suppress(OSError, ValueError):
        return msgspec.json.decode((_state_folder(folder) / "journal.json").read_bytes(), type=Journal)
    return Journal()


@contextmanager
def updating_journal(folder: Path) -> Iterator[Journal]:
    with locked(make_private_dir(_state_folder(folder))):
        journal = read_journal(folder)
        yield journal
        write_atomic(_state_folder(folder) / "journal.json", msgspec.json.encode(journal))


def keep_version(path: Path, block: Block) -> Path:
    """Back up a block before it is replaced. Kept versions are numbered, and never deleted."""
    data, versions = block.text.encode("utf-8", "surrogateescape"), kept_versions(path)
    if versions and versions[-1].read_bytes() == data:
        return versions[-1]
    kept = make_private_dir(_state_folder(path)) / f"{int(versions[-1].stem) + 1 if versions else 1}.md"
    write_atomic(kept, data)
    return kept


def kept_versions(path: Path) -> list[Path]:
    """Oldest first."""
    numbered = (kept for kept in _state_folder(path).glob("*.md") if kept.stem.isdecimal())
    return sorted(numbered, key=lambda kept: int(kept.stem))


def _state_folder(path: Path) -> Path:
    return state_dir() / "notes" / hex_digest(os.fsencode(real(path)))
