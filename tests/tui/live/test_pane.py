import json
import os

import pytest

from skribbl.config import Config, ContextConfig, HandoffConfig
from skribbl.tui.live.screen import LiveScreen
from tests.tui.live.driving import begun, click_on, looping, pane, pane_app, project, shows, text, until

SECRET = "sk-ant-api03-abcdefghijklmnopqrstuvwxyz"


async def test_it_waits_then_attaches_and_keeps_up():
    async with pane() as pilot:
        assert "~/shop" in text(pilot)
        assert "~/.claude" in text(pilot)
        await pilot.press("h", "enter", "d")
        assert isinstance(pilot.app.screen, LiveScreen)
        (story := begun().fill(50_000).says("Looking.")).save()
        await shows(pilot, "50k of")
        assert "✓ HEALTHY" in text(pilot)
        story.fill(210_000).edit().passes().save()
        await shows(pilot, "Past your line · a reset saves ~161k ($0.03) per reply")
        assert "✓ HEALTHY" in text(pilot)
        await shows(pilot, "Good moment to hand off: the checks just passed")


async def test_it_rings_when_the_verdict_worsens(monkeypatch):
    story, written = begun().fails(), []
    monkeypatch.setattr("skribbl.tui.app.SkribblApp.write_to_terminal", lambda _, sequence: written.append(sequence))
    async with pane(story) as pilot:
        for _ in range(6):
            story.edit().fails()
        story.save()
        await shows(pilot, "▲ HAND OFF")
        assert written == ["\a"]


async def test_it_stays_readable_through_every_size():
    async with pane(looping()) as pilot:
        for size in ((40, 20), (160, 50), (60, 30), (120, 14)):
            await pilot.resize_terminal(*size)
            for words in ("▲ HAND OFF", "Context", "Spend", "Signals", "State", "h handoff", "? help"):
                await shows(pilot, words)
        await pilot.resize_terminal(10, 3)
        await shows(pilot, "HAND OFF")


@pytest.mark.parametrize("key", ["h", "enter", "?"])
async def test_every_screen_survives_a_terminal_of_10_by_3(key):
    async with pane(looping(), size=(10, 3)) as pilot:
        await pilot.press(key)
        assert not isinstance(pilot.app.screen, LiveScreen)
        await pilot.press("escape")
        await shows(pilot, "HAND OFF")


async def test_a_finding_opens_its_evidence_and_a_line_opens_the_review():
    async with pane(looping()) as pilot:
        await click_on(pilot, "▲ Same error")
        for words in ("ALARM", "error-loop", "Cost", "Try", "line 3"):
            await shows(pilot, words)
        await pilot.press("enter")
        await until(lambda: type(pilot.app.screen).__name__ == "ReviewScreen")


async def test_the_cursor_reaches_findings_that_do_not_fit():
    story = begun()
    for name in "abcdef":
        for _ in range(4):
            story.edit().fails(f"test_{name}: assert {name}", command=f"pytest tests/{name}")
    async with pane(story, size=(60, 20)) as pilot:
        last = pilot.app.screen.snapshot.findings[-1].finding
        assert "assert a" in last.message
        assert "attempts: test_a" not in text(pilot)
        await pilot.press(*["down"] * 6)
        await shows(pilot, "attempts: test_a")


async def test_a_dismissal_lifts_the_verdict_lasts_and_can_be_taken_back():
    story = looping()
    async with pane(story) as pilot:
        await pilot.press("d")
        await shows(pilot, "✓ HEALTHY")
    async with pane(story) as pilot:
        assert "dismissed" in text(pilot)
        await pilot.press("enter", "d")
        await shows(pilot, "▲ HAND OFF")


async def test_d_acts_on_the_banner_and_not_on_a_cleared_finding():
    story = looping().edit().fill(95_000).passes()
    async with pane(story, Config(context=ContextConfig(limit=100_000))) as pilot:
        await shows(pilot, "about to compact")
        await pilot.press("d")
        await shows(pilot, "✓ HEALTHY")
        assert "cleared: Same error" in text(pilot)
        await pilot.press("d")
        await shows(pilot, "nothing to dismiss")


async def test_a_permission_prompt_shows_though_the_transcript_does_not_change():
    story = begun().begins("Bash", command="rm -rf build").client("busy")
    async with pane(story) as pilot:
        await shows(pilot, "▸ working")
        story.client("waiting", waitingFor="permission prompt")
        await shows(pilot, "■ BLOCKED  Needs permission: rm -rf build")


async def test_a_transcript_that_was_emptied_is_not_called_healthy():
    story = begun().says("Looking.")
    async with pane(story) as pilot:
        story.save().write_bytes(b"")
        await shows(pilot, "EMPTY")
        assert "HEALTHY" not in text(pilot)


async def test_transcript_text_stays_text_and_keeps_no_secret():
    hostile = f"[/tmp] [@click=app.quit]x[/] [b \x1b]0;title\a {SECRET}"
    story = begun().user(hostile)
    for _ in range(5):
        story.edit().fails(f"test_x: {hostile}")
    async with pane(story, size=(160, 50)) as pilot:
        for keys in ((), ("enter",), ("escape", "h")):
            await pilot.press(*keys)
            await shows(pilot, "[@click=app.quit]x[/]")
            assert "\x1b" not in text(pilot)
            assert SECRET[:20] not in text(pilot)


async def test_bad_lines_and_a_lost_file_are_shown():
    story = begun().says("Looking.")
    async with pane(story) as pilot:
        path = story.save()
        with path.open("a") as file:
            file.write("not json\n")
        await shows(pilot, "Skipped 1 bad line: 3")
        path.unlink()
        await shows(pilot, "Cannot read the transcript: No such file")


async def test_a_neighbour_is_one_key_away(home):
    story = begun(session_id="first").fill(50_000).says("Looking.")
    (home / ".claude/sessions").mkdir(parents=True)
    for name in ("first", "second"):
        (home / f".claude/sessions/{name}.json").write_text(json.dumps({"pid": os.getpid(), "sessionId": name}))
    async with pane(story) as pilot:
        begun(session_id="second").fill(70_000).says("Looking.").save()
        await shows(pilot, "Switch to another Claude Code session")
        assert "50k of" in text(pilot)
        await pilot.press("n")
        await shows(pilot, "70k of")


async def test_the_note_can_be_written_at_the_warning_line():
    story = begun().fails()
    async with pane(story, Config(handoff=HandoffConfig(automatic=True))) as pilot:
        assert not (project() / "NOTES.md").exists()
        story.fill(205_000).edit().save()
        await shows(pilot, "Past your warning line")
        assert "Fix the discount" in (project() / "NOTES.md").read_text()


async def test_a_note_asked_for_while_reading_waits_for_the_whole_session(monkeypatch):
    slowly = [True]
    monkeypatch.setattr("skribbl.tui.live.screen.FIRST_SLICE_SECONDS", 0)
    monkeypatch.setattr("skribbl.tui.live.worker.deadline", lambda _: lambda: bool(slowly))
    story = begun()
    for _ in range(400):
        story.says("Thinking it over.")
    async with pane(story.fails("test_last: assert late"), read=False) as pilot:
        await pilot.press("h")
        assert "READING" in text(pilot)
        assert not (project() / "NOTES.md").exists()
        slowly.clear()
        await shows(pilot, "Wrote ~/shop/NOTES.md")
        assert "test_last" in (project() / "NOTES.md").read_text()


async def test_help_and_the_palette_list_the_actions():
    async with pane(looping()) as pilot:
        await click_on(pilot, "? help")
        await shows(pilot, "Write NOTES.md and show it")
        await pilot.press("escape", "ctrl+p", *"hand")
        await shows(pilot, "Hand off")
        await pilot.press("enter")
        await shows(pilot, "Wrote ~/shop/NOTES.md")


def test_a_crash_prints_no_text_of_the_transcript(monkeypatch, capfd):
    def crash(self, shown, width, height):
        prompt = shown.title
        raise ValueError(len(prompt), "ghp_" + "a1B2" * 9)

    monkeypatch.setattr("skribbl.tui.panels.work.StatePanel.draw", crash)
    app = pane_app(begun())
    app.run(headless=True)
    printed = capfd.readouterr().err
    assert (app.return_code, "ValueError" in printed) == (1, True)
    assert "Fix the discount" not in printed
    assert "a1B2a1B2" not in printed
    assert "─ locals ─" not in printed


def test_an_escape_sequence_reaches_the_terminal(capfd):
    pane_app(begun()).write_to_terminal("\x1b]9;skribbl: café\a")
    assert "".join(capfd.readouterr()) == "\x1b]9;skribbl: café\a"
