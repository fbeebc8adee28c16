"""Sessions and repositories in a real folder."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from skribbl.config import Config
from skribbl.handoff.saving import hand_off
from tests.story import Story

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def work(project, session="first", **options):
    return Story(project, session, **options).user("Fix the discount in the café cart").edit().fails()


def write_note(project, session="first", **options):
    return hand_off(work(project, session).snapshot(), Config(), **options)


def fake_client(name, monkeypatch, code=0):
    """Put a program on a PATH that has no real client. Returns a function that gives its folder and arguments."""
    if sys.platform == "win32":
        pytest.skip("needs scripts that can be run as programs")
    folder, log = Path.home() / "bin", Path.home() / f"{name}.json"
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(
        f"#!{sys.executable}\nimport json, os, sys\n"
        f"with open('{log}.tmp', 'w') as log: json.dump([os.getcwd(), *sys.argv[1:]], log)\n"
        f"os.rename(log.name, '{log}')\nsys.exit({code})"
    )
    (folder / name).chmod(0o755)
    for tool in filter(None, map(shutil.which, ("env", "tmux", "cat"))):
        if not (folder / Path(tool).name).exists():
            (folder / Path(tool).name).symlink_to(tool)
    monkeypatch.setenv("PATH", str(folder))
    return lambda: json.loads(log.read_text()) if log.exists() else None


def git(folder, *arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


def commit_all(folder):
    git(folder, "init", "-b", "trunk")
    git(folder, "add", ".")
    git(folder, "commit", "--allow-empty", "-m", "Start")
