"""The receipt of the last turn: what was said beside what was done."""

from textual.content import Content

from skribbl.session.snapshot import Snapshot
from skribbl.state.facts import describe
from skribbl.state.receipt import (
    CheckResult,
    Receipt,
    describe_check,
    describe_closing,
    describe_receipt,
)
from skribbl.text import count
from skribbl.tui.drawing import dotted, heading, muted, safe, shortened
from skribbl.tui.panels.base import Panel

TITLE = "Last turn"
ROOM_FOR_FILES = 48
Row = tuple[str, str, str]  # mark, its colour, text


class ReceiptPanel(Panel[Snapshot]):
    def draw(self, shown: Snapshot, width: int, height: int | None) -> list[Content]:
        receipt = shown.ledger.receipt
        if not receipt:
            return []
        if receipt.is_uneventful:
            return [Content.assemble((TITLE, "bold"), "  ", safe(describe_receipt(receipt), "$muted"))]
        said = safe(describe_closing(receipt.closing, interrupted=receipt.interrupted), "italic")
        rows = _rows(receipt)
        kept = rows if height is None else rows[: max(height - 2, 1)]
        files = muted(
            f"{count(len(receipt.files), 'file')} changed" if receipt.files and width >= ROOM_FOR_FILES else ""
        )
        hidden = muted(f"{count(len(rows) - len(kept), 'line')} hidden" if len(kept) < len(rows) else "")
        lines = [
            Content.assemble((mark, f"bold {color}"), " ", shortened(text, width - 2)) for mark, color, text in kept
        ]
        return [heading(TITLE, width, dotted(files, hidden)), said, *lines]


def _rows(receipt: Receipt) -> list[Row]:
    """What matters most comes first, since a small pane cuts the rest."""
    rows = [("!", "$warning", describe(fact)) for fact in receipt.facts]
    checks = sorted(receipt.checks, key=lambda check: (check.status != "fail", check.is_green))
    return rows + [_check_row(check) for check in checks]


def _check_row(check: CheckResult) -> Row:
    if check.status == "fail":
        return "✗", "$alarm", describe_check(check)
    if check.is_green:
        return "✓", "$good", describe_check(check)
    return "?", "$warning", describe_check(check)
