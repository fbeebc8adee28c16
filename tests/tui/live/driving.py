"""Running the live pane on a story, and reading its screen."""

import asyncio
from contextlib import asynccontextmanager
from pathlib import Path

from rich.segment import Segment
from textual.color import TRANSPARENT
from textual.renderables.background_screen import BackgroundScreen

from skribbl.config import Config
from skribbl.session.follower import Follower
from skribbl.tui.app import SkribblApp
from skribbl.tui.live.screen import LiveScreen
from tests.story import Story


def project():
    folder = Path.home() / "shop"
    folder.mkdir(exist_ok=True)
    return folder


def begun(**options):
    return Story(project(), **options).user("Fix the discount in the cart")


def looping(attempts=6):
    story = begun().fails()
    for _ in range(attempts):
        story.edit().fails()
    return story


def pane_app(story=None, config=None, read=True):
    def clock():
        return story.time if story else 0

    if story:
        story.save()
    follower = Follower(config or Config(), project(), clock())
    if read:
        follower.read(clock())
    return SkribblApp(follower.config, LiveScreen(follower, clock))


@asynccontextmanager
async def pane(story=None, config=None, size=(60, 30), read=True):
    async with pane_app(story, config, read).run_test(size=size, notifications=True) as pilot:
        await pilot.pause()
        yield pilot


def rows(app):
    """The styled segments of each row on the screen."""
    untinted = BackgroundScreen(app.screen, TRANSPARENT)
    return list(Segment.split_lines(app.console.render(untinted)))


def text(pilot):
    return "\n".join("".join(segment.text for segment in row) for row in rows(pilot.app))


async def until(condition, describe=lambda: ""):
    for _ in range(1000):
        if condition():
            return
        await asyncio.sleep(0.02)
    raise AssertionError(f"it never came to pass\n{describe()}")


async def shows(pilot, words):
    await until(lambda: words in text(pilot), lambda: f"{words!r} is not in\n{text(pilot)}")


async def click_on(pilot, words):
    row, line = next((row, line) for row, line in enumerate(text(pilot).split("\n")) if words in line)
    await pilot.click(offset=(line.index(words), row))
