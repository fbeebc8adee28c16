"""A snapshot as the data of `skribbl report --json`. Scripts depend on these fields: add, never rename."""

from typing import Any

import msgspec

from skribbl.redact import redact
from skribbl.session.snapshot import FindingView, Snapshot

SCHEMA = 1


def report_data(snapshot: Snapshot) -> dict[str, Any]:
    context, spend = snapshot.context, snapshot.spend
    findings = sorted(snapshot.findings, key=lambda view: (view.finding.source != "main", view.finding.raised.line))
    return {
        "schema": SCHEMA,
        "agent": snapshot.transcript.agent,
        "session_id": snapshot.session_id,
        "verdict": snapshot.verdict.level,
        "context": {"tokens": context.reported, "limit": context.limit.tokens if context.limit else None},
        "usage": msgspec.to_builtins(spend.usage),
        "cost_usd": None if spend.dollars is None else round(spend.dollars, 6),
        "prompts": snapshot.prompts,
        "compactions": snapshot.compactions,
        "skipped_lines": snapshot.skipped,
        "findings": [_finding_data(view) for view in findings],
    }


def _finding_data(view: FindingView) -> dict[str, Any]:
    finding = view.finding
    return {
        "signal": finding.signal,
        "severity": finding.severity,
        "open": finding.open,
        "source": finding.source,
        "line": finding.raised.line,
        "evidence": [item.at.line for item in finding.evidence],
        "message": redact(finding.message),
    }
