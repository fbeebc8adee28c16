"""A receipt as a step of a timeline: its row, and its detail."""

from skribbl.redact import redact
from skribbl.session.story.details import BLANK, Detail, DetailLine
from skribbl.state.facts import describe
from skribbl.state.feed import Activity, Tone
from skribbl.state.receipt import Receipt, describe_check, describe_closing, describe_receipt, describe_subagents


def receipt_activity(receipt: Receipt, last: Activity) -> Activity:
    """`last` is the turn's last step."""
    tone: Tone = "plain" if receipt.is_uneventful else "notice"
    return Activity(last.line, last.time, "receipt", "turn", describe_receipt(receipt), tone=tone)


def receipt_detail(receipt: Receipt) -> Detail:
    sections = {
        "Said": [describe_closing(receipt.closing, interrupted=receipt.interrupted)],
        "Worth knowing": [f"line {fact.at.line}: {describe(fact)}" for fact in receipt.facts],
        "Checks": [f"line {check.line}: {describe_check(check)}" for check in receipt.checks],
        "Files changed": [file.label for file in receipt.files],
    }
    lines = [DetailLine("aside", f"The turn from line {receipt.began.line} to line {receipt.at.line}")]
    for title, texts in sections.items():
        if texts:
            lines += [BLANK, DetailLine("heading", title), *(DetailLine("text", redact(text)) for text in texts)]
    if receipt.subagents:
        lines += [BLANK, DetailLine("aside", describe_subagents(receipt.subagents))]
    return lines
