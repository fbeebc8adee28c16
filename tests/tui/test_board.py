"""Walking the board."""

import os
import sys
from contextlib import asynccontextmanager

import pytest

from skribbl.config import Config
from skribbl.history.board.board import Board
from skribbl.tui.board.screen import BoardScreen
from skribbl.tui.demo.board import DemoBoardScreen
from skribbl.tui.demo.player import Player
from tests.story import START, Story
from tests.tui.live.driving import looping, project, shows, text, until
from tests.tui.review.driving import HOSTILE, HOSTILE_SHOWN, SECRET, lands_on, press, running, walk_sizes


@asynccontextmanager
async def board(*stories, size=(60, 30)):
    for story in stories:
        story.save()
    async with running(BoardScreen(Board(Config()), lambda: START), size) as pilot:
        await shows(pilot, " today")
        yield pilot


def blog(home):
    return Story(home / "blog", "22222222").user("Write the feed")


async def test_an_empty_board_says_so_and_fills(home):
    async with board() as pilot:
        await shows(pilot, "Nothing is running")
        await press(pilot, "enter", "t", "h", "down")
        blog(home).says("Shall I push?").save()
        await lands_on(pilot, "Shall I push?")


async def test_a_blocked_session_rises_and_rings_once_and_the_cursor_stays(home, monkeypatch):
    written, other = [], blog(home).begins("Bash", command="rm -rf build").client("busy")
    monkeypatch.setattr("skribbl.tui.app.SkribblApp.write_to_terminal", lambda _, sequence: written.append(sequence))
    async with board(Story(project(), start=START - 100).user("Tidy").says("Done.").client("idle"), other) as pilot:
        await lands_on(pilot, "shop")
        other.client("waiting")
        await shows(pilot, "Needs permission: rm -rf build")
        assert text(pilot).index("blog") < text(pilot).index("shop")
        await lands_on(pilot, "shop")
    assert written == ["\a"]


async def test_enter_watches_and_h_hands_off(home):
    async with board(looping().client("busy"), blog(home).says("Done.").client("idle")) as pilot:
        await press(pilot, "down")
        await lands_on(pilot, "▲ Same error")
        await press(pilot, "enter")
        await shows(pilot, "▲ HAND OFF")
        await press(pilot, "d", "q")
        await shows(pilot, "enter watch")
        await until(lambda: "▲" not in text(pilot))
        await press(pilot, "h")
        await shows(pilot, "Wrote ~/shop/NOTES.md")


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for tmux is a shell script")
async def test_t_asks_tmux_for_the_pane_and_shows_its_refusal(home, monkeypatch):
    (home / "tmux").write_text('#!/bin/sh\necho "$@" >&2; exit 1\n')
    (home / "tmux").chmod(0o700)
    monkeypatch.setenv("PATH", str(home), prepend=os.pathsep)
    async with board(blog(home).client("waiting", tmux="w:@1.%3"), looping().client("busy"), size=(120, 30)) as pilot:
        await press(pilot, "t")
        await shows(pilot, "switch-client -t w:@1.%3")
        await press(pilot, "down", "t")
        await shows(pilot, "pane is not known")


async def test_text_stays_text_at_every_size(home):
    story = Story(home / "[b]").user(HOSTILE).begins("Bash", command=HOSTILE).client("waiting")
    async with board(story, size=(160, 50)) as pilot:
        await shows(pilot, HOSTILE_SHOWN)
        await shows(pilot, "─ [b] ─")
        assert SECRET[:10] not in text(pilot)
        await walk_sizes(pilot)


async def test_the_demo_shows_every_status_and_none_of_the_user_s_sessions(home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "")  # so that what the demo sets is undone
    Story(home / "private").user("Mine").client("busy").save()
    async with running(DemoBoardScreen(Player(home / "demo", START), Config()), (160, 50)) as pilot:
        for words in ("■ blocked 1m", "529 Overloaded", "Shall I open a pull request?", "cargo bench", "84%"):
            await shows(pilot, words)
        assert "private" not in text(pilot)
