"""Hooks that release cc9db0c installed still run, and are still recognised and removed."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.promises.conftest import RELEASE, SETTINGS

PAYLOADS = Path(__file__).parents[1] / "guard/payloads"


def run_installed(agent, verb, event, shop):
    """Run the command in the agent's settings, as its client would, for the recorded session that is in a loop."""
    home = shop.parent
    [command] = set(re.findall(rf'"([^"\n]+ {verb}\b[^"\n]*)"', (home / SETTINGS[agent]).read_text()))
    session = {
        "claude-code": {"session_id": "11111111-aaaa", "transcript_path": str(next(home.glob(".claude/*/*/1111*")))},
        "codex": {"transcript_path": str(next(home.glob(".codex/**/rollout-*")))},
        "kimi-code": {"session_id": next(home.glob(".kimi-code/sessions/*/*")).name},
    }[agent]
    payload = json.loads((PAYLOADS / f"{agent}.json").read_text())[event] | session | {"cwd": str(shop)}
    done = subprocess.run(command, shell=True, input=json.dumps(payload), capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize(
    ("agent", "event"), [("claude-code", "PreToolUse-Bash"), ("codex", "PreToolUse"), ("kimi-code", "PreToolUse")]
)
def test_the_hook_stops_a_loop(shop, home, agent, event):
    for dismissals in home.glob(".local/state/skribbl/dismissed/*"):
        dismissals.unlink()
    reply = json.loads(run_installed(agent, "hook", event, shop))
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_the_status_line_runs(shop):
    assert run_installed("claude-code", "statusline", "StatusLine-running", shop).strip()


@pytest.mark.parametrize("agent", SETTINGS)
@pytest.mark.parametrize("set_up_again", [False, True])
def test_removal_gives_back_the_users_own_settings(skribbl, home, agent, set_up_again):
    """Claude Code's own status line was replaced, so it can only come from the release's backup."""
    if set_up_again:
        skribbl(f"setup {agent} --yes")
    skribbl(f"setup {agent} --remove --yes")
    assert (home / SETTINGS[agent]).read_bytes() == (RELEASE / "own-settings" / SETTINGS[agent]).read_bytes()


@pytest.mark.parametrize("agent", SETTINGS)
def test_doctor_finds_the_hooks(skribbl, agent):
    assert Path(SETTINGS[agent]).name in skribbl(f"doctor --agent {agent}").stdout.partition("\nGuard\n")[2]
