import os
from pathlib import Path

import pytest

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.handoff.saving import hand_off
from skribbl.session.session import read_session
from skribbl.session.take_snapshot import take_snapshot
from tests.handoff.projects import commit_all, needs_git, work, write_note


def test_a_transcript_from_elsewhere_does_not_choose_the_folder(project, notes, tmp_path):
    sent = Transcript("claude-code", str(work(project).save(tmp_path / "sent.jsonl")))
    written = hand_off(take_snapshot(read_session(sent, Config()), 0), Config())
    assert written.path == Path.cwd() / "NOTES.md"
    assert "from elsewhere" in written.notices[0]
    assert not notes.exists()


@pytest.mark.parametrize("folder", ["/no/such/folder", "Q:\\Users\\me\\shop", "..", "", "/" + "x" * 5000], ids=len)
def test_without_its_folder_the_note_goes_to_the_current_one(project, folder):
    assert write_note(folder).path == Path.cwd() / "NOTES.md"


@pytest.mark.parametrize("target", ["shop/plan.md", "here/vault.md"])
def test_the_users_own_link_is_followed_and_mentioned(project, notes, tmp_path, target):
    (tmp_path / target).write_text("mine\n")
    notes.symlink_to(tmp_path / target)
    written = write_note(project)
    assert notes.is_symlink()
    assert (tmp_path / target).read_bytes().decode() == f"mine\n\n{written.text}"
    assert str(tmp_path / target) in written.notices[0]


@pytest.mark.parametrize("target", ["../.profile", "build.sh", ".git/description.md"])
def test_a_link_to_anything_but_notes_is_refused(project, notes, target):
    notes.symlink_to(target)
    with pytest.raises(SkribblError, match="not a file of notes"):
        write_note(project)
    assert not notes.exists()


@needs_git
def test_a_link_that_came_with_a_clone_cannot_lead_outside_unless_named(project, notes):
    notes.symlink_to("../outside.md")
    commit_all(project)
    with pytest.raises(SkribblError, match="came with the repository"):
        write_note(project)
    assert not notes.exists()
    write_note(project, output=notes)
    assert (project.parent / "outside.md").exists()


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (Path.mkdir, "is a folder"),
        (lambda path: os.mkfifo(path), "pipe"),
        (lambda path: path.symlink_to(path), "links"),
    ],
)
def test_what_is_not_a_file_is_refused(project, notes, make, cause):
    make(notes)
    with pytest.raises(SkribblError, match=cause):
        write_note(project)


def test_the_transcript_is_never_the_output(project):
    with pytest.raises(SkribblError, match="transcript itself"):
        write_note(project, output=work(project).save())


@needs_git
def test_git_is_mentioned_once_and_only_if_it_would_take_the_note(project):
    commit_all(project)
    (project / ".gitignore").write_text("NOTES.md\n")
    assert write_note(project).notices == []
    (project / ".gitignore").unlink()
    assert "git would pick up NOTES.md" in write_note(project).notices[0]
    assert write_note(project).notices == []
