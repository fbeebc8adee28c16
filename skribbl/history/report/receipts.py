"""The receipt of each turn, as a report gives it. Scripts depend on these fields: add, never rename."""

from collections.abc import Sequence

from msgspec import Struct

from skribbl.events import Event, Rewind
from skribbl.parse.notable import FactKind
from skribbl.state.facts import describe
from skribbl.state.ledger import Entry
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


class ReceiptList:
    """The ledger keeps only the latest receipt, so a report gathers them as it reads."""

    def __init__(self) -> None:
        self._receipts: list[Receipt] = []

    def add(self, event: Event, entries: Sequence[Entry]) -> None:
        if isinstance(event, Rewind):
            self._receipts = [receipt for receipt in self._receipts if receipt.at.line < event.to_line]
        self._receipts += (entry for entry in entries if isinstance(entry, Receipt))

    def ending_with(self, last: Receipt | None) -> list[ReceiptData]:
        """`last` is the snapshot's, which also covers a final turn whose end was not marked."""
        if not last:
            return []
        earlier = [receipt for receipt in self._receipts if receipt.began != last.began]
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
