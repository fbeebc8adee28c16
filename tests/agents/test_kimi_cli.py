from pathlib import Path

import pytest

from skribbl.agents.locator import SessionLocator
from skribbl.agents.reader import Reader
from skribbl.config import Config
from skribbl.events import About, Fill, Inherited, Interrupt, JobEnded, Prompt, ToolCall, ToolResult, Usage
from tests.agents import steps
from tests.agents.telling import drain, events_of, only, parts_of
from tests.agents.writers.files import write_document, write_lines
from tests.agents.writers.kimi_cli import write


def said(kind, **payload):
    return {"type": kind, "payload": payload}


def wire(folder, *messages):
    rows = [{"timestamp": 1.8e9 + index, "message": message} for index, message in enumerate(messages)]
    return write_lines(folder / "wire.jsonl", rows)


@pytest.fixture
def read(tmp_path):
    return lambda *messages: events_of(wire(tmp_path, *messages))


def call(call_id, name, arguments):
    return said("ToolCall", id=call_id, function={"name": name, "arguments": arguments})


def result(call_id, **value):
    return said("ToolResult", tool_call_id=call_id, return_value=value)


def status(size):
    return said("StatusUpdate", token_usage={"input_other": size, "output": 1}, message_id=f"m{size}")


def spent(events):
    return [(event.stream, event.input) for event in events if isinstance(event, Usage)]


def test_prompts(read):
    turns = [said("TurnBegin", user_input=text) for text in ("/compact now", [{"text": "/tmp is full"}], "/skill:ship")]
    events = read(*turns, said("SteerInput", user_input="Faster"), said("StepInterrupted"))
    assert only(events, Prompt, Interrupt) == [
        Prompt("/tmp is full"),
        Prompt("/skill:ship", "command"),
        Prompt("Faster", "queued"),
        Interrupt(),
    ]


def test_arguments_go_on_after_another_calls_result(read):
    events = read(
        call("a", "ReadFile", '{"path": "a.py"}'),
        call("b", "Shell", '{"command": "echo ${x}'),
        result("a", output="text"),
        said("ToolCallPart", arguments_part='"}'),
        call("c", "TaskList", None),
        result("c", message="None"),
    )
    assert [(made.id, made.target) for made in only(events, ToolCall)] == [("a", "a.py"), ("b", "echo ${x}"), ("c", "")]
    assert only(events, ToolResult) == [ToolResult("a", "text"), ToolResult("c", "None")]


@pytest.mark.parametrize(
    ("name", "output", "message", "told"),
    [
        ("Shell", "bad\n", "Command failed with exit code: 2. Output is truncated.", ("bad", "error", 2)),
        ("StrReplaceFile", "", "No replacements were made.", ("No replacements were made.", "error")),
        ("Shell", "", "The tool call is rejected by the user.", ("The tool call is rejected by the user.", "refused")),
    ],
)
def test_the_cause_of_a_failure_is_in_the_message(read, name, output, message, told):
    events = read(call("a", name, "{}"), result("a", is_error=True, output=output, message=message))
    assert only(events, ToolResult) == [ToolResult("a", *told)]


def test_a_background_task_ends_in_a_notification(read):
    events = read(said("Notification", source_kind="background_task", source_id="b1", payload={"exit_code": 2}))
    assert only(events, JobEnded) == [JobEnded("b1", exit_code=2)]


def test_an_older_status_gives_the_window_as_a_share(read):
    usage = {"input_other": 100, "input_cache_read": 150, "output": 9}
    events = read(
        said("StatusUpdate", context_usage=None, token_usage=None),
        said("StatusUpdate", context_usage=0.25, token_usage=usage),
    )
    assert only(events, About, Fill)[1:] == [About(window=1000), Fill(250)]
    assert spent(events) == [("main", 100)]


def test_a_subagent_counts_once_with_or_without_its_own_file(tmp_path):
    messages = status(100), said("SubagentEvent", agent_id="a1", event=status(7))
    session = Path(write([], tmp_path, tmp_path / "shop")).parent
    wire(session / "subagents" / "a1", status(7))
    for folder in (session, tmp_path / "copied"):
        assert spent(events_of(wire(folder, *messages))) == [("main", 100), ("a1", 7)]


def test_a_fork_is_told_by_its_title_and_the_start_that_it_shares(tmp_path):
    shared = said("TurnBegin", user_input="Goal"), status(100)
    sessions = Path(write([], tmp_path, tmp_path / "shop")).parent.parent
    parent = wire(sessions / "parent", *shared, status(200))
    write_document(sessions / "fork" / "state.json", {"custom_title": "Undo: Goal"})
    events = events_of(wire(sessions / "fork", *shared, said("TurnBegin", user_input="Other way"), status(7)))
    assert only(events, Prompt, Inherited) == [Prompt("Goal"), Inherited(), Inherited(), Prompt("Other way")]
    assert (spent(events), len(spent(events_of(parent)))) == ([("main", 7)], 2)


def test_discovery_under_kimi_share_dir_recovers_the_folder_and_guesses_the_model(tmp_path, monkeypatch):
    monkeypatch.setenv("KIMI_SHARE_DIR", str(tmp_path / ".kimi"))
    folder = (tmp_path / "shop").resolve()
    write([], tmp_path, tmp_path / "other")
    path = write([steps.Prompt("Go")], tmp_path, folder)
    assert [found.transcript.location for found in SessionLocator(Config(), "kimi-cli").near(folder)] == [path]
    assert only(events_of(path), About) == [About(steps.SESSION_ID, str(folder), model=steps.MODEL)]


def test_unknown_records_are_counted(tmp_path):
    (reader,) = map(Reader, parts_of(wire(tmp_path, said("Novel"), said("ApprovalRequest"))))
    drain(reader)
    assert reader.parser.unknown == {"Novel": 1}
