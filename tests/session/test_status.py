"""Whether a session needs the user, from each source that can tell."""

import json

import pytest

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.events import Quota
from skribbl.guard.hook import answer_hook
from skribbl.session import sidecar
from skribbl.session.session import read_session
from skribbl.session.take_snapshot import take_snapshot
from tests.story import START, Story


def begun():
    return Story().user("Tidy up")


def pending():
    return begun().begins("Bash", command="rm -rf build")


def told(story):
    status = story.snapshot().status
    return status.state, status.needs, status.detail


@pytest.mark.parametrize(
    ("client", "expected"),
    [
        ({"status": "waiting", "waitingFor": "permission prompt"}, ("blocked", "permission", "rm -rf build")),
        ({"status": "waiting", "waitingFor": "input needed"}, ("waiting", "answer", "")),
        ({"status": "waiting", "waitingFor": "dialog open"}, ("working", None, "rm -rf build")),
        ({"status": "busy"}, ("working", None, "rm -rf build")),
        ({"status": "idle"}, ("waiting", None, "")),
        ({"status": ["new"]}, ("working", None, "rm -rf build")),
        ({"status": "waiting", "pid": 2**22 + 1}, ("working", None, "rm -rf build")),
    ],
)
def test_a_running_client_is_believed(client, expected):
    assert told(pending().client(**client)) == expected


def test_the_transcript_tells_of_an_end_a_plan_and_a_question():
    assert told(begun().says("Shall I push?")) == ("waiting", None, "Shall I push?")
    assert told(begun().begins("ExitPlanMode", plan="Split the cart")) == ("blocked", "plan", "Split the cart")
    asking = begun().begins("AskUserQuestion", questions=[{"question": "Which database?"}])
    assert told(asking) == ("waiting", "answer", "Which database?")


def test_silence_is_reported_as_silence():
    story = pending()
    asked = story.time
    assert story.snapshot().status.silent_since is None
    status = story.wait(240).snapshot().status
    assert (status.state, status.since, status.silent_since) == ("working", START + 20, asked)
    assert story.client("busy").snapshot().status.silent_since is None


def test_a_call_that_an_earlier_turn_left_open_is_not_the_pending_one():
    story = pending().interrupt().user("Build it").begins("Bash", command="make").client("waiting")
    assert told(story) == ("blocked", "permission", "make")


def test_an_api_error_fails_until_the_work_goes_on():
    story = begun().api_error("Usage limit reached").client("idle")
    quotas = (Quota(100, 300, START + 900), Quota(40, 10_080, START + 90_000))
    sidecar.save_client_report(story.transcript(), sidecar.ClientReport(quotas=quotas))
    assert told(story) == ("failed", None, "Usage limit reached")
    assert story.snapshot().status.resets_at == START + 900
    assert told(story.user("Go on").client("busy"))[0] == "working"


def test_an_earlier_moment_ignores_the_client():
    story = pending().client("waiting")
    assert take_snapshot(read_session(story.transcript(), Config(), 1), story.time).status.state == "working"


def test_codex_is_blocked_from_its_hook_until_the_call_has_a_result(home, monkeypatch):
    path = home / "rollout.jsonl"

    def record(time, **payload):
        with path.open("a") as file:
            file.write(json.dumps({"timestamp": time, "type": "response_item", "payload": payload}) + "\n")

    def status():
        return take_snapshot(read_session(Transcript("codex", str(path)), Config()), START).status

    record("2026-03-02T14:00:00Z", type="function_call", name="exec_command", call_id="1", arguments='{"cmd": "make"}')
    assert status().state == "working"
    monkeypatch.setenv("TMUX_PANE", "%7")
    monkeypatch.setattr("skribbl.guard.hook.time.time", lambda: START + 1)
    asked = {"hook_event_name": "PermissionRequest", "tool_name": "Bash", "tool_input": {"command": "make"}}
    assert answer_hook(["codex"], json.dumps(asked | {"transcript_path": str(path)}).encode()) == ""
    assert (status().state, status().detail, status().tmux_pane) == ("blocked", "make", "%7")
    record("2026-03-02T14:00:09Z", type="function_call_output", call_id="1", output="built")
    assert status().state == "working"
