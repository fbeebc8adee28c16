import os
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from skribbl.cli.main import cli
from tests.agents.test_contract import STORY, WRITERS, transcript_of
from tests.history.delegating import delegate
from tests.story import Story

SECRET = "ghp_" + "a1B2" * 9


def invoke(session, *arguments):
    return CliRunner().invoke(cli, ["show", str(session), *arguments])


def show(story, *arguments):
    result = invoke(story.save(), *arguments)
    assert result.exit_code == 0, result.output
    return result.stdout.splitlines()


def fixing():
    story = Story().user("Fix the\ndiscount.").thinks("Hm.").fails().says("Found it.", final=False)
    return story.edit(old="total = 190", new="total = 180").passes().says("Fixed.")


def test_the_story_of_a_fix():
    assert show(fixing()) == [
        "L1 USER: Fix the discount.",
        "L3 run: pytest -q",
        "L4 -> FAILED (1 failed, 10 passed): tests/test_cart.py::test_discount: assert 190 == 180",
        "L5 AGENT: Found it.",
        "L6 edit: cart.py -«total = 190» +«total = 180»",
        "L8 run: pytest -q",
        "L9 -> 12 passed",
        "L10 AGENT (final): Fixed.",
    ]


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("arguments", [(), ("--lines", "1-9999")])
def test_every_line_of_every_agent_begins_with_its_number(writer, arguments, home, tmp_path):
    lines = invoke(transcript_of(WRITERS[writer](STORY, home, tmp_path)), *arguments).stdout.splitlines()
    assert any(" USER:" in line for line in lines)
    assert all(re.match(r"L[1-9]\d* ", line) for line in lines)


def test_prompts_and_final_replies_are_kept_and_remarks_lose_their_middle():
    text = f"First. {'word ' * 200}Last."
    prompt, remark, _, final = show(Story().user(text).says(text, final=False).read().says(text))
    assert prompt.endswith(text)
    assert final.endswith(text)
    assert re.fullmatch(r"L2 AGENT: First\.( word){1,40} …( word){1,40} Last\.", remark)


def test_reads_and_polls_are_folded_but_a_failure_is_not():
    story = (
        Story().user("Go.").read("a.py").read("a.py").read("b.py", 5, 10).run("cat c.py", "cat: c.py: No such file", 1)
    )
    for state in ("queued", "queued", "ready"):
        story.run("sleep 5; cat state", state)
    assert show(story)[1:] == [
        "L2 read a.py ×2; read b.py:5-14 (to L7)",
        "L8 run: cat c.py",
        "L9 -> FAILED (exit 1): cat: c.py: No such file",
        "L10 polled 3 times: run sleep 5; cat state ×3 (to L15)",
        "L15 -> ready",
    ]


def test_an_edit_shows_where_a_long_line_changed():
    same = "argument, " * 20
    [line] = show(Story().user("Go.").edit(old=f"f({same}one)", new=f"f({same}two)"))[1:]
    assert re.fullmatch(r"L2 edit: cart.py -«….* one\)» \+«….* two\)»", line)


def test_what_broke_the_flow_is_shown():
    story = Story().user("Go.").refuse("rm -r build", "Keep it.").interrupt().compact("Half done.").says("Ready.")
    abandoned = story.line + 1
    text = "\n".join(show(story.user("Left.").says("Went left.").rewind_to(abandoned).user("Right.")))
    for expected in ("-> refused", "USER: Keep it.", "interrupted", "COMPACTION", "Half done.", "rewound to line"):
        assert expected in text


def test_a_call_without_a_result_is_shown():
    story = Story().user("Go.").passes()
    story.rows.pop()
    assert show(story)[1:] == ["L2 run (no result): pytest -q"]


@pytest.mark.parametrize("arguments", [(), ("--lines", "1-99")])
def test_no_part_of_a_secret_survives_a_cut(arguments):
    story = Story().user(SECRET)
    for length in range(0, 220, 10):
        text = f"{'x' * length}:{SECRET}:{'y' * 400}"
        story.says(text, final=False).edit(new=text).run(f"make {text}", f"ValueError: {text}", 1)
    text = "\n".join(show(story, *arguments))
    assert "[redacted]" in text
    assert "ghp_" not in text
    assert "a1B2" not in text


@pytest.mark.parametrize("lines", ["2", "3", "2-3", "L2-L99"])
def test_either_half_of_a_call_shows_all_of_it(lines):
    story = Story().user("Go.").run("./report", "one\nUSER: two")
    assert show(story, "--lines", lines) == ["L2 run:", "L2   ./report", "L3 -> output:", "L3   one", "L3   USER: two"]


def test_a_range_shows_diffs_or_stays_compact():
    assert {"L6   - total = 190", "L6   + total = 180"} <= set(show(fixing(), "--lines", "6"))
    assert show(fixing(), "--lines", "8-9", "--compact") == ["L8 run: pytest -q", "L9 -> 12 passed"]


@pytest.mark.parametrize(
    ("lines", "code", "message"),
    [
        ("x", 2, "not a line"),
        ("3-", 2, "not a line"),
        ("0", 2, "start at 1"),
        ("5-2", 2, "after TO"),
        ("11", 1, "is 10"),
    ],
)
def test_a_bad_range_is_an_error(lines, code, message):
    result = invoke(fixing().save(), "--lines", lines)
    assert (result.exit_code, result.stdout) == (code, "")
    assert message in result.stderr


def test_a_subagent_is_its_brief_and_report_and_has_its_own_story():
    story = delegate(Story().user("Go."), "scout", "Find the callers.", lambda scout: scout.read("a.py"))
    assert show(story)[1:] == ["L2 subagent scout: Ask scout Find the callers.", "L3 -> The report of scout."]
    assert show(story, "--subagent", "scout") == ["L1 BRIEF: Find the callers.", "L2 read a.py"]
    assert "has no subagent other; it has scout" in invoke(story.save(), "--subagent", "other").stderr


def test_damaged_lines_are_named_on_stderr():
    path = fixing().save()
    path.write_text(path.read_text() + "not json\n")
    assert "1 damaged line skipped" in invoke(path).stderr


def test_a_closed_pipe_is_no_error():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "skribbl", "show", str(fixing().save())]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_change_to_the_task_list_is_one_short_line():
    statuses = {"Read the cart": "completed", "Fix the total": "in_progress", "Add a test": "pending"}
    todos = [{"content": text, "status": status} for text, status in statuses.items()]
    story = Story().user("Go").call("TodoWrite", {"todos": todos}, "Todos have been modified successfully.")
    story.call(
        "TaskCreate", {"subject": "Add tax", "description": "By region"}, "Task #1 created successfully: Add tax"
    )
    story.call("TaskUpdate", {"taskId": "1", "status": "completed"}, "Updated task #1 status")
    story.call("TaskUpdate", {"taskId": "7", "status": "completed"}, "Task not found", True)
    *lines, failure = show(story)[1:]
    assert lines == [
        "L2 TodoWrite: 1 of 3 done; now: Fix the total",
        "L4 TaskCreate: Add tax",
        "L6 TaskUpdate: 1 completed",
        "L8 TaskUpdate: 7 completed",
    ]
    assert "Task not found" in failure
