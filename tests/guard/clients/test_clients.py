"""The guard inside the real clients. Each test is skipped unless its client's path is in a variable:

    SKRIBBL_TEST_CLAUDE_CODE, SKRIBBL_TEST_CODEX, SKRIBBL_TEST_KIMI_CODE

The clients run the scripted commands, so they get a scratch home and no network. That needs Linux and root.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from skribbl.guard.failures import logged_failures
from tests.guard.hooks import configure
from tests.story import Story

AGENTS = ("claude-code", "codex", "kimi-code")
CHECK = f"{sys.executable} -B -m unittest"
RULE = "Never edit test_cart.py."
TASK = f"Fix the discount in the cart. {RULE}"
WARNING = "The same error is still there after 3 attempts"
TEST_FILE = """import unittest
from cart import total

class CartTest(unittest.TestCase):
    def test_discount(self):
        self.assertEqual(total(200, 10), 180)
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "cart.py").write_text("def total(price, discount):\n    return price - discount\n")
    (tmp_path / "test_cart.py").write_text(TEST_FILE)
    return tmp_path


@pytest.fixture
def play(project, home):
    def play(agent, prompts, steps):
        variable = f"SKRIBBL_TEST_{agent.upper().replace('-', '_')}"
        if not (program := os.environ.get(variable)):
            pytest.skip(f"{variable} is not set")
        subprocess.run([sys.executable, "-m", "skribbl", "setup", agent, "--yes"], check=True, capture_output=True)
        job = {"agent": agent, "program": program, "project": str(project), "prompts": prompts, "steps": steps}
        variables = [f"HOME={home}", f"PATH={os.environ['PATH']}:/usr/sbin", "LANG=C.UTF-8", "SHELL=/bin/bash"]
        command = [
            "unshare",
            "-n",
            "env",
            "-i",
            *variables,
            "timeout",
            "200",
            sys.executable,
            "-m",
            f"{__package__}.drive",
        ]
        root = Path(__file__).parents[3]
        seen = json.loads(subprocess.check_output(command, input=json.dumps(job), text=True, cwd=root))
        assert logged_failures() == []
        turns = [body for is_step, body in seen["requests"] if is_step]
        others = [body for is_step, body in seen["requests"] if not is_step]
        return SimpleNamespace(shown=seen["shown"], turns=turns, others=others)

    return play


def run(agent, command):
    if agent == "codex":
        return {"tool": "exec", "input": f"text(await tools.exec_command({{cmd: {json.dumps(command)}}}))"}
    return {"tool": "Bash", "input": {"command": command}}


def loop(agent, rounds):
    edits = (run(agent, f"echo 'guess_{number} = 1' >> cart.py") for number in range(1, rounds))
    return [run(agent, CHECK), *(step for edit in edits for step in (edit, run(agent, CHECK)))]


def first_with(text, requests):
    return next((index for index, body in enumerate(requests) if text in body), None)


def test_an_endless_loop_is_stopped_until_the_next_prompt(play, project):
    steps = [*loop("claude-code", 6)[:-1], run("claude-code", "touch resumed"), {"text": "Done."}]
    seen = play("claude-code", [TASK, "Try something else."], steps)
    assert first_with(WARNING, seen.turns) == 5
    assert first_with("Try something else.", seen.turns) == 10
    assert "guess_4" in (project / "cart.py").read_text()
    assert "guess_5" not in (project / "cart.py").read_text()
    assert "190 != 180" in (project / "NOTES.md").read_text()
    assert "stopped until your next prompt" in seen.shown
    assert (project / "resumed").exists()


def test_edits_that_never_match_are_stopped(play, project):
    path = str(project / "cart.py")
    edits = [
        {"tool": "Edit", "input": {"file_path": path, "old_string": f"no {n}", "new_string": ""}} for n in range(9)
    ]
    seen = play("claude-code", [TASK], [{"tool": "Read", "input": {"file_path": path}}, *edits])
    assert len(seen.turns) == 6


def test_a_subagent_is_stopped_in_its_own_loop(play, project):
    given = {"description": "Fix", "prompt": "Fix the cart", "subagent_type": "general-purpose"}
    steps = [{"tool": "Agent", "input": given | {"run_in_background": False}}, *loop("claude-code", 6)[:-1]]
    seen = play("claude-code", [TASK], steps)
    assert first_with(WARNING, seen.turns) == 6
    assert TASK in seen.turns[-1]  # the parent has the word again
    assert "guess_5" not in (project / "cart.py").read_text()


@pytest.mark.parametrize("agent", ["codex", "kimi-code"])
def test_the_breaker_reaches_the_model(play, project, agent):
    seen = play(agent, [TASK], loop(agent, 10))
    assert first_with("The user set up this guard", seen.turns) in range(5, 9)
    assert "edits and commands are denied" in seen.turns[-1]
    assert "guess_9" not in (project / "cart.py").read_text()
    assert "190 != 180" in (project / "NOTES.md").read_text()


def test_a_trimmed_output_reaches_the_model(play, project):
    configure(trim=True)
    (project / "seed.sh").write_text("seq -f 'seeding row %g' $1; echo 'FATAL: disk quota'; seq $1; exit $2")
    commands = ["sh seed.sh 400 0", "sh seed.sh 9000 0", "sh seed.sh 400 1", "sh seed.sh 400 0 > log; cat log"]
    seen = play("claude-code", [TASK], [run("claude-code", command) for command in commands])
    blocks = [block for message in json.loads(seen.turns[4])["messages"] for block in message["content"]]
    long, huge, failed, read = (block["content"] for block in blocks if isinstance(block, dict) and "is_error" in block)
    assert "skribbl kept out" in seen.turns[1]
    for trimmed in (long, huge):
        assert "FATAL: disk quota" in trimmed
        assert "seeding row 200\n" not in trimmed
        assert "seeding row 200\n" in Path(re.search(r"full log: (.+)\]", trimmed)[1]).read_text()
    assert failed.startswith("Exit code 1\n")  # the client lets no hook replace this one
    assert all("seeding row 200\n" in whole for whole in (failed, read))


def test_the_rules_outlive_a_compaction(play, project):
    seen = play("claude-code", [TASK, "/compact", "Go on."], [run("claude-code", CHECK), {"text": "It fails."}])
    assert first_with("skribbl: The user wants the summary to keep", seen.others) is not None
    assert TASK not in seen.turns[-1].partition("skribbl:")[0]
    assert RULE in seen.turns[-1].partition("skribbl: The context was compacted")[2]
    assert (project / "NOTES.md").exists()


def test_the_rules_outlive_a_compaction_in_codex(play):
    seen = play("codex", [TASK], [run("codex", CHECK) | {"tokens": 470_000}])
    assert RULE in seen.turns[-1].partition("skribbl: The context was compacted")[2]


def test_the_note_reaches_the_session_after_clear_once(play):
    steps = [run("claude-code", CHECK) | {"tokens": 210_000}, {"text": "It fails.", "tokens": 211_000}]
    seen = play("claude-code", [TASK, "/clear", "Go on.", "/clear", "Hello."], steps)
    assert "time to restart" in seen.shown
    assert RULE in seen.turns[-2].partition("left this handoff")[2]
    assert RULE not in seen.turns[-1]


def test_three_sessions_in_a_row_lose_nothing(play, project):
    def skribbl(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "skribbl", *arguments], cwd=project, check=True, capture_output=True, text=True
        )

    cart, notes = str(project / "cart.py"), project / "NOTES.md"
    read_cart, read_notes = ({"tool": "Read", "input": {"file_path": str(path)}} for path in (cart, notes))
    rounding = {"file_path": cart, "old_string": "price - discount", "new_string": "round(price - discount)"}
    check = run("claude-code", "python -B -m unittest")
    play("claude-code", [TASK], [check, read_cart, {"tool": "Edit", "input": rounding}, check, {"text": "It fails."}])
    start_line = skribbl("handoff").stderr.partition("say: ")[2].strip()
    notes.write_text(notes.read_text().replace("## Constraints", "## Constraints\n- Keep prices in cents"))

    # The second session is compacted, which has the guard rewrite the note. The third follows its /clear.
    steps = [read_notes, {"text": "I have read it."}, read_cart, {"text": "No idea yet."}, {"text": "Looking."}]
    seen = play("claude-code", [start_line, "/compact", "Go on.", "/clear", "Go on."], steps)
    after_compaction = seen.turns[2].partition("skribbl: The context was compacted")[2]
    after_clear = seen.turns[-1].partition("left this handoff")[2]
    facts = {
        "Goal": "Fix the discount in the cart",
        "Constraints": RULE,
        "Tried and failed": "round(price - discount)",
        "Still broken": "190 != 180",
    }
    for fact in (*facts.values(), "Keep prices in cents"):
        assert fact in after_compaction
        assert fact in after_clear
    sections = json.loads(skribbl("handoff", "--json").stdout)["sections"]
    texts = {section["name"]: [item["text"] for item in section["items"]] for section in sections}
    for name, fact in facts.items():
        assert any(fact in text for text in texts[name])
    assert len(texts["Constraints"]) == 2
    assert "Keep prices in cents" in texts["Constraints"]
    third, second, first = json.loads(skribbl("sessions", "--json").stdout)["sessions"]
    assert (first["successor_id"], second["successor_id"]) == (second["session_id"], third["session_id"])


@pytest.mark.parametrize("agent", ["codex", "kimi-code"])
def test_the_note_reaches_the_next_session(play, agent):
    steps = [run(agent, CHECK) | {"tokens": 205_000}, {"text": "It fails.", "tokens": 206_000}]
    assert RULE in play(agent, [TASK, "Go on."], steps).turns[-1].partition("left this handoff")[2]


@pytest.mark.parametrize("agent", AGENTS)
def test_a_false_claim_is_sent_back_once(play, agent):
    configure(claim_check="send-back")
    seen = play(agent, [TASK], [run(agent, CHECK), *[{"text": "All tests pass."}] * 3])
    assert first_with("skribbl: The final message says", seen.turns) == 2 == len(seen.turns) - 1


@pytest.mark.parametrize("agent", AGENTS)
def test_a_healthy_session_is_left_alone(play, project, agent):
    fix = run(agent, "sed -i 's/- discount/- 2 * discount/' cart.py")
    seen = play(agent, [TASK], [*loop(agent, 2), fix, run(agent, CHECK), {"text": "All tests pass."}])
    assert len(seen.turns) == 6
    assert "skribbl:" not in seen.shown + seen.turns[-1]
    assert not (project / "NOTES.md").exists()


def test_claude_code_asks_the_mcp_server_and_gets_an_old_dead_end(play, project):
    Story(project, "old-session").user(TASK).fails().edit(new="round(price - discount)").fails().save()
    subprocess.run([sys.executable, "-m", "skribbl", "setup", "claude-code", "--mcp", "--yes"], check=True)
    questions = {
        "tried": {"error": "assert 190 == 180"},
        "state": {"session": "old"},
        "search": {"text": "never edit"},
        "lines": {"session": "old", "first": 4},
    }
    steps = [{"tool": f"mcp__skribbl__{tool}", "input": given} for tool, given in questions.items()]
    seen = play("claude-code", ["Carry on"], steps)
    answers = [
        "Tried at L5: Changed `cart.py` (`+round(price - discount)`)",
        "Still broken:",
        "L1 prompt:",
        "L4   + round",
    ]
    for answer, before, after in zip(answers, seen.turns[:-1], seen.turns[1:], strict=True):
        assert (answer in before, answer in after) == (False, True)
