"""Which of the person's prompts are the task that is open now."""

from msgspec import Struct

from skribbl.evidence.prose import overlap, terms
from skribbl.state.conversation import Request
from skribbl.state.ledger import Ledger

SELF_CONTAINED = 7  # terms; a prompt with fewer leans on an earlier one
RELATED = 0.3
MAX_FOLLOW_UPS = 3
MAX_DEPTH = 6


class Thread(Struct):
    """A task, and what the person has said about it since."""

    task: Request | None
    follow_ups: list[Request]
    earlier: list[Request]  # requests that were worked on before, latest first


def open_thread(ledger: Ledger) -> Thread:
    conversation = ledger.conversation
    requests = [request for request in conversation.requests if request.via != "answer"]
    if conversation.opening and all(request.at != conversation.opening.at for request in requests):
        requests.insert(0, conversation.opening)
    telling = [request for request in requests if _tells(request, is_last=request is requests[-1])] or requests[-1:]
    if not telling:
        return Thread(None, [], [])
    start = len(telling) - 1
    while start and _leans_on_earlier(telling[start], telling[start - 1], len(telling) - start):
        start -= 1
    follow_ups = telling[start + 1 :]
    passed = [*telling[:start], *follow_ups[:-MAX_FOLLOW_UPS]]
    earlier = [request for request in reversed(passed) if request.message.intent in ("task", "question") or request.refers_to]
    return Thread(telling[start], follow_ups[-MAX_FOLLOW_UPS:], earlier)


def _tells(request: Request, *, is_last: bool) -> bool:
    """Whether a prompt says anything about what is to be done. A question that was answered in words does not."""
    intent = request.message.intent
    if intent in ("assent", "question", "remark"):
        return request.edits > 0 or (is_last and intent != "remark" and bool(intent != "assent" or request.refers_to))
    return intent != "chore" or is_last


def _leans_on_earlier(request: Request, before: Request, depth: int) -> bool:
    """A go-ahead, a fault in the work so far or an aside belongs to the task before it. A new task stands alone."""
    message = request.message
    if request.via in ("plan", "command"):
        return False
    if message.intent in ("assent", "chore") or request.via in ("queued", "refusal"):
        return True
    if message.intent == "report":
        return before.edits > 0 or before.message.intent != "chore"
    words = terms(message.text)
    if message.intent != "task":
        return depth < MAX_DEPTH
    return depth == 1 and (len(words) < SELF_CONTAINED or overlap(words, terms(before.message.text)) >= RELATED)
