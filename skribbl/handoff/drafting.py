"""A session's note as it stands: its own items, those carried on from the session before, and the user's choices."""

from contextlib import suppress
from pathlib import Path

from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.handoff.carrying import carry_on, starting_note
from skribbl.handoff.choices import Choices
from skribbl.handoff.destination import NOTE_NAME, note_folder
from skribbl.handoff.disk import Disk, look_at_disk
from skribbl.handoff.gather import gather
from skribbl.handoff.items import Item
from skribbl.handoff.journal import read_journal
from skribbl.handoff.markers import find_block, session_label
from skribbl.handoff.note import Note, compose
from skribbl.handoff.notes_file import read_notes
from skribbl.session.snapshot import Snapshot


def draft_note(snapshot: Snapshot, config: Config, *, goal: str = "", path: Path | None = None) -> Note:
    """Nothing is written. `path` is the file that the note is meant for, if not NOTES.md."""
    return compose(snapshot, draft_items(snapshot, look_at_disk(snapshot, path), goal, path), config.handoff)


def draft_items(snapshot: Snapshot, disk: Disk | None = None, goal: str = "", path: Path | None = None) -> list[Item]:
    folder = note_folder(snapshot)
    journal, path = read_journal(folder), path or folder / NOTE_NAME
    with suppress(OSError, SkribblError):  # the file may have been edited since the journal last saw it
        journal.sync(path, find_block(read_notes(path).text))
    items = gather(snapshot, disk)
    if earlier := starting_note(snapshot, journal):
        items = carry_on(items, earlier, journal, snapshot.ledger)
    choices = journal.choices.get(session_label(snapshot.session_id), Choices())
    choices.goal = goal or choices.goal
    return choices.apply(items)
