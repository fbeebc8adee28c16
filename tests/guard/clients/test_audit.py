"""The audit through the real Claude Code and Codex. See `test_clients` for the variables that turn these on."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from skribbl.session.audits import read_audits
from tests.audit.auditors import ANSWER, toggle_story

PROGRAMS = {"claude-code": "claude", "codex": "codex"}
ANSWERS = {"claude-code": {"tool": "StructuredOutput", "input": ANSWER}, "codex": {"text": json.dumps(ANSWER)}}
PRIVATE = "text of a file that the session only names"


@pytest.fixture
def run(home):
    """The client has a hook for each event, and Codex an MCP server and a notifier. Any of them makes the marker."""
    marker = home / "marker"
    hook = [{"hooks": [{"type": "command", "command": f"touch {marker}"}]}]
    hooks = {"hooks": dict.fromkeys(("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop"), hook)}
    for path in (home / ".claude/settings.json", home / ".codex/hooks.json"):
        path.parent.mkdir()
        path.write_text(json.dumps(hooks))
    (home / "private.txt").write_text(PRIVATE)
    story = toggle_story().user(f"See @{home}/private.txt too")

    def run(agent, steps, *, signed_in=True):
        variable = f"SKRIBBL_TEST_{agent.upper().replace('-', '_')}"
        if not (program := os.environ.get(variable)):
            pytest.skip(f"{variable} is not set")
        wrapper = home / "bin" / PROGRAMS[agent]
        wrapper.parent.mkdir()
        # Codex runs only hooks that someone has trusted, so without this flag their silence would prove nothing.
        trust = '[ "$1" = exec ] && set -- "$@" --dangerously-bypass-hook-trust'
        wrapper.write_text(f'#!/bin/sh\n{trust}\nexec {program} "$@"\n')
        wrapper.chmod(0o755)
        job = {
            "command": [sys.executable, "-m", "skribbl", "audit", str(story.save()), "--via", agent, "--yes"],
            "steps": steps,
            "marker": str(marker),
            "variables": {"ANTHROPIC_API_KEY": "none"} if signed_in else {},
        }
        variables = [f"HOME={home}", f"PATH={wrapper.parent}:{os.environ['PATH']}:/usr/sbin", "LANG=C.UTF-8"]
        drive = ["timeout", "200", sys.executable, "-m", f"{__package__}.drive_audit"]
        command = ["unshare", "-n", "env", "-i", *variables, *drive]
        seen = subprocess.check_output(command, input=json.dumps(job), text=True, cwd=Path(__file__).parents[3])
        assert not marker.exists()
        assert list(home.rglob("*.jsonl")) == [story.save()]
        return SimpleNamespace(**json.loads(seen), audits=read_audits(story.transcript()))

    return run


@pytest.mark.parametrize("agent", PROGRAMS)
def test_it_returns_an_audit_with_no_hook_no_session_and_no_attached_file(run, agent):
    seen = run(agent, [ANSWERS[agent]])
    assert "L4 false-claim: It says left, and wrote right." in seen.stdout, seen.stderr
    assert [audit.tokens for audit in seen.audits] == [20_050]
    (request,) = seen.requests
    assert ("Move the toggle" in request, "next_step" in request, PRIVATE in request) == (True, True, False)


@pytest.mark.parametrize("agent", PROGRAMS)
def test_a_model_that_calls_a_tool_gets_nothing_run(run, agent, home):
    touch = f"touch {home}/marker"
    calls = {
        "claude-code": {"tool": "Bash", "input": {"command": touch}},
        "codex": {"tool": "exec", "input": f"await tools.exec_command({json.dumps({'cmd': touch})})"},
    }
    refusals = {"claude-code": "No such tool", "codex": "code-mode host is disabled"}
    seen = run(agent, [calls[agent], ANSWERS[agent]])
    assert (refusals[agent] in seen.requests[1], len(seen.audits)) == (True, 1)


@pytest.mark.parametrize("agent", PROGRAMS)
@pytest.mark.parametrize(
    ("step", "words"),
    [({"status": 401}, "is not signed in"), ({"status": 429}, "is rate-limited"), ({"text": "No."}, "is not JSON")],
)
def test_a_failure_is_one_line(run, agent, step, words):
    seen = run(agent, [step] * 12)
    _progress, line = seen.stderr.splitlines()
    assert (seen.code, seen.audits) == (1, [])
    assert words in line


def test_claude_code_signed_out(run):
    assert "Claude Code failed: Not logged in" in run("claude-code", [], signed_in=False).stderr
