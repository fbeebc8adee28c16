"""The items that an audit gives a note. They stand in for the ledger's guesses about the lines that it read."""

from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import replace

from skribbl.handoff.items import Item, Kind
from skribbl.handoff.wording import is_safe_to_rerun, plain, quote
from skribbl.parse.prose.quoted_commands import quoted_commands
from skribbl.session.audits import Audit, Brief, Passage
from skribbl.state.ledger import Ledger

REPLACED: tuple[Kind, ...] = ("rule", "decision", "direction", "brief", "plan", "dead end", "account")


def with_audit(items: list[Item], audit: Audit, began: int, ledger: Ledger) -> list[Item]:
    """`began` is the line of the task in hand, which may be later than the audit."""
    brief = audit.brief
    if not brief.task:  # too little passed the check to replace anything
        return items
    newer = [item for item in items if item.kind not in REPLACED or item.lines[-1] > audit.last_line]
    audited = list(_rule_items(brief.rules))
    if began <= audit.last_line:
        newer = [_summed_up(item, brief) for item in newer if not _is_settled(item, audit, ledger)]
        audited += [_item("dead end", passage) for passage in brief.tried]
        audited += [_item("known", passage) for passage in brief.known]
    moved_on = max(ledger.turn_start, ledger.last_code_change) > audit.last_line
    if brief.next_step and not moved_on and _is_safe(brief.next_step.text):
        return [_item("step", brief.next_step), *newer, *audited]
    return [*newer, *audited]


def _summed_up(item: Item, brief: Brief) -> Item:
    """The request alone may not say what the task has become."""
    if item.kind != "task":
        return item
    return replace(item, text=f"{item.text}. In the audit's words: {plain(brief.summary, 400)}")


def _is_settled(item: Item, audit: Audit, ledger: Ledger) -> bool:
    """A direction that was answered, or files that were committed, are better told by the audit's summary."""
    if item.kind == "latest":
        return any(one.at.line >= item.lines[0] and 0 < one.finished <= audit.last_line for one in ledger.requests)
    return item.kind == "files" and bool(item.lines) and ledger.last_commit > item.lines[0]


def _rule_items(rules: tuple[Passage, ...]) -> Iterator[Item]:
    for lines, group in groupby(sorted(rules, key=lambda rule: -rule.lines[0]), key=lambda rule: rule.lines):
        yield Item("rule", f"rule {lines[0]} 0", " ".join(quote(rule.text, 300) for rule in group), lines)


def _item(kind: Kind, passage: Passage) -> Item:
    text = plain(passage.text, 400)
    lines = tuple(dict.fromkeys(passage.lines))
    return Item(kind, f"audit {kind} {lines}", text if kind == "known" else f"{text} (audit)", lines)


def _is_safe(text: str) -> bool:
    return all(map(is_safe_to_rerun, quoted_commands(text)))
