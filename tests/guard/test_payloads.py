"""Recorded payloads of each client, against transcripts in its own format."""

import json
from pathlib import Path

import pytest

from tests.agents.steps import SESSION_ID, Edit, Prompt, Run, Say
from tests.agents.writers import codex, kimi_code
from tests.agents.writers.files import write_lines
from tests.guard.hooks import PAYLOADS, answer, configure
from tests.story import failing

TASK = Prompt("Fix the discount. Never edit the tests.")
FAILURE = Run("pytest -q", failing("test_discount: assert 190 == 180"), 1)


def attempts(times):
    return [TASK, *(step for n in range(times) for step in (Edit("cart.py", f"x = {n}", f"x = {n + 1}"), FAILURE))]


@pytest.fixture
def hook(home, tmp_path):
    def hook(agent, name, steps, **fields):
        path = {"codex": codex, "kimi-code": kimi_code}[agent].write(steps, home, tmp_path)
        session = {"transcript_path": path} if agent == "codex" else {"session_id": f"session_{SESSION_ID}"}
        return answer(agent, PAYLOADS[agent][name] | session | {"cwd": str(tmp_path)} | fields)

    return hook


@pytest.mark.parametrize("name", [name for name in PAYLOADS["claude-code"] if not name.startswith("StatusLine")])
def test_claude_code_is_left_alone_when_healthy(story, name):
    configure(handoff=False, reground=False)
    assert story.edit().passes().hook(name) == {}


@pytest.mark.parametrize(("agent", "name"), [(a, name) for a in ("codex", "kimi-code") for name in PAYLOADS[a]])
def test_the_others_are_left_alone_when_healthy(hook, agent, name):
    assert hook(agent, name, attempts(1)) == {}


def test_codex_is_warned_and_then_denied_in_words_that_it_accepts(hook, tmp_path):
    assert "after 3 attempts" in hook("codex", "PostToolUse", attempts(3))["additionalContext"]
    reply = hook("codex", "PreToolUse", attempts(5))
    assert reply.keys() == {"permissionDecision", "permissionDecisionReason", "systemMessage"}
    assert (tmp_path / "NOTES.md").exists()


def test_a_codex_subagent_is_stopped_without_taking_over_the_note(hook, tmp_path):
    assert hook("codex", "PreToolUse-subagent", attempts(5))["permissionDecision"] == "deny"
    assert not (tmp_path / "NOTES.md").exists()


def test_codex_gets_whole_rules_within_its_limit_in_bytes(hook):
    names = ["".join(chr(0x5E00 + 60 * rule + n) for n in range(60)) for rule in range(45)]
    rules = [Prompt(f"Never edit {name}.") for name in names]
    context = hook("codex", "SessionStart", [TASK, *rules], source="compact")["additionalContext"]
    assert 7000 < len(context.encode()) < 9000
    assert "more did not fit here" in context


def test_kimi_is_not_denied_a_plain_rerun(hook):
    assert hook("kimi-code", "PreToolUse", [TASK, *[FAILURE] * 6]) == {}


def test_kimi_is_warned_by_one_denial(hook):
    assert "after 3 attempts" in hook("kimi-code", "PreToolUse", attempts(3))["permissionDecisionReason"]
    assert hook("kimi-code", "PreToolUse", attempts(4)) == {}
    assert all(hook("kimi-code", "PreToolUse", attempts(5))["permissionDecision"] == "deny" for _ in range(2))


def test_kimi_denies_nothing_while_it_cannot_tell_who_is_acting(hook, home, tmp_path):
    main = Path(kimi_code.write(attempts(5), home, tmp_path))
    write_lines(main.parent.with_name("agent-0") / main.name, map(json.loads, main.read_text().splitlines()[:3]))
    assert hook("kimi-code", "PreToolUse", attempts(5)) == {}


def test_kimi_is_regrounded_with_the_next_prompt(hook):
    assert hook("kimi-code", "PostCompact", attempts(1)) == {}
    assert "Never edit the tests" in hook("kimi-code", "UserPromptSubmit", attempts(1))["text"]
    assert hook("kimi-code", "UserPromptSubmit", attempts(1)) == {}


def test_kimi_is_sent_back_on_the_claim_in_its_transcript(hook):
    configure(claim_check="send-back")
    reply = hook("kimi-code", "Stop", [*attempts(1), Say("All tests pass.")])
    assert "the last run had 1 failure" in reply["permissionDecisionReason"]
