"""Live audits stay within their budget, and go one at a time."""

import json

import pytest

from skribbl.audit.budget import Budget
from skribbl.audit.plan import Cost, plan_audit
from skribbl.audit.run import run_audit
from skribbl.config import AuditConfig, Config
from skribbl.errors import PostponedError, SkribblError
from skribbl.session.snapshot import SpendView, TokenCounts
from tests.audit.auditors import calls, command_config, completion, endpoint, toggle_story
from tests.story import Story


def spend(dollars, tokens=1_000_000):
    return SpendView(TokenCounts(tokens) if tokens else None, dollars, False, (), None, 0, 1, ())


def audit_live(story, config, on_asking=lambda _: None):
    return list(run_audit(plan_audit(story.transcript(), config), on_asking, live=True))


@pytest.mark.parametrize(
    ("session", "call", "allowed", "why"),
    [
        (spend(10), Cost(1000, 0.12), 2, "3% of the session's spend"),
        (spend(1000), Cost(1000, 0.6), 3, r"pass \$2.00"),
        (spend(1000), Cost(1000, 0.01), 10, "no calls are left"),
        (spend(1000), Cost(7000, None), 4, "3% of"),
        (spend(None), Cost(7000, 0.01), 4, "3% of"),
        (spend(None, 0), Cost(1000, 0.01), 0, "unknown"),
    ],
)
def test_each_limit_holds_across_windows(session, call, allowed, why):
    transcript = toggle_story().transcript()
    for _ in range(allowed):
        Budget(transcript, AuditConfig()).reserve(call, session)
    with pytest.raises(PostponedError, match=why):
        Budget(transcript, AuditConfig()).reserve(call, session)


def test_nothing_is_sent_over_budget():
    with pytest.raises(PostponedError):
        audit_live(toggle_story(), command_config())
    assert calls() == []


@pytest.mark.parametrize(("body", "status", "tokens"), [(completion("No."), 200, 2500), ({}, 429, 0), ({}, 500, None)])
def test_a_failure_counts_for_what_it_cost_or_else_for_the_estimate(body, status, tokens):
    story = toggle_story()
    with endpoint(body, status) as (url, _):
        config = Config(audit=AuditConfig(via="endpoint", url=url, model="m", live_percent=100))
        with pytest.raises(SkribblError, match="m at 127"):
            audit_live(story, config)
    (call,) = Budget(story.transcript(), config.audit).calls
    assert call.tokens == (plan_audit(story.transcript(), config).cost.tokens if tokens is None else tokens)


def test_one_call_at_a_time():
    story, other = toggle_story(), toggle_story(Story(session_id="22222222-bbbb"))
    config = command_config(f"print({json.dumps({'findings': []})!r})", live_percent=100)

    def meanwhile(_):
        with pytest.raises(PostponedError, match="another window is auditing"):
            audit_live(other, config)
        with pytest.raises(PostponedError, match="this session is being audited"):
            list(run_audit(plan_audit(story.transcript(), config), print))

    audit_live(story, config, meanwhile)
    assert len(calls()) == 1
    assert len(audit_live(other, config)) == 1
