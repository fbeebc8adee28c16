"""Whatever goes wrong, a hook exits 0, says nothing, and leaves the cause for `doctor`."""

import io
import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from skribbl.guard import entry, failures, loading
from skribbl.guard.failures import logged_failures
from skribbl.storage import cache_dir
from tests.guard.hooks import PAYLOADS, configure

HOOK = ["hook", "claude-code"]


@pytest.fixture
def call(monkeypatch, capfd):
    def call(argv, payload):
        data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        entry.run(argv)
        said, errors = capfd.readouterr()
        assert not errors
        return said

    return call


def cause():
    return logged_failures()[-1].cause


def start(argv, *options, **streams):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | streams
    return subprocess.Popen([sys.executable, *options, "-m", "skribbl", *argv], text=True, **pipes)


@pytest.mark.parametrize("argv", [HOOK, ["hook", "codex"], ["hook", "kimi-code"], ["statusline"]])
@pytest.mark.parametrize("data", [b"", b"\xff\x00 no", b"[1]", b"{}", b'{"a": ' * 5000, b'{"hook_event_name": "Stop"}'])
def test_garbage(call, argv, data):
    assert call(argv, data) == ""
    assert cause().startswith("the input ")


@pytest.mark.parametrize("name", ["PreToolUse-Bash", "PostToolUse-Bash", "PostToolBatch", "Stop", "StatusLine-running"])
def test_fields_of_the_wrong_type(call, story, name):
    payload, argv = story.passes().payload(name), ["statusline"] if name.startswith("Status") else HOOK
    said = {call(argv, payload | {field: wrong}) for field in payload for wrong in (None, 7, [[]], "\0")}
    assert all(not text or "healthy" in text for text in said)


@pytest.mark.parametrize("argv", [["hook"], ["hook", "vim"], [*HOOK, "--new-flag"], ["statusline", "-x"]])
def test_unknown_arguments(call, story, argv):
    assert call(argv, story.attempts(5).payload("PreToolUse-Edit")) == ""
    assert logged_failures()[-1].command == " ".join(argv)


def test_an_event_from_a_newer_client_is_no_failure(call, story):
    assert call(HOOK, story.payload("Stop", hook_event_name="Daydream")) == ""
    assert logged_failures() == []


@pytest.mark.parametrize(
    "payload",
    [
        {"hook_event_name": "PreToolUse", "session_id": "a", "timestamp": "2026-03-02T14:00:00Z", "tool_name": "Bash"},
        {"hook_event_name": "Stop", "session_id": "a", "timestamp": "2026-03-02T14:00:00Z", "transcript_path": "/gone"},
        {"sessionId": "a", "timestamp": 1772460000000, "toolName": "bash"},
        {"hook_event_name": "PreToolUse", "conversation_id": "a", "cursor_version": "2.4"},
    ],
)
def test_a_payload_from_another_client_is_no_failure(call, payload):
    assert call(HOOK, payload) == ""
    assert logged_failures() == []


def test_claude_code_may_add_a_field_that_other_clients_have(call, story, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", story.session_id)
    assert '"deny"' in call(HOOK, story.attempts(5).payload("PreToolUse-Edit", timestamp=1))


def test_a_person_at_a_terminal_is_not_kept_waiting(monkeypatch, capfd):
    monkeypatch.setattr("sys.stdin", SimpleNamespace(isatty=lambda: True))
    entry.run(HOOK)
    assert "skribbl hook --help" in capfd.readouterr().err


def test_no_transcript(call, tmp_path):
    payloads, missing = PAYLOADS["claude-code"], {"transcript_path": str(tmp_path / "gone.jsonl")}
    for name in ("SessionStart-startup", "UserPromptSubmit"):
        assert call(HOOK, payloads[name] | missing) == ""
    assert call(["statusline"], payloads["StatusLine-start"] | missing) == ""
    assert logged_failures() == []
    assert call(HOOK, payloads["Stop"] | missing) == ""
    assert "gone.jsonl: No such file" in cause()
    assert call(HOOK, payloads["Stop"] | {"transcript_path": str(tmp_path)}) == ""
    assert "is not a file" in cause()


def test_bad_config(call, story):
    configure(stop_after=1)
    assert call(HOOK, story.attempts(5).payload("PreToolUse-Edit")) == ""
    assert "guard.stop_after is 1" in cause()


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-40], lambda data: data[:60] + b"\xc1" * 99])
def test_a_damaged_checkpoint_and_memory_are_rebuilt(call, story, damage):
    payload = story.attempts(5).payload("PreToolUse-Edit")
    call(HOOK, payload)
    for path in [*cache_dir().glob("checkpoints/*"), *cache_dir().glob("guard/*/memory")]:
        path.write_bytes(damage(path.read_bytes()))
    assert '"deny"' in call(HOOK, payload)


def test_a_short_session_is_read_whole_on_the_slowest_machine(call, story, monkeypatch):
    monkeypatch.setattr(loading, "MAX_CPU_SECONDS", -1)
    assert '"deny"' in call(HOOK, story.attempts(5).payload("PreToolUse-Edit"))


def test_too_much_to_read_is_read_over_several_calls(call, story, monkeypatch):
    monkeypatch.setattr(loading, "MIN_RECORDS", 0)
    monkeypatch.setattr(loading, "MAX_CPU_SECONDS", -1)
    payload = story.attempts(5).payload("PreToolUse-Edit")
    said = [call(HOOK, payload) for _ in range(story.line + 1)]
    assert said[:5] == [""] * 5
    assert "after 5 attempts" in next(filter(None, said))
    assert logged_failures() == []


def test_too_much_to_read_is_a_failure_only_if_it_cannot_be_saved(call, story, monkeypatch):
    monkeypatch.setattr(loading, "MIN_RECORDS", 0)
    monkeypatch.setattr(loading, "MAX_CPU_SECONDS", -1)
    monkeypatch.setattr(loading.checkpoint, "save", lambda session: False)
    assert call(["statusline"], story.attempts(5).payload("StatusLine-running"))
    assert "the cache cannot be written" in cause()


def test_nowhere_to_write(call, story, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert call(HOOK, story.payload("Stop")) == ""
    assert "file" in cause()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "file"))
    assert call(HOOK, story.payload("Stop")) == ""


@pytest.mark.parametrize("error", [KeyError("a bug"), SystemExit(2), KeyboardInterrupt(), MemoryError()])
def test_a_crash(call, story, monkeypatch, error):
    def crash():
        raise error

    monkeypatch.setattr("skribbl.guard.hook.load_config", crash)
    assert call(HOOK, story.payload("Stop")) == ""
    assert cause().startswith(type(error).__name__)


def test_the_log_stays_small_and_holds_no_secret(monkeypatch):
    monkeypatch.setattr(failures, "MAX_BYTES", 1000)
    for number in range(50):
        failures.log_failure("hook codex", ValueError(f"{number} ghp_{'a1B2' * 9}"))
    assert failures.log_path().stat().st_size <= 1000
    assert cause().startswith("ValueError: 49")
    assert "a1B2" not in cause()


def test_parallel_hooks_warn_once(story):
    payload = json.dumps(story.attempts(3).payload("PreToolUse-Edit"))
    hooks = [start(HOOK) for _ in range(3)]
    for hook in hooks:
        hook.stdin.write(payload)
        hook.stdin.close()
    said = [hook.stdout.read() + hook.stderr.read() for hook in hooks]
    assert [hook.wait() for hook in hooks] == [0, 0, 0]
    assert sorted(map(bool, said)) == [False, False, True]


def test_a_client_that_has_stopped_listening(story):
    reader, writer = os.pipe()
    os.close(reader)
    hook = start(HOOK, stdout=writer)
    os.close(writer)
    assert hook.communicate(json.dumps(story.attempts(5).payload("PreToolUse-Edit"))) == (None, "")
    assert hook.returncode == 0


@pytest.mark.parametrize(("argv", "name"), [(HOOK, "PreToolUse-Edit"), (["statusline"], "StatusLine-running")])
def test_nothing_heavy_is_imported(story, argv, name):
    said, imports = start(argv, "-X", "importtime").communicate(json.dumps(story.attempts(5).payload(name)))
    packages = {line.rpartition("|")[2].strip().partition(".")[0] for line in imports.splitlines()}
    assert "attempts" in said
    assert "msgspec" in packages
    assert not packages & {"click", "textual", "tiktoken", "rich", "watchdog", "tomlkit"}
