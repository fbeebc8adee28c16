"""Finding the session that was begun with a note's start line, whether skribbl started it or the user pasted it."""

import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from skribbl.agents.base import Listing, Transcript
from skribbl.agents.locator import SessionLocator
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.handoff.destination import note_folder
from skribbl.handoff.journal import WrittenNote, read_journal
from skribbl.handoff.markers import session_label
from skribbl.parse.paths import file_name
from skribbl.session.session import read_session
from skribbl.session.snapshot import Snapshot

FRESH_SECONDS = 3600
FIRST_PROMPTS = 3
OPENING_LINES = 100


def find_restart(snapshot: Snapshot, since: float) -> Transcript | None:
    """The session that was begun from this one's fresh note, no earlier than `since`."""
    with suppress(OSError, SkribblError):
        folder = note_folder(snapshot)
        latest_of_file = {note.path: note for note in read_journal(folder).notes}
        for note in latest_of_file.values():
            is_ours = note.session == session_label(snapshot.session_id)
            if is_ours and is_fresh(note) and (reader := started_from(note, folder, since)):
                return reader.transcript
    return None


def is_fresh(note: WrittenNote) -> bool:
    return 0 <= time.time() - note.written < FRESH_SECONDS


def started_from(note: WrittenNote, folder: Path, since: float = 0) -> Listing | None:
    since = max(since, note.written)
    for listing in SessionLocator(Config()).near(folder):
        if listing.modified < since or session_label(listing.id) == note.session:
            continue
        if any(name == note.file_name and at >= since for name, at in _start_lines(listing)):
            return listing
    return None


@lru_cache(maxsize=64)  # the pane asks every few seconds; a listing changes when its session does
def _start_lines(listing: Listing) -> list[tuple[str, float]]:
    """The file that each start line among the first prompts names, and its time."""
    with suppress(OSError, SkribblError):
        first = read_session(listing.transcript, Config(), OPENING_LINES).main.state.ledger.requests[:FIRST_PROMPTS]
        return [(file_name(request.note), request.at.time or listing.modified) for request in first if request.note]
    return []
