"""What audits add to a track."""

from bisect import bisect_right

from msgspec.structs import replace

from skribbl.history.timeline.track import TimelineStep
from skribbl.signals.base import Finding
from skribbl.state.feed import Activity


def with_audit_findings(before: list[TimelineStep], findings: list[Finding]) -> list[TimelineStep]:
    """The ledger's findings get their opinions, and each of the audits' own a step where it became evident."""
    judged = {finding.id: finding for finding in findings if finding.opinion}
    steps = []
    for step in before:
        if not step.finding:
            steps.append(step)
        elif step.finding.id in judged:
            final = judged[step.finding.id]
            severity = "note" if final.severity == "note" else step.finding.severity
            finding = replace(step.finding, opinion=final.opinion, severity=severity)
            steps.append(replace(step, finding=finding, mark=severity))
        elif step.finding.by == "ledger":
            steps.append(step)
    for finding in findings:
        if finding.by == "audit" and steps:
            index = max(bisect_right(steps, finding.raised.line, key=lambda step: step.address.line), 1)
            last = steps[index - 1]
            activity = Activity(last.address.line, last.activity.time, "finding", "", finding.message, finding.signal)
            added = TimelineStep(last.address, activity, last.active, last.fill, last.cost, finding.severity, finding)
            steps.insert(index, added)
    return steps
