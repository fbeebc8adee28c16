import json

import pytest

from skribbl.agents.codex.scripts import calls_in_script
from skribbl.events import Change, JobEnded, Prompt, Todo, Todos, ToolCall, ToolResult
from tests.agents.codex_records import call, event, item, meta, output, response, rollout
from tests.agents.telling import events_of, only

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-x\n+y\n*** End Patch"
APPLY = f"await tools.apply_patch({json.dumps(PATCH)});"
APPLIED = item("FileChange", id="exec-p", changes={"/shop/a.py": {"unified_diff": "@@ -1 +1 @@\n-x\n+y\n"}})
RUNNING = "Chunk ID: 1\nWall time: 1 seconds\nProcess running with session ID 77\nOutput:\nso far"


@pytest.fixture
def read(home):
    return lambda *rows: events_of(rollout(home, meta(), *rows))


def run(command):
    return f'tools.exec_command({{cmd: "{command}"}})'


def script(source, call_id="s"):
    return response("custom_tool_call", name="exec", call_id=call_id, input=source)


def printed(*pieces, state="completed", call_id="s"):
    parts = [{"text": text} for text in (f"Script {state}\nWall time 1 seconds\nOutput:\n", *pieces)]
    return response("custom_tool_call_output", call_id=call_id, output=parts)


def ended(command, code, text="", item_id="exec-1", **fields):
    fields = {"process_id": "77", "exit_code": code, "aggregated_output": text, **fields}
    return item("CommandExecution", id=item_id, command=["/bin/zsh", "-lc", command], **fields)


def whole(**fields):
    return json.dumps({"chunk_id": "a", **fields}, separators=(",", ":"))


def story(events):
    """Each call's target with how it went, in the order of the results."""
    calls = {call.id: call.target for call in only(events, ToolCall)}
    results = only(events, ToolResult)
    assert sorted(calls) == sorted(result.id for result in results)
    return [(calls[result.id], result.status, result.exit_code, result.output) for result in results]


@pytest.mark.parametrize(
    ("text", "status", "code", "said"),
    [
        ('{"output":"bad","metadata":{"exit_code":2}}', "error", 2, "bad"),
        ("Exit code: 0\nWall time: 1 seconds\nTotal output lines: 9\nOutput:\nExit code: 5", "ok", 0, "Exit code: 5"),
        (
            "Command: make\nChunk ID: 1\nProcess exited with code 3\nOutput:\nTotal output lines: 9\n\nbad",
            "error",
            3,
            "bad",
        ),
        (RUNNING, "running", None, "so far"),
        ("failed in sandbox: denied, exit code: 1, stderr: no", "error", 1, None),
        ("aborted by user after 2.0s", "cancelled", None, None),
        ("exec command rejected by user", "refused", None, None),
        ('exec_command failed for `make`: CreateProcess { message: "Rejected(\\"risky\\")" }', "blocked", None, None),
        ("Command blocked by PreToolUse hook: no", "blocked", None, None),
    ],
)
def test_results_are_unwrapped(read, text, status, code, said):
    assert story(read(call("exec_command", cmd="make"), output(text))) == [("make", status, code, said or text)]


@pytest.mark.parametrize(
    ("made", "path"),
    [
        (response("custom_tool_call", name="apply_patch", call_id="c", input=PATCH), "a.py"),
        (call("apply_patch", input=PATCH), "a.py"),
        (call("shell", command=["apply_patch", PATCH], workdir="/shop"), "/shop/a.py"),
        (call("shell", command=["bash", "-lc", f"cd src && apply_patch <<'EOF'\n{PATCH}\nEOF\n"]), "src/a.py"),
    ],
)
def test_a_patch_is_an_edit_however_it_is_sent(read, made, path):
    events = read(made, event("patch_apply_end", call_id="c", success=True), output("Exit code: 0\nOutput:\nSuccess."))
    (edit,) = only(events, ToolCall)
    assert (edit.kind, edit.changes) == ("edit", (Change(path, "edit", "x", "y"),))
    assert story(events) == [(path, "ok", None, "Success.")]


def test_a_patch_followed_by_a_command_stays_a_command(read):
    (made,) = only(read(call("shell_command", command=f"apply_patch <<EOF\n{PATCH}\nEOF\nmake")), ToolCall)
    assert made.kind == "shell"


def test_a_poll_carries_the_exit_code(read):
    events = read(
        call("exec_command", cmd="make"), output(RUNNING),
        call("write_stdin", "p", session_id=77, chars="q"), output("write_stdin failed: stdin is closed", "p"),
        call("write_stdin", "q", session_id=77, chars=""), ended("make", 2, item_id="c"),
        output("Chunk ID: 2\nProcess exited with code 2\nOutput:\nbad", "q"),
    )  # fmt: skip
    assert story(events) == [
        ("make", "running", None, "so far"),
        ("77", "running", None, ""),
        ("77", "error", 2, "bad"),
    ]
    assert [made.kind for made in only(events, ToolCall)] == ["shell", "wait", "wait"]
    assert (only(events, ToolResult)[0].job, only(events, JobEnded)) == ("77", [])


def test_a_command_stopped_with_ctrl_c_did_not_fail(read):
    events = read(
        call("write_stdin", session_id=77, chars="\x03"), output("Chunk ID: 2\nProcess exited with code 1\nOutput:\n")
    )
    assert story(events) == [("77", "cancelled", None, "")]


def test_a_command_that_nobody_polls_ends_as_a_job(read):
    events = read(call("exec_command", cmd="make"), output(RUNNING), ended("make", 2, "bad", "c"))
    assert only(events, JobEnded) == [JobEnded("77", "bad", 2)]


def test_a_command_may_end_while_its_output_says_that_it_runs(read):
    events = read(call("exec_command", cmd="make"), ended("make", 2, item_id="c"), output(RUNNING))
    assert story(events) == [("make", "error", 2, "so far")]


def test_plans_questions_and_batches(read):
    events = read(
        call("update_plan", "a", plan=[{"step": "Fix", "status": "in_progress"}]),
        call("request_user_input", questions=[{"id": "db", "question": "Which?"}]),
        output('{"answers":{"db":{"answers":["SQLite"]}}}'),
        script('tools.update_plan({plan: [{step: "Fix", status: "completed"}]})'),
    )
    assert only(events, Todos, Prompt) == [
        Todos((Todo("Fix", "active"),)),
        Prompt("SQLite", "answer", "Which?"),
        Todos((Todo("Fix", "done"),)),
    ]
    assert [made.batch for made in only(events, ToolCall)] == ["a", "a", "s"]


def test_records_of_ends_answer_a_scripts_calls_in_any_order(read):
    events = read(
        script(f"{APPLY} {run('a')}; {run('b')}"), APPLIED, ended("b", 1, "bad"), ended("a", 0), printed("noise")
    )
    assert story(events) == [("a.py", "ok", None, ""), ("b", "error", 1, "bad"), ("a", "ok", 0, "")]


def test_computed_calls_are_taken_from_their_records(read):
    source = "for (const f of files) await tools.exec_command({cmd: `cat ${f}`}); tools.apply_patch(make())"
    events = read(script(source), ended("cat a", 0, "x", cwd="file:///my%20shop"), APPLIED, printed("x"))
    assert story(events) == [("cat a", "ok", 0, "x"), ("/shop/a.py", "ok", None, "")]
    command, edit = only(events, ToolCall)
    assert (command.folder, edit.changes) == ("/my shop", (Change("/shop/a.py", "edit", "x", "y"),))


def test_a_failed_patch_stops_its_script(read):
    error = "apply_patch verification failed: no such lines"
    events = read(script(f"{APPLY} {run('make')}"), printed(f"Script error:\n{error}", state="failed"))
    assert story(events) == [("a.py", "error", None, error), ("make", "cancelled", None, "")]


def test_a_broken_script_is_a_failed_call(read):
    events = read(script("nope()"), printed("Script error:\nReferenceError", state="failed"))
    assert story(events) == [("script", "error", None, "ReferenceError")]


def test_an_aborted_command_is_told_once(read):
    events = read(script(run("make")), output("aborted by user after 1s", "s"), ended("make", -1))
    assert (story(events), only(events, JobEnded)) == ([("make", "cancelled", None, "")], [])


def test_a_command_can_outlive_its_script_and_a_branch_may_not_run(read):
    source = f"{run('a')}; {run('slow')}; if (x) {run('never')}"
    events = read(script(source), ended("a", 0), printed(), ended("slow", 1, "bad"))
    assert [told[:2] for told in story(events)] == [("a", "ok"), ("slow", "running"), ("never", "cancelled")]
    assert only(events, JobEnded) == [JobEnded(only(events, ToolResult)[1].job, "bad", 1)]


def test_a_script_that_is_waited_for(read):
    events = read(
        script(run("make")),
        printed("first", state="running with cell ID 4"),
        call("wait", "w", cell_id="4"),
        printed(whole(exit_code=1, output="last"), call_id="w"),
    )
    assert story(events) == [("cell 4", "ok", None, ""), ("make", "error", 1, "first\nlast")]


@pytest.mark.parametrize(
    ("pieces", "told"),
    [
        (["x", ""], [("ok", None, "x"), ("ok", None, "")]),
        ([whole(exit_code=1, output="x"), whole(session_id=7, output="")], [("error", 1, "x"), ("running", None, "")]),
        (
            [f'[{whole(exit_code=0, output="x")},{{"value":{whole(exit_code=2, output="y")}}}]'],
            [("ok", 0, "x"), ("error", 2, "y")],
        ),
        (["exit=0\nx", "y\nexit code: 3"], [("ok", 0, "exit=0\nx"), ("error", 3, "y\nexit code: 3")]),
        (
            [whole(exit_code=1, output="x\n")[:-2] + "…\n" + whole(exit_code=0, output="y")],
            [("error", 1, "x\n…"), ("ok", 0, "y")],
        ),
        (["x and y"], [("unrecorded", None, ""), ("unrecorded", None, ""), ("ok", None, "x and y")]),
    ],
)
def test_with_no_records_a_result_is_what_the_script_printed(read, pieces, told):
    events = read(script(f"[{run('a')}, {run('b')}].map(r => r.exit_code)"), printed(*pieces))
    assert [result[1:] for result in story(events)] == told


@pytest.mark.parametrize(
    ("source", "arguments"),
    [
        (
            r"""tools.x({"a": 'it\'s', b: "\u00e9\n\ud83d\ude00", c: [1, true], d: `\${q}`,})""",
            [{"a": "it's", "b": "é\n😀", "c": [1, True], "d": "${q}"}],
        ),
        (r"const cmd = String.raw`a\n`; tools.x({cmd}); tools.x(cmd)", [{"cmd": r"a\n"}, r"a\n"]),
        (
            'const a = "x" + y; tools.x({a, b: "x" + f(1, 2), c: `${y}`, d: 1})',
            [{"a": None, "b": None, "c": None, "d": 1}],
        ),
        ('// tools.x(1)\n/* tools.x(2) */ "tools.x(3)"; tools.x()', [{}]),
        ('tools.x({a: "unfinished', [{"a": None}]),
    ],
)
def test_only_literals_are_read_from_a_script(source, arguments):
    assert [written.argument for written in calls_in_script(source)] == arguments


@pytest.mark.parametrize("piece", ['"\\', "/*", "`", "const a = ", "tools.x(a", ":,"])
def test_a_repetitive_script_is_read_to_its_end(piece):
    assert len(calls_in_script("tools.x({" + piece * 50_000)) == 1
