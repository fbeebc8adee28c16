"""A session's note as it stands: its own items, those carried on from the session before, and the user's choices."""

from pathlib import Path

from skribbl.config import Config
from skribbl.handoff.carrying import carry_on, starting_note
from skribbl.handoff.choices import Choices
from skribbl.handoff.destination import NOTE_NAME, note_folder
from skribbl.handoff.disk import Disk, look_at_disk
from skribbl.handoff.gather import gather
from skribbl.handoff.items import Item
from skribbl.handoff.journal import read_journal
from skribbl.handoff.markers import session_label
from skribbl.handoff.note import Note, compose
from skribbl.session.snapshot import Snapshot


def draft_note(snapshot: Snapshot, config: Config, *, goal: str = "", path: Path | None = None) -> Note:
    """Nothing is written. `path` is the file that the note is meant for, if not NOTES.md."""
    return compose(snapshot, draft_items(snapshot, look_at_disk(snapshot, path), goal, path), config.handoff)


def draft_items(snapshot: Snapshot, disk: Disk | None = None, goal: str = "", path: Path | None = None) -> list[Item]:
    items, choices = _items_and_choices(snapshot, disk, path)
    choices.pin_goal(goal)
    return choices.apply(items)


def dropped_items(snapshot: Snapshot) -> list[Item]:
    """Those that could be brought back, the last dropped first."""
    items, choices = _items_and_choices(snapshot, look_at_disk(snapshot, None), None)
    by_key = {item.key: item for item in (*items, *choices.own_items)}
    return [by_key[key] for key in reversed(choices.dropped) if key in by_key]


def _items_and_choices(snapshot: Snapshot, disk: Disk | None, path: Path | None) -> tuple[list[Item], Choices]:
    folder = note_folder(snapshot)
    journal = read_journal(folder)
    journal.sync_file(path or folder / NOTE_NAME)
    items = gather(snapshot, disk)
    if earlier := starting_note(snapshot, journal):
        items = carry_on(items, earlier, journal, snapshot.ledger)
    return items, journal.choices.get(session_label(snapshot.session_id), Choices())
