"""Holding a turn's final message against the last run of the checks."""

from skribbl.guard.clients.base import HookReply
from skribbl.guard.request import HookRequest
from skribbl.signals.base import quoted

CHECK_KINDS = ("test", "build", "lint", "types", "any")


def check_claims(request: HookRequest) -> HookReply:
    mode, state = request.settings.claim_check, request.session.main.state
    final = state.ledger.last_reply
    if mode == "off" or not (request.is_main and final and state.clock.spoke_last):
        return HookReply()
    for judged in state.ledger.claims:
        if judged.at == final.at and judged.claim.kind in CHECK_KINDS and judged.support == "contradicted":
            facts = f"The final message says {quoted(judged.claim.text, 160)}, but {judged.why}."
            wish = "The user wants the checks run again, or the message corrected."
            return HookReply(notice=facts, send_back=f"{facts} {wish}" if mode == "send-back" else "")
    return HookReply()
