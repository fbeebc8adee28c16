import time
from pathlib import Path

import pytest

from skribbl.config import Config
from skribbl.handoff import carrying
from skribbl.handoff.carrying import Carried, find_carried, read_carried, take_fresh_note
from skribbl.handoff.markers import wrap
from skribbl.handoff.reset import start_line
from skribbl.handoff.saving import hand_off, undo
from tests.handoff.projects import write_note
from tests.story import Story

BODY = """## Goal
- Fix the discount

## Constraints
- Never touch schema.sql
- (2 more rules)

## Done
- Rounding

## Tried and failed
- Rounding each line
"""
CARRIED = Carried("Fix the discount", ("Never touch schema.sql",), ("Rounding each line",))


@pytest.fixture
def second(project):
    """A session that begins after the first one's handoff."""
    write_note(project, goal="Round the total")
    return Story(project, "second", start=time.time())


def goal(story, project):
    carried = find_carried(story.snapshot(), project)
    return carried and carried.goal


def test_goal_rules_and_dead_ends_are_read_without_the_count_of_the_rest():
    assert read_carried(BODY) == CARRIED


@pytest.mark.parametrize(
    "begin",
    [
        lambda story: story.user(start_line(story.user("hello").snapshot(), Path(story.project, "NOTES.md"))),
        lambda story: story.user("@notes.md を読んで"),
        lambda story: story.user("Carry on").read("NOTES.md"),
        lambda story: story.user("Carry on").run("cat NOTES.md"),
    ],
)
def test_a_note_that_was_named_or_read_early_is_carried(project, second, begin):
    assert "Round the total" in goal(begin(second), project)


def test_an_unrelated_session_carries_nothing(project, second):
    second.user("Write RELEASE_NOTES.md")
    for number in range(12):
        second.read(f"{number}.py")
    assert goal(second.read("NOTES.md"), project) is None


def test_a_session_does_not_start_from_its_own_note_or_a_later_one(project, second):
    assert goal(Story(project, "first", start=time.time()).user("Read NOTES.md"), project) is None
    assert goal(Story(project, "earlier", start=time.time() - 900).user("Read NOTES.md"), project) is None


def test_the_note_is_still_found_after_many_handoffs_and_prompts(project, second):
    second.user("Read NOTES.md and carry on with the cart")
    for number in range(45):
        second.user(f"Now rename helper {number}")
    for _ in range(5):
        hand_off(second.snapshot(), Config(), goal="Something new")
    assert "Round the total" in goal(second, project)


def test_a_note_that_was_undone_is_not_the_one_that_was_read(project, second):
    undo(write_note(project, goal="Something else"))
    hand_off(second.user("Read NOTES.md").snapshot(), Config(), goal="Something new")
    assert "Round the total" in goal(second, project)


def test_a_deleted_note_is_carried_by_its_reader_but_not_by_a_much_later_session(project, notes, second):
    notes.unlink()
    later = Story(project, "later", start=time.time() + 7 * 86400).user("Keep a log in NOTES.md")
    assert "Round the total" in goal(second.user("Read NOTES.md"), project)
    assert goal(later, project) is None
    hand_off(later.snapshot(), Config())
    assert goal(later, project) is None


def test_the_users_edits_to_the_note_are_carried(project, notes, second):
    notes.write_bytes(notes.read_bytes().replace(b"Round the total", b"Floor the total"))
    hand_off(second.user("Read NOTES.md").snapshot(), Config(), goal="Something new")
    assert "Floor the total" in goal(second, project)


def test_a_note_from_another_machine_is_carried_if_named_but_never_offered(project, notes):
    notes.write_text(wrap(BODY, "far-away").text)
    assert take_fresh_note(project, "next") is None
    story = Story(project, "second").user("Read NOTES.md")
    hand_off(story.snapshot(), Config())
    assert find_carried(story.snapshot(), project) == CARRIED


def test_a_fresh_note_is_handed_over_once_and_carried_by_that_session_alone(project, second):
    assert "Round the total" in take_fresh_note(project, "second")
    assert take_fresh_note(project, "third") is None
    hand_off(second.user("Go on").snapshot(), Config())
    assert "Round the total" in goal(second, project)
    assert goal(Story(project, "third", start=time.time()).user("Go on"), project) is None


def test_an_old_edited_or_undone_note_is_not_fresh(project, notes, monkeypatch):
    undo(write_note(project))
    assert take_fresh_note(project, "next") is None
    write_note(project)
    with monkeypatch.context() as patch:
        patch.setattr(carrying, "FRESH_SECONDS", 0)
        assert take_fresh_note(project, "next") is None
    notes.write_bytes(notes.read_bytes().replace(b"discount", b"rebate"))
    assert take_fresh_note(project, "next") is None
