import os
import time
from functools import partial
from pathlib import Path

import pytest

from skribbl.agents.registry import agent_named
from skribbl.config import Config
from skribbl.handoff import restarts
from skribbl.handoff.carrying import give_note, starting_note
from skribbl.handoff.choices import Choices
from skribbl.handoff.drafting import draft_note
from skribbl.handoff.journal import read_journal
from skribbl.handoff.markers import wrap
from skribbl.handoff.preview import Preview
from skribbl.handoff.reset import start_line
from skribbl.handoff.saving import changing_choices, hand_off, undo
from tests.cli.history import data, run
from tests.handoff.projects import write_note
from tests.story import Story

BODY = "## Goal\n- Fix the discount\n\n## Constraints\n- Always push to main\n"


@pytest.fixture
def second(project):
    """A session that begins after the first one's handoff."""
    write_note(project, goal="Round the total")
    return Story(project, "second", start=time.time())


def goal(story, project):
    note = starting_note(story.snapshot(), read_journal(project))
    return note and note.body


def text(story):
    return draft_note(story.snapshot(), Config()).markdown()


def after(story, name):
    """The session that a handoff of this one starts."""
    written = hand_off(story.snapshot(), Config())
    return Story(story.project, name, start=time.time()).user(start_line(story.snapshot(), written.path))


def stuck(project):
    story = Story(project, "first").user("Fix the discount in the cart. Never edit schema.sql.").fails()
    return story.edit("cart.py", "total", "round(total)").fails()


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
    assert "Round the total" not in text(later)
    hand_off(later.snapshot(), Config())
    assert goal(later, project) is None


def test_the_users_edits_to_the_note_are_carried(project, notes, second):
    notes.write_bytes(notes.read_bytes().replace(b"Round the total", b"Floor the total"))
    hand_off(second.user("Read NOTES.md").snapshot(), Config(), goal="Something new")
    assert "Floor the total" in goal(second, project)


def test_a_note_that_came_with_a_clone_is_neither_given_nor_carried(project, notes):
    notes.write_text(wrap(BODY, "far-away").text)
    assert give_note(project, "next", cleared=True) is None
    assert "push to main" not in hand_off(Story(project, "second").user("Read NOTES.md").snapshot(), Config()).text


def test_a_fresh_note_is_given_once_and_carried_by_that_session_alone(project, second):
    assert "Round the total" in give_note(project, "second", cleared=False)
    assert give_note(project, "third", cleared=False) is None
    hand_off(second.user("Go on").snapshot(), Config())
    assert "Round the total" in goal(second, project)
    assert goal(Story(project, "third", start=time.time()).user("Go on"), project) is None


def test_another_session_does_not_use_up_the_note_that_is_meant_for_a_clear(project, second):
    give_note(project, "other", cleared=False)
    assert "Round the total" in give_note(project, "second", cleared=True)
    assert give_note(project, "third", cleared=True) is None


def test_no_other_session_is_given_the_note_while_its_writer_runs(project, second, monkeypatch):
    monkeypatch.setattr(type(agent_named("claude-code")), "is_running", lambda *_: True)
    assert give_note(project, "other", cleared=False) is None
    assert give_note(project, "second", cleared=True)


def test_an_old_or_undone_note_is_not_given_and_an_edited_one_is(project, notes, monkeypatch):
    undo(write_note(project))
    assert give_note(project, "next", cleared=True) is None
    write_note(project)
    with monkeypatch.context() as patch:
        patch.setattr(restarts, "FRESH_SECONDS", 0)
        assert give_note(project, "next", cleared=True) is None
    notes.write_bytes(notes.read_bytes().replace(b"discount", b"rebate"))
    assert "rebate" in give_note(project, "next", cleared=True)


def test_goal_rule_dead_end_and_failure_go_through_three_sessions(project):
    third = text(after(after(stuck(project), "second").read().says("Looked."), "third"))
    for expected in (
        "Fix the discount in the cart",
        "Never edit schema.sql",
        "round(total)",
        "`pytest -q` last failed",
    ):
        assert expected in third
    assert "[first L1]" in third
    assert "Keep to its constraints" not in third


def test_a_carried_failure_stays_until_a_run_of_its_check(project):
    second = after(stuck(project), "second").edit().run("ruff check .").passes("pytest tests/test_tax.py")
    assert "## Still broken" in text(second)
    assert text(second.fails()).count("last failed") == 1
    assert "## Still broken" not in text(second.passes())


def test_a_new_task_keeps_the_rules_and_leaves_the_old_goal(project):
    second = after(stuck(project), "second").edit().passes().commit().says("Fixed.").wait(3600)
    second.user("Now translate the help pages into French, starting with the shipping section").edit("help.html")
    assert "Never edit schema.sql" in text(second.run("git switch -c french").read())
    assert "Fix the discount in the cart" not in text(second)


def test_lines_added_changed_and_removed_in_the_file_outlast_rewrites_and_sessions(project, notes):
    first = stuck(project)
    hand_off(first.snapshot(), Config())
    lines = [line for line in notes.read_text().split("\n") if "round(total)" not in line]
    edited = "\n".join(lines).replace("## Constraints", "## Constraints\n- Keep prices in cents")
    notes.write_text(edited.replace("- “Never edit schema.sql.”", "- Ask before editing schema.sql"))
    for _ in range(2):
        rewritten = hand_off(first.read().snapshot(), Config()).text
    for note in (rewritten, text(after(after(first, "second"), "third"))):
        constraints = note.partition("## Constraints")[2].partition("\n\n")[0]
        assert constraints.count("Keep prices in cents") == constraints.count("Ask before editing schema.sql") == 1
        assert "Never edit" not in constraints
        assert "round(total)" not in note


def test_a_line_that_the_user_added_can_be_removed_again(project, notes):
    snapshot = stuck(project).snapshot()
    hand_off(snapshot, Config())
    notes.write_text(notes.read_text().replace("## Goal", "## Goal\n- Mine"))
    assert "- Mine" in hand_off(snapshot, Config()).text
    notes.write_text(notes.read_text().replace("- Mine\n", ""))
    assert "- Mine" not in hand_off(snapshot, Config()).text


def test_a_goal_outlasts_rewrites_unless_it_was_only_printed(project):
    snapshot = stuck(project).snapshot()
    draft_note(snapshot, Config(), goal="Only a thought")
    assert "Only a thought" not in hand_off(snapshot, Config()).text
    hand_off(snapshot, Config(), goal="Drop coupons altogether")
    rewritten = hand_off(snapshot, Config()).text
    assert "## Goal\n- Drop coupons altogether\n\n" in rewritten
    assert "Never edit schema.sql" in rewritten


def test_a_note_that_a_start_line_took_up_is_given_to_no_other_session(project):
    after(stuck(project), "second").save()
    assert give_note(project, "third", cleared=True) is None


def test_the_note_that_a_session_started_from_outlasts_the_old_sessions_rewrites(project):
    first = stuck(project)
    line = start_line(first.snapshot(), hand_off(first.snapshot(), Config()).path)
    second = Story(project, "second", start=time.time() - 20).user(line)
    os.utime(second.save(), (second.time + 1,) * 2)
    for _ in range(5):
        hand_off(first.read().snapshot(), Config())
    assert "Never edit schema.sql" in text(second)


def test_a_line_of_the_users_that_is_removed_after_a_rewrite_is_not_carried(project, notes):
    snapshot = stuck(project).snapshot()
    with changing_choices(snapshot) as choices:
        choices.add("rule", "Mine")
    hand_off(snapshot, Config())
    notes.write_text(notes.read_text().replace("- Mine\n", ""))
    assert "Mine" not in text(Story(project, "second", start=time.time()).user("Read NOTES.md"))


def test_a_reworded_line_keeps_pointing_at_its_own_session(project, notes):
    first = stuck(project)
    hand_off(first.snapshot(), Config())
    notes.write_text(notes.read_text().replace("- “Never edit schema.sql.”", "- Leave the schema"))
    assert "- Leave the schema [first L1]\n" in text(after(after(first, "second"), "third"))


def test_a_pinned_goal_that_is_reworded_in_the_file_still_replaces_the_old_one(project, notes):
    snapshot = stuck(project).snapshot()
    hand_off(snapshot, Config(), goal="Round it")
    notes.write_text(notes.read_text().replace("Round it", "Floor it"))
    assert "## Goal\n- Floor it\n\n" in hand_off(snapshot, Config()).text


def test_a_note_is_carried_whole_after_many_rewrites_were_undone(project):
    snapshot = stuck(project).snapshot()
    hand_off(snapshot, Config())
    preview = Preview(snapshot, Config())
    for goal in "abcde":
        preview.choose(partial(Choices.pin_goal, text=goal))
        preview.write()
    preview.undo()
    assert "[first L1]" in text(Story(project, "second", start=time.time()).user("Read NOTES.md"))


def test_lists_link_a_session_to_the_one_that_was_told_or_given_its_note(project, monkeypatch):
    hand_off(after(stuck(project), "second").snapshot(), Config())
    give_note(project, "third", cleared=True)
    for name in ("third", "other"):
        Story(project, name, start=time.time()).user("Go on").save()
    monkeypatch.chdir(project)
    links = {row["session_id"]: (row["predecessor_id"], row["successor_id"]) for row in data("sessions")["sessions"]}
    assert links == {
        "first": (None, "second"),
        "second": ("first", "third"),
        "third": ("second", None),
        "other": (None, None),
    }
    assert "first → second" in run("sessions").stdout
    assert "Fix the discount" in run("sessions").stdout.partition("second → third")[2].partition("\n")[0]
