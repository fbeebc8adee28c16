import threading

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.history.timeline.timeline import Timeline
from skribbl.tui.review import story as story_module
from skribbl.tui.review.screen import ReviewScreen
from tests.history.delegating import delegate
from tests.tui.live.driving import begun, click_on, looping, project, shows, text, until
from tests.tui.review.driving import HOSTILE, HOSTILE_SHOWN, SECRET, lands_on, press, review, running, walk_sizes


def recovered():
    return (
        looping().compact().user("Try rounding instead").edit(old="floor(x)", new="round(x)").passes().says("It works.")
    )


async def test_the_gauges_follow_the_cursor_from_jump_to_jump():
    async with review(recovered()) as pilot:
        await lands_on(pilot, "1 file changed · pytest: 12 passed")
        await shows(pilot, "HEALTHY")
        assert all(mark in "".join(text(pilot).split("\n")[1:9]) for mark in "◆✓✗▲↓")
        await press(pilot, "m")
        await lands_on(pilot, "context compacted")
        await press(pilot, "F")
        await lands_on(pilot, "▲")
        await shows(pilot, "HAND OFF")
        await shows(pilot, "still broken")
        for key, words in (
            ("p", "Try rounding"),
            ("t", "✓ 12 passed"),
            ("up", "cart.py"),
            ("home", "Fix the discount"),
        ):
            await press(pilot, key)
            await lands_on(pilot, words)
        await shows(pilot, "nothing checked yet")
        await press(pilot, "right")
        await lands_on(pilot, "✗ 1 failed")
        await walk_sizes(pilot)


async def test_a_call_opens_with_its_diff_or_output_and_a_finding_with_its_evidence():
    async with review(recovered()) as pilot:
        await press(pilot, "up", "up", "up", "enter")
        await shows(pilot, "- floor(x)")
        assert "+ round(x)" in text(pilot)
        await press(pilot, "escape", "T", "enter")
        await shows(pilot, "1 failed, 10 passed in 0.31s")
        await walk_sizes(pilot)
        await press(pilot, "escape", "F", "enter")
        await shows(pilot, "Evidence")
        await press(pilot, "escape", "e")
        await shows(pilot, "1 of ")
        await lands_on(pilot, "»run")


async def test_search_finds_output_that_no_row_shows():
    story = begun().run("make", "a needle").run("ls", "hay").run("make again", "NEEDLE").says("Done.")
    async with review(story) as pilot:
        await press(pilot, "/", *"needle", "enter")
        await shows(pilot, "1 of 2 matches")
        await press(pilot, "n")
        await lands_on(pilot, "make again")
        await press(pilot, "escape", "/", *"[/x", "enter")
        await shows(pilot, "Not found: [/x")
        assert "matches" not in text(pilot)


async def test_the_handoff_is_of_the_cursors_moment():
    story = looping()
    line = story.line
    story.edit().passes().user("Now add a coupon field")
    async with review(story, line) as pilot:
        await press(pilot, "h")
        await shows(pilot, "Wrote")
    note = (project() / "NOTES.md").read_text()
    assert "assert 190 == 180" in note
    assert "coupon" not in note


async def test_a_turn_ends_in_its_receipt():
    story = begun().edit("[b]cart.py").run("git commit --no-verify -am x").says("The [red]discount is in.")
    async with review(story) as pilot:
        await lands_on(pilot, "ran `git commit --no-verify`")
        await press(pilot, "enter")
        await shows(pilot, "“The [red]discount is in.”")
        assert "[b]cart.py" in text(pilot)


async def test_a_subagent_is_entered_and_left():
    story = delegate(begun(), "scout", "Find the callers", lambda scout: scout.read("caller.py").fails())
    async with review(story.says("Done.")) as pilot:
        await press(pilot, "up", "up", "s")
        await shows(pilot, "subagent · Find the callers")
        await press(pilot, "end")
        await shows(pilot, "✗ test_discount")
        await press(pilot, "escape")
        await lands_on(pilot, "Ask scout")
        await press(pilot, "down", "s")
        await shows(pilot, "Subagents")
        await press(pilot, "enter")
        await shows(pilot, "caller.py")


async def test_the_mouse_moves_the_cursor_from_the_chart_the_story_and_the_findings():
    async with review(recovered(), size=(160, 50)) as pilot:
        await click_on(pilot, "◆")
        await lands_on(pilot, "Fix the discount")
        await click_on(pilot, "It works.")
        await shows(pilot, "cleared:")
        await click_on(pilot, "cleared:")
        await lands_on(pilot, "▲")


async def test_transcript_text_is_neither_markup_nor_secret():
    async with review(begun().says(HOSTILE).run(HOSTILE, HOSTILE, 1), size=(160, 50)) as pilot:
        screens = [text(pilot)]
        await press(pilot, "enter")
        await shows(pilot, "Output (error)")
        for screen in (*screens, text(pilot)):
            assert screen.count(HOSTILE_SHOWN) >= 2
            assert SECRET[:10] not in screen
            assert "\x1b" not in screen


async def test_only_rows_in_sight_are_drawn(monkeypatch):
    story = begun()
    for number in range(400):
        story.says(f"Step {number}.", final=False)
    drawn, draw = set(), story_module.story_line
    monkeypatch.setattr(
        story_module, "story_line", lambda step, *rest, **more: drawn.add(step.address) or draw(step, *rest, **more)
    )
    async with review(story) as pilot:
        await press(pilot, "pageup", "home")
        await lands_on(pilot, "Fix the discount")
    assert 30 < len(drawn) < 80


async def test_leaving_stops_the_reading(monkeypatch):
    stopped = threading.Event()

    def endless(timeline, stop):
        while not stop():
            stopped.wait(0.01)
        stopped.set()

    monkeypatch.setattr(Timeline, "load", endless)
    async with running(ReviewScreen(begun().transcript(), Config())) as pilot:
        await shows(pilot, "reading 0%")
        await press(pilot, "h")
        await shows(pilot, "still being read")
        await press(pilot, "q")
    await until(stopped.is_set)


async def test_an_unreadable_transcript_says_why_and_survives_every_key(tmp_path):
    async with running(ReviewScreen(Transcript("claude-code", str(tmp_path / "gone")), Config()), (160, 50)) as pilot:
        await shows(pilot, "No such file")
        await press(pilot, "enter", "down", "end", "right", *"fpmtneah", "/", "x", "enter", "c")
        await shows(pilot, "What fills the window")
        await shows(pilot, "No such file")


async def test_it_follows_a_session_that_grows(monkeypatch):
    monkeypatch.setattr("skribbl.tui.review.screen.POLL_SECONDS", 0.05)
    story = begun().edit().says("The cart is as it should be.", final=False)
    async with review(story) as pilot:
        story.user("Now the invoice").save()
        await lands_on(pilot, "Now the invoice")
        assert text(pilot).count("1 file changed") == 1
