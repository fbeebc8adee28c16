from pathlib import Path

from skribbl import events
from tests.agents.steps import SESSION_ID, Prompt, Run
from tests.agents.telling import FOLDER, discovered, outcomes, told
from tests.agents.writers import cursor
from tests.agents.writers.files import write_lines


def test_every_call_is_closed_as_unrecorded(home):
    path = cursor.write([Prompt("Fix it"), Run("make", "boom", 2), Run("make", "fine")], home, FOLDER)
    assert outcomes(path) == [("unrecorded", None, "")] * 2


def test_wrappers_and_redacted_reasoning_are_dropped(tmp_path):
    rows = [
        cursor.message("user", type="text", text="<attached_files>cart.py</attached_files>"),
        cursor.message("user", type="text", text="<timestamp>Monday</timestamp>\n<user_query>Fix it</user_query>"),
        cursor.message("assistant", type="text", text="[REDACTED]"),
        cursor.message("assistant", type="text", text="Done.\n\n[REDACTED]"),
    ]
    found = told(write_lines(tmp_path / "s", rows), events.Prompt, events.Reply)
    assert [event.text for event in found] == ["Fix it", "Done."]


def test_flat_files_are_sessions_and_subagents_are_not(home):
    main = Path(cursor.write([Prompt("Fix it")], home, FOLDER))
    write_lines(main.parent.with_name("flat.jsonl"), cursor.step_rows(Prompt("Other"), FOLDER))
    write_lines(main.parent / "subagents/helper.jsonl", cursor.step_rows(Prompt("Look"), FOLDER))
    assert sorted(discovered("cursor", FOLDER)) == [SESSION_ID, "flat"]
    assert [prompt.stream for prompt in told(main, events.Prompt)] == ["main", "helper"]
