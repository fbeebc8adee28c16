"""Sessions and repositories in a real folder."""

import shutil
import subprocess

import pytest

from skribbl.config import Config
from skribbl.handoff.saving import hand_off
from tests.story import Story

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def work(project, session="first", **options):
    return Story(project, session, **options).user("Fix the discount in the café cart").edit().fails()


def write_note(project, session="first", **options):
    return hand_off(work(project, session).snapshot(), Config(), **options)


def git(folder, *arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


def commit_all(folder):
    git(folder, "init", "-b", "trunk")
    git(folder, "add", ".")
    git(folder, "commit", "--allow-empty", "-m", "Start")
