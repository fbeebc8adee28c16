"""Running one of the review screens by itself."""

from contextlib import asynccontextmanager

from textual.events import Key

from skribbl.config import Config
from skribbl.tui.app import SkribblApp
from skribbl.tui.review.screen import ReviewScreen
from tests.tui.live.driving import shows, text, until

SECRET = "ghp_" + "a1B2" * 9
HOSTILE = f"ls [/tmp] [@click=app.quit]x \x1b]0;title\x07 {SECRET}"
HOSTILE_SHOWN = "ls [/tmp] [@click=app.quit]x"
SIZES = [(110, 12), (40, 20), (20, 8), (6, 3)]


@asynccontextmanager
async def running(screen, size=(60, 30), config=None):
    async with SkribblApp(config or Config(), screen).run_test(size=size, notifications=True) as pilot:
        yield pilot


@asynccontextmanager
async def review(story, line=None, size=(60, 30)):
    async with running(ReviewScreen(story.transcript(), Config(), line), size) as pilot:
        await shows(pilot, "State")
        yield pilot


async def press(pilot, *keys):
    """Quicker than `pilot.press`, which waits after each key for the whole process to go idle."""
    for key in keys:
        pilot.app.post_message(
            Key({"/": "slash", "[": "left_square_bracket"}.get(key, key), key if len(key) == 1 else None)
        )
        for _ in range(3):  # a key may open a screen, which then takes the focus
            await pilot.pause(0)


async def lands_on(pilot, words):
    """Waits until the row under the cursor has these words."""

    def chosen():
        return " ".join(line for line in text(pilot).split("\n") if "▌" in line)

    await until(lambda: words in chosen(), lambda: f"the cursor is not on {words!r}\n{text(pilot)}")


async def walk_sizes(pilot):
    """No size may crash a screen, and it must come back as it was."""
    before, size = text(pilot), pilot.app.size
    for other in (*SIZES, size):
        await pilot.resize_terminal(*other)
    await shows(pilot, before.split("\n")[0])
