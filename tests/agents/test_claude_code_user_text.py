"""Who is speaking, and which turns stand."""

import pytest

from skribbl.events import Injected, Interrupt, JobEnded, Prompt, Rewind, Summary, ToolCall, ToolResult
from tests.agents.claude_rows import user_row
from tests.agents.telling import events_of, only
from tests.story import REFUSAL, Story

NOTIFICATION = "<task-notification><task-id>b1</task-id><summary>failed with exit code 2</summary></task-notification>"
COMMAND = "<command-message>fix</command-message><command-name>/fix</command-name><command-args>cart</command-args>"


def heard(story, *kinds):
    return only(events_of(story.save()), *kinds or [Prompt])


def at_work():
    return Story().user("Fix the cart").read()


@pytest.mark.parametrize(
    ("content", "fields", "expected"),
    [
        ("Fix it", {"origin": {"kind": "human"}, "promptSource": "typed"}, Prompt("Fix it")),
        ("Fix it", {"promptSource": "sdk"}, Prompt("Fix it")),
        ([{"type": "image"}, {"type": "text", "text": "Fix it"}], {}, Prompt("Fix it")),
        ([{"type": "image"}], {}, Prompt("[image]")),
        ("<ide_opened_file>a.py</ide_opened_file>Fix it", {}, Prompt("Fix it")),
        ("<ide_selection>x = 1</ide_selection>\nFix it", {}, Prompt("Fix it")),
        ("<system_instruction>Be brief</system_instruction>\nFix it", {}, Prompt("Fix it")),
        ("<div> is broken", {}, Prompt("<div> is broken")),
        (COMMAND, {"origin": {"kind": "human"}}, Prompt("/fix cart", "command")),
        ("Implement the following plan:\n\n# Round once", {}, Prompt("# Round once", "plan")),
        ("Earlier, the cart", {"isCompactSummary": True}, Summary("Earlier, the cart")),
        ("Skill body", {"isMeta": True}, Injected("other", "Skill body")),
        ("Job over", {"origin": {"kind": "task-notification"}}, Injected("other", "Job over")),
        (NOTIFICATION, {}, JobEnded("b1", "", 2)),
        ("[Request interrupted by user for tool use]", {}, Interrupt()),
        ("<bash-input>a &amp;&amp; b</bash-input>", {}, ToolCall("user-shell", "!", "shell", "a && b")),
        ("<bash-stdout>ok</bash-stdout>", {}, ToolResult("user-shell", "ok")),
    ],
)
def test_a_user_row(content, fields, expected):
    assert heard(user_row(Story(), content, **fields), Prompt, type(expected)) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "<command-name>/model</command-name><command-message>model</command-message>",
        "<local-command-stdout>Set model</local-command-stdout>",
        '<teammate-message teammate_id="a">Never use tabs</teammate-message>',
        "Tool loaded.",
        "Operation stopped by hook: Never commit",
        "/compact keep the plan",
        "<ide_opened_file>a.py</ide_opened_file>",
        "Stop hook feedback:\nRun the tests",
    ],
)
def test_what_no_person_said_is_no_prompt(text):
    assert heard(Story().user(text)) == []


def test_a_subagents_brief_is_not_the_persons():
    assert user_row(at_work(), "Never edit anything", isSidechain=True).snapshot().prompts == 1


def test_a_custom_command_brings_its_expansion():
    story = user_row(Story().user(COMMAND), "Fix the named module", isMeta=True)
    assert heard(story, Injected) == [Injected("command", "Fix the named module")]


@pytest.mark.parametrize(("origin", "expected"), [("human", [Prompt("Use tabs", "queued")]), ("task-notification", [])])
def test_a_queued_attachment_is_a_prompt_if_a_person_typed_it(origin, expected):
    attachment = {"type": "queued_command", "prompt": "Use tabs", "origin": {"kind": origin}}
    assert heard(at_work().row("attachment", attachment=attachment))[1:] == expected


@pytest.mark.parametrize("begin", [at_work, lambda: at_work().says("Done.")], ids=["working", "idle"])
@pytest.mark.parametrize(
    "deliver",
    [
        lambda story: story,
        lambda story: story.row("queue-operation", operation="dequeue").user("Use tabs"),
        lambda story: story.row("attachment", attachment={"type": "queued_command", "prompt": "Use tabs"}),
    ],
    ids=["never", "as a row", "as an attachment"],
)
def test_an_enqueued_prompt_counts_once_however_it_is_delivered(begin, deliver):
    story = deliver(begin().row("queue-operation", operation="enqueue", content="Use tabs")).says("Will do.")
    assert [prompt.text for prompt in heard(story)] == ["Fix the cart", "Use tabs"]


def test_an_enqueued_notification_is_no_prompt():
    assert len(heard(at_work().row("queue-operation", operation="enqueue", content=NOTIFICATION).read())) == 1


def test_what_is_typed_in_a_refusal_is_a_prompt():
    result, prompt = heard(Story().refuse("rm -r build", "Keep the build"), ToolResult, Prompt)
    assert (result.status, prompt) == ("refused", Prompt("Keep the build", "refusal"))


def test_an_answer_keeps_its_question():
    story = Story().call("AskUserQuestion", {}, "Answered", toolUseResult={"answers": {"Which store?": "SQLite"}})
    assert heard(story) == [Prompt("SQLite", "answer", "Which store?")]


def test_an_accepted_plan_gives_its_title_and_aim():
    story = Story().user("Implement the following plan:\n\n# Plan: Round once\n\nTotals drift by a cent.\n\n## Steps")
    goal = story.snapshot().ledger.opening_request.message.text
    assert goal.startswith("Round once")
    assert "Totals drift by a cent" in goal


def test_parallel_results_are_all_kept_though_they_branch():
    story = Story().user("Look").batch(("Bash", {"command": "a"}, "A", False), ("Bash", {"command": "b"}, "B", False))
    story.rows[-1]["parentUuid"] = story.rows[-2]["parentUuid"]
    story.rows[-2:] = story.rows[:-3:-1]
    assert [result.output for result in heard(story, ToolResult, Rewind)] == ["B", "A"]


def test_a_rewind_drops_the_abandoned_turn_and_keeps_its_cost():
    story = Story().user("Hello").says("Hello.").user("Fix the cart").edit().fails()
    before = story.snapshot()
    after = story.rewind_to(3).user("Fix the docs instead").snapshot()
    assert heard(story, Rewind) == [Rewind(3)]
    assert (bool(before.state), after.state, after.ledger.touched_files) == (True, (), {})
    assert (after.prompts, after.spend.dollars) == (3, before.spend.dollars)


@pytest.mark.parametrize("mark", [{"requestSessionId": "paid"}, {"forkedFrom": {"sessionId": "paid"}}])
def test_a_forks_copies_belong_to_the_session_that_paid(mark):
    story = Story().user("Fix the cart").says("One.").compact().user("Go on").says("Two.")
    story.rows = [row | mark if "forkedFrom" in mark or row["type"] == "assistant" else row for row in story.rows]
    snapshot = story.user("Try another way").says("Three.").snapshot()
    assert (snapshot.prompts, snapshot.compactions, snapshot.spend.replies) == (1, 0, 1)


def test_the_stale_id_that_a_branch_leaves_is_not_used():
    assert user_row(Story(session_id="new"), "Hello", session_id="old").snapshot().session_id == "new"


@pytest.mark.parametrize(
    "again",
    [
        lambda row: row,
        lambda row: row | {"sessionId": "resumed"},
        lambda row: (
            row
            | {key: row[key] and f"new-{row[key]}" for key in ("uuid", "parentUuid")}
            | {"timestamp": "2030-01-01T00:00:00Z"}
        ),
    ],
    ids=["same rows", "another session id", "new uuids and one timestamp"],
)
def test_history_that_is_written_again_is_no_loop(again):
    story = Story().user("Fix the cart").fails().edit().fails().says("Not yet.").user("Go on").read()
    before = story.snapshot()
    story.rows += [again(row) for row in story.rows]
    after = story.snapshot()
    assert (after.prompts, after.feed, after.spend.usage) == (2, before.feed, before.spend.usage)


def test_a_skill_is_told_without_the_folder_that_it_came_from():
    story = user_row(user_row(Story(), COMMAND), "Base directory for this skill: /skills/fix\n# Fix", isMeta=True)
    assert heard(story, Injected) == [Injected("command", "# Fix")]


FEEDBACK = f"{REFUSAL} To tell you how to proceed, the user said:\n"


@pytest.mark.parametrize(
    ("tool", "error"),
    [
        ("mcp__bank__pay", "User rejected the request. They gave this reason for the rejection: Never test"),
        ("mcp__bank__pay", f"{FEEDBACK}Never test"),
        ("Bash", f"Exit code 1\n{FEEDBACK}Never test"),
        ("Bash", "[Request interrupted by user for tool use]\nthe user said: Never test"),
        ("AskUserQuestion", f"{FEEDBACK}The user wants to clarify these questions.\nAsk them."),
    ],
)
def test_a_tools_error_is_no_prompt(tool, error):
    assert heard(Story().call(tool, {}, error, True)) == []


@pytest.mark.parametrize("row", [{"toolDenialKind": "user-rejected"}, {"version": "2.1.7"}])
def test_feedback_on_a_servers_tool_needs_the_marker_where_the_client_writes_one(row):
    assert heard(Story().call("mcp__bank__pay", {}, f"{FEEDBACK}Ask me", True, **row)) == [Prompt("Ask me", "refusal")]


@pytest.mark.parametrize(
    ("arguments", "expected"), [("Get CI green", [Prompt("Get CI green")]), ("clear", []), ("", [])]
)
def test_a_goal_is_the_persons_words(arguments, expected):
    assert (
        heard(Story().user(f"<command-name>/goal</command-name><command-args>{arguments}</command-args>")) == expected
    )
