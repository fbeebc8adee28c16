"""The report on a session, which is also its JSON. Scripts depend on these fields: add, never rename."""

from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Struct

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.events import MAIN
from skribbl.history.report.receipts import ReceiptData, receipts_ending_with
from skribbl.redact import redact
from skribbl.session import checkpoint
from skribbl.session.collector import Collector, Work
from skribbl.session.snapshot import FindingView, Level, Snapshot, TokenCounts
from skribbl.session.take_snapshot import take_snapshot
from skribbl.signals.base import SEVERITIES, Severity
from skribbl.signals.registry import LOOP_SIGNALS
from skribbl.state.receipt import CheckResult
from skribbl.text import clean


class ContextData(Struct):
    tokens: int | None  # as reported
    limit: int | None
    estimated_tokens: int | None  # only where `tokens` is not known
    peak: int | None
    warn_at: int
    limit_origin: str | None
    limit_guessed: bool


class Loops(Struct):
    count: int
    cost_usd: float | None


class StateItem(Struct):
    mark: str
    text: str
    status: str
    line: int


class FindingCost(Struct):
    tokens: int
    cost_usd: float | None
    seconds: int


class FindingData(Struct):
    signal: str
    severity: Severity
    open: bool
    source: str
    line: int
    evidence: list[int]
    message: str
    excerpts: list[str]  # one for each line of the evidence
    advice: str
    cost: FindingCost
    dismissed: bool
    by: str
    opinion: str


class Report(Struct):
    agent: str
    session_id: str
    transcript: str
    title: str
    project: str
    branch: str
    model: str
    started: datetime | None
    ended: datetime | None
    active_seconds: int
    verdict: Level
    reason: str
    worst_verdict: Level
    context: ContextData
    usage: TokenCounts | None
    cost_usd: float | None
    cost_is_floor: bool
    unpriced_models: tuple[str, ...]
    prompts: int
    replies: int | None
    compactions: int
    subagents: int
    work: Work
    tokens_kept_out: int
    loops: Loops
    last_check: CheckResult | None
    state: list[StateItem]
    gaps: str
    troubles: tuple[str, ...]
    skipped_lines: int
    first_skipped_lines: tuple[int, ...]
    findings: list[FindingData]
    receipts: list[ReceiptData]

    def reaches(self, severity: Severity, *, only_open: bool = False) -> bool:
        """Whether a finding that was not dismissed got this bad."""
        counted = (one for one in self.findings if not one.dismissed and (one.open or not only_open))
        return any(SEVERITIES.index(one.severity) >= SEVERITIES.index(severity) for one in counted)


def read_report(transcript: Transcript, config: Config, now: float) -> Report:
    session = checkpoint.read(transcript, config)
    snapshot = take_snapshot(session, now)
    receipts = session.secrets.masked(receipts_ending_with(session.collector.receipts, snapshot.ledger.receipt))
    report = _report(snapshot, session.collector, receipts)
    if not snapshot.context.measured:
        from skribbl.history.window.breakdown import measure_window

        report.context.estimated_tokens = measure_window(transcript, config).total or None
    return msgspec.convert(redacted_data(report), Report)


def utc_time(seconds: float | None) -> datetime | None:
    return datetime.fromtimestamp(int(seconds), UTC) if seconds else None


def _report(snapshot: Snapshot, collector: Collector, receipts: list[ReceiptData]) -> Report:
    spend = snapshot.spend
    findings = sorted(snapshot.findings, key=lambda view: (view.finding.source != MAIN, view.finding.raised.line))
    loops = sum(1 for view in findings if view.finding.signal in LOOP_SIGNALS and view.finding.rank > 0)
    return Report(
        agent=snapshot.transcript.agent,
        session_id=snapshot.session_id,
        transcript=str(snapshot.transcript),
        title=snapshot.title,
        project=snapshot.project,
        branch=snapshot.branch,
        model=snapshot.model,
        started=utc_time(snapshot.started),
        ended=utc_time(snapshot.latest),
        active_seconds=round(snapshot.active_seconds),
        verdict=snapshot.verdict.level,
        reason=snapshot.verdict.reason,
        worst_verdict=snapshot.worst.level,
        context=context_data(snapshot),
        usage=spend.usage,
        cost_usd=rounded(spend.dollars),
        cost_is_floor=spend.is_floor,
        unpriced_models=spend.unpriced,
        prompts=snapshot.prompts,
        replies=spend.replies if spend.usage else None,
        compactions=snapshot.compactions,
        subagents=len(snapshot.subagents),
        loops=Loops(loops, None if spend.dollars is None else rounded(spend.in_loops)),
        last_check=_last_check(snapshot),
        state=[StateItem(line.mark, line.text, line.status, line.at.line) for line in snapshot.state],
        gaps=snapshot.gaps,
        troubles=snapshot.troubles,
        skipped_lines=snapshot.skipped,
        first_skipped_lines=snapshot.skipped_lines,
        findings=[finding_data(view) for view in findings],
        work=collector.work,
        tokens_kept_out=collector.kept_out,
        receipts=receipts,
    )


def context_data(snapshot: Snapshot) -> ContextData:
    context, limit = snapshot.context, snapshot.context.limit
    return ContextData(
        tokens=context.reported,
        limit=limit.tokens if limit else None,
        estimated_tokens=context.tokens if context.reported is None else None,
        peak=context.peak or None,
        warn_at=context.warn_at,
        limit_origin=limit.origin if limit else None,
        limit_guessed=bool(limit and limit.guessed),
    )


def _last_check(snapshot: Snapshot) -> CheckResult | None:
    """One command can run several checks. If any of them failed, that one is reported."""
    ledger = snapshot.ledger
    latest = [run for run in ledger.runs if run.at == ledger.runs[-1].at]
    if not latest:
        return None
    run = max(latest, key=lambda run: (run.status == "fail", bool(run.summary)))
    return CheckResult(run.command, run.status, run.summary, run.at.line, ledger.last_code_change > run.at.line)


def finding_data(view: FindingView) -> FindingData:
    finding, cost = view.finding, view.cost
    return FindingData(
        signal=finding.signal,
        severity=finding.severity,
        open=finding.open,
        source=finding.source,
        line=finding.raised.line,
        evidence=[item.at.line for item in finding.evidence],
        message=finding.message,
        excerpts=[item.text for item in finding.evidence],
        advice=finding.advice,
        cost=FindingCost(cost.tokens, rounded(cost.dollars), round(cost.seconds)),
        dismissed=view.dismissed,
        by=finding.by,
        opinion=finding.opinion,
    )


def rounded(dollars: float | None) -> float | None:
    return None if dollars is None else round(dollars, 6)


def redacted_data(data: Any) -> Any:
    """As dicts and lists, with all text redacted."""
    if isinstance(data, Struct):
        data = msgspec.to_builtins(data)
    if isinstance(data, dict):
        return {name: redacted_data(value) for name, value in data.items()}
    if isinstance(data, list | tuple):
        return [redacted_data(value) for value in data]
    return redact(clean(data)) if isinstance(data, str) else data  # a file's name was never cleaned
