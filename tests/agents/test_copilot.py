from pathlib import Path

import pytest

from skribbl import events
from tests.agents.steps import SESSION_ID, Prompt, Say, Tokens
from tests.agents.telling import FOLDER, discovered, spent, told
from tests.agents.writers import copilot
from tests.agents.writers.copilot import row
from tests.agents.writers.files import write_lines


@pytest.fixture
def session(tmp_path):
    return lambda *rows: write_lines(tmp_path / "events.jsonl", [*copilot.rows([Prompt("Fix it")], FOLDER), *rows])


def shutdown(index, requests, tokens):
    metrics = {"requests": {"count": requests}, "usage": {"inputTokens": tokens, "outputTokens": 10 * requests}}
    return row("session.shutdown", {"modelMetrics": {"gpt-5": metrics}, "currentTokens": 900}, index)


@pytest.mark.parametrize(("requests", "tokens"), [(5, 1001), (3, 701)], ids=["counting on", "starting again"])
def test_older_releases_give_their_totals_on_exit(session, requests, tokens):
    reply = row("assistant.message", {"content": "Done."})
    path = session(reply, reply, shutdown(1, 2, 300), reply, reply, reply, shutdown(2, requests, tokens))
    assert spent(path) == (1001, 0, 50)
    assert [(fill.tokens, fill.estimated) for fill in told(path, events.Fill)] == [(900, True)] * 2


def test_totals_are_not_added_to_the_calls(session):
    assert spent(session(row(*copilot.usage(Say(""))), shutdown(1, 1, 11000))) == (3000, 8000, 300)


def test_subagents_and_summaries_cost_but_do_not_fill(session):
    helper = {"agentId": "helper"}
    path = session(
        row(*copilot.usage(Say("", tokens=Tokens(1, 2, 3))), 1),
        row("assistant.message", {"content": "Delegating."}),
        row("user.message", {"content": "Look around", "source": "agent-1"}) | helper,
        row(*copilot.usage(Say("")), 2) | helper,
        row("assistant.message", {"content": "Found it."}) | helper,
        row(*copilot.usage(Say("")), 3),
        row("session.compaction_complete", {"success": False}),
        row("user.message", {"content": "Keep going", "isAutopilotContinuation": True}),
    )
    assert spent(path) == (6001, 16002, 603)
    assert [fill.tokens for fill in told(path, events.Fill, events.Compaction)] == [6]
    assert [prompt.stream for prompt in told(path, events.Prompt)] == ["main", "helper"]


def test_a_background_command_is_polled_to_its_end(session):
    def call(name, given, text):
        start = row("tool.execution_start", {"toolCallId": "c", "toolName": name, "arguments": given})
        return start, row("tool.execution_complete", {"toolCallId": "c", "success": True, "result": {"content": text}})

    path = session(
        *call("report_intent", {"intent": "Building"}, "Intent logged"),
        *call("bash", {"command": "make"}, "<command started in background with shellId: 4>"),
        *call("read_bash", {"shellId": "4"}, "<command with shellId: 4 is still running after 1 seconds.>"),
        *call("read_bash", {"shellId": "4"}, "boom\n<exited with exit code 2>"),
    )
    assert [(call.kind, call.target) for call in told(path, events.ToolCall)] == [
        ("shell", "make"),
        *[("wait", "4")] * 2,
    ]
    results = [(result.status, result.job, result.exit_code) for result in told(path, events.ToolResult)]
    assert results == [("running", "4", None), ("running", "4", None), ("error", "", 2)]


def test_the_quota_is_the_tightest_allowance(session):
    snapshots = {
        "chat": {"isUnlimitedEntitlement": True, "remainingPercentage": 0},
        "premium": {"entitlementRequests": 300, "remainingPercentage": 35},
    }
    path = session(row("session.usage_record", {"usage": {"inputTokens": 5, "quotaSnapshots": snapshots}}))
    assert [quota.used_percent for quota in told(path, events.Quota)] == [65]


def test_a_folder_without_events_hides_nothing(home, monkeypatch):
    monkeypatch.setenv("COPILOT_HOME", str(home / "moved/.copilot"))
    copilot.write([Prompt("Fix it")], home / "moved", FOLDER)
    (home / "moved/.copilot/session-state/never-used").mkdir()
    assert discovered("copilot", FOLDER) == discovered("copilot") == [SESSION_ID]


def test_the_workspace_file_names_the_folder_if_the_records_do_not(home):
    path = write_lines(home / ".copilot/session-state/old/events.jsonl", [row("session.start", {})])
    Path(path).with_name("workspace.yaml").write_text(f"id: old\ncwd: {FOLDER}\n")
    assert discovered("copilot", FOLDER) == ["old"]
