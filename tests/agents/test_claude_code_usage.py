"""Spend and fill, in each of the ways that a transcript invites miscounting them."""

import pytest

from skribbl.config import Config
from skribbl.session import checkpoint
from skribbl.session.session import read_session
from skribbl.session.snapshot import TokenCounts
from skribbl.session.take_snapshot import take_snapshot
from tests.agents.claude_rows import message, reply, save_subagent, usage, user_row
from tests.story import Story

MAIN_ID, SIDE_ID = "msg_01Kq7VdX2mTzR8bWcY4nHs3e", "msg_01Pf9LgA5uJxE6oBiD1rMv7t"


def accounts(story):
    """Uncached input, output and fill."""
    snapshot = story.snapshot()
    return snapshot.spend.usage.input, snapshot.spend.usage.output, snapshot.context.reported


def parent():
    return reply(Story().user("Look around"), MAIN_ID, usage(100, 10))


def child():
    return reply(Story().user("Find the cart"), SIDE_ID, usage(5000, 7))


@pytest.mark.parametrize("request_ids", [(None, None, None), ("r", "r", "r"), ("r1", "r2", "r3")])
@pytest.mark.parametrize("outputs", [(159, 159, 159), (9, 9, 159), (159, 9, 9)])
def test_the_rows_of_a_split_reply_count_once_at_their_largest(request_ids, outputs):
    story = Story()
    for part, (request_id, output) in enumerate(zip(request_ids, outputs, strict=True)):
        reply(story, "m", usage(100, output), f"Part {part}", requestId=request_id)
    assert accounts(story) == (100, 159, 100)


def test_a_larger_copy_replaces_one_that_was_already_counted():
    story = reply(Story(), "m", usage(0, 0), "Start")
    session = read_session(story.transcript(), Config())
    reply(story, "m", usage(100, 159), "End").save()
    session.catch_up()
    snapshot = take_snapshot(session, story.time)
    assert (snapshot.spend.usage, snapshot.context.reported) == (TokenCounts(100, 0, 0, 159), 100)


def test_an_output_count_that_is_a_placeholder_makes_spend_a_floor():
    assert reply(Story(), "m", usage(100, 1), "word " * 500).snapshot().spend.is_floor
    assert not reply(Story(), "m", usage(100, 600), "word " * 500).snapshot().spend.is_floor


def test_a_placeholder_shows_in_a_long_tool_call_too():
    call = {"type": "tool_use", "id": "t", "name": "Write", "input": {"file_path": "a.py", "content": "word " * 500}}
    assert reply(Story(), "m", usage(100, 1), [call]).snapshot().spend.is_floor


@pytest.mark.parametrize(
    ("more", "dollars"),
    [
        ({"cache_creation_input_tokens": 1_000_000}, 5),
        ({"cache_creation_input_tokens": 1_000_000, "cache_creation": {"ephemeral_1h_input_tokens": 500_000}}, 6.5),
        ({"output_tokens": 100_000, "output_tokens_details": {"thinking_tokens": 50_000}}, 2),
        ({"output_tokens": 100_000, "speed": "fast"}, 4),
        ({"output_tokens": 100_000, "inference_geo": "us"}, 2.2),
        ({"server_tool_use": {"web_search_requests": 3}}, 0.03),
    ],
)
def test_cost(more, dollars):
    assert reply(Story(), "m", usage(0, 0) | more).snapshot().spend.dollars == pytest.approx(dollars)


def test_an_advisor_adds_spend_at_its_own_price_and_fill_is_the_last_iterations():
    steps = [usage(1000, 0, type="message"), usage(9000, 0, type="advisor_message", model="claude-haiku-4-5")]
    story = reply(Story(), "m", usage(2100, 0, iterations=[*steps, usage(1100, 0, type="message")]))
    assert accounts(story) == (11_100, 0, 1100)
    assert story.snapshot().spend.dollars == pytest.approx((2100 * 4 + 9000 * 1) / 1e6)


def test_an_unknown_model_is_unpriced_and_makes_a_total_a_floor():
    story = reply(Story(), "m", model="house-model-9")
    assert (story.snapshot().spend.dollars, story.snapshot().spend.unpriced) == (None, ("house-model-9",))
    spend = story.says("Hello.").snapshot().spend
    assert spend.dollars > 0
    assert spend.is_floor


def test_a_synthetic_error_changes_neither_fill_nor_model():
    snapshot = reply(parent(), "e", usage(0, 0), "API Error: 529", "<synthetic>", isApiErrorMessage=True).snapshot()
    assert (snapshot.context.reported, snapshot.model, snapshot.spend.replies) == (100, "claude-opus-5-6", 1)
    assert snapshot.troubles == ("API Error: 529",)


def test_counts_that_another_tool_respelt_are_read():
    assert accounts(reply(Story(), "m", usage(100.0, "10"))) == (100, 10, 100)


def test_an_impossible_count_is_skipped_and_stays_out_of_the_checkpoint():
    session = checkpoint.read(reply(parent(), "huge", usage(10**30)).transcript(), Config())
    assert checkpoint.save(session)
    assert take_snapshot(session, 0).skipped == 1


def test_the_clients_running_total_is_not_added():
    assert parent().row("cost-state", totalCostUSD=9).snapshot().spend.dollars == parent().snapshot().spend.dollars


@pytest.mark.parametrize(
    "place", ["subagents/agent-a1.jsonl", "subagents/workflows/w1/agent-a1.jsonl", "../agent-a1.jsonl"]
)
def test_a_subagents_file_adds_spend_and_never_fill(place):
    story = parent()
    story.save().with_suffix("").mkdir()
    save_subagent(story, child(), place)
    save_subagent(story, reply(Story(), "journal"), "subagents/workflows/w1/journal.jsonl")
    save_subagent(Story(session_id="other"), Story(), "subagents/agent-b2.jsonl")
    save_subagent(Story(session_id="other"), reply(Story(), "stranger"), "../agent-b2.jsonl")
    assert accounts(story) == (5100, 17, 100)
    assert (story.snapshot().prompts, story.snapshot().subagents) == (1, ("a1",))


def test_an_inline_subagent_adds_spend_and_never_fill():
    story = parent()
    story.rows += [row | {"isSidechain": True} for row in child().rows]
    assert accounts(story) == (5100, 17, 100)


def test_a_reply_nested_in_progress_rows_counts_once_with_or_without_its_file():
    story = parent().row("progress", data={"message": {"message": message(SIDE_ID, usage(5000, 7))}})
    assert accounts(story) == (5100, 17, 100)
    save_subagent(story, child())
    assert accounts(story) == (5100, 17, 100)


def test_a_parents_reply_that_a_subagent_repeats_counts_once():
    story = parent()
    save_subagent(story, reply(Story().row("fork-context-ref"), MAIN_ID, usage(100, 10), requestId="new"))
    assert accounts(story) == (100, 10, 100)


def test_the_totals_in_a_subagents_result_are_not_added():
    story = Story().call("Agent", {}, "Found", toolUseResult={"status": "completed", "usage": usage(5000, 7)})
    assert accounts(story)[:2] == (10, 200)


def test_the_compaction_call_is_paid_for():
    story, calls = parent(), Story()
    calls.row("attachment", attachment={"type": "model_call", "sent": {"model": "claude-opus-5-6"}})
    calls.row("attachment", attachment={"type": "model_call", "came": {"requestId": "r", "usage": usage(900, 90)}})
    save_subagent(story, calls, "subagents/model-calls/calls.jsonl.record")
    assert accounts(story) == (1000, 100, 100)
    assert (story.snapshot().spend.is_floor, story.snapshot().subagents) == (False, ())


def test_fill_is_an_estimate_from_a_compaction_until_the_next_reply():
    story = Story().fill(300_000).says("Full.").compact()
    context = story.snapshot().context
    assert (context.reported, context.tokens, context.estimated) == (None, 3000, True)
    assert story.says("Light.").snapshot().context.reported == 21_000


def test_a_compaction_counts_once_with_or_without_its_boundary():
    story = user_row(Story().says("One.").compact().says("Two."), "Summary", isCompactSummary=True)
    assert (story.snapshot().compactions, story.snapshot().prompts) == (2, 0)


def test_a_drop_in_fill_is_no_compaction():
    story = reply(Story().fill(150_000).says("Full."), "zero", usage(0, 0))
    assert story.snapshot().context.reported == 150_000
    assert story.fill(30_000).says("Light.").snapshot().compactions == 0


def test_a_regional_id_that_only_the_request_names_is_priced():
    asked = "us.anthropic.claude-opus-4-6-v1[1m]"
    story = reply(Story(), "m", usage(100_000, 0), model="claude-opus-4-6", requestedModel=asked)
    assert story.snapshot().spend.dollars == 0.55


def test_output_without_any_prompt_makes_spend_a_floor():
    assert reply(Story(), "m", usage(0, 50)).snapshot().spend.is_floor
