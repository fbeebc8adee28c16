import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

from skribbl.agents.locator import SessionLocator
from skribbl.config import Config
from skribbl.projects import checkout_of, folder_key, project_of, worktrees
from tests.story import Story


def git(folder, *arguments):
    identity = ["-c", "user.name=Ann", "-c", "user.email=ann@example.com"]
    subprocess.run(["git", *identity, "-C", folder, *arguments], check=True, capture_output=True)


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop/src").mkdir(parents=True)
    git(tmp_path / "shop", "init")
    git(tmp_path / "shop", "commit", "--allow-empty", "-m", "Start")
    git(tmp_path / "shop", "worktree", "add", "../fix")
    return tmp_path / "shop"


def test_subfolders_worktrees_and_links_are_one_project(shop, tmp_path):
    (tmp_path / "link").symlink_to(shop)
    folders = shop, shop / "src", shop / "deleted", tmp_path / "fix", tmp_path / "fix/src", tmp_path / "link"
    assert {project_of(str(folder)) for folder in folders} == {str(shop)}
    assert checkout_of(tmp_path / "fix/src") == tmp_path / "fix"
    assert worktrees(shop / "src") == worktrees(tmp_path / "fix")[::-1] == [shop, tmp_path / "fix"]


def test_a_deleted_worktree_does_not_bring_in_the_sessions_of_the_folder_above_it(shop, tmp_path):
    for folder, name in ((shop, "main"), (tmp_path / "fix", "worktree"), (tmp_path, "unrelated")):
        Story(folder, name).user("Hello").save()
    git(shop, "worktree", "add", "../unused")
    for name in ("fix", "unused"):
        shutil.rmtree(tmp_path / name)
    for folder in (shop, shop / "src"):
        assert {listing.id for listing in SessionLocator(Config()).of_project(folder)} == {"main", "worktree"}


def test_the_worktrees_of_a_bare_repository_are_one_project(shop, tmp_path):
    git(tmp_path, "clone", "--bare", "shop", "bare.git")
    for name in ("one", "two"):
        git(tmp_path / "bare.git", "worktree", "add", f"../{name}")
    assert project_of(str(tmp_path / "one")) == project_of(str(tmp_path / "two")) == str(tmp_path / "bare.git")


def test_a_submodule_is_a_project_of_its_own(shop):
    (shop / "src/.git").write_text("gitdir: ../.git/modules/src\n")
    assert project_of(str(shop / "src")) == str(shop / "src")


def test_a_repository_of_dotfiles_joins_nothing(shop):
    shutil.copytree(shop / ".git", Path.home() / ".git")
    assert project_of(str(Path.home() / "notes")) == str(Path.home() / "notes")
    assert worktrees(Path.home() / "notes") == []


@pytest.mark.parametrize(
    ("folder", "project"),
    [
        ("/gone/shop/.claude/worktrees/fix/src", "/gone/shop"),
        ("/gone/shop/.worktrees/fix", "/gone/shop"),
        (r"C:\gone\.claude\worktrees\fix", r"C:\gone"),
        ("/gone/worktrees/fix", "/gone/worktrees/fix"),
        ("/gone/\0", "/gone/\0"),
        ("", ""),
    ],
)
def test_a_folder_that_is_gone_is_judged_by_its_name(folder, project):
    assert project_of(folder) == project


@pytest.mark.parametrize(
    ("platform", "one", "other", "same"),
    [
        ("darwin", "/Users/ann/Café", unicodedata.normalize("NFD", "/users/ann/café/"), True),
        ("darwin", "/private/tmp/shop", "/tmp/shop", True),
        ("darwin", "/private/shop", "/shop", False),
        ("win32", r"\\?\C:\Users\Ann\Shop", "c:/users/ann/shop", True),
        ("linux", "/home/ann/Shop", "/home/ann/shop", False),
    ],
)
def test_spellings_of_one_folder(monkeypatch, platform, one, other, same):
    monkeypatch.setattr(sys, "platform", platform)
    assert (folder_key(one) == folder_key(other)) is same
