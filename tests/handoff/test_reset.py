import pytest
from msgspec.structs import replace

from skribbl.agents.base import Wording
from skribbl.handoff.markers import END
from skribbl.handoff.reset import compact_command, reasons_prompt, start_line
from tests.handoff.projects import work


def test_the_note_is_named_as_the_agent_will_see_it(project, notes, tmp_path):
    snapshot = work(project).snapshot()
    assert start_line(snapshot, notes).startswith("Read NOTES.md and")
    assert start_line(snapshot, tmp_path / "other.md").startswith(f"Read {tmp_path / 'other.md'} and")


def test_reasons_go_below_the_block(project, notes):
    assert f"NOTES.md, below the line {END}" in reasons_prompt(work(project).snapshot(), notes)


def test_the_focus_is_one_line_with_goal_rules_and_open_error(project):
    command = compact_command(work(project).user("Never edit {schema}.sql.").fails().snapshot())
    assert command.startswith("/compact Keep")
    assert "\n" not in command
    for fact in ("Fix the discount", "Never edit {schema}.sql", "190 == 180"):
        assert fact in command


@pytest.mark.parametrize("command", ["/compress", ""])
def test_an_agent_that_takes_no_focus_gets_none(project, command):
    assert compact_command(replace(work(project).snapshot(), wording=Wording(compact=command))) == command
