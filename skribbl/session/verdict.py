"""Is this session still worth continuing?"""

from collections.abc import Collection, Iterator, Sequence

from skribbl.session.snapshot import LEVELS, SEVERITY_LEVELS, ContextView, FindingView, Verdict
from skribbl.session.stream import StreamState
from skribbl.state.ledger import Ledger
from skribbl.text import short_duration

HEALTHY = Verdict("healthy", "no signs of rot")


def judge_session(
    findings: Sequence[FindingView],
    context: ContextView,
    main: StreamState,
    long_minutes: int,
    dismissed: Collection[str],
) -> Verdict:
    """The worst reason to stop that the user has not dismissed. Of equal ones, a finding comes first."""
    reasons = [_of_finding(view) for view in findings if view.active]
    reasons += (reason for reason in _beside_findings(context, main, long_minutes) if reason.key not in dismissed)
    return _worst([HEALTHY, *reasons])


def worst_reached(findings: Sequence[FindingView], present: Verdict) -> Verdict:
    return _worst([present, *(_of_finding(view) for view in findings if not view.dismissed)])


def fill_key(compactions: int) -> str:
    """One for each context."""
    return f"fill/{compactions}"


def good_moment(ledger: Ledger) -> str:
    edited = ledger.last_code_change
    if not edited or any(problem.origin == "check" and not problem.set_aside for problem in ledger.open_problems):
        return ""
    since = max(edited, ledger.turn_start)
    if ledger.last_commit >= since:
        return "the work was just committed"
    if ledger.runs and ledger.runs[-1].status == "pass" and ledger.runs[-1].at.line >= since:
        return "the checks just passed"
    return ""


def _worst(verdicts: Sequence[Verdict]) -> Verdict:
    return max(verdicts, key=lambda verdict: LEVELS.index(verdict.level))


def _of_finding(view: FindingView) -> Verdict:
    finding = view.finding
    reason = f"Audit: {finding.message}" if finding.by == "audit" else finding.message
    return Verdict(SEVERITY_LEVELS[finding.severity], reason, "finding", view.key)


def _beside_findings(context: ContextView, main: StreamState, long_minutes: int) -> Iterator[Verdict]:
    """Fill counts only when a compaction is sure to come soon, and time only if the user asked for that."""
    compactions = main.context.compactions
    if context.is_nearly_full:
        yield Verdict("handoff", f"context is about to compact, at {context.limit_text}", "fill", fill_key(compactions))
    worked = main.clock.active - main.context.fresh_since
    if long_minutes and worked >= long_minutes * 60:
        yield Verdict("look", f"{short_duration(worked)} of work in one context", "time", f"time/{compactions}")
