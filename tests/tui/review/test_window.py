from skribbl.config import Config
from skribbl.tui.window.screen import WindowScreen
from tests.tui.live.driving import begun, pane, shows, text
from tests.tui.review.driving import HOSTILE, HOSTILE_SHOWN, SECRET, lands_on, press, review, running, walk_sizes


def heavy():
    return begun().read("big.py", output="code " * 20_000).fill(56_000).edit("big.py").run(HOSTILE, "log " * 900)


async def test_kinds_remedies_the_stale_share_and_the_heaviest():
    async with running(WindowScreen(heavy().says("Done.").transcript(), Config()), (160, 50)) as pilot:
        await shows(pilot, "Heaviest ─")
        for words in (
            "58k of",
            "File reads",
            "Let a subagent explore",
            "Files since changed",
            "1 read big.py",
            "× ×",
        ):
            assert words in text(pilot)
        assert HOSTILE_SHOWN in text(pilot)
        assert SECRET[:10] not in text(pilot)
        await walk_sizes(pilot)


async def test_in_a_review_it_is_as_of_the_cursor_and_leads_back_to_an_item():
    async with review(heavy().compact().says("Fresh.")) as pilot:
        await press(pilot, "m", "up", "c")
        await shows(pilot, "1 read big.py")
        await press(pilot, "1")
        await lands_on(pilot, "read  big.py")
        assert len(pilot.app.screen_stack) == 2


async def test_from_the_live_pane_an_item_opens_in_a_review():
    async with pane(heavy()) as pilot:
        await press(pilot, "c")
        await shows(pilot, "1 read big.py")
        await press(pilot, "1")
        await lands_on(pilot, "read  big.py")


async def test_a_transcript_without_usage_says_that_all_is_estimated():
    async with running(WindowScreen(begun().transcript(), Config()), (100, 30)) as pilot:
        await shows(pilot, "reports no usage, so all is estimated by length")
        assert text(pilot).split("\n")[0].split()[4].startswith("~")
