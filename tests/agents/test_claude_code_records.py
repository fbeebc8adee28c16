"""Tool calls and their results, and the rows around them."""

import json

import pytest

from skribbl.agents.locator import recognise
from skribbl.config import Config
from skribbl.events import Change, Prompt, Reply, Todo, Todos, ToolCall, ToolResult, TurnEnd
from skribbl.session.session import read_session
from tests.agents.claude_rows import message
from tests.agents.telling import outcomes, told
from tests.story import Story


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("MultiEdit", "edit"),
        ("exit_plan_mode", "plan"),
        ("BashOutput", "wait"),
        ("TaskOutput", "wait"),
        ("PowerShell", "shell"),
        ("Task", "delegate"),
        ("mcp__docs__search", "mcp"),
        ("Teleport", "other"),
    ],
)
def test_tool_kinds(name, kind):
    assert [call.kind for call in told(Story().call(name, {}).save(), ToolCall)] == [kind]


@pytest.mark.parametrize(
    ("text", "failed", "fields", "expected"),
    [
        ("Exit code 2\nboom", True, {"toolUseResult": "Error: boom"}, ("error", 2, "boom")),
        ("fine", False, {"toolUseResult": [{"type": "text"}]}, ("ok", 0, "fine")),
        ([{"type": "text", "text": "a"}, {"type": "text", "text": "b"}], None, {}, ("ok", 0, "a\nb")),
        ("\x1b[31mred\x1b[0m\0", False, {}, ("ok", 0, "red")),
        ("<persisted-output>start", False, {"toolUseResult": {"stdout": "all of it"}}, ("ok", 0, "all of it")),
        ("slow", False, {"toolUseResult": {"backgroundTaskId": "b1"}}, ("running", None, "slow")),
        ("no", True, {"toolDenialKind": "user-rejected"}, ("refused", None, "no")),
        ("no", True, {"toolDenialKind": "permission-rule"}, ("blocked", None, "no")),
        (
            "<tool_use_error>Sibling tool call errored</tool_use_error>",
            True,
            {},
            ("cancelled", None, "Sibling tool call errored"),
        ),
    ],
)
def test_how_a_command_ended(text, failed, fields, expected):
    assert outcomes(Story().call("Bash", {"command": "make"}, text, failed, **fields).save()) == [expected]


def test_an_edit_through_the_shell_is_an_edit():
    diff = {"files": [{"filePath": "/a.py", "hunks": [{"lines": [" same", "-old", "+new"]}]}]}
    story = Story().call("Bash", {"command": "./mend"}, toolUseResult={"bashEditDiff": diff})
    assert told(story.save(), ToolResult)[0].changes == (Change("/a.py", "edit", "old", "new"),)


def test_tasks_are_followed_by_number():
    story = Story().call("TaskCreate", {}, "Task #1 created successfully: Add tests")
    story.call("TaskUpdate", {"taskId": "1", "status": "completed"})
    assert told(story.save(), Todos)[-1].items == (Todo("Add tests", "done"),)


@pytest.mark.parametrize(
    ("tool", "output"),
    [
        ("TaskList", "#7 [pending] Other\n#1 [completed] Add tests (helper)"),
        ("TaskGet", "Task #1: Add\nStatus: completed"),
    ],
)
def test_a_task_that_another_agent_finished_is_done(tool, output):
    story = Story().call("TaskCreate", {}, "Task #1 created successfully: Add tests").call(tool, {}, output)
    assert told(story.save(), Todos)[-1].items == (Todo("Add tests", "done"),)


def test_a_result_may_be_written_before_its_call():
    story = Story().user("Fix the discount").edit("cart.py")
    story.rows[-2:] = reversed(story.rows[-2:])
    ledger = story.snapshot().ledger
    assert (list(ledger.touched_files), ledger.pending_calls) == (["cart.py"], {})


def test_a_file_may_open_with_bookkeeping_whose_copies_are_not_read():
    story, call = Story(), {"type": "tool_use", "id": "t", "name": "Bash", "input": {}}
    for _ in range(40):
        story.row("file-history-snapshot", message=7).row("api-request-blob", message=message("m", content=[call]))
    path = story.row("call-started", toolUseId="t", name="Bash").user("Hello").save()
    assert recognise(path).agent == "claude-code"
    assert [type(event) for event in told(path, Prompt, ToolCall)] == [Prompt]
    assert story.snapshot().spend.replies == 0


def test_hook_replies_are_not_part_of_the_conversation():
    story = Story().row("attachment", attachment={"type": "hook_additional_context", "content": ["Never retry"]})
    assert told(story.save(), Prompt, Reply) == []


def test_a_title_of_the_users_beats_a_later_generated_one():
    story = Story().user("Hello").row("custom-title", customTitle="Mine").row("ai-title", aiTitle="Generated")
    assert story.snapshot().title == "Mine"


def test_the_project_is_the_first_folder():
    story = Story("/shop").user("Hello")
    story.project = "/shop/web"
    assert story.says("Moved.").snapshot().project == "/shop"


def test_prose_that_arrives_as_thinking_is_not_the_final_message():
    events = told(Story().thinks("All tests pass").says("One test fails.").save(), Reply, TurnEnd)
    assert [getattr(event, "thinking", "end") for event in events] == [True, False, "end"]


def test_back_dated_rows_keep_their_order_and_a_silence_is_not_idleness():
    story = Story().user("Fix it").read("a.py").wait(-100).read("b.py").wait(400)
    snapshot = story.snapshot()
    assert [activity.text for activity in snapshot.feed] == ["Fix it", "a.py", "b.py"]
    assert (snapshot.status.state, snapshot.active_seconds) == ("working", 20)


def test_times_in_any_zone_are_one_clock():
    story = Story().user("One").user("Two")
    story.rows[0]["timestamp"], story.rows[1]["timestamp"] = "2026-03-02T18:00:00+09:00", "2026-03-02T09:01:00Z"
    snapshot = story.snapshot()
    assert (snapshot.active_seconds, snapshot.spend.quotas) == (60, ())


@pytest.mark.parametrize(("text", "shown"), [("a\u2028b", "a\nb"), ("a\udcb2b", "a?b"), ("a\ud83d", "a?")])
def test_odd_characters_cost_no_row(text, shown):
    story = Story().user(text)
    story.save().write_bytes(json.dumps(story.rows[0], ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n")
    assert [prompt.text for prompt in told(story.session_id, Prompt)] == [shown]


def test_two_objects_on_a_line_a_very_long_line_and_no_final_newline():
    story = Story().user("One").user("Two").run("cat big", "x" * 1_200_000).user("Three")
    story.save().write_text(story.text().replace("\n", "", 1).rstrip())
    assert [(prompt.text, prompt.line) for prompt in told(story.session_id, Prompt)] == [
        ("One", 1),
        ("Two", 1),
        ("Three", 4),
    ]


def test_unknown_types_are_counted_and_not_skipped():
    reader = read_session(Story().row("hologram", message=[1]).user("Hi").transcript(), Config()).readers["main"]
    assert (reader.parser.unknown, reader.skipped) == ({"hologram": 1}, 0)
