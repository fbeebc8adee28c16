import pytest

from skribbl.agents.base import WindowFacts
from skribbl.agents.codex.agent import AGENT
from skribbl.agents.reader import Reader
from skribbl.events import (
    About,
    Compaction,
    Fill,
    Injected,
    Interrupt,
    Prompt,
    Quota,
    Reply,
    Rewind,
    Summary,
    ToolCall,
    ToolResult,
    TurnEnd,
    Usage,
)
from tests.agents.codex_records import THREAD, count, event, item, message, meta, prompt, response, rollout, row, tokens
from tests.agents.telling import drain, events_of, only, parts_of


@pytest.fixture
def read(home):
    return lambda *rows: events_of(rollout(home, meta(), *rows))


def test_the_oldest_files_have_no_envelopes(home):
    said = [
        message("user", "<user_instructions>\nUse tabs.\n</user_instructions>"),
        message("user", "<environment_context>\nCurrent working directory: /shop\n</environment_context>"),
        message("user", "<b>Fix</b> the cart"),
        response("local_shell_call", call_id="c", action={"command": ["bash", "-lc", "make"]}),
        response("function_call_output", call_id="c", output='{"output":"no","metadata":{"exit_code":2}}'),
        message("assistant", "It fails."),
    ]
    header = {"id": THREAD, "timestamp": "2025-08-20T10:00:00Z", "instructions": "Use tabs."}
    path = rollout(home, header, {"record_type": "state"}, *(record["payload"] for record in said))
    events = events_of(path)
    assert only(events, About) == [About(THREAD), About(folder="/shop")]
    assert only(events, Injected)[0] == Injected("rules", "Use tabs.", "AGENTS.md")
    assert only(events, Prompt, ToolResult, TurnEnd) == [
        Prompt("<b>Fix</b> the cart"),
        ToolResult("c", "no", "error", 2),
        TurnEnd(),
    ]
    assert only(events, ToolCall)[0].target == "make"


@pytest.mark.parametrize("typed", [prompt("Fix it"), item("UserMessage", content=[{"text": "Fix it"}])])
def test_words_are_taken_from_one_of_their_copies(read, typed):
    events = read(
        event("task_started"),
        message("developer", "Be brief."),
        message("user", "Fix it"),
        typed,
        event("agent_reasoning", text="Hm"),
        response("reasoning", summary=[{"text": "Hm"}]),
        event("agent_message", message="Done"),
        item("AgentMessage", content=[{"text": "Done"}]),
        message("assistant", "Done"),
        event("task_complete", last_agent_message="Done"),
    )
    assert only(events, Prompt, Reply, TurnEnd) == [Prompt("Fix it"), Reply("Hm", True), Reply("Done"), TurnEnd()]


def test_an_item_counts_only_when_it_is_complete(read):
    typed = item("UserMessage", content=[{"text": "Fix it"}])
    assert only(read(event("item_started", item=typed["payload"]["item"]), typed), Prompt) == [Prompt("Fix it")]


def test_instructions_are_rules_and_not_prompts(read):
    rules = (
        "# AGENTS.md instructions for /shop\n\n<INSTRUCTIONS>\nUse tabs.\n\n## Skills\nA skill is ...\n</INSTRUCTIONS>"
    )
    events = read(
        message("user", rules, "<turn_aborted>x</turn_aborted>"), prompt("<user_instructions>y</user_instructions>")
    )
    assert only(events, Prompt, Injected) == [
        Injected("rules", "Use tabs.", "/shop/AGENTS.md"),
        Injected("other", "<turn_aborted>x</turn_aborted>", "turn_aborted"),
    ]


def test_the_guidelines_of_a_review_are_cut_from_its_prompt(read):
    events = read(prompt("## Code review guidelines:\nNever edit.\n## My request for Codex:\nReview it"))
    assert only(events, Prompt) == [Prompt("Review it")]


def test_an_editors_context_is_cut_from_a_prompt(read):
    events = read(prompt("# Context from my IDE setup:\n## Open tabs:\n- a.py\n## My request for Codex:\nFix it\n"))
    assert only(events, Prompt) == [Prompt("Fix it")]


def test_a_reviews_canned_prompt_is_not_the_persons(read):
    events = read(
        event("entered_review_mode"), prompt("Review"), prompt("Review"), event("exited_review_mode"), prompt("Go")
    )
    assert only(events, Prompt) == [Prompt("Go")]


def test_a_goal_is_a_prompt_once(read):
    goal = event("thread_goal_updated", goal={"objective": "Ship it"})
    assert only(read(goal, goal), Prompt) == [Prompt("Ship it", "command")]


def test_how_turns_end(read):
    events = read(
        event("turn_aborted", reason="interrupted"),
        event("task_complete", error={"message": "Overloaded"}),
        event("error", message="No credit"),
        event("task_complete"),
        event("task_started"),
        event("task_complete"),
    )
    assert only(events, Interrupt, TurnEnd) == [Interrupt(), TurnEnd("Overloaded"), TurnEnd("No credit"), TurnEnd()]


def test_a_rollback_rewinds_whole_turns(read):
    events = read(prompt("a"), prompt("b"), prompt("c"), *[event("thread_rolled_back", num_turns=2)] * 3)
    assert only(events, Rewind) == [Rewind(3), Rewind(2)]


def test_repeated_counts_are_spent_once_and_a_total_may_drop(read):
    events = read(event("token_count", info=None), count(100, 100), count(100, 100), count(200, 300), count(50, 50))
    assert [usage.input for usage in only(events, Usage)] == [100, 200, 50]
    assert len({usage.id for usage in only(events, Usage)}) == 3
    assert only(events, Fill) == [Fill(110), Fill(210), Fill(60)]


def test_a_usage_record_outranks_its_twin(read):
    usage = tokens(100) | {"cached_input_tokens": 60, "cache_write_input_tokens": 30, "reasoning_output_tokens": 4}
    events = read(
        event("thread_settings_applied", thread_settings={"model": "gpt-5.5", "service_tier": "priority"}),
        row("token_usage_record", {"turn_id": "t", "response_id": "r", "usage": usage}),
        count(100, 100),
    )
    assert only(events, Usage, Fill) == [Usage("t/r/100", "gpt-5.5", 10, 60, 30, output=10, tier="priority"), Fill(110)]


def test_compaction(read):
    estimate = {"last_token_usage": tokens(0, 0) | {"total_tokens": 40}, "total_token_usage": tokens(900)}
    events = read(
        count(900, 900),
        message("assistant", "Half done") | {"metadata": {"compaction_output": True}},
        row("compacted", {"message": "Another language model started to solve this problem.\nHalf done"}),
        event("token_count", info=estimate),
        event("context_compacted"),
        row("compacted", {"message": "", "replacement_history": [message("user", "old")["payload"]]}),
    )
    assert len(only(events, Usage)) == 1
    assert only(events, Reply, Compaction, Summary, Fill) == [
        Fill(910),
        Compaction(),
        Summary("Half done"),
        Fill(40, True),
        Compaction(),
    ]


def test_model_and_window_are_stated_together(read):
    context = row("turn_context", {"model": "a", "cwd": "/shop"})
    events = read(
        event("task_started", model_context_window=950), context, context, meta(), row("turn_context", {"model": "b"})
    )
    assert only(events, About)[1:] == [About(window=950), About(model="a", window=950), About(model="b", window=950)]


def test_quota_is_given_when_it_changes(read):
    limits = {
        "primary": {"used_percent": 80, "window_minutes": 300, "resets_in_seconds": 60},
        "secondary": {"used_percent": 5, "window_minutes": 10080, "resets_at": 1_800_000_000},
    }
    events = read(*[event("token_count", rate_limits=limits)] * 2, event("token_count", rate_limits={"primary": None}))
    assert only(events, Quota) == [Quota(5, 10080, 1_800_000_000), Quota(80, 300, events[0].time + 60)]


def test_unknown_and_damaged_records_are_counted(home):
    rows = row("novel", {}), event("fresh"), item("Shiny"), response("odd"), count(10**12, 10**12), prompt("Go")
    (reader,) = map(Reader, parts_of(rollout(home, meta(), *rows)))
    assert only(drain(reader), Prompt, Usage) == [Prompt("Go")]
    assert (reader.parser.unknown, reader.skipped_lines) == (dict.fromkeys(["novel", "fresh", "Shiny", "odd"], 1), [6])


@pytest.mark.parametrize(
    ("settings", "limit"),
    [
        ("", 450_000),
        ("model_auto_compact_token_limit = 90_000", 90_000),
        ("model_auto_compact_token_limit = 9_000_000", 450_000),
        ("broken =", 450_000),
    ],
)
def test_where_it_compacts(tmp_path, monkeypatch, settings, limit):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    (tmp_path / "config.toml").write_text(settings)
    assert AGENT.limit(WindowFacts("gpt", "", 475_000, None, 0)).tokens == limit
