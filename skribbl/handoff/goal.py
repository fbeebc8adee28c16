"""Which of the person's prompts are the task that is open now."""

from itertools import zip_longest

from msgspec import Struct

from skribbl.parse.prose.sentences import is_question, overlap, terms
from skribbl.state.ledger import Ledger
from skribbl.state.request import Request

ERRAND = 4  # terms; "run git status" is no task
SELF_CONTAINED = 7  # terms; a prompt with fewer leans on an earlier one
RELATED = 0.3
MAX_FOLLOW_UPS = 6
MAX_STRETCH = 12  # prompts; work that began longer ago is taken to be other work


class Thread(Struct):
    """A task, and what the person has said about it since."""

    task: Request | None
    whole: Request | None  # the larger piece of uncommitted work that the task is a part of
    follow_ups: list[Request]
    earlier: list[Request]  # latest first
    since: int = 0  # the line at which work was last committed before the task


def open_thread(ledger: Ledger) -> Thread:
    opening = ledger.opening_request
    requests = [request for request in ledger.requests if request.via != "answer"]
    if opening and all(request.at != opening.at for request in requests):
        requests.insert(0, opening)
    telling = [request for request, after in zip_longest(requests, requests[1:]) if _tells(request, after)]
    if not (telling := telling or requests[-1:]):
        return Thread(None, None, [], [])
    start = len(telling) - 1
    commits = [commit.at.line for commit in ledger.commits]
    while start and _leans_on_earlier(telling[start], telling[start - 1], len(telling) - start, commits):
        start -= 1
    task, follow_ups = telling[start], telling[start + 1 :][-MAX_FOLLOW_UPS:]
    before = requests[: requests.index(task)]
    ends = [line for line in commits if line < task.at.line]
    since = max([0, *ends, *(request.at.line for request in before if request.message.intent == "chore")])
    whole = _larger_task([request for request in before if request.at.line > since], [task, *follow_ups])
    wishing = {standing.at for standing in ledger.rules}
    earlier = [
        request
        for request in reversed(requests)
        if request not in (task, whole, *follow_ups)
        and (request is requests[0] or request.at in wishing or (request in telling and _asked_for_work(request)))
    ]
    return Thread(task, whole, follow_ups, earlier, since)


def _tells(request: Request, after: Request | None) -> bool:
    """Whether a prompt says anything about what is to be done. A question answered in words does not."""
    intent = request.message.intent
    if intent == "task":
        small = request.via in ("typed", "queued") and len(terms(request.message.text)) < ERRAND
        return not (small and request.answered and not request.acted)
    if intent == "report" or (request.edits and intent != "chore"):
        return True
    if after is None:
        return intent != "remark" and (intent != "assent" or is_question(request.refers_to))
    return intent == "question" and after.edits > 0 and (after.message.agrees or after.message.intent == "assent")


def _leans_on_earlier(request: Request, before: Request, depth: int, commits: list[int]) -> bool:
    """A go-ahead, a fault in the work so far or an aside belongs to the task before it. A new task stands alone."""
    message, words = request.message, terms(request.message.text)
    if request.via in ("plan", "command"):
        return False
    if message.intent in ("assent", "chore", "report") or message.agrees or request.via in ("queued", "refusal"):
        return True
    if (
        len(words) >= 2
        and any(before.at.line < line < request.at.line for line in commits)
        and message.intent != "remark"
    ):
        return False
    if message.intent == "task":
        related = len(words) < SELF_CONTAINED or overlap(words, terms(before.message.text)) >= RELATED
        return len(words) < ERRAND or (depth == 1 and related)
    stands_alone = message.intent == "question" and len(words) >= SELF_CONTAINED and request.edits > 0
    return depth < MAX_FOLLOW_UPS and not stands_alone


def _larger_task(stretch: list[Request], thread: list[Request]) -> Request | None:
    """The plan, or else the task that has most in common with the present one."""
    if plan := next((request for request in reversed(stretch) if request.via == "plan"), None):
        return plan
    subject = terms(" ".join(f"{request.message.text} {request.account}" for request in thread))
    tasks = [one for one in stretch[-MAX_STRETCH:] if one.via == "typed" and one.message.intent in ("task", "report")]
    closest = max(tasks, key=lambda request: len(terms(request.message.text) & subject), default=None)
    return closest if closest and len(terms(closest.message.text) & subject) >= 2 else None


def _asked_for_work(request: Request) -> bool:
    message = request.message
    substantial = request.edits > 0 and len(terms(message.text)) >= SELF_CONTAINED
    return message.own_words and (message.intent in ("task", "question") or substantial)
