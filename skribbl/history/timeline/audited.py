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
            steps.insert(index, _finding_step(finding, steps[index - 1]))
    return steps


def _finding_step(finding: Finding, before: TimelineStep) -> TimelineStep:
    activity = Activity(before.address.line, before.activity.time, "finding", "", finding.message, finding.signal)
    return TimelineStep(before.address, activity, before.active, before.fill, before.cost, finding.severity, finding)
