import sys
from contextlib import nullcontext

import pytest

from skribbl.config import Config
from skribbl.handoff.saving import hand_off
from skribbl.tui.live.screen import LiveScreen
from tests.handoff.projects import fake_client
from tests.tui.live.driving import click_on, looping, pane, project, shows, text


@pytest.fixture
def note():
    return project() / "NOTES.md"


async def test_h_writes_the_note_and_undo_takes_back_every_version(note):
    note.write_text("My own notes.\n")
    async with pane(looping(), size=(80, 40)) as pilot:
        await pilot.press("h")
        await shows(pilot, "Wrote ~/shop/NOTES.md")
        assert "Fix the discount in the cart" in text(pilot)
        await pilot.press("g", *"queue it")  # typed, though some are keys of this screen
        await pilot.press("enter")
        await shows(pilot, "queue it")
        assert "queue it" in note.read_text()
        await pilot.press("u")
        assert isinstance(pilot.app.screen, LiveScreen)
        assert note.read_text() == "My own notes.\n"


async def test_each_text_is_copied_with_one_key(monkeypatch):
    monkeypatch.setattr("skribbl.tui.background.copy_with_tool", lambda text: False)
    async with pane(looping()) as pilot:
        await pilot.press("h")
        for key, words in {"1": "Read NOTES.md", "2": "/compact ", "3": "Reasons"}.items():
            await pilot.press(key)
            assert words in pilot.app.clipboard


async def test_the_preview_shows_what_the_editor_left(note, monkeypatch, tmp_path):
    editor = tmp_path / "editor.py"
    editor.write_text("import sys; open(sys.argv[1], 'w').write('Typed in the editor')")
    async with pane(looping()) as pilot:
        monkeypatch.setattr(pilot.app, "suspend", nullcontext)
        monkeypatch.setenv("EDITOR", "no-such-editor")
        await pilot.press("h", "e")
        await shows(pilot, "Could not edit the note")
        monkeypatch.setenv("EDITOR", f'"{sys.executable}" "{editor}"')
        await pilot.press("e")
        await shows(pilot, "Typed in the editor")
        await pilot.press("u")
        await shows(pilot, "Could not undo")
        assert note.read_text() == "Typed in the editor"


async def test_a_note_that_cannot_be_written_is_still_shown(note):
    note.mkdir()
    async with pane(looping()) as pilot:
        await pilot.press("h", "u", "e", "1")
        await shows(pilot, "Not written")
        assert "Fix the discount in the cart" in text(pilot)
        assert "undo" not in text(pilot)


def chosen(pilot):
    return " ".join(line[1:].strip() for line in text(pilot).split("\n") if line.startswith("▌"))


async def test_a_dropped_line_leaves_the_file_and_can_be_brought_back(note):
    async with pane(looping()) as pilot:
        await pilot.press("h", "b")
        await shows(pilot, "No line was dropped")
        whole = note.read_text()
        await pilot.press("down")
        assert "last failed" in chosen(pilot)
        await pilot.press("d")
        assert "last failed" not in note.read_text() + text(pilot)
        await pilot.press("b", "enter")
        await shows(pilot, "last failed")
        assert note.read_text() == whole


async def test_a_line_is_edited_in_place_and_keeps_its_reference(note):
    async with pane(looping()) as pilot:
        await pilot.press("h", "enter", *" no", "escape", "enter", *" today", "enter")
        assert "## Goal\n- Asked: “Fix the discount in the cart” today [L1]\n\n" in note.read_text()
        assert "today" in chosen(pilot)


async def test_a_rule_is_pinned_from_a_line_or_typed(note):
    async with pane(looping()) as pilot:
        await pilot.press("h", "p", *"[b]Use cents", "enter")
        assert "## Constraints\n- [b]Use cents\n" in note.read_text()
        await shows(pilot, "◆ [b]Use cents")
        await click_on(pilot, "last failed")
        await pilot.press("p", "enter")
        assert "last failed" in note.read_text().partition("## Constraints")[2].partition("\n\n")[0]


async def test_undo_takes_back_the_choices_of_this_preview_only(note):
    story = looping()
    before = hand_off(story.snapshot(), Config(), goal="Round once").text
    async with pane(story) as pilot:
        await pilot.press("h", "d", "down", "d", "p", "x", "enter", "g", "y", "enter", "u")
        assert note.read_text() == before
        await pilot.press("h")
        assert note.read_text() == before


async def test_the_cursor_stays_in_sight():
    async with pane(looping(), size=(40, 14)) as pilot:
        await pilot.press("h")
        for key in ("end", "up", "up", "home", "pagedown"):
            await pilot.press(key)
            await pilot.pause()
            assert chosen(pilot)


async def test_one_key_starts_the_fresh_session_and_a_picker_offers_the_installed_agents(monkeypatch):
    codex = fake_client("codex", monkeypatch)
    async with pane(looping()) as pilot:
        monkeypatch.setattr(pilot.app, "suspend", nullcontext)
        await pilot.press("h", "s")
        await shows(pilot, "cannot start Claude Code")
        await pilot.press("o", "enter")
        assert codex()[0] == str(project())
        assert codex()[1].startswith("Read NOTES.md")
        assert isinstance(pilot.app.screen, LiveScreen)


async def test_an_agent_without_a_first_prompt_gets_it_by_the_clipboard(monkeypatch):
    kimi = fake_client("kimi", monkeypatch)
    async with pane(looping()) as pilot:
        monkeypatch.setattr(pilot.app, "suspend", nullcontext)
        await pilot.press("h", "o", "enter")
        assert kimi() == [str(project())]
        assert pilot.app.clipboard.startswith("Read NOTES.md")
