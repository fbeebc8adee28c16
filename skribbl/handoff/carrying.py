"""The note that a session starts from, whose goal, rules and dead ends its own handoff passes on."""

import math
import re
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from msgspec import Struct

from skribbl.errors import SkribblError
from skribbl.handoff.destination import NOTE_NAME, real
from skribbl.handoff.journal import Note, read_journal, updating_journal
from skribbl.handoff.markers import find_block, session_label
from skribbl.handoff.notes_file import read_notes
from skribbl.parse.paths import file_name
from skribbl.session.snapshot import Snapshot
from skribbl.state.conversation import MAX_REQUESTS

FRESH_SECONDS = 3600
FIRST_PROMPTS = 3
REMOVED_SECONDS = 86400  # a note may be deleted once it is read, but a mention days later is of some other file

_ITEM = re.compile(r"[-*] +(?!\(\d+ more\b)(\S.*)")


class Carried(Struct, frozen=True):
    goal: str = ""
    rules: tuple[str, ...] = ()
    dead_ends: tuple[str, ...] = ()


def find_carried(snapshot: Snapshot, folder: Path) -> Carried | None:
    """What the note said when this session took it up. The journal still has it once the file has moved on."""
    journal, session = read_journal(folder), session_label(snapshot.session_id)
    with suppress(OSError, SkribblError):  # the file shows what was edited since, or came from another machine
        journal.sync(folder / NOTE_NAME, find_block(read_notes(folder / NOTE_NAME).text))
    others = [note for note in reversed(journal.notes) if note.session != session]
    note = next((note for note in others if note.handed_to == session or _was_taken_up(note, snapshot)), None)
    return read_carried(note.body) if note else None


def take_fresh_note(folder: Path, session_id: str) -> str | None:
    """Give this session the note that skribbl lately wrote for the folder, if it is unedited and none has had it."""
    with suppress(OSError, SkribblError):
        path = real(folder) / NOTE_NAME
        if read_journal(folder).notes and (block := find_block(read_notes(path).text)) and block.intact:
            with updating_journal(folder) as journal:
                note = journal.sync(path, block)
                if note and not note.handed_to and 0 <= time.time() - note.written < FRESH_SECONDS:
                    note.handed_to = session_label(session_id) or "?"
                    return block.body
    return None


def read_carried(body: str) -> Carried:
    sections: dict[str, list[str]] = {}
    items: list[str] = []
    for line in body.split("\n"):
        if line.startswith("#"):
            items = sections.setdefault(line.strip("# "), [])
        elif item := _ITEM.match(line):
            items.append(item[1].rstrip())
    goal, rules, dead_ends = (sections.get(heading, []) for heading in ("Goal", "Constraints", "Tried and failed"))
    return Carried(goal[0] if goal else "", tuple(rules), tuple(dead_ends))


def _was_taken_up(note: Note, snapshot: Snapshot) -> bool:
    """Whether one of the first prompts named the note, or one of the first actions read it, after it was written."""
    ledger, name = snapshot.ledger, unquote(file_name(note.path))
    requests, opening = ledger.requests, ledger.opening_request
    first = [*(requests[:FIRST_PROMPTS] if len(requests) < MAX_REQUESTS else []), *([opening] if opening else [])]
    named = re.compile(rf"(?<![A-Za-z0-9_.-]){re.escape(name)}(?![A-Za-z0-9_])", re.IGNORECASE)
    moments = [request.at for request in first if named.search(request.message.text)]
    moments += [read.at for read in ledger.early_reads if file_name(read.text) == name]
    until = note.written + REMOVED_SECONDS if note.removed else math.inf
    return any(note.written <= (at.time or time.time()) <= until for at in moments)
