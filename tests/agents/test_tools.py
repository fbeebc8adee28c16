import pytest

from skribbl.agents.common.calls import call_events, tool_call
from skribbl.events import Change, Todo


@pytest.mark.parametrize(
    ("name", "given", "kind", "target"),
    [
        ("run_shell_command", {"command": "make"}, "shell", "make"),
        ("shell", {"command": ["bash", "-lc", "make all"]}, "shell", "make all"),
        ("shell", {"command": ["echo", "a b"]}, "shell", "echo 'a b'"),
        ("Bash", {"command": 7}, "shell", ""),
        ("ReadFile", {"path": "a.py"}, "read", "a.py"),
        ("str_replace_editor", {"command": "view", "path": "a.py"}, "read", "a.py"),
        ("read_background_output", {"pid": 12}, "wait", "12"),
        ("mcp__docs__find", {"query": "rounding"}, "mcp", "rounding"),
        ("novelty", {}, "other", ""),
    ],
)
def test_kind_and_target(name, given, kind, target):
    call = tool_call("id", name, given)
    assert (call.kind, call.target) == (kind, target)


@pytest.mark.parametrize(
    ("name", "arguments", "change"),
    [
        ("edit", '{"filePath": "a", "oldString": "x", "newString": "y"}', Change("a", "edit", "x", "y")),
        ("StrReplaceFile", {"path": "a", "edit": {"old": "x", "new": "y"}}, Change("a", "edit", "x", "y")),
        ("create", {"path": "a", "file_text": "y"}, Change("a", "write", new="y")),
        ("apply_patch", "*** Begin Patch\n*** Delete File: a\n*** End Patch", Change("a", "delete")),
    ],
)
def test_changes(name, arguments, change):
    [call] = call_events("id", name, arguments)
    assert (call.target, call.changes) == ("a", (change,))


@pytest.mark.parametrize(
    ("given", "span"),
    [({}, None), ({"offset": "10", "limit": 5}, (10, 14)), ({"view_range": [3, -1]}, (3, None)), ({"limit": []}, None)],
)
def test_spans(given, span):
    assert tool_call("id", "read", given).span == span


def test_a_task_list_leaves_out_what_was_cancelled():
    items = [{"description": "fix", "status": "in_progress"}, {"content": "drop", "status": "cancelled"}, "rubbish"]
    assert list(call_events("id", "write_todos", {"todos": items}))[1].items == (Todo("fix", "active"),)
