"""Whatever an agent and a person do, in any order."""

from hypothesis import given
from hypothesis import strategies as st

from skribbl.config import Config
from skribbl.handoff.drafting import draft_note
from skribbl.session.session import read_session
from skribbl.session.take_snapshot import take_snapshot
from tests.story import Story

STEPS = {
    "ask": lambda story: story.user("Fix the discount. Never touch tax.py."),
    "complain": lambda story: story.user("still broken\n\nTypeError: total is not a function"),
    "agree": lambda story: story.user("yes"),
    "edit": lambda story: story.edit("cart.py", "a()", "b()"),
    "undo": lambda story: story.edit("cart.py", "b()", "a()"),
    "break a rule": lambda story: story.edit("tax.py"),
    "miss": lambda story: story.edit(error="String not found."),
    "read": lambda story: story.read(),
    "fail": lambda story: story.fails(),
    "fail more": lambda story: story.fails(
        "test_discount: assert 190 == 180", "test_tax: boom", command="pytest | tail"
    ),
    "pass": lambda story: story.passes(),
    "claim": lambda story: story.says("Fixed. All tests pass."),
    "commit": lambda story: story.commit(),
    "refuse": lambda story: story.refuse("rm -rf build", "keep the build folder"),
    "compact": lambda story: story.compact("All tests pass."),
    "rewind": lambda story: story.rewind_to(3).user("Try another way"),
}
stories = st.lists(st.sampled_from(list(STEPS)), max_size=40)


def told(names):
    story = Story().user("Look around").says("Looked.").user("Fix the discount")
    for name in names:
        STEPS[name](story)
    return story


@given(stories)
def test_no_flag_is_backdated(names):
    story = told(names)
    for flag in (finding for finding in story.findings() if finding.rank):
        cut = take_snapshot(read_session(story.transcript(), Config(), flag.raised.line), story.time)
        assert (flag.id, flag.raised) in [
            (view.finding.id, view.finding.raised) for view in cut.findings if view.finding.rank
        ]


@given(stories)
def test_there_is_always_a_note_with_a_goal_whose_lines_exist(names):
    story = told(names)
    drafted = draft_note(story.snapshot(), Config())
    note = drafted.markdown()
    assert "## Goal" in note
    assert all(1 <= line <= story.line for item in drafted.items for line in item.lines)
    assert len([line for line in note.split("\n") if line]) <= 38
