import pytest

from skribbl.config import Config
from skribbl.handoff.corrections import correction_to_pin
from skribbl.handoff.drafting import draft_note
from tests.tui.live.driving import begun, pane, project, shows, text, until

OFFER = "p Pin your correction as a rule"


def corrected(first, second):
    return begun().edit().says("Done.").user(first).edit().says("Done.").user(second)


async def test_a_repeated_correction_is_reworded_and_pinned_without_writing_a_note():
    story = corrected("Don't use floats for money", "Don't use floats for money")
    async with pane(story) as pilot:
        await shows(pilot, OFFER)
        await pilot.press("p", "escape")
        await shows(pilot, OFFER)
        await pilot.press("p", *" or tax", "enter")
        await until(lambda: OFFER not in text(pilot))
    assert "- Don't use floats for money or tax [L5, L9]" in draft_note(story.snapshot(), Config()).markdown()
    assert not (project() / "NOTES.md").exists()


@pytest.mark.parametrize(
    ("again", "offered"),
    [("I already told you, prices are in cents", True), ("The total is still wrong", False)],
)
def test_only_an_instruction_is_offered(again, offered):
    story = corrected("The total is wrong", again)
    assert ("repeated-correction", "warning") in story.flags()
    assert bool(correction_to_pin(story.snapshot())) == offered
