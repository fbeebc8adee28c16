"""A home folder as release cc9db0c left it, and the command line to use it with."""

import os
import re
import shlex
import sys
from hashlib import blake2b
from pathlib import Path
from types import SimpleNamespace

import pytest

from skribbl.__main__ import main

RELEASE = Path(__file__).with_name("release")
RECORDED_HOME = Path("/home/dev")
FIRST_SESSION = ".claude/projects/{project}/11111111-aaaa.jsonl"
SETTINGS = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "kimi-code": ".kimi-code/config.toml",
}


def names_made_from_paths(home):
    """The release named its state by digests of paths. This is its rule, kept here so that it cannot drift."""
    project = re.sub("[^A-Za-z0-9]", "-", str(home / "shop"))
    paths = [FIRST_SESSION.format(project=project) + "#", "shop", "shop/NOTES.md", *SETTINGS.values()]
    return [project, *(blake2b(os.fsencode(home / path), digest_size=8).hexdigest() for path in paths)]


@pytest.fixture
def shop(home, monkeypatch):
    """The project in the recorded home folder, which is moved to this test's own."""
    new_names = dict(zip(names_made_from_paths(RECORDED_HOME), names_made_from_paths(home), strict=True))
    for source in (RELEASE / "home").rglob("*"):
        if source.is_file():
            name = source.relative_to(RELEASE / "home").as_posix()
            for old, new in new_names.items():
                name = name.replace(old, new)
            target = home / name
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(source.read_bytes().replace(bytes(RECORDED_HOME), bytes(home)))
    (home / "venv").symlink_to(sys.prefix)  # the installed hooks now start this version, as after an upgrade
    monkeypatch.chdir(home / "shop")
    return home / "shop"


@pytest.fixture
def skribbl(shop, monkeypatch, capfd):
    def run(call, code=0):
        monkeypatch.setattr(sys, "argv", [str(shop.parent / "venv/bin/skribbl"), *shlex.split(call)])
        with pytest.raises(SystemExit) as ended:
            main()
        stdout, stderr = capfd.readouterr()
        assert (ended.value.code or 0) == code, stderr
        return SimpleNamespace(stdout=stdout, stderr=stderr)

    return run
