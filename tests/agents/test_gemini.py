import pytest

from skribbl import events
from skribbl.agents.base import WindowFacts
from skribbl.agents.common.gemini_results import function_result
from skribbl.agents.gemini import AGENT
from tests.agents.steps import SESSION_ID, Compact, Edit, Prompt, Read, Run, Say
from tests.agents.telling import FOLDER, discovered, outcomes, spent, told
from tests.agents.writers import gemini
from tests.agents.writers.files import write_document, write_lines


def rows(*steps):
    return [gemini.header(FOLDER), *(row for index, step in enumerate(steps) for row in gemini.step_rows(step, index))]


def document(*steps):
    header, *written = rows(*steps)
    return header | {"messages": list({row["id"]: row for row in written if "id" in row}.values())}


def test_messages_that_a_compaction_writes_again_are_not_new(tmp_path):
    *before, summary, patch = rows(Prompt("Fix it"), Run("make", "boom", 2), Compact("It is broken"))
    copies = [
        {"id": "a", "type": "gemini", "content": [{"text": "Got it. Thanks!"}]},
        {"id": "b"} | gemini.user("Fix it"),
        {"id": "c", "type": "gemini", "content": [{"functionCall": {"name": "run_shell_command"}}]},
    ]
    path = write_lines(tmp_path / "s", [*before, summary, *copies, patch, {"id": "d"} | gemini.user("Go on")])
    texts = [event.text for event in told(path, events.Prompt, events.Reply, events.Summary)]
    assert texts == ["Fix it", "It is broken", "Go on"]
    assert len(told(path, events.ToolCall)) == len(told(path, events.Compaction)) == 1


def test_counts_that_grow_as_a_message_is_written_again_are_taken(tmp_path):
    copies = [{"id": "a", "type": "gemini", "tokens": {"input": 100, "output": output}} for output in (0, 5, 5, 70)]
    assert spent(write_lines(tmp_path / "s", [*rows(), *copies])) == (100, 0, 70)


def test_a_replaced_list_of_messages_gives_only_what_is_new(tmp_path):
    steps = Prompt("Fix it"), Run("make", "boom", 2)
    replaced = {"$set": {"messages": document(*steps, Say("No luck."))["messages"]}}
    path = write_lines(tmp_path / "s", [*rows(*steps), replaced])
    assert [event.text for event in told(path, events.Prompt, events.Reply)] == ["Fix it", "No luck."]
    assert spent(path) == (6000, 16000, 600)


def test_a_rewind_goes_to_where_the_message_first_stood(tmp_path):
    path = write_lines(tmp_path / "s", [*rows(Prompt("Fix it"), Run("make", "")), {"$rewindTo": "message-1"}])
    assert [rewind.to_line for rewind in told(path, events.Rewind)] == [4]


def test_only_in_a_document_does_a_reply_without_calls_end_the_turn(tmp_path):
    steps = Prompt("Go"), Run("make", ""), Say("Done.")
    assert told(write_lines(tmp_path / "lines", rows(*steps)), events.TurnEnd) == []
    whole = told(write_document(tmp_path / "whole", document(*steps)), events.Reply, events.TurnEnd)
    assert [type(event) for event in whole] == [events.Reply, events.TurnEnd]


def test_a_document_is_found_by_its_hash_and_reveals_its_folder(home):
    chats = home / ".gemini/tmp" / gemini.header(FOLDER)["projectHash"] / "chats"
    steps = Prompt("Fix it"), Read("/projects/shop/src/cart.py", ""), Run("make", "boom", 2)
    path = write_document(chats / "session-old.json", document(*steps))
    assert discovered("gemini", FOLDER) == [SESSION_ID]
    assert [about.folder for about in told(path, events.About) if about.folder] == ["/projects/shop"]
    assert outcomes(path)[-1] == ("error", 2, "boom")
    write_lines(chats / "session-old.jsonl", rows(*steps))
    assert [found.transcript.path.suffix for found in AGENT.discover(home / ".gemini", None)] == [".jsonl"]


def test_an_edit_reveals_the_folder_of_a_file_that_was_moved(tmp_path):
    moved = document(Edit("src/cart.py", "a", "b"))
    moved["messages"][0]["toolCalls"][0]["resultDisplay"] = {"filePath": "/srv/shop/src/cart.py"}
    path = write_document(tmp_path / "s", moved)
    assert [about.folder for about in told(path, events.About) if about.folder] == ["/srv/shop"]


def test_a_subagent_is_a_stream_and_no_session(home, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI_HOME", str(home / "moved"))
    path = gemini.write([Prompt("Fix it")], home / "moved", FOLDER)
    write_lines(home / "moved/.gemini/tmp/shop/chats" / SESSION_ID / "helper.jsonl", rows(Say("Found it.")))
    assert [reply.stream for reply in told(path, events.Reply)] == ["helper"]
    assert discovered("gemini") == [SESSION_ID]


def test_the_limit_follows_the_settings(home):
    facts = WindowFacts("gemini-2.5-pro", "", None, None, 0)
    assert AGENT.limit(facts).tokens == 524_288
    write_document(home / ".gemini/settings.json", {"model": {"compressionThreshold": 0.25}})
    assert AGENT.limit(facts).tokens == 262_144


@pytest.mark.parametrize(
    ("status", "text", "expected"),
    [
        ("success", "Output: (empty)\nProcess Group PGID: 7", ("ok", 0, "")),
        ("success", "Output: Exit Code: 9\nfine\nProcess Group PGID: 7", ("ok", 0, "Exit Code: 9\nfine")),
        ("success", "Output: half\nSignal: 9\nProcess Group PGID: 7", ("error", None, "half")),
        (
            "success",
            "Command: a\nb\nDirectory: (root)\nOutput: no\nError: (none)\nExit Code: 3\nSignal: (none)\n"
            "Background PIDs: (none)\nProcess Group PGID: 7",
            ("error", 3, "no"),
        ),
    ],
)
def test_command_results(status, text, expected):
    result = function_result("id", "run_shell_command", status, {"output": text})
    assert (result.status, result.exit_code, result.output) == expected


@pytest.mark.parametrize(
    ("status", "response", "expected"),
    [
        ("cancelled", {"error": "[Operation Cancelled] Reason: User denied execution."}, "refused"),
        ("cancelled", {"error": "[Operation Cancelled] Reason: Operation cancelled"}, "cancelled"),
        ("error", {"error": "Tool execution denied by policy."}, "blocked"),
        ("success", {"output": "Command moved to background (PID: 12). Output hidden."}, "running"),
        ("success", {"output": "Command was automatically cancelled because it took too long."}, "error"),
    ],
)
def test_commands_that_did_not_finish(status, response, expected):
    assert function_result("id", "run_shell_command", status, response).status == expected
