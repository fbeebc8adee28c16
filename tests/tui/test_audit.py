"""The key `a`, and live mode."""

import asyncio
import json
import os

import pytest
from click.testing import CliRunner

from skribbl.audit.plan import plan_audit, remember_consent
from skribbl.audit.run import run_audit
from skribbl.cli.main import cli
from skribbl.tui.review.screen import ReviewScreen
from tests.audit.auditors import calls, command_config, toggle_story
from tests.story import Story
from tests.tui.live.driving import looping, pane, project, shows, text, until
from tests.tui.review.driving import lands_on, press, running, walk_sizes

FINDING = "Audit: It says left, and wrote right."
SLOW = "time.sleep(600)"
SIZE = (100, 40)


@pytest.fixture
def story():
    return toggle_story(Story(project()))


def agreed(story, config):
    remember_consent(plan_audit(story.transcript(), config).auditor)
    return config


def assert_ended(pid):
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


async def test_the_pane_asks_first_and_then_shows_the_finding(story):
    async with pane(story, command_config(), SIZE) as pilot:
        await press(pilot, "a")
        await shows(pilot, "Lines 1 to 4 of this session")
        await walk_sizes(pilot)
        await press(pilot, "escape")
        await until(lambda: not pilot.app.audits.progress)
        assert calls() == []
        await press(pilot, "a")
        await shows(pilot, "send it")
        await press(pilot, "y")
        await until(lambda: text(pilot).count(FINDING) == 2)  # in the verdict and in the list
        await press(pilot, "a")
        await shows(pilot, "nothing new to audit")
        await press(pilot, "enter")
        await shows(pilot, "raised by the audit")
    assert len(calls()) == 1


async def test_a_failure_is_a_notice(story):
    async with pane(story, agreed(story, command_config("sys.exit('[b]no credit')")), SIZE) as pilot:
        await press(pilot, "a")
        await shows(pilot, "model failed: [b]no credit")


async def test_the_screens_work_meanwhile_and_stopping_or_quitting_ends_the_process(story):
    async with pane(story, agreed(story, command_config(SLOW)), SIZE) as pilot:
        await press(pilot, "a")
        await until(calls)
        await press(pilot, "r")
        await shows(pilot, "model is reading lines 1 to 4")
        await shows(pilot, "State")
        await press(pilot, "a")
        await shows(pilot, "was stopped")
        assert_ended(calls()[0][0])
        await press(pilot, "a")
        await until(lambda: len(calls()) == 2)
    await asyncio.get_running_loop().shutdown_default_executor()  # as happens when skribbl ends
    assert_ended(calls()[1][0])


async def test_review_audits_up_to_the_cursor_and_gives_the_finding_a_step(story):
    config = agreed(story.user("Now the footer").says("Done."), command_config())
    async with running(ReviewScreen(story.transcript(), config, 5), SIZE) as pilot:
        await lands_on(pilot, "Now the footer")
        await press(pilot, "a")
        await until(lambda: text(pilot).count(FINDING) == 2)  # in the story and in the verdict
        await lands_on(pilot, "Now the footer")
        await press(pilot, "F", "enter")
        await shows(pilot, "Raised by the audit")
    assert "lines 1 to 5" in calls()[0][1]


async def test_the_preview_writes_the_note_again_and_undo_takes_both_back(story):
    note = project() / "NOTES.md"
    async with pane(story, agreed(story, command_config()), SIZE) as pilot:
        await press(pilot, "h")
        await shows(pilot, "Wrote")
        assert "styled in bar.css" not in note.read_text()
        await press(pilot, "a")
        await shows(pilot, "styled in bar.css")
        assert "styled in bar.css" in note.read_text()
        await press(pilot, "u")
        await until(lambda: not note.exists())


async def test_an_opinion_shows_wherever_its_finding_does():
    story, opinion = looping(), "The audit sees healthy work: A bisect."
    answer = json.dumps({"findings": [], "views": [{"number": 1, "why": "A bisect.", "healthy": True}]})
    config = command_config(f"print({answer!r})")
    list(run_audit(plan_audit(story.transcript(), config), print))
    for options in ([], ["--markdown"]):
        report = CliRunner().invoke(cli, ["report", str(story.save()), *options]).stdout
        assert (opinion in report, "raised by the ledger" in report) == (True, True)
    async with pane(story, config, SIZE) as pilot:
        await shows(pilot, opinion)
        await press(pilot, "enter")
        await shows(pilot, f"View  {opinion}")
        await press(pilot, "escape", "r")
        await shows(pilot, "/ search")
        await shows(pilot, "State")
        await press(pilot, "F", "enter")
        await shows(pilot, f"Raised by the ledger. {opinion}")


async def test_live_mode_audits_only_new_turns_of_real_work_within_its_budget(story):
    config = agreed(story, command_config(live=True, live_percent=100, live_max_calls=1))
    async with pane(story, config, SIZE) as pilot:
        await shows(pilot, "Live audit: 0 of 1 call")
        story.user("Why?").says("Because it was asked for.").save()
        await shows(pilot, "Because it was asked for")
        assert (calls(), pilot.app.audits.progress) == ([], "")
        story.user("Go on").edit().says("Edited.").save()
        await shows(pilot, "Live audit: 1 of 1 call, ")
        await shows(pilot, FINDING)
        story.user("Go on").edit().says("Edited again.").save()
        await shows(pilot, "paused: no calls are left")
    assert len(calls()) == 1


async def test_live_mode_needs_consent(story):
    async with pane(story, command_config(live=True, live_percent=100), SIZE) as pilot:
        await shows(pilot, "Live audit")
        story.user("Go on").edit().says("Edited.").save()
        await shows(pilot, "paused: press a once")
        assert (calls(), "send it" in text(pilot)) == ([], False)
