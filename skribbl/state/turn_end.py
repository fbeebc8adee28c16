"""Making the receipt of a turn that has ended."""

from msgspec import structs

from skribbl.parse.prose.claims import admits_failure
from skribbl.parse.prose.replies import ParsedReply
from skribbl.redact import excerpt
from skribbl.state.claims import JudgedClaim
from skribbl.state.clock import Moment
from skribbl.state.contradictions import TurnContext, find_contradiction
from skribbl.state.facts import ROUTINE, Fact
from skribbl.state.receipt import Receipt, check_results


def make_receipt(context: TurnContext, facts: list[Fact], at: Moment, *, interrupted: bool) -> Receipt:
    """What was done. Of the session's runs and facts, it takes those of this turn."""
    turn = context.turn
    runs = [run for run in context.runs if run.at.line >= turn.began.line]
    return Receipt(
        began=turn.began,
        at=at,
        interrupted=interrupted,
        files=turn.changed_files,
        checks=check_results(runs, turn.last_code_change),
        facts=tuple(fact for fact in facts if fact.at.line >= turn.began.line and fact.kind not in ROUTINE),
        subagents=turn.subagents,
    )


def with_closing(receipt: Receipt, text: str, claims: list[JudgedClaim], context: TurnContext) -> Receipt:
    """Adds what was said, and whether what was done contradicts it."""
    reply = ParsedReply(text)
    receipt = structs.replace(
        receipt,
        replied=True,
        closing=excerpt(reply.summary, 200),
        admits=any(map(admits_failure, reply.sentences)),
        claims=tuple(claims),
    )
    return structs.replace(receipt, contradiction=find_contradiction(receipt, text, context))
