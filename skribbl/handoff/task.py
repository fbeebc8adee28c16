"""Which prompt opened the task in hand. Nothing shows that for certain, so several signs are weighed."""

from skribbl.parse.prose.prompts import parse_prompt
from skribbl.parse.prose.sentences import terms
from skribbl.parse.prose.vocabulary import Phrase
from skribbl.session.audits import Audit
from skribbl.state.clock import Moment
from skribbl.state.ledger import Ledger
from skribbl.state.request import Request

BASE_ODDS = 1 / 20  # that a prompt opens a new task, before any sign is seen
MUCH_WORK = 10  # calls


def task_requests(ledger: Ledger, audit: Audit | None = None) -> list[Request]:
    """The request that opened the task in hand, and all that followed it. An audit settles the lines that it read."""
    opening, settled = ledger.opening_request, 0
    if audit and (task := audit.brief.task):
        opening, settled = Request(Moment(task.lines[0]), "typed", parse_prompt(task.text)), audit.last_line
    if not opening:
        return ledger.requests[-1:]
    requests = [request for request in ledger.requests if request.at.line >= opening.at.line]
    if not requests or requests[0].at.line != opening.at.line:
        requests.insert(0, opening)
    # The likeliest start is a prompt that opens a task, with none after it that opens another.
    chances, none_later = {}, 1.0
    for index in range(len(requests) - 1, 0, -1):
        if requests[index].at.line <= settled:
            break
        odds = _odds(requests[index], requests[:index], requests[index : index + 3])
        chances[index] = none_later * odds / (1 + odds)
        none_later /= 1 + odds
    chances[0] = none_later
    return requests[max(chances, key=lambda index: chances[index]) :]


def _odds(request: Request, before: list[Request], after: list[Request]) -> float:
    message = request.message
    if (
        request.via in ("answer", "refusal")
        or message.intent == "chore"
        or not (request.says_what_to_do or request.refers_to)
    ):
        return 0
    old_files = {path for earlier in before for path in earlier.files}
    new_files = {path for later in after for path in later.files}
    only_greetings = all(len(terms(earlier.message.text)) < 3 and earlier.calls < 3 for earlier in before)
    signs = (
        (request.via == "plan" or bool(request.note), 20),
        (only_greetings, 20),
        (request.via == "command", 3),
        (message.new_matter or Phrase(message.text).starts("moves_on"), 3),
        (request.new_words, 2),
        (request.branched, 2),
        (request.planned, 2),
        (request.calls >= MUCH_WORK, 2),
        (bool(old_files and new_files) and len(new_files & old_files) <= len(new_files) / 4, 2),
        (len(terms(message.text)) >= 8, 1.5),
        (before[-1].committed, 2),
        (request.after_pause, 1.5),
        (request.after_question, 0.6),
        (request.calls < 3, 0.5),
        (bool(request.files) and len(old_files.intersection(request.files)) >= len(request.files) / 2, 0.5),
        (message.is_document and request.via == "typed", 0.5),  # most often a review of the work so far
        (message.intent in ("question", "assent"), 0.4),
        (bool(message.again or message.still or message.rejects or message.failures), 0.4),
    )
    odds = BASE_ODDS
    for seen, factor in signs:
        if seen:
            odds *= factor
    return odds
