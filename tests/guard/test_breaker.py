import json

import pytest

from skribbl.session import checkpoint, sidecar
from skribbl.session.settings import load_config
from tests.guard.hooks import Hooked, configure
from tests.story import failing, passing


def denied(story, name="PreToolUse-Edit", **fields):
    return story.hook(name, **fields).get("permissionDecision") == "deny"


@pytest.mark.parametrize("behind", [0, 1, 2], ids=["all on disk", "no result yet", "no call yet"])
def test_it_warns_at_three_attempts_and_stops_after_five(story, behind):
    replies = [story.attempts(1).after_failure(behind) for _ in range(5)]
    assert [bool(reply) for reply in replies] == [False, False, True, False, True]
    warning = replies[2]["additionalContext"]
    assert warning.startswith("skribbl: The same error is still there after 3 attempts")
    assert all(fact in warning for fact in ("190 == 180", "`pytest -q` failed after: cart.py +step_3", "stop and ask"))
    stop = story.hook("PreToolUse-Edit", behind)
    assert (stop["permissionDecision"], stop["continue"]) == ("deny", False)
    assert str(story.note) in stop["stopReason"]
    assert "190 == 180" in story.note.read_text()


def test_steps_count_once_however_long_the_transcript_lags(story):
    replies = []
    for _ in range(3):
        story.edit().after_batch(behind=story.line - 1)
        story.fails()
        replies += [story.after_failure(behind=story.line - 1), story.after_batch(behind=story.line - 1)]
    assert [bool(reply) for reply in replies] == [False] * 4 + [True, False]
    assert story.attempts(1).after_failure() == {}
    assert not denied(story)


def test_the_event_is_not_saved_in_the_checkpoint(story):
    story.attempts(2).after_failure(behind=2)
    story.rows = story.rows[:-2]
    assert checkpoint.resume(story.transcript(), load_config()).main.state.ledger.open_problems[0].count == 1


def test_a_step_that_never_reaches_the_transcript_is_forgotten(story, monkeypatch):
    monkeypatch.setattr("time.time", lambda: story.time)
    story.attempts(4).after_failure(behind=2)
    del story.rows[-2:]
    assert not denied(story.attempts(1))


def test_a_failure_hidden_by_a_pipe_counts(story):
    story.attempts(2).edit().run("pytest -q | tail -5", failing("test_discount: assert 190 == 180"))
    call, text = story.last_step()
    assert "3 attempts" in story.hook("PostToolUse-Bash", 2, **call, tool_response={"stdout": text})["systemMessage"]


def test_a_pass_that_is_not_on_disk_yet_ends_the_loop(story):
    call, _ = story.attempts(5).passes().last_step()
    story.hook("PostToolUse-Bash", 2, **call, tool_response={"stdout": passing()})
    assert not denied(story, behind=2)


def test_looking_stays_possible(story):
    story.attempts(5)
    assert not denied(story, "PreToolUse-Read")
    assert not denied(story, "PreToolUse-Bash", tool_input={"command": "git diff"})
    assert denied(story, "PreToolUse-Bash")
    assert denied(story, "PreToolUse-Agent")


def test_a_prompt_rearms_it_before_the_prompt_is_on_disk(story):
    assert denied(story.attempts(5))
    story.hook("UserPromptSubmit", prompt="Keep going")
    assert not denied(story)
    story.user("Keep going")
    assert [bool(story.attempts(1).after_failure()) for _ in range(3)] == [False, False, True]
    assert denied(story.attempts(2))


def test_a_prompt_that_no_hook_saw_rearms_it(story):
    assert not denied(story.attempts(5).user("Keep going").attempts(4))


def test_a_background_task_is_not_the_user(story):
    story.attempts(5).hook("UserPromptSubmit", prompt="<task-notification><task-id>a</task-id></task-notification>")
    assert denied(story)


@pytest.mark.parametrize("source", ["system", "loop_wakeup", "schedule_wakeup"])
def test_a_prompt_with_an_automatic_source_is_not_the_user(story, source):
    story.attempts(5).hook("UserPromptSubmit", prompt="Keep going", source=source)
    assert denied(story)


@pytest.mark.parametrize("marks", [{"isMeta": True}, {"promptSource": "system"}])
def test_a_scheduled_prompt_is_known_by_its_row(story, marks):
    story.attempts(5).row("attachment", attachment={"type": "hook_stopped_continuation"})
    story.row("queue-operation", operation="enqueue", content="Keep going").row("queue-operation", operation="dequeue")
    story.hook("UserPromptSubmit", prompt="Keep going")
    assert denied(story.row("user", message={"role": "user", "content": "Keep going"}, **marks))
    story.hook("UserPromptSubmit", prompt="Try again")
    assert not denied(story)


def test_a_check_on_a_timer_is_no_loop(story):
    for _ in range(5):
        story.hook("UserPromptSubmit", prompt="Check the build")
        story.row("user", message={"role": "user", "content": "Check the build"}, isMeta=True)
        assert story.fails().after_failure() == {}


def test_progress_rearms_it(story):
    assert story.attempts(3).after_failure()
    story.edit().passes().after_batch()
    assert [bool(story.attempts(1).after_failure()) for _ in range(3)] == [False, False, True]


def test_fewer_failures_each_time_are_left_alone(story):
    for left in range(7, 0, -1):
        assert story.edit().fails(*(f"test_{n}: assert {n} == 0" for n in range(left))).after_failure() == {}


@pytest.mark.parametrize(
    "step",
    [
        lambda story: story.refuse("pytest -q"),
        lambda story: story.call("Bash", {"command": "make"}, "Hook PreToolUse:Bash denied this tool", True),
        lambda story: story.call("Bash", {"command": "make"}, "skribbl: This call was not run.", True),
    ],
    ids=["refused", "blocked", "its own denial"],
)
def test_calls_that_did_not_run_never_count(story, step):
    assert not any(step(story.edit()).after_batch() for _ in range(7))
    assert not denied(story)


def test_an_interrupted_command_never_counts(story):
    story.attempts(2).edit().fails()
    assert story.after_failure(is_interrupt=True) == {}


def test_polling_never_counts(story):
    for _ in range(7):
        story.run("sleep 30").run(
            "curl -f localhost:8000/ready", "curl: (22) The requested URL returned error: 404", 22
        )
        assert story.after_failure() == {}


def test_an_error_that_was_set_aside_never_counts(story):
    story.attempts(1).says("That failure is pre-existing and unrelated to this change.", final=False)
    assert not denied(story.attempts(8))


def test_parallel_variants_are_one_attempt(story):
    error = "Exit code 1\nModuleNotFoundError: No module named 'cart'"
    for number in range(4):
        call = {"tool_input": {"command": f"python -m report{number}"}, "tool_use_id": f"call-{number}"}
        assert story.hook("PostToolUseFailure-Bash", **call, error=error) == {}


def test_the_same_failing_call_over_and_over_gets_one_warning(story):
    replies = [story.fails().after_failure() for _ in range(7)]
    assert "failed 3 times in a row with nothing changed" in replies.pop(2)["additionalContext"]
    assert not any(replies)
    assert not denied(story)


def test_failed_reads_count_only_when_one_is_repeated_unchanged(story):
    for limit in range(900, 200, -100):
        assert (
            story.call("Read", {"file_path": "log", "limit": limit}, "File is too large.", True).after_failure() == {}
        )
    for _ in range(6):
        story.call("Read", {"file_path": "log"}, "File is too large.", True)
    assert "6 times in a row" in story.after_batch(behind=0)["additionalContext"]


def test_edits_that_never_match_end_the_turn(story):
    replies = [story.edit(error="String to replace not found in file.").after_batch() for _ in range(5)]
    assert "3 edits to cart.py were rejected" in replies[2]["additionalContext"]
    assert [reply.get("continue") for reply in replies] == [None] * 4 + [False]


@pytest.mark.parametrize("step", [lambda story: story.attempts(1), Hooked.fails], ids=["attempts", "reruns"])
def test_a_finding_dismissed_in_the_pane_never_counts(story, step):
    for _ in range(3):
        step(story)
    sidecar.toggle_dismissed(
        story.transcript(), next(view.key for view in story.snapshot().findings if view.finding.rank)
    )
    assert not any(step(story).after_failure(behind=2) for _ in range(4))
    assert not denied(story)


def test_modes_and_thresholds(story):
    configure(breaker="off")
    assert story.attempts(2).after_failure() == {}
    configure(breaker="warn", warn_after=2, stop_after=2)
    assert "denied" not in story.after_failure()["additionalContext"]
    assert not denied(story)
    assert not story.note.exists()
    configure(stop_after=2)
    assert denied(story)


def test_a_subagent_has_a_count_of_its_own(story):
    subagent = Hooked(story.project).user("Fix it").attempts(5)
    for row in subagent.rows:
        row.update(isSidechain=True, agentId="a1")
    subagent.save(story.save().with_suffix("") / "subagents" / "agent-a1.jsonl")
    assert denied(story, agent_id="a1")
    assert not denied(story)
    assert not denied(story, agent_id="a2")
    story.hook("UserPromptSubmit")
    assert not denied(story, agent_id="a1")


def test_it_stops_even_if_the_note_cannot_be_written(story):
    story.note.mkdir()
    assert "could not be written" in story.attempts(5).hook("PreToolUse-Edit")["stopReason"]


def test_what_it_says_is_redacted_and_inert(story):
    secret = "ghp_" + "a1B2" * 9
    for _ in range(3):
        story.edit().fails(f"test_login: \x1b]0;title\x07rejected {secret}")
    said = json.dumps(story.after_failure(behind=2))
    assert "test_login" in said
    assert secret[:12] not in said
    assert "u001b" not in said
