"""The note that a session starts from, and what of it that session's own note passes on."""

import math
import re
import time
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from skribbl.agents.base import Listing
from skribbl.agents.locator import SessionLocator
from skribbl.agents.registry import agent_named
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.handoff.choices import Choices, read_items
from skribbl.handoff.destination import NOTE_NAME, note_folder, project_folder, real
from skribbl.handoff.items import SECTIONS, Item
from skribbl.handoff.journal import Journal, WrittenNote, read_journal, updating_journal
from skribbl.handoff.markers import find_block, session_label
from skribbl.handoff.notes_file import read_notes
from skribbl.handoff.restarts import FIRST_PROMPTS, is_fresh, started_from
from skribbl.handoff.task import find_task
from skribbl.parse.paths import file_name
from skribbl.parse.prose.sentences import terms
from skribbl.session.snapshot import Snapshot
from skribbl.state.conversation import MAX_REQUESTS
from skribbl.state.ledger import Ledger

REMOVED_SECONDS = 86400  # a note may be deleted once it is read, but a mention days later is of some other file
OWN_TASK = 5  # terms; a first prompt with fewer only says to carry on


def give_note(folder: Path, session_id: str, *, cleared: bool) -> str | None:
    """The text of the note that skribbl lately wrote for the folder, if this new session is the one to carry on.

    The first session that follows a `/clear` is. Any other is only if none has had the note and its writer has ended.
    None is, once a session was begun with the note's start line.
    """
    with suppress(OSError, SkribblError):
        path = real(folder) / NOTE_NAME
        if not (read_journal(folder).notes and (block := find_block(read_notes(path).text))):
            return None
        with updating_journal(folder) as journal:
            note = journal.sync(path, block)
            if not note or note.cleared_to or not is_fresh(note) or started_from(note, folder):
                return None
            if cleared:
                note.cleared_to = session_label(session_id) or "?"
            elif note.handed_to or _writer_is_running(note, folder):
                return None
            else:
                note.handed_to = session_label(session_id) or "?"
            return block.body
    return None


def _writer_is_running(note: WrittenNote, folder: Path) -> bool:
    writer = _writer(note, folder)
    return bool(writer and agent_named(writer.transcript.agent).is_running(writer))


def _writer(note: WrittenNote, folder: Path) -> Listing | None:
    listings = SessionLocator(Config()).near(folder)
    return next((listing for listing in listings if session_label(listing.id) == note.session), None)


def predecessor(snapshot: Snapshot) -> str:
    """The label of the session whose note this one started from, if any."""
    folder = project_folder(snapshot)
    note = starting_note(snapshot, read_journal(folder)) if folder else None
    return note.session if note else ""


def starting_note(snapshot: Snapshot, journal: Journal) -> WrittenNote | None:
    """Only one from a session on this machine. A note that came with a clone is somebody else's words."""
    session = session_label(snapshot.session_id)
    for note in reversed(journal.notes):
        taken = session in (note.handed_to, note.cleared_to) or _was_taken_up(note, snapshot.ledger)
        if taken and note.session != session and (note.written or _writer(note, note_folder(snapshot))):
            return note
    return None


def _was_taken_up(note: WrittenNote, ledger: Ledger) -> bool:
    """Whether one of the first prompts named the note, or one of the first actions read it, after it was written."""
    name = note.file_name
    first = ledger.requests[:FIRST_PROMPTS] if len(ledger.requests) < MAX_REQUESTS else []
    if ledger.opening_request:
        first.append(ledger.opening_request)
    named = re.compile(rf"(?<![A-Za-z0-9_.-]){re.escape(name)}(?![A-Za-z0-9_])", re.IGNORECASE)
    moments = [request.at for request in first if named.search(f"{request.note} {request.message.text}")]
    moments += [read.at for read in ledger.early_reads if file_name(read.text) == name]
    until = note.written + REMOVED_SECONDS if note.removed else math.inf
    return any(note.written <= (at.time or time.time()) <= until for at in moments)


def carry_on(own: list[Item], note: WrittenNote, journal: Journal, ledger: Ledger) -> list[Item]:
    """This session's items, with those of its starting note that still hold."""
    task = find_task(ledger).requests
    same_task = not task or task[0].at == (ledger.opening_request or task[0]).at
    carried = [item for item in _items_of(note, journal) if _still_holds(item, ledger, same_task=same_task)]
    if not (same_task and any(item.kind == "task" for item in carried)):
        return [*own, *carried]
    # The earlier goal stays the goal, and what this session was asked follows it.
    if task and len(terms(task[0].message.text)) < OWN_TASK:
        own = [item for item in own if item.kind != "task"]
    if any(item.kind in SECTIONS["Goal"] for item in own):
        carried = [replace(item, kind="direction") if item.kind == "latest" else item for item in carried]
    return [*own, *carried]


def _items_of(note: WrittenNote, journal: Journal) -> list[Item]:
    if note.items:
        items = journal.choices.get(note.session, Choices()).apply(note.items)
    else:  # the first release kept only the text
        read = [replace(item, by_user=False) for item in read_items(note.body) if item.kind != "other"]
        items = [item for item in read if item.kind != "task"] + [item for item in read if item.kind == "task"][:1]
    return [
        item if item.session else replace(item, key=_carried_key(item, note), session=note.session) for item in items
    ]


def _carried_key(item: Item, note: WrittenNote) -> str:
    """A failure is the same in every session. Other keys hold line numbers, which are not."""
    return item.key if item.kind == "failure" else f"{note.session} {item.key}"


def _still_holds(item: Item, ledger: Ledger, *, same_task: bool) -> bool:
    if item.kind in ("rule", "other"):
        return True
    if item.kind == "failure" and not item.by_user:
        return not _is_settled(item, ledger)
    if item.kind == "report":
        return same_task and not any(one.message.confirms or one.message.intent == "report" for one in ledger.requests)
    if item.kind in ("step", "todos"):
        return same_task and not ledger.last_code_change and not ledger.todos
    lasting = (*SECTIONS["Goal"], "decision", "dead end", "side effect")
    return same_task and (item.by_user or item.kind in lasting)


def _is_settled(failure: Item, ledger: Ledger) -> bool:
    """Whether this session has run the failing check. If it still fails, this session's own item says so."""
    if any(f"failure {problem.failures[0].key}" == failure.key for problem in ledger.known_problems):
        return True
    if failure.check:
        return ledger.has_rerun(failure.check, failure.folder)
    return any(run.status == "pass" and run.check.kind in ("test", "any") for run in ledger.latest_results)
