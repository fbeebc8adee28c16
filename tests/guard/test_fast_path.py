"""A hook with nothing to say does not load the engine, and no reply is lost or late for it."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from platformdirs.macos import MacOS

from skribbl.agents.skim import Skim, may_show_failure
from skribbl.guard import entry, fast_path
from skribbl.guard.status_line import status_line
from skribbl.parse.output.outcome import outcome_of
from skribbl.parse.shell.commands import parse_command
from skribbl.storage import cache_dir
from skribbl.text import clean
from tests.guard.hooks import Hooked, configure
from tests.parse.recorded import PATHS, recorded
from tests.story import failing

STEPS = {
    "passes": Hooked.passes,
    "edit": Hooked.edit,
    "look around": lambda story: story.read("a.py").read("b.py").read("c.py"),
    "read": lambda story: story.read(output="raise ValueError\n" * 300),
    "long output": lambda story: story.run("make", "compiling\n" * 9000),
    "attempt": lambda story: story.attempts(1),
    "rerun": Hooked.fails,
    "failure behind a pipe": lambda story: story.edit().run("pytest | tail", failing("test_tax: assert 1 == 2")),
    "rejected edit": lambda story: story.edit(error="String to replace not found in file."),
    "nearly full": lambda story: story.fill(198_000).passes(),
    "compaction": lambda story: story.compact().passes(),
    "prompt": lambda story: story.user("Go on").passes(),
}


def is_skipped(story, name="PreToolUse-Bash", **fields):
    return fast_path.has_nothing_to_say(["claude-code"], json.dumps(story.payload(name, **fields)).encode())


def hooks_around_last_step(story, behind):
    call, text = story.last_step()
    replies = [story.hook("PreToolUse-Bash", 2, **call)]
    if story.rows[-1]["message"]["content"][0]["is_error"]:
        replies.append(story.after_failure(behind))
    elif call["tool_name"] == "Bash":
        replies.append(story.hook("PostToolUse-Bash", behind, **call, tool_response={"stdout": text}))
    return [*replies, story.after_batch(behind)]


@pytest.fixture
def calm(story):
    story.passes().hook("Stop")
    assert is_skipped(story)
    return story


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=settings().max_examples // 3)
@given(st.lists(st.tuples(st.sampled_from(sorted(STEPS)), st.integers(1, 5), st.booleans()), max_size=5), st.data())
def test_the_replies_are_those_of_the_engine_alone(tmp_path, monkeypatch, steps, data):
    behind = data.draw(st.integers(0, 2))

    def replies():
        story, said = Hooked(mkdtemp(dir=tmp_path)).user("Fix the discount"), []
        story.passes().hook("Stop")
        for name, times, is_hooked in steps:
            for _ in range(times):
                STEPS[name](story)
                if is_hooked:
                    said += hooks_around_last_step(story, behind)
        said.append(story.hook("PreToolUse-Edit"))
        return json.dumps(said).replace(story.project, "")

    with monkeypatch.context() as patch:
        patch.setattr(entry, "has_nothing_to_say", lambda *given: False)
        expected = replies()
    assert replies() == expected


def test_the_hooks_around_a_healthy_command_import_no_library(calm):
    call, text = calm.passes().last_step()
    for name, fields in {
        "PreToolUse-Bash": call,
        "PostToolUse-Bash": call | {"tool_response": {"stdout": text}},
        "PostToolBatch": {"tool_calls": [call | {"tool_response": text}]},
    }.items():
        command = [sys.executable, "-X", "importtime", "-m", "skribbl", "hook", "claude-code"]
        done = subprocess.run(command, input=json.dumps(calm.payload(name, **fields)), capture_output=True, text=True)
        assert done.stdout == ""
        assert "fast_path" in done.stderr
        assert "msgspec" not in done.stderr
        assert "platformdirs" not in done.stderr


def test_a_failure_that_was_left_behind_no_longer_loads_the_engine(calm):
    def skips():
        call, text = calm.read().last_step()
        calm.after_batch()
        return is_skipped(calm), is_skipped(calm, "PostToolBatch", tool_calls=[call | {"tool_response": text}])

    calm.attempts(1).after_failure()
    assert [skips() for _ in range(7)] == [(True, False)] * 5 + [(True, True)] * 2


def test_what_may_move_the_warning_line_loads_the_engine(calm):
    assert not is_skipped(calm, model="claude-haiku-4-5")
    assert not is_skipped(calm, agent_id="a1")
    status_line(
        [], json.dumps(calm.payload("StatusLine-running", context_window={"context_window_size": 9000})).encode()
    )
    assert not is_skipped(calm)
    calm.hook("Stop")
    configure(warn_after=2)
    assert not is_skipped(calm)
    calm.hook("Stop")
    calm.model = "claude-haiku-4-5"
    assert not is_skipped(calm.passes())


def test_a_transcript_that_was_replaced_or_has_grown_much_loads_the_engine(calm):
    assert not is_skipped(Hooked(calm.project).user("Another task").passes().passes())
    for _ in range(fast_path.MAX_NEW_LINES + 1):
        calm.user("Go on")
    assert not is_skipped(calm)


@pytest.mark.parametrize("damage", [b"", b"[]", b"{}", b'{"watched": 1}'])
def test_a_damaged_baseline_loads_the_engine(calm, damage):
    (path,) = Path(fast_path.baselines_folder()).iterdir()
    path.write_bytes(damage)
    assert not is_skipped(calm)


@pytest.mark.parametrize("name", PATHS)
def test_every_failure_that_the_engine_finds_is_suspected(name):
    command, output, _ = recorded(name)
    piped, lines = parse_command(f"{command} | tail"), output.splitlines()
    for shown in (output, *lines):
        assert may_show_failure(shown) or outcome_of(piped, clean(shown), 0).status != "fail"


@pytest.mark.parametrize("output", ["12 passed in 0.29s", "test result: ok. 4 passed; 0 failed", "5/5 checks pass"])
def test_a_pass_is_not_suspected(output):
    assert not may_show_failure(output)


@pytest.mark.parametrize(
    ("record", "may_fail", "tokens"),
    [
        ({"payload": {"type": "exec_command_end", "exit_code": 2}}, True, 0),
        ({"payload": {"output": "Process exited with code 0"}}, False, 0),
        ({"payload": {"output": "Process exited with code 1"}}, True, 0),
        ({"info": {"total_token_usage": {"total_tokens": 99}, "last_token_usage": {"total_tokens": 7}}}, False, 7),
        ({"event": {"result": {"output": "", "isError": True}}}, True, 0),
        ({"type": "usage.record", "usage": {"inputOther": 5, "output": 2}}, False, 7),
        ({"type": "token_counting.measured", "tokens": 7}, False, 7),
    ],
)
def test_records_of_codex_and_kimi_code(record, may_fail, tokens):
    skim = Skim(json.dumps(record).encode())
    assert (skim.may_fail, skim.tokens) == (may_fail, tokens)


def test_baselines_are_kept_in_the_cache(monkeypatch):
    assert Path(fast_path.baselines_folder()).parent == cache_dir()
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.setattr("sys.platform", "darwin")
    assert Path(fast_path.baselines_folder()).parent == MacOS("skribbl").user_cache_path
