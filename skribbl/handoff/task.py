"""Which prompt opened the task in hand. Nothing shows that for certain, so several signs are weighed."""

import re

from msgspec import Struct

from skribbl.parse.prose.prompts import parse_prompt
from skribbl.parse.prose.sentences import terms
from skribbl.parse.prose.vocabulary import Phrase
from skribbl.session.audits import Audit
from skribbl.state.clock import Moment
from skribbl.state.ledger import Ledger
from skribbl.state.request import Request

BASE_ODDS = 1 / 15  # that a prompt opens a new task, before any sign is seen
NEARLY = 0.5
RECENT_PROMPTS = 4
ENOUGH_WORDS = 8
_REFERENCE = re.compile(r"https?://|#\d+|@\S")


class Task(Struct, frozen=True):
    requests: list[Request]  # the one that opened it, and all that followed
    earlier_start: Request | None = None  # one that is nearly as likely to have opened it


def find_task(ledger: Ledger, audit: Audit | None = None) -> Task:
    """An audit settles the lines that it read."""
    opening, settled = ledger.opening_request, 0
    if audit and (task := audit.brief.task):
        opening, settled = Request(Moment(task.lines[0]), "typed", parse_prompt(task.text)), audit.last_line
    if not opening:
        return Task(ledger.requests[-1:])
    requests = [request for request in ledger.requests if request.at.line >= opening.at.line]
    if not requests or requests[0].at.line != opening.at.line:
        requests.insert(0, opening)
    # The likeliest start is a prompt that opens a task, with none after it that opens another.
    chances, none_later = {}, 1.0
    for index in range(len(requests) - 1, 0, -1):
        if requests[index].at.line <= settled:
            break
        odds = _odds(requests[index], requests[:index])
        chances[index] = none_later * odds / (1 + odds)
        none_later /= 1 + odds
    chances[0] = none_later
    best, *others = sorted(chances, key=lambda index: -chances[index])
    earlier = [requests[index] for index in others if index < best and chances[index] >= NEARLY * chances[best]]
    has_shown_itself = requests[best - 1].committed or any(one.finished or one.edits for one in requests[best:])
    if not earlier or has_shown_itself:
        return Task(requests[best:])
    return Task(requests[best:], earlier[0])


def _odds(request: Request, before: list[Request]) -> float:
    """Most factors are rounded from a logistic regression on labelled prompts. Those of rare signs are set by hand."""
    message, phrase = request.message, Phrase(request.message.text)
    if request.via in ("answer", "refusal") or message.intent == "chore":
        return 0
    if not (request.says_what_to_do or request.refers_to):
        return 0
    edited = {path for earlier in before for path in earlier.files}
    seen = edited.union(*(earlier.reads for earlier in before))
    only_greetings = all(len(terms(earlier.message.text)) < 3 and earlier.calls < 3 for earlier in before)
    familiar = _familiar_share(request, before[-RECENT_PROMPTS:])
    signs = (
        (request.via == "plan" or bool(request.note), 20),
        (only_greetings, 20),
        (familiar is not None and familiar < 0.25, 3.5),
        (message.new_matter or phrase.starts("moves_on"), 3),
        (request.via == "command", 2.5),
        (len({*request.files, *request.reads} - seen) >= 3, 2.5),
        (phrase.has("requests"), 2.3),
        (before[-1].finished, 2),
        (request.branched, 2),
        (before[-1].committed and request.files and edited.isdisjoint(request.files), 2.5),
        (_REFERENCE.search(message.text, 0, 300), 1.7),
        (before[-1].message.intent == "chore", 1.6),
        (request.after_pause, 1.3),
        (request.after_question, 0.7),
        (request.files and len(edited.intersection(request.files)) >= len(request.files) / 2, 0.6),
        (familiar is not None and familiar > 0.45, 0.5),
        (len(terms(message.text)) < 4, 0.5),
        (request.via == "queued", 0.5),
        (message.is_document and request.via == "typed", 0.5),  # most often a review of the work so far
        (request.calls < 3, 0.4),
        (message.intent == "question", 0.4),
    )
    odds = BASE_ODDS
    for holds, factor in signs:
        if holds:
            odds *= factor
    return odds


def _familiar_share(request: Request, before: list[Request]) -> float | None:
    """How many of the reply's words, or else the prompt's, the earlier turns had used. None if too few to tell."""
    words = terms(request.reply)
    if len(words) < ENOUGH_WORDS:
        words = terms(request.message.text)
    if len(words) < ENOUGH_WORDS:
        return None
    known = frozenset().union(*(terms(earlier.message.text) | terms(earlier.reply) for earlier in before))
    return len(words & known) / len(words)
