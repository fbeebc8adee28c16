import os
import shutil

import pytest

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.handoff import git as asking
from skribbl.handoff.disk import Disk, look_at_disk
from skribbl.session.session import read_session
from skribbl.session.take_snapshot import take_snapshot
from tests.handoff.projects import commit_all, git, needs_git, work


def put(path, modified, text="text"):
    path.write_text(text)
    os.utime(path, (modified, modified))


def test_files_that_are_gone_or_changed_since_need_no_git(project, monkeypatch):
    story = work(project).edit("gone.py").edit("later.py").edit("NOTES.md").edit("old.py").run("rm old.py")
    put(project / "cart.py", story.time)
    put(project / "later.py", story.time + 600)
    monkeypatch.setenv("PATH", "")
    assert look_at_disk(story.snapshot()) == Disk("", None, ("gone.py",), ("later.py",))


@needs_git
def test_branch_and_uncommitted_files_are_those_of_the_project(project):
    folder = project / "app"
    folder.mkdir()
    story = work(folder)
    put(folder / "cart.py", story.time)
    commit_all(project)
    for name in ("cart.py", "新 file.py", "NOTES.md", "HANDOFF.md", "../beside.py"):
        put(folder / name, story.time, "changed")
    assert look_at_disk(story.snapshot(), folder / "HANDOFF.md") == Disk("trunk", ("cart.py", "新 file.py"), (), ())


@needs_git
@pytest.mark.parametrize("driver", ["plain", "with=sign"])
@pytest.mark.parametrize("stage", ["clean", "process"])
def test_looking_runs_nothing_that_the_repository_names_and_writes_nothing(project, tmp_path, driver, stage):
    put(project / "cart.py", 1000)
    (project / ".gitattributes").write_text(f"*.py filter={driver}\n")
    commit_all(project)
    program = project / ".git/hooks/post-index-change"
    program.parent.mkdir(exist_ok=True)
    program.write_text(f"#!/bin/sh\ntouch '{tmp_path}/ran'\n")
    program.chmod(0o755)
    for key, value in {"core.fsmonitor": program, f"filter.{driver}.{stage}": program}.items():
        git(project, "config", key, value)
    git(project, "config", f"filter.{driver}.required", "true")
    put(project / "cart.py", 2000)
    index = (project / ".git/index").read_bytes()
    assert look_at_disk(work(project).snapshot()).uncommitted == (() if driver == "plain" else None)
    assert not (tmp_path / "ran").exists()
    assert (project / ".git/index").read_bytes() == index


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
def test_a_git_that_hangs_is_given_up_on(project, tmp_path, monkeypatch):
    (tmp_path / "git").write_text(f"#!/bin/sh\nexec {shutil.which('sleep')} 600\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(asking, "TIMEOUT_SECONDS", 0.05)
    assert look_at_disk(work(project).snapshot()).uncommitted is None


def test_another_machines_folder_says_nothing(project, tmp_path):
    assert look_at_disk(work("/no/such/folder").snapshot()) is None
    sent = Transcript("claude-code", str(work(project).save(tmp_path / "sent.jsonl")))
    assert look_at_disk(take_snapshot(read_session(sent, Config()), 0)) is None


def test_todays_disk_says_nothing_about_an_earlier_moment(project):
    assert look_at_disk(take_snapshot(read_session(work(project).transcript(), Config(), 3), 0)) is None
