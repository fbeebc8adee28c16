"""Each way in which a handoff could lose the user's text."""

import errno
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from skribbl import storage
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.handoff.journal import kept_versions
from skribbl.handoff.markers import END, find_block
from skribbl.handoff.saving import hand_off, note_text, restore, undo
from skribbl.storage import state_dir
from tests.handoff.projects import work, write_note

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")


def edit_block(notes):
    notes.write_bytes(notes.read_bytes().replace(END.encode(), b"- my own line\n" + END.encode()))


def on_sync(monkeypatch, action):
    """Do something when a draft has been written and has not yet taken the file's place."""
    monkeypatch.setattr(os, "fsync", lambda _: action())


def test_a_new_file_holds_exactly_the_printed_block(project, notes):
    printed = note_text(work(project).snapshot(), Config())
    assert not notes.exists()
    assert not state_dir().exists()
    written = write_note(project)
    assert (written.path, written.text, written.notices) == (notes, printed, [])
    assert notes.read_bytes() == printed.encode()


@pytest.mark.parametrize(
    ("mark", "text", "encoding"),
    [
        ("", "mine\r\nand more\r\n", "utf-8"),
        ("", "mixed\nendings\r\nand\rspaces  ", "utf-8"),
        ("\ufeff", "mine\n", "utf-8"),
        ("\ufeff", "メモ\r\n", "utf-16-le"),
        ("\ufeff", "メモ\r\n", "utf-16-be"),
        ("\ufeff", "メモ\n", "utf-32-le"),
        ("", "mine\r\n", "utf-16-le"),
        ("", "mine\r\n", "utf-16-be"),
        ("\ufeff", "メモ\n", "utf-32-be"),
        ("", "メモ: mine\n", "utf-16-le"),
        ("", "メモ: mine\n", "utf-16-be"),
        ("", "\0\0\0\0mine\0\n", "utf-8"),
        ("", "Größe – 5 €\r\n", "cp1252"),
        ("", "表示のメモ\n", "shift-jis"),
    ],
)
def test_text_around_the_block_keeps_its_bytes(project, notes, mark, text, encoding):
    above, below = (mark + text).encode(encoding), text.encode(encoding)
    notes.write_bytes(above)
    write_note(project)
    notes.write_bytes(notes.read_bytes() + below)
    notices = write_note(project, goal="Réécrire the totals").notices
    raw = notes.read_bytes()
    assert raw.startswith(above)
    assert raw.endswith(below)
    middle = raw[len(above) : -len(below)].decode(encoding if encoding.startswith("utf") else "utf-8")
    assert middle.count(END) == 1
    assert "Réécrire the totals" in middle
    assert ["not UTF-8" in notice for notice in notices] == ([] if encoding.startswith("utf") else [True])


def test_damaged_utf_16_is_left_alone(project, notes):
    notes.write_bytes(b"\xff\xfem\0i")
    with pytest.raises(SkribblError, match="damaged UTF-16"):
        write_note(project)
    assert notes.read_bytes() == b"\xff\xfem\0i"


def test_an_edited_block_is_kept_and_can_be_restored(project, notes):
    write_note(project)
    edit_block(notes)
    edited = notes.read_bytes()
    (notice,) = write_note(project).notices
    assert "edited" in notice
    assert str(kept_versions(notes)[-1]) in notice
    replaced = notes.read_bytes()
    assert b"my own line" in replaced
    restore(notes)
    assert notes.read_bytes() == edited
    restore(notes)
    assert notes.read_bytes() == replaced


def test_other_sessions_blocks_are_all_kept(project, notes):
    notices = [write_note(project, f"s{number}").notices for number in range(12)]
    assert "another session" in notices[1][0]
    assert [find_block(kept.read_text()).session for kept in kept_versions(notes)] == [f"s{n}" for n in range(11)]


def test_restoring_works_after_the_file_was_deleted(project, notes):
    first = write_note(project)
    write_note(project, "second")
    notes.unlink()
    restore(notes)
    assert notes.read_bytes() == first.text.encode()


def test_a_block_that_cannot_be_kept_is_not_replaced(project, notes):
    state_dir().parent.mkdir(parents=True)
    state_dir().touch()
    assert "state cannot be saved" in write_note(project).notices[0]
    edit_block(notes)
    with pytest.raises(SkribblError, match="cannot keep"):
        write_note(project)
    assert b"my own line" in notes.read_bytes()


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o666, 0o755])
def test_the_mode_stays(project, notes, mode):
    notes.touch()
    notes.chmod(mode)
    os.utime(notes, (1, 1))
    write_note(project)
    assert notes.stat().st_mode & 0o777 == mode
    assert notes.stat().st_mtime > 1


def test_a_read_only_file_is_refused(project, notes):
    notes.write_text("mine")
    notes.chmod(0o444)
    with pytest.raises(SkribblError, match="read-only"):
        write_note(project)
    assert notes.read_text() == "mine"


@pytest.mark.parametrize(
    ("call", "code"), [("fsync", errno.ENOSPC), ("open", errno.EROFS), ("open", errno.EACCES), ("replace", errno.EBUSY)]
)
def test_a_full_disk_or_read_only_folder_changes_nothing(project, notes, monkeypatch, call, code):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    notes.write_text("mine")
    snapshot = work(project).snapshot()
    monkeypatch.setattr(os, call, fail)
    with pytest.raises(SkribblError, match=f"NOTES.md: {os.strerror(code)}; nothing was written"):
        hand_off(snapshot, Config())
    assert [path.read_text() for path in project.iterdir()] == ["mine"]


def test_a_hard_link_keeps_the_old_text_and_is_mentioned(project, notes):
    notes.write_text("mine")
    (project / "twin.md").hardlink_to(notes)
    assert "hard links" in write_note(project).notices[0]
    assert (project / "twin.md").read_text() == "mine"


def test_what_an_editor_saves_during_the_write_survives(project, notes, monkeypatch):
    saves = ["typed just now"]
    on_sync(monkeypatch, lambda: saves and notes.write_text(saves.pop()))
    written = write_note(project)
    assert notes.read_bytes().decode() == f"typed just now\n\n{written.text}"


def test_a_file_that_keeps_changing_is_left_to_its_writer(project, notes, monkeypatch):
    notes.touch()
    on_sync(monkeypatch, lambda: notes.write_text(notes.read_text() + "x"))
    with pytest.raises(SkribblError, match="keeps changing"):
        write_note(project)
    assert set(notes.read_text()) == {"x"}


def test_writers_at_once_lose_no_note(project, notes):
    notes.write_text("mine\n")
    snapshots = [work(project, f"s{number}").snapshot() for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda snapshot: hand_off(snapshot, Config()), snapshots))
    sessions = [find_block(path.read_text()).session for path in (notes, *kept_versions(notes))]
    assert sorted(sessions) == [snapshot.session_id for snapshot in snapshots]
    assert notes.read_text().startswith("mine\n")


def test_a_note_is_written_where_no_lock_file_can_be_made(project, notes):
    storage.cache_dir().parent.mkdir(parents=True, exist_ok=True)
    storage.cache_dir().touch()
    assert write_note(project).text == notes.read_text()


def test_a_lock_that_is_never_released_is_an_error(project, monkeypatch):
    with storage.locked(project):
        monkeypatch.setattr(storage, "LOCK_SECONDS", 0.05)
        with pytest.raises(SkribblError, match="holds a lock"):
            write_note(project)


@posix_only
def test_a_killed_writer_leaves_the_file_whole_and_no_lock(project, notes):
    notes.write_text("mine")
    dying = (
        "import os, pathlib; from skribbl.cli.main import cli;"
        "swap = pathlib.Path.replace;"
        "pathlib.Path.replace = lambda old, new: os.kill(os.getpid(), 9) if new.suffix == '.md' else swap(old, new);"
        "cli()"
    )
    assert subprocess.run([sys.executable, "-c", dying, "handoff", work(project).save()]).returncode == -signal.SIGKILL
    assert notes.read_text() == "mine"
    write_note(project)
    assert list(project.iterdir()) == [notes]


def test_undo_deletes_a_new_file(project, notes):
    undo(write_note(project))
    assert not notes.exists()


@pytest.mark.parametrize("before", [b"", b"no newline", "\ufeffmine\r\n".encode("utf-16-be"), b"caf\xe9\n"])
def test_undo_gives_back_the_very_bytes(project, notes, before):
    notes.write_bytes(before)
    undo(write_note(project))
    assert notes.read_bytes() == before


def test_undo_keeps_what_was_typed_around_the_note(project, notes):
    first, second = write_note(project), write_note(project, "second")
    notes.write_bytes(b"above\n" + notes.read_bytes() + b"below")
    undo(second)
    assert notes.read_bytes().decode() == f"above\n{first.text}below"
    undo(first)
    assert notes.read_bytes() == b"above\n\nbelow"


def test_undo_leaves_an_edited_note_alone(project, notes):
    written = write_note(project)
    edit_block(notes)
    with pytest.raises(SkribblError, match="changed since"):
        undo(written)
    assert b"my own line" in notes.read_bytes()
