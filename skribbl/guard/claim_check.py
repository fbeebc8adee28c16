"""Holding a turn's final message against the last run of the checks."""

from skribbl.guard.clients.base import HookReply
from skribbl.guard.request import HookRequest
from skribbl.parse.prose.claims import CHECK_KINDS
from skribbl.signals.base import quoted


def check_claims(request: HookRequest) -> HookReply:
    mode = request.settings.claim_check
    if mode == "off" or not request.is_main:
        return HookReply()
    for judged in request.session.main.state.ledger.closing_claims():
        if judged.claim.kind in CHECK_KINDS and judged.support == "contradicted":
            facts = f"The final message says {quoted(judged.claim.text, 160)}, but {judged.why}."
            wish = "The user wants the checks run again, or the message corrected."
            return HookReply(notice=facts, send_back=f"{facts} {wish}" if mode == "send-back" else "")
    return HookReply()
