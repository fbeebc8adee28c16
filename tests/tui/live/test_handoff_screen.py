import sys
from contextlib import nullcontext

import pytest

from skribbl.tui.live.screen import LiveScreen
from tests.tui.live.driving import looping, pane, project, shows, text


@pytest.fixture
def note():
    return project() / "NOTES.md"


async def test_h_writes_the_note_and_undo_takes_back_every_version(note):
    note.write_text("My own notes.\n")
    async with pane(looping(), size=(80, 40)) as pilot:
        await pilot.press("h")
        await shows(pilot, "Wrote ~/shop/NOTES.md")
        assert "Fix the discount in the cart" in text(pilot)
        await pilot.press("g", *"qu")  # typed, though they are keys of this screen
        pilot.app.focused.value += "eue it"
        await pilot.press("enter")
        await shows(pilot, "queue it")
        assert "queue it" in note.read_text()
        await pilot.press("u")
        assert isinstance(pilot.app.screen, LiveScreen)
        assert note.read_text() == "My own notes.\n"


async def test_each_text_is_copied_with_one_key(monkeypatch):
    monkeypatch.setattr("skribbl.tui.background.CLIPBOARD_TOOLS", ())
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
