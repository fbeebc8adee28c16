"""The receipt of each turn, as a report gives it. Scripts depend on these fields: add, never rename."""

from msgspec import Struct

from skribbl.parse.notable import FactKind
from skribbl.state.facts import describe
from skribbl.state.receipt import ChangedFile, CheckResult, Receipt


class FactData(Struct):
    kind: FactKind
    line: int
    subject: str
    text: str


class ReceiptData(Struct):
    first_line: int
    last_line: int
    closing: str
    interrupted: bool
    files: tuple[ChangedFile, ...]
    checks: tuple[CheckResult, ...]
    facts: list[FactData]
    subagents: int


def receipts_ending_with(receipts: list[Receipt], last: Receipt | None) -> list[ReceiptData]:
    """`last` is the snapshot's, which also covers a final turn whose end was not marked."""
    if not last:
        return []
    earlier = [receipt for receipt in receipts if receipt.began != last.began]
    return [_data(receipt) for receipt in (*earlier, last)]


def _data(receipt: Receipt) -> ReceiptData:
    return ReceiptData(
        first_line=receipt.began.line,
        last_line=receipt.at.line,
        closing=receipt.closing,
        interrupted=receipt.interrupted,
        files=receipt.files,
        checks=receipt.checks,
        facts=[FactData(fact.kind, fact.at.line, fact.subject, describe(fact)) for fact in receipt.facts],
        subagents=receipt.subagents,
    )
