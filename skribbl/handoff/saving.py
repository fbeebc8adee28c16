"""Writing a session's note into the user's file, and undoing that."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from skribbl.config import Config
from skribbl.errors import SkribblError, naming_errors, reason
from skribbl.handoff import git
from skribbl.handoff.choices import Choices
from skribbl.handoff.destination import NOTE_NAME, check_link, note_folder, project_folder, real
from skribbl.handoff.drafting import draft_note
from skribbl.handoff.journal import WrittenNote, keep_version, kept_versions, updating_journal
from skribbl.handoff.markers import Block, find_block, merge, session_label, wrap
from skribbl.handoff.note import Note
from skribbl.handoff.notes_file import ChangedMeanwhileError, NotesFile, read_notes
from skribbl.handoff.restarts import started_from
from skribbl.session.snapshot import Snapshot
from skribbl.storage import locked, remove_drafts, state_dir

RETRIES = 3
NOT_WRITTEN = "; nothing was written"
GIT_NOTICE = "git would pick up {name}. To keep it out, list it in .git/info/exclude or .gitignore."

Result = TypeVar("Result")


class Written(Struct, frozen=True):
    path: Path
    note: Note
    text: str  # the note, with its markers
    notices: list[str]
    before: NotesFile
    folder: Path  # whose journal has it
    replaced: WrittenNote | None  # the journal's entry for the note in `before`


def note_text(snapshot: Snapshot, config: Config, *, goal: str = "") -> str:
    """The block that `hand_off` would write."""
    return wrap(draft_note(snapshot, config, goal=goal).markdown(), snapshot.session_id).text + "\n"


@contextmanager
def changing_choices(snapshot: Snapshot) -> Iterator[Choices]:
    """The user's choices for this session's note. They take effect at the next `hand_off`."""
    folder = note_folder(snapshot)
    with naming_errors(state_dir()), updating_journal(folder) as journal:
        journal.sync_file(folder / NOTE_NAME)
        yield journal.choices.setdefault(session_label(snapshot.session_id), Choices())


def hand_off(snapshot: Snapshot, config: Config, *, goal: str = "", output: Path | None = None) -> Written:
    """Write the note to `output`, or else to NOTES.md in the session's folder."""
    with naming_errors(output or Path(NOTE_NAME), NOT_WRITTEN):
        folder = note_folder(snapshot)
        path = output.absolute() if output else folder / NOTE_NAME
    with naming_errors(path, NOT_WRITTEN):
        if not output:
            check_link(path)
        if real(path) == real(snapshot.transcript.path):
            raise SkribblError(f"{path}: is the transcript itself; nothing was written")
        note = draft_note(snapshot, config, goal=goal, path=path)
        block = wrap(note.markdown(), snapshot.session_id)
        before, notices = _edit_locked(path, lambda file: (file, _write_block(file, block)))
    if not output and (project := project_folder(snapshot)) and real(project) != real(folder):
        notices.append(f"The transcript is from elsewhere, so the note went to the current folder, not {project}.")
    if path.is_symlink():
        notices.append(f"{path.name} is a link: the note went to {before.path}.")
    replaced = None
    try:
        with updating_journal(folder) as journal:
            replaced = journal.sync(path, find_block(before.text))
            if replaced and replaced.session == block.session:
                _record_reader(replaced, folder)
            journal.add(path, block, note.items, time.time())
            journal.choices.setdefault(block.session, Choices()).pin_goal(goal)
            if not journal.told_about_git and git.would_pick_up(before.path):
                journal.told_about_git = True
                notices.append(GIT_NOTICE.format(name=before.path.name))
    except (OSError, SkribblError) as error:
        notices.append(
            f"The guard will not pass this note on, because skribbl's state cannot be saved: {reason(error)}."
        )
    return Written(path, note, block.text + "\n", notices, before, folder, replaced)


def undo(written: Written) -> None:
    """Undo a note. What was typed around it since stays; if the note itself was changed, nothing is done."""
    before, ours = written.before, find_block(written.text)

    def revert(file: NotesFile) -> None:
        block, earlier = find_block(file.text), find_block(before.text)
        if not (block and ours and (block.session, block.body) == (ours.session, ours.body)):
            raise SkribblError(f"{written.path}: the note has changed since it was written, so it was left alone")
        if file.text != merge(before.text, written.text.removesuffix("\n")):
            file.write(file.text[: block.start] + (earlier.text if earlier else "") + file.text[block.end :])
        elif before.raw is None:
            file.delete()
        else:
            file.write(before.text)

    with naming_errors(written.path, NOT_WRITTEN):
        _edit_locked(before.path, revert)
    if written.replaced:  # later rewrites may have pushed it out of the journal
        with suppress(OSError, SkribblError), updating_journal(written.folder) as journal:
            journal.notes = [*(note for note in journal.notes if note != written.replaced), written.replaced]


def restore(path: Path) -> Path:
    """Swap the file's block for the version that was kept last, and say which that was."""

    def swap(file: NotesFile) -> Path:
        block = find_block(file.text)
        for kept in reversed(kept_versions(file.path)):
            text = merge(file.text, kept.read_bytes().decode("utf-8", "surrogateescape"))
            if text != file.text:
                if block:
                    _back_up(file, block)
                file.write(text)
                return kept
        raise SkribblError(f"{path}: no earlier version of its note is kept")

    with naming_errors(path, NOT_WRITTEN):
        return _edit_locked(path, swap)


def _edit_locked(path: Path, edit: Callable[[NotesFile], Result]) -> Result:
    """Edit the file under the lock. Editors ignore it, so if one saves meanwhile, start again from its text."""
    with locked(real(path).parent):
        remove_drafts(real(path))
        for _ in range(RETRIES):
            with suppress(ChangedMeanwhileError):
                return edit(read_notes(path))
        return edit(read_notes(path))


def _write_block(file: NotesFile, block: Block) -> list[str]:
    """Write the block, and return what the user should know."""
    notices, old = [], find_block(file.text)
    if old and not (old.intact and old.session == block.session):
        why = "had been edited" if old.session == block.session else "was another session's"
        notices.append(f"The earlier note {why}. `skribbl handoff --restore` brings it back from {_back_up(file, old)}")
    if file.is_legacy and not block.text.isascii():
        notices.append(f"{file.path.name} is not UTF-8. Your text keeps its bytes, and the note is in UTF-8.")
    if file.raw is not None and file.path.stat().st_nlink > 1:
        notices.append(f"{file.path.name} had other hard links, which keep the old text.")
    file.write(merge(file.text, block.text))
    return notices


def _back_up(file: NotesFile, block: Block) -> Path:
    try:
        return keep_version(file.path, block)
    except OSError as error:
        place = f" in {error.filename}" if error.filename else ""
        raise SkribblError(f"{file.path}: cannot keep its note{place}: {reason(error)}; nothing was written") from None


def _record_reader(note: WrittenNote, folder: Path) -> None:
    """Of a session's many notes, the journal keeps the last few and those that another session is known to have."""
    if note.written and not note.cleared_to and (reader := started_from(note, folder)):
        note.cleared_to = session_label(reader.id)
