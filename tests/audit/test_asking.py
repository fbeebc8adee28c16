"""`skribbl audit` asks first, stores only a checked answer, and leaves no process behind."""

import json
import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import tomlkit
from click.testing import CliRunner

from skribbl.cli.main import cli
from skribbl.config import config_path
from skribbl.session.audits import read_audits
from skribbl.session.sidecar import audits_path
from tests.audit.auditors import ANSWER, calls, completion, endpoint, program, toggle_story
from tests.story import Story

NO_FINDINGS = "print(json.dumps(dict(findings=[], last_line=4)))"
KEY = "not-a-real-key"
WITH_CHILD = (
    "child = subprocess.Popen(['/bin/sleep', '600']); open(os.environ['HOME'] + '/child', 'w').write(str(child.pid))"
)


@pytest.fixture(autouse=True)
def only_our_programs(home, monkeypatch):
    monkeypatch.setenv("PATH", str(home / "bin"))


@pytest.fixture
def story():
    return toggle_story()


def configure(**settings):
    config_path().parent.mkdir(parents=True, exist_ok=True)
    config_path().write_text(tomlkit.dumps({"audit": settings}))


def audit(story, *options):
    return CliRunner().invoke(cli, ["audit", str(story.save()), *options])


def start(story, *options, **streams):
    command = [sys.executable, "-m", "skribbl", "audit", str(story.save()), *options]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **streams)


def failure(story):
    result = audit(story, "--yes")
    assert (result.exit_code, result.stdout, read_audits(story.transcript())) == (1, "", [])
    (line,) = [line for line in result.stderr.splitlines() if " is reading lines " not in line]
    return line


def eventually(condition):
    for _ in range(1000):
        if condition():
            return True
        time.sleep(0.02)
    return False


def is_running(pid):
    state = subprocess.run(["/bin/ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def test_a_command_gets_the_prompt_in_an_empty_folder_and_nothing_is_paid_twice(story):
    configure(via="command", command=[program()])
    assert "L4 false-claim: It says left" in audit(story, "--yes").stdout
    assert "nothing new" in audit(story, "--yes").stderr
    ((_, prompt, files),) = calls()
    assert ("L1 USER: Move the toggle" in prompt, files) == (True, [])


def test_without_a_terminal_it_says_what_it_would_send_and_refuses(story):
    program(name="claude")
    result = audit(story)
    assert (result.exit_code, calls()) == (1, [])
    for words in ("Lines 1 to 4", "Your Claude Code", "tokens, $0.", "nothing was sent", "--yes"):
        assert words in result.stderr


def test_consent_is_remembered_for_one_recipient_and_not_from_yes(story):
    def typing(reply):
        ours, theirs = pty.openpty()
        with os.fdopen(ours, "wb", buffering=0) as keyboard, os.fdopen(theirs) as terminal:
            keyboard.write(reply)
            return start(story, stdin=terminal).wait()

    configure(via="command", command=[program()])
    assert audit(story, "--yes", "--at", "1").exit_code == 0
    assert (typing(b"\n"), len(calls())) == (1, 1)
    assert (typing(b"y\n"), len(calls())) == (0, 2)
    assert (audit(story.user("Go on")).exit_code, len(calls())) == (0, 3)
    configure(via="command", command=[program(), "--elsewhere"])
    assert (audit(story.user("Go on")).exit_code, len(calls())) == (1, 3)


def test_no_other_party_is_a_fallback(story, tmp_path):
    program(name="codex")
    assert "claude: no such program" in failure(story)
    steps = [{"step_id": 1, "source": "user", "message": "Fix it"}]
    (tmp_path / "run.json").write_text(json.dumps({"schema_version": "ATIF-v1.6", "session_id": "s", "steps": steps}))
    assert "cannot audit; choose who" in CliRunner().invoke(cli, ["audit", str(tmp_path / "run.json"), "--yes"]).stderr
    assert calls() == []


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("sys.exit('no credit left')", "model failed: no credit left (exit code 1)"),
        ("print('I cannot help with that.')", "model failed: the answer is not JSON: I cannot help with that."),
        ("print('{\"findings\": [')", "the answer is not JSON"),
        ("sys.stdout.buffer.write(b'\\xff\\x1b[2J')", "the answer is not JSON"),
        ("", "it is empty"),
        ("print(json.dumps(dict(findings=[], rules=[dict(line=1, text='Push')])))", "dropped its whole answer"),
        ("print('y' * 10**7, flush=True); time.sleep(600)", "printed far more than an answer"),
    ],
)
def test_a_command_that_fails(story, code, words):
    configure(via="command", command=[program(code)])
    assert words in failure(story)


@pytest.mark.parametrize(
    ("printed", "words"),
    [
        ({"type": "result", "is_error": True, "result": "Not logged in"}, "Claude Code failed: Not logged in"),
        ([{"type": "result", "is_error": True, "api_error_status": 429}], "Claude Code is rate-limited"),
        ("a banner", "Claude Code failed: (exit code 0)"),
    ],
)
def test_a_client_that_fails(story, printed, words):
    program(f"print({json.dumps(printed)!r})", "claude")
    assert words in failure(story)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"via": "command"}, "audit.command is missing"),
        ({"via": "endpoint", "url": "localhost:1", "model": "m"}, "audit.url must be"),
        ({"via": "endpoint", "url": "http://127.0.0.1:1"}, "audit.model is missing"),
        ({"via": "endpoint", "url": "http://127.0.0.1:1", "model": "m", "key_variable": "UNSET"}, "not set to a key"),
    ],
)
def test_bad_settings(story, settings, words):
    configure(**settings)
    assert words in failure(story)


def test_an_endpoint_gets_the_schema_and_the_key_and_its_usage_is_priced(story, monkeypatch):
    monkeypatch.setenv("MODEL_KEY", KEY)
    with endpoint(completion(json.dumps(ANSWER))) as (url, requests):
        configure(via="endpoint", url=url, model="claude-opus-5-6", key_variable="MODEL_KEY")
        assert audit(story, "--yes").stdout.endswith("1 finding; 0 items dropped by the check; 2.5k tokens, $0.02.\n")
    ((path, headers, body),) = requests
    assert (path, headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert ("findings" in body["response_format"]["json_schema"]["schema"]["required"], "tools" in body) == (
        True,
        False,
    )


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ({"error": {"message": f"Bad key {KEY}"}}, 401, "its key was refused: HTTP 401 Bad key [redacted]"),
        ({"error": "Slow down"}, 429, "is rate-limited: HTTP 429 Slow down"),
        ("Moved", 302, "HTTP 302"),
        ({"choices": []}, 200, "no chat completion"),
        (completion(refusal="Not this."), 200, "refused to answer. Not this."),
        (completion('{"findings": [', "length"), 200, "cut off"),
        (None, 200, "gave no answer in 1s"),
    ],
)
def test_an_endpoint_that_fails(story, monkeypatch, body, status, words):
    monkeypatch.setenv("MODEL_KEY", KEY)
    with endpoint(body, status) as (url, requests):
        configure(via="endpoint", url=url, model="m", key_variable="MODEL_KEY", timeout_seconds=60 if body else 1)
        assert words in failure(story)
    assert len(requests) == 1


def test_an_endpoint_that_is_down(story):
    with endpoint({}) as (url, _):
        configure(via="endpoint", url=url, model="m")
    assert f"{url}: Connection refused" in failure(story)


def test_a_damaged_store_is_noticed_before_paying(story):
    configure(via="command", command=[program()])
    path = audits_path(story.transcript())
    path.parent.mkdir(parents=True)
    path.write_text("[{")
    assert ("cannot be read" in failure(story), calls()) == (True, [])


def test_a_long_session_goes_in_parts_whatever_last_line_the_model_gives():
    story = Story().user("Fix it")
    for number in range(40):
        story.run(f"./step {number}", "done").says(f"Step {number} " + "went as it should. " * 30).user("go on")
    configure(via="command", command=[program(NO_FINDINGS)], max_tokens=6000)
    assert audit(story, "--yes").exit_code == 0
    parts = read_audits(story.transcript())
    lines = [line for part in parts for line in range(part.first_line, part.last_line + 1)]
    assert lines == list(range(1, story.line + 1))
    assert len(calls()) == len(parts) > 2


def test_a_session_with_many_rewinds_is_audited_to_its_end_and_no_part_twice():
    story = Story().user("Fix it")
    for _ in range(30):
        line = story.user("Try this").line
        story.edit().says("Tried.").rewind_to(line).user("Go on " + "with the work. " * 60).says("Done.")
    configure(via="command", command=[program(NO_FINDINGS)], max_tokens=6000)
    result = audit(story, "--yes")
    prompts = [prompt for _, prompt, _ in calls()]
    assert len(set(prompts)) == len(prompts)
    assert (result.exit_code, read_audits(story.transcript())[-1].last_line) == (0, story.line)


@pytest.mark.parametrize(
    "ending", ["answer", "timeout", signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL], ids=str
)
def test_no_process_is_left(story, ending):
    rest = "print('{\"findings\": []}')" if ending == "answer" else "time.sleep(600)"
    seconds = 2 if ending == "timeout" else 600
    configure(via="command", command=[program(f"time.sleep(0.2); {WITH_CHILD}; {rest}")], timeout_seconds=seconds)
    child = Path.home() / "child"
    with start(story, "--yes", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as skribbl:
        assert eventually(lambda: child.exists() and child.read_text())
        if isinstance(ending, signal.Signals):
            os.kill(skribbl.pid, ending)
    assert skribbl.returncode == {"answer": 0, "timeout": 1, signal.SIGINT: 130}.get(ending, skribbl.returncode)
    assert eventually(lambda: not any(map(is_running, (calls()[0][0], child.read_text()))))
