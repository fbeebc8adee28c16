import pytest

from skribbl import events
from skribbl.agents.locator import SessionLocator
from skribbl.config import Config
from tests.agents.steps import SESSION_ID, Prompt, Run, Say, iso
from tests.agents.telling import FOLDER, discovered, outcomes, spent, told
from tests.agents.writers import pi
from tests.agents.writers.files import write_document, write_lines

STEPS = [Prompt("Fix it"), Say("Done."), Prompt("Break it"), Say("Broken."), Prompt("Tidy it"), Say("Tidy.")]


def test_a_branch_abandons_what_followed_its_parent_and_keeps_the_spend(tmp_path):
    rows = pi.rows(STEPS, FOLDER)
    rows[5]["parentId"] = rows[2]["id"]
    back_to_the_first_branch = {"type": "label", "id": "x", "parentId": rows[4]["id"]}
    path = write_lines(tmp_path / "s", [*rows, back_to_the_first_branch])
    assert [(rewind.line, rewind.to_line) for rewind in told(path, events.Rewind)] == [(6, 4), (8, 4)]
    assert spent(path) == (9000, 24000, 900)


def test_a_fork_pays_for_copied_history_only_if_its_parent_is_gone(tmp_path):
    header, *entries = pi.rows(STEPS, FOLDER)
    header |= {"timestamp": iso(4), "parentSession": "/elsewhere/parent.jsonl"}
    fork = write_lines(tmp_path / "fork.jsonl", [header, *entries])
    alone = {usage.id for usage in told(fork, events.Usage)}
    parent = write_lines(tmp_path / "parent.jsonl", pi.rows(STEPS[:4], FOLDER))
    assert (spent(fork), told(fork, events.Inherited)[-1].line) == ((3000, 8000, 300), 5)
    assert alone == {usage.id for path in (fork, parent) for usage in told(path, events.Usage)}


def test_an_aborted_reply_costs_but_neither_fills_nor_calls(tmp_path):
    rows = pi.rows([Prompt("Fix it"), Run("make", "")], FOLDER)[:-1]
    rows[-1]["message"]["stopReason"] = "aborted"
    path = write_lines(tmp_path / "s", rows)
    found = told(path, events.Usage, events.Fill, events.ToolCall, events.Interrupt)
    assert [type(event) for event in found] == [events.Usage, events.Interrupt]


def test_commands_of_the_agent_and_of_the_person(tmp_path):
    rows = pi.rows([Run("true", "(no output)"), Run("sleep 99", "Command aborted")], FOLDER)
    rows[-1]["message"]["isError"] = True
    own = {"type": "message", "message": {"role": "bashExecution", "command": "make", "output": "boom", "exitCode": 2}}
    assert outcomes(write_lines(tmp_path / "s", [*rows, own])) == [
        ("ok", 0, ""),
        ("cancelled", None, "Command aborted"),
        ("error", 2, "boom"),
    ]


def test_a_skill_is_not_the_words_of_the_person(tmp_path):
    typed = '<skill name="review" location="/skills/review.md">\nNever approve.\n</skill>\n\nthe cart'
    path = write_lines(tmp_path / "s", pi.rows([Prompt(typed)], FOLDER))
    assert [(prompt.text, prompt.via) for prompt in told(path, events.Prompt)] == [
        ("/skill:review the cart", "command")
    ]


def test_a_named_folder_holds_the_sessions_of_all_projects(tmp_path, monkeypatch):
    monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", str(tmp_path))
    write_lines(tmp_path / f"today_{SESSION_ID}.jsonl", pi.rows(STEPS, FOLDER))
    write_lines(tmp_path / "today_other.jsonl", pi.rows(STEPS, "/projects/other"))
    (tmp_path / "today_damaged.jsonl").write_bytes(b'{"cwd": "\xff')
    assert discovered("pi", FOLDER) == [SESSION_ID]


@pytest.mark.parametrize(
    ("settings", "named", "store"),
    [(".pi/agent/settings.json", "~/kept", "kept"), ("shop/.pi/settings.json", "logs", "shop/logs")],
)
def test_the_settings_name_a_folder_whose_sessions_have_their_subagents_below(
    home, monkeypatch, settings, named, store
):
    shop = home.resolve() / "shop"
    shop.mkdir()
    monkeypatch.chdir(shop)
    write_document(home / settings, {"sessionDir": named})
    parent = write_lines(home / store / "day_one.jsonl", pi.rows(STEPS[:2], shop))
    write_lines(home / store / "day_one/scout.jsonl", pi.rows(STEPS[:4], shop))
    write_lines(home / store / "day_one/job/run-0/session.jsonl", pi.rows(STEPS, shop))
    write_lines(home / store / "day_one/job/progress.jsonl", [{"type": "tick"}])
    locator = SessionLocator(Config())
    assert [found.id for found in locator.near(shop)] == [found.id for found in locator.everywhere()] == ["one"]
    assert {usage.stream for usage in told(parent, events.Usage)} == {"main", "scout", "job/run-0/session"}
