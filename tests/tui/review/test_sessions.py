import os
import threading
import time
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import pytest

from skribbl.config import Config
from skribbl.handoff.reset import start_line
from skribbl.handoff.saving import hand_off
from skribbl.history.index.entries import Task
from skribbl.session.backoff import Backoff
from skribbl.tui.live.screen import pane_for
from skribbl.tui.sessions import screen
from skribbl.tui.sessions.screen import SessionsScreen
from tests.agents.steps import Prompt, Say
from tests.agents.writers import codex
from tests.story import Story
from tests.tui.live.driving import begun, looping, pane, project, shows, text, until
from tests.tui.review.driving import HOSTILE, HOSTILE_SHOWN, SECRET, lands_on, press, running, walk_sizes


def past(story, hours):
    then = time.time() - hours * 3600
    os.utime(story.save(), (then, then))


@pytest.fixture
def history(home):
    past(looping(), 3)
    past(Story(home / "blog", "22222222").user("Write the feed").edit("syndication.py").passes(), 2)
    (home / "api").mkdir()
    codex.write([Prompt("Paginate the orders"), Say("Done.")], home, home / "api")


@asynccontextmanager
async def sessions(folder=None, size=(144, 16), config=None):
    async with running(SessionsScreen(config or Config(), folder), size, config) as pilot:
        await until(lambda: "Sessions" in text(pilot) and not {"reading", "Looking…", "not"} & set(text(pilot).split()))
        yield pilot


async def listed(pilot, *titles):
    def on_screen():
        found = ((text(pilot).find(title), title) for title in ("Fix the discount", "Write the feed", "Paginate"))
        return tuple(title for place, title in sorted(found) if place >= 0)

    await until(lambda: on_screen() == titles, lambda: text(pilot))


async def test_search_filters_and_orders(history):
    async with sessions() as pilot:
        await listed(pilot, "Paginate", "Write the feed", "Fix the discount")
        row = next(line for line in text(pilot).split("\n") if "Fix the discount" in line)
        assert all(
            words in row for words in ("▲ hand off", "shop", "fix/discounts", "claude-code", "3h ago", "33k", "$")
        )
        await press(pilot, "/", *"sindication")
        await listed(pilot, "Write the feed")
        await press(pilot, "escape", "o", "end", "enter")
        await listed(pilot, "Fix the discount", "Paginate", "Write the feed")
        await press(pilot, "a", "down", "enter")
        await listed(pilot, "Paginate")
        await press(pilot, "v", "end", "enter")
        await shows(pilot, "No session matches")
        await press(pilot, "enter", "a", "home", "enter")
        await listed(pilot, "Fix the discount")
        await walk_sizes(pilot)


async def test_it_opens_on_this_folder_and_enter_reviews(history):
    async with sessions(project(), (60, 30)) as pilot:
        await listed(pilot, "Fix the discount")
        await press(pilot, "p", "down", "down", "down", "enter")
        await listed(pilot, "Write the feed")
        await press(pilot, "enter")
        await lands_on(pilot, "pytest -q")
        await press(pilot, "escape")
        await shows(pilot, "Sessions · blog")


async def test_a_session_can_be_reviewed_while_the_index_fills(history, monkeypatch):
    go_on, run = threading.Event(), Task.run
    monkeypatch.setattr(Task, "run", lambda task: (task.listing.id != "22222222" or go_on.wait(20)) and run(task))
    async with running(SessionsScreen(Config(), Path.home() / "elsewhere")) as pilot:
        await shows(pilot, "reading 1 of 3")
        await listed(pilot, "Paginate")
        await press(pilot, "down", "enter")
        await shows(pilot, "syndication.py")
        go_on.set()


async def test_a_running_session_that_starts_to_loop_rises(home, monkeypatch):
    story = begun(start=time.time() - 400).fails()
    story.save()
    other = Story(home / "blog", "22222222", start=time.time() - 60).user("Write the feed").says("Done.")
    other.save()
    monkeypatch.setattr(screen, "POLL_BACKOFF", Backoff(share=1, min_seconds=0.1, max_seconds=0.1))
    async with sessions(size=(144, 24)) as pilot:
        await listed(pilot, "Write the feed", "Fix the discount")
        for _ in range(6):
            story.edit().fails()
        story.save()
        await listed(pilot, "Fix the discount", "Write the feed")
        other.user("And a sitemap").save()
        await until(lambda: "waiting" not in text(pilot))


async def test_w_hands_the_session_to_the_pane(history):
    async with pane(begun(session_id="33333333")) as pilot:
        await press(pilot, "s")
        await lands_on(pilot, "▲ Fix the discount")
        await press(pilot, "w")
        await shows(pilot, "HAND OFF")


async def test_w_opens_a_pane_where_there_is_none(history):
    async with running(screen.SessionsScreen(Config(), project(), pane_for=partial(pane_for, Config()))) as pilot:
        await lands_on(pilot, "▲ Fix the discount")
        await press(pilot, "w")
        await shows(pilot, "HAND OFF")
        await press(pilot, "escape")
        await shows(pilot, "w watch")


async def test_titles_are_neither_markup_nor_secret(home):
    Story(home / "[b]").user(HOSTILE).save()
    async with sessions() as pilot:
        await shows(pilot, HOSTILE_SHOWN)
        await press(pilot, "p")
        await shows(pilot, "│ [b]")
        assert SECRET[:10] not in text(pilot)


async def test_with_no_sessions_it_says_where_to_look():
    async with sessions(project()) as pilot:
        await shows(pilot, "skribbl doctor")
        await press(pilot, "enter", "down", "w", "p", "enter", "escape")
    assert pilot.app.return_code == 0


async def test_a_session_leads_to_its_successor():
    first = looping()
    line = start_line(first.snapshot(), hand_off(first.snapshot(), Config()).path)
    Story(project(), "second", start=time.time()).user(line).save()
    async with sessions(size=(60, 30)) as pilot:
        await shows(pilot, "continues 11111111")
        await press(pilot, "down")
        await lands_on(pilot, "↻ Fix the discount")
        await shows(pilot, "continued in second")
        await press(pilot, "n")
        await shows(pilot, "continues 11111111")
