"""Is this session still worth continuing?"""

from collections.abc import Sequence

from skribbl.session.snapshot import ContextView, FindingView, Verdict
from skribbl.state.ledger import Ledger
from skribbl.text import short_duration, short_tokens

HAND_OFF_SHARE = 0.9


def judge_session(
    findings: Sequence[FindingView], context: ContextView, ledger: Ledger, stretch: float, long_minutes: int
) -> Verdict:
    """`findings` has the worst first. `stretch` is the seconds of work since the start or the last compaction."""
    worst = next((view.finding for view in findings if view.active), None)
    tokens, limit = context.tokens or 0, context.limit
    past_line = tokens >= context.warn_at
    moment = _good_moment(ledger) if past_line else ""
    if worst and worst.severity == "alarm":
        return Verdict("handoff", worst.message, moment)
    if limit and limit.tokens > 0 and tokens > HAND_OFF_SHARE * limit.tokens:
        return Verdict("handoff", f"context is at {tokens / limit.tokens:.0%} of the compaction point", moment)
    if worst and worst.severity == "warning":
        return Verdict("look", worst.message, moment)
    if past_line:
        return Verdict("look", f"context is past your {short_tokens(context.warn_at)} line", moment)
    if long_minutes and stretch >= long_minutes * 60:
        return Verdict("look", f"{short_duration(stretch)} of work in one context")
    return Verdict("healthy", "no signs of rot")


def _good_moment(ledger: Ledger) -> str:
    edited = ledger.last_code_change
    if not edited or any(problem.origin == "check" and not problem.set_aside for problem in ledger.open_problems):
        return ""
    since = max(edited, ledger.turn_start)
    if ledger.commits and ledger.commits[-1].at.line >= since:
        return "the work was just committed"
    if ledger.runs and ledger.runs[-1].status == "pass" and ledger.runs[-1].at.line >= since:
        return "the checks just passed"
    return ""
