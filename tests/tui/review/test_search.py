from skribbl.config import Config
from skribbl.history.search.index import search_path
from skribbl.tui.sessions.screen import SessionsScreen
from tests.history.delegating import delegate
from tests.tui.live.driving import begun, pane, shows, text, until
from tests.tui.review.driving import HOSTILE, HOSTILE_SHOWN, SECRET, lands_on, press, running, walk_sizes

OFFER = "f This error was fixed"


def solved():
    story = begun(session_id="old").run("ls").fails().edit("tax.py").passes().run("make docs").says(HOSTILE)
    story.save()
    return story


async def test_a_hit_shows_its_outcome_opens_review_at_its_line_and_gives_the_resume_command():
    solved()
    async with running(SessionsScreen(Config(), None), (120, 20)) as pilot:
        await shows(pilot, "Fix the discount")
        await press(pilot, "/", *"assert 190", "enter")
        await shows(pilot, "L5     error")
        await press(pilot, "down")
        await shows(pilot, "Fixed after editing `tax.py` (L7)")
        await press(pilot, "c")
        assert pilot.app.clipboard.endswith("claude --resume old")
        await press(pilot, "escape", "/", *"make docs", "enter")
        await shows(pilot, "L10    command")
        await press(pilot, "down", "enter")
        await lands_on(pilot, "run   make docs")


async def test_a_hit_in_a_subagent_opens_in_its_story():
    delegate(begun(), "scout", "Look around", lambda scout: scout.run("echo zebra").says("Done.")).save()
    async with running(SessionsScreen(Config(), None), (120, 20)) as pilot:
        await press(pilot, "/", *"zebra", "enter")
        await shows(pilot, "L2     command")
        await press(pilot, "down", "enter")
        await lands_on(pilot, "run   echo zebra")


async def test_a_hit_stays_text_at_any_size():
    solved()
    async with running(SessionsScreen(Config(), None), (120, 20)) as pilot:
        await press(pilot, "/", *"@click", "enter")
        await shows(pilot, HOSTILE_SHOWN)
        await press(pilot, "down")
        assert SECRET not in text(pilot)
        await walk_sizes(pilot)


async def test_the_pane_offers_an_earlier_fix_until_the_error_is_gone():
    solved()
    story = begun().fails()
    async with pane(story) as pilot:
        await shows(pilot, OFFER)
        await press(pilot, "f")
        await lands_on(pilot, "edit  tax.py")
        await press(pilot, "escape")
        story.edit().passes().save()
        await until(lambda: "Activity" in text(pilot) and OFFER not in text(pilot))


async def test_a_pane_without_an_error_builds_no_index():
    solved()
    async with pane(begun().passes()) as pilot:
        await shows(pilot, "Activity")
    assert not search_path().exists()
