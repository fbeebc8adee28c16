"""Totals behind gateways and proxies, which reuse ids or leave the counts out, and on other service tiers."""

from importlib import import_module

import pytest

from skribbl.agents.registry import AGENT_NAMES
from skribbl.events import ToolCall, TurnEnd
from tests.agents import codex_records as codex
from tests.agents.claude_rows import reply, save_subagent, usage, user_row
from tests.agents.steps import Prompt, Run, Say, Tokens
from tests.agents.telling import events_of, told
from tests.agents.writers.files import write_lines
from tests.cli.history import data, run
from tests.story import Story

CONSTANT_IDS = ["relay", "chatcmpl-9f3b7c1d5e2a4860b7d1"]
NOTHING = Tokens(0, 0, 0)


def totals():
    found = data("usage")["totals"]
    return found["replies"], found["usage"]["input"], found["usage"]["output"]


def call(name):
    return [{"type": "tool_use", "id": name, "name": "Bash", "input": {"command": f"echo {name}"}}]


def result(story, name):
    return user_row(story, [{"type": "tool_result", "tool_use_id": name, "content": name}])


def relayed(story, reply_id, prompts):
    """Each reply has a row without counts, then two calls with a result between them."""
    story.user("Go")
    for prompt in prompts:
        reply(story, reply_id, usage(0, 0), "Looking.")
        result(reply(story, reply_id, usage(prompt, 5), call(f"a{prompt}")), f"a{prompt}")
        reply(story, reply_id, usage(prompt, 50), call(f"b{prompt}")).rows[-1]["message"]["stop_reason"] = "tool_use"
        result(story, f"b{prompt}")
    return story


@pytest.mark.parametrize("reply_id", CONSTANT_IDS)
def test_split_replies_that_share_an_id_each_count_once(reply_id):
    story = relayed(Story(), reply_id, [100, 200, 300])
    events = events_of(story.save())
    assert totals() == (3, 600, 150)
    assert story.snapshot().spend.replies == 3
    assert len({event.batch for event in events if isinstance(event, ToolCall)}) == 3


@pytest.mark.parametrize("reply_id", CONSTANT_IDS)
def test_sessions_and_subagents_that_share_an_id_all_count_but_a_copy_does_not(reply_id):
    def talk(story, *prompts):
        for prompt in prompts:
            reply(story.user("Go on"), reply_id, usage(prompt, 10))
        return story

    first = talk(Story(session_id="first"), 100, 500)
    save_subagent(first, talk(Story().wait(60), 200, 500))
    talk(Story(session_id="second").wait(600), 300, 500).save()
    copy = Story(session_id="copy")
    copy.rows = first.rows * 2
    copy.save()
    assert totals() == (6, 2100, 60)


def test_equal_replies_with_a_short_id_are_told_apart_by_their_turns():
    for name, delay in (("first", 0), ("second", 600)):
        story = Story(session_id=name).wait(delay)
        for _ in range(2):
            reply(story.user("Again"), "relay").rows[-1]["message"]["stop_reason"] = "end_turn"
        assert len(told(story.save(), TurnEnd)) == 2
    assert totals() == (4, 400, 40)


def test_calls_that_share_an_id_are_all_seen():
    story = Story().user("Go")
    for prompt in (100, 200):
        result(reply(story, "relay", usage(prompt), call("call_0")), "call_0")
    assert len(told(story.save(), ToolCall)) == 2


def test_codex_replies_that_share_a_response_id(home):
    records = [{"turn_id": "t", "response_id": "r", "usage": codex.tokens(size)} for size in (100, 200, 200)]
    codex.rollout(home, codex.meta(), *(codex.row("token_usage_record", record) for record in records))
    assert totals() == (2, 300, 20)


def test_codex_counts_that_are_all_zero(home):
    zero = codex.event("token_count", info={"last_token_usage": {}, "total_token_usage": {}})
    codex.rollout(home, codex.meta(), zero, codex.prompt("Go"), codex.message("assistant", "Gone."), zero, zero)
    found = data("usage")["totals"]
    assert (found["replies"], found["cost_usd"]) == (1, None)


@pytest.mark.parametrize(
    ("tier", "day", "dollars", "is_floor"),
    [
        ("default", "2026-12-14", 0.53, False),
        ("priority", "2026-12-14", 1.325, False),
        ("flex", "2026-12-14", 0.265, False),
        ("priority", "2026-07-01", 0.53, True),  # before the tier had a list price
    ],
)
def test_codex_service_tiers(home, tier, day, dollars, is_floor):
    settings = codex.event("thread_settings_applied", thread_settings={"model": "gpt-5.5", "service_tier": tier})
    record = codex.row("token_usage_record", {"usage": codex.tokens(100_000, 1000)})
    path = codex.rollout(home, codex.meta(), settings, record | {"timestamp": f"{day}T09:00:00Z"})
    for found in (data("usage")["totals"], data("report", path)):
        assert (found["cost_usd"], found["cost_is_floor"]) == (dollars, is_floor)


@pytest.mark.parametrize("ids", [("a", "b"), *((name, name) for name in CONSTANT_IDS), (None, None)])
def test_kimis_repeated_status_rows_count_once_for_each_step(home, ids):
    messages = []
    for reply_id, prompt in zip(ids, (3000, 4000), strict=True):
        messages.append({"type": "StepBegin", "payload": {}})
        for output in (20, 300, 300):
            counts = {"input_other": prompt, "output": output}
            messages.append({"type": "StatusUpdate", "payload": {"token_usage": counts, "message_id": reply_id}})
    rows = [{"timestamp": 1.8e9 + index, "message": message} for index, message in enumerate(messages)]
    write_lines(home / ".kimi/sessions" / ("0" * 32) / "one/wire.jsonl", rows)
    assert totals() == (2, 7000, 600)


def test_kimi_codes_repeated_usage_record_counts_once(home):
    record = {"type": "usage.record", "usage": {"inputOther": 100, "output": 10}, "time": 1_800_000_000_000}
    rows = [record, record, record | {"time": 1_800_000_005_000}]
    write_lines(home / ".kimi-code/sessions/wd_a_0/one/agents/main/wire.jsonl", rows)
    assert totals() == (2, 200, 20)


@pytest.fixture(params=[name for name in AGENT_NAMES if name != "cursor"])
def write(request, home, tmp_path):
    writer = import_module(f"tests.agents.writers.{request.param.replace('-', '_')}")
    return lambda *steps: writer.write([Prompt("Go"), *steps], home, tmp_path)


def test_all_zero_usage_is_unknown(write):
    session = write(Run("ls", "a.py", tokens=NOTHING), Say("Done.", tokens=NOTHING))
    report = data("report", session)
    assert (report["usage"], report["cost_usd"], report["context"]["tokens"]) == (None, None, None)
    for command in (["report", session], ["sessions", "--all"], ["usage"]):
        shown = run(*command).stdout
        assert "$0" not in shown
        assert "No price" not in shown


def test_some_zero_usage_makes_the_cost_a_floor(write):
    report = data("report", write(Run("ls", "a.py"), Say("Done.", tokens=NOTHING)))
    assert report["cost_usd"] > 0
    assert (report["cost_is_floor"], report["unpriced_models"]) == (True, [])


def test_usage_counts_the_replies_whose_tokens_are_unknown():
    reply(Story().user("Go"), "m", usage(0, 0)).save()
    found = data("usage")["totals"]
    assert (found["cost_usd"], found["uncounted_replies"], found["unpriced_models"]) == (None, 1, [])
    assert run("usage").stdout.count("unknown") == 2
