"""A correction that the user had to repeat, offered as a rule to pin."""

from skribbl.handoff.destination import note_folder
from skribbl.handoff.items import Item
from skribbl.handoff.journal import read_journal
from skribbl.handoff.markers import session_label
from skribbl.handoff.wording import plain
from skribbl.session.snapshot import Snapshot
from skribbl.signals.base import Finding
from skribbl.signals.repeated_correction import RepeatedCorrection
from skribbl.state.ledger import Ledger

RULE_CHARS = 300


def correction_to_pin(snapshot: Snapshot) -> Item | None:
    """The first of the open findings that reads as a rule, and is not pinned yet."""
    for view in snapshot.findings:
        if not view.active or view.finding.signal != RepeatedCorrection.name:
            continue
        lines = tuple(evidence.at.line for evidence in view.finding.evidence)
        text = _instruction(view.finding, snapshot.ledger)
        if text and _pinned_lines(snapshot).isdisjoint(lines):
            return Item("rule", view.finding.id, plain(text, RULE_CHARS), lines)
    return None


def _instruction(finding: Finding, ledger: Ledger) -> str:
    """What the user last told the agent to do. An error pasted again, or "still broken", tells it nothing."""
    for evidence in reversed(finding.evidence):
        if rules := [standing.rule.text for standing in ledger.rules if standing.at.line == evidence.at.line]:
            return " ".join(rules)
        if any(request.at.line == evidence.at.line and request.message.told_before for request in ledger.requests):
            return evidence.text
    return ""


def _pinned_lines(snapshot: Snapshot) -> set[int]:
    choices = read_journal(note_folder(snapshot)).choices.get(session_label(snapshot.session_id))
    if not choices:
        return set()
    return {line for item in choices.added if item.kind == "rule" and not item.session for line in item.lines}
