from pathlib import Path

import pytest

from skribbl import events
from skribbl.agents.base import WindowFacts
from skribbl.agents.locator import SessionLocator
from skribbl.agents.qwen import AGENT
from skribbl.config import Config
from tests.agents.steps import SESSION_ID, Prompt, Run, Say, Tokens
from tests.agents.telling import FOLDER, discovered, outcomes, spent, told
from tests.agents.writers import qwen
from tests.agents.writers.files import write_document, write_lines

STEPS = [Prompt("Fix it"), Say("Done."), Prompt("Break it"), Say("Broken.")]


def test_replies_are_counted_with_telemetry_or_without(tmp_path):
    rows = qwen.rows(STEPS, FOLDER)
    bare = [row for row in rows if row["type"] != "system"]
    assert spent(write_lines(tmp_path / "a", rows)) == spent(write_lines(tmp_path / "b", bare)) == (6000, 16000, 600)


def test_a_subagent_is_paid_for_once(home):
    main = Path(qwen.write([Prompt("Fix it")], home, FOLDER))
    write_lines(main, [*qwen.rows([Prompt("Fix it")], FOLDER), qwen.telemetry(Tokens(), subagent_id="helper")])
    own = [row for row in qwen.rows([Run("make", "boom", 2)], FOLDER) if row["type"] != "system"]
    write_lines(main.parent.parent / "subagents" / SESSION_ID / "agent-helper.jsonl", own)
    found = told(main, events.Usage, events.ToolResult)
    assert [(type(event), event.stream) for event in found] == [(events.Usage, "helper"), (events.ToolResult, "helper")]


@pytest.mark.parametrize(
    ("output", "display"),
    [("boom", {"exitCode": 2}), ("Output: boom\nExit Code: 2\n\n<system-reminder>Mind the plan</system-reminder>", "")],
)
def test_an_exit_code_is_found_where_the_text_does_not_end_with_it(tmp_path, output, display):
    *before, result = qwen.rows([Run("make", "")], FOLDER)
    result["message"]["parts"][0]["functionResponse"]["response"] = {"output": output}
    result["toolCallResult"] = {"status": "success", "resultDisplay": display}
    assert outcomes(write_lines(tmp_path / "s", [*before, result])) == [("error", 2, "boom")]


@pytest.mark.parametrize(("agent", "variable"), [("qwen", "QWEN_RUNTIME_DIR"), ("pi", "PI_CODING_AGENT_SESSION_DIR")])
def test_a_folder_of_an_unknown_user_holds_no_sessions(monkeypatch, agent, variable):
    monkeypatch.setenv(variable, "~no-such-user/sessions")
    assert discovered(agent) == []


def test_a_rewind_goes_back_to_a_prompt(tmp_path):
    rows = qwen.rows(STEPS, FOLDER)
    path = write_lines(tmp_path / "s", [*rows, qwen.system("rewind") | {"parentUuid": rows[3]["parentUuid"]}])
    assert [rewind.to_line for rewind in told(path, events.Rewind)] == [4]


def test_a_fork_does_not_pay_for_what_it_copied(tmp_path):
    rows = qwen.rows(STEPS, FOLDER)
    path = write_lines(tmp_path / "s", [row | {"forkedFrom": {"sessionId": "x"}} for row in rows[:3]] + rows[3:])
    assert (spent(path), told(path, events.Inherited)[-1].line) == ((3000, 8000, 300), 3)


def test_only_the_words_of_the_person_are_prompts(tmp_path):
    first, notice, queued = qwen.rows([Prompt("Fix it"), Prompt("A job ended"), Prompt("And hurry")], FOLDER)
    first["message"]["parts"].append({"text": "<qwen:user-prompt-submit-context>From a hook"})
    rows = [first, notice | {"subtype": "notification"}, queued | {"subtype": "mid_turn_user_message"}]
    prompts = told(write_lines(tmp_path / "s", rows), events.Prompt)
    assert [(prompt.text, prompt.via) for prompt in prompts] == [("Fix it", "typed"), ("And hurry", "queued")]


def test_folders_that_share_a_name_are_told_apart(home, monkeypatch):
    monkeypatch.setenv("QWEN_RUNTIME_DIR", str(home / "moved/.qwen"))
    qwen.write(STEPS, home / "moved", Path("/projects/a.b"))
    assert (discovered("qwen", Path("/projects/a.b")), discovered("qwen", Path("/projects/a-b"))) == ([SESSION_ID], [])


@pytest.mark.parametrize(("window", "limit"), [(1_000_000, 850_000), (128_000, 95_000), (20_000, 17_000)])
def test_the_limit_leaves_room_for_the_summary(window, limit):
    assert AGENT.limit(WindowFacts("qwen3", "", window, None, 0)).tokens == limit


def test_the_settings_name_a_folder_for_sessions(home):
    qwen.write(STEPS, home / "elsewhere", FOLDER)
    write_document(home / ".qwen/settings.json", {"advanced": {"runtimeOutputDir": "~/elsewhere/.qwen"}})
    locator = SessionLocator(Config())
    assert [found.id for found in (*locator.near(FOLDER), *locator.everywhere())] == [SESSION_ID] * 2
