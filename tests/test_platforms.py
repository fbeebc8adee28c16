"""macOS and Windows, by simulation: `sys.platform` is set, and sessions are written as the clients there write them."""

import json
import os
import random
import subprocess
import sys
import unicodedata
from importlib import import_module
from pathlib import Path

import pytest

from skribbl import storage
from skribbl.agents.locator import SessionLocator
from skribbl.agents.registry import AGENT_NAMES, agent_named
from skribbl.clipboard import copy_with_tool
from skribbl.config import Config
from skribbl.parse.paths import Place
from skribbl.word_search import find_one_by_one, word_search
from tests.agents.steps import Prompt, Say

WITH_FOLDERS = [name for name in AGENT_NAMES if name != "atif"]
NAME = "/Users/ann/Café 가게"
NFD = unicodedata.normalize("NFD", NAME)


def write(agent, home, folder):
    writer = import_module(f"tests.agents.writers.{agent.replace('-', '_')}")
    return writer.write([Prompt("Go"), Say("Gone.")], home, Path(folder))


@pytest.mark.parametrize("agent", WITH_FOLDERS)
@pytest.mark.parametrize(("recorded", "asked"), [(NAME, NFD), (NFD, NAME), ("/tmp/shop", "/private/tmp/shop")])
def test_a_mac_has_several_names_for_one_folder(monkeypatch, home, agent, recorded, asked):
    write(agent, home, recorded)
    monkeypatch.setattr(sys, "platform", "darwin")
    locator = SessionLocator(Config(), agent)
    assert len(locator.near(Path(asked))) == 1
    assert locator.near(Path(f"{asked}2")) == []


@pytest.mark.parametrize(
    ("agent", "recorded"),
    [
        ("gemini", r"c:\users\ann\shop"),
        ("opencode", "C:/Users/Ann/Shop"),
        ("codex", r"\\?\C:\Users\Ann\Shop"),
        ("copilot", r"c:\Users\Ann\Shop"),
    ],
)
def test_windows_has_several_names_for_one_folder(monkeypatch, home, agent, recorded):
    write(agent, home, recorded)
    client = agent_named(agent)
    root = client.roots()[0]
    monkeypatch.setattr(sys, "platform", "win32")
    assert len(list(client.discover(root, Path(r"C:\Users\Ann\Shop")))) == 1
    assert list(client.discover(root, Path(r"D:\Users\Ann\Shop"))) == []


@pytest.mark.parametrize("agent", WITH_FOLDERS)
def test_the_files_that_a_mac_scatters_are_no_sessions(home, agent):
    write(agent, home, "/Users/ann/shop")
    for path in list(home.rglob("*")):
        litter = path / ".DS_Store" if path.is_dir() else path.with_name(f"._{path.name}")
        litter.write_bytes(b"\0\5\26\7")
    locator = SessionLocator(Config(), agent)
    assert (len(locator.everywhere()), locator.troubles) == (1, {})


@pytest.mark.parametrize(
    ("platform", "program", "encoding", "locale"),
    [("darwin", "pbcopy", "utf-8", "en_US.UTF-8"), ("win32", "clip.exe", "utf-16-le", "C")],
)
def test_the_clipboard_gets_text_in_its_own_encoding(monkeypatch, tmp_path, platform, program, encoding, locale):
    tool = tmp_path / program
    tool.write_text('#!/bin/sh\n/bin/cat > "$0.text"\necho "$LC_ALL" > "$0.locale"\n')
    tool.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.setattr(sys, "platform", platform)
    monkeypatch.setattr("skribbl.clipboard.TIMEOUT_SECONDS", None)
    assert copy_with_tool("Café 가게")
    assert Path(f"{tool}.text").read_text(encoding) == "Café 가게"
    assert Path(f"{tool}.locale").read_text().strip() == locale


@pytest.mark.parametrize(("refusals", "content"), [(2, b"new"), (99, b"old")])
def test_windows_refuses_to_replace_a_file_that_is_open(monkeypatch, tmp_path, refusals, content):
    path, replace, attempts = tmp_path / "notes/NOTES.md", Path.replace, []
    path.parent.mkdir()
    path.write_bytes(b"old")

    def refusing(draft, target):
        attempts.append(target)
        if len(attempts) <= refusals:
            raise PermissionError
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", refusing)
    monkeypatch.setattr(sys, "platform", "win32")
    assert storage.write_cache(path, b"new") == (content == b"new")
    assert [file.read_bytes() for file in path.parent.iterdir()] == [content]


def test_the_search_for_words_gives_the_same_without_its_library():
    choose = random.Random(0).choices
    words = [b"ab", b"b", b"abab", b"ba", b"ab", b"cab"]
    for _ in range(200):
        data = bytes(choose(b"abc", k=12))
        assert find_one_by_one(words, data) == word_search(words)(data)


def test_it_runs_without_the_libraries_that_have_no_wheel_for_windows_on_arm(home, tmp_path):
    for name in ("tiktoken", "ahocorasick_rs"):
        (tmp_path / f"{name}.py").write_text("raise ImportError")
    secret = "ghp_" + "a1B2" * 9
    session = import_module("tests.agents.writers.claude_code").write([Prompt(f"Use {secret}")], home, tmp_path)
    command = [sys.executable, "-m", "skribbl", "report", "--json", str(session)]
    report = json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(tmp_path)}))
    assert report["title"].startswith("Use [redacted")


@pytest.mark.parametrize(
    ("project", "path", "relative"),
    [
        ("/private/tmp/shop", "/tmp/shop/src/Cart.py", "src/Cart.py"),
        ("/var/folders/x/shop", "/private/var/folders/x/shop", "."),
        (NAME, f"{NFD}/Cart.py", "Cart.py"),
        ("/Users/ann/Shop", "/users/ann/shop/Cart.py", "Cart.py"),
        (r"c:\Users\Ann\shop", r"C:\Users\Ann\shop\src\Cart.py", "src/Cart.py"),
        (r"C:\Users\Ann\shop", "/c/Users/Ann/shop/Cart.py", "Cart.py"),
        ("/home/ann/Shop", "/home/ann/shop/Cart.py", "/home/ann/shop/Cart.py"),
    ],
)
def test_a_file_is_in_its_project_however_the_folder_is_spelt(project, path, relative):
    assert Place(project, project).relative(path) == relative
