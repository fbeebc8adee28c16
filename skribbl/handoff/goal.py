"""The goal in the person's own words: what they asked for, and how they have steered it since."""

from collections.abc import Iterator
from itertools import takewhile

from skribbl.handoff.items import Item, Kind
from skribbl.handoff.wording import code, listed, plain, quote
from skribbl.parse.output.errors import Failure
from skribbl.parse.prose.sentences import terms
from skribbl.state.conversation import StandingRule
from skribbl.state.ledger import Ledger
from skribbl.state.request import Request

DIRECTIONS_SHOWN = 8
DIRECTIONS_CHARS = 2400
SUBSTANTIAL = 3  # terms
LONG_AGO = 30  # calls


def goal_items(task: list[Request], ledger: Ledger, *, failing: bool) -> Iterator[Item]:
    if not task:
        return
    items = list(_request_items(task, ledger, failing=failing))
    yield from items
    shown = " ".join(item.text for item in items)
    if unseen := [one for one in ledger.rules if _is_demand(one, task) and plain(one.rule.text, 160) not in shown]:
        text = f"Also said: {listed((quote(one.rule.text, 160) for one in unseen), 900)}"
        yield Item("brief", f"brief {task[0].at.line}", text, tuple(dict.fromkeys(one.at.line for one in unseen)))


def _is_demand(standing: StandingRule, task: list[Request]) -> bool:
    """What the task's opening document or its plan asks for, or a requirement that was typed within it."""
    if standing.in_document:
        return any(request.at == standing.at for request in task if request is task[0] or request.via == "plan")
    return standing.rule.kind == "requirement" and standing.at.line >= task[0].at.line


def _request_items(task: list[Request], ledger: Ledger, *, failing: bool) -> Iterator[Item]:
    """While a failure is open, the reply to the last request is not mentioned, which would read as done."""
    first, *later = task
    decided = {one.at for one in ledger.rules if one.rule.kind in ("requirement", "choice") and not one.in_document}
    directions = [one for index, one in enumerate(later) if _gives_direction(one, later[index:])]
    if first.message.text or first.message.failures:
        reply = _reply_to(task[:1] if directions else task)
        answered = f", answered at L{reply}" if reply and (directions or not failing) else ""
        yield _item("task", first, f"Asked{answered}: {_words(first, 900)}")
    if ledger.plan and ledger.plan.at.line > first.at.line:
        line = ledger.plan.at.line
        yield Item("plan", f"plan {line}", f"The agent's plan: {plain(ledger.plan.text, 320)}", (line,))
    latest = directions.pop() if directions else None
    if latest:
        yield _latest_item(task[task.index(latest) :], failing=failing)
    between = takewhile(lambda request: request is not latest, later)
    steering = [one for one in between if one.at in decided or (one in directions and _is_substantial(one))]
    steering.sort(key=lambda request: (request.at in decided, request.at.line))
    if shown := sorted(steering[-DIRECTIONS_SHOWN:], key=lambda request: request.at.line):
        width = min(600, DIRECTIONS_CHARS // len(shown))
        text = f"Said in between: {'; '.join(_words(request, width) for request in shown)}"
        yield Item("direction", f"directions {first.at.line}", text, tuple(request.at.line for request in shown))


def _latest_item(requests: list[Request], *, failing: bool) -> Item:
    """A reply may be only a diagnosis, so this one is not called answered."""
    latest, *later = requests
    label = "Latest direction" if all(one.message.intent in ("assent", "chore") for one in later) else "Then asked"
    if not failing and (reply := _reply_to(requests)):
        label += f", with the agent's reply at L{reply}"
    elif (calls := sum(request.calls for request in requests)) >= LONG_AGO:
        label += f", {calls} calls ago"
    return _item("latest", latest, f"{label}: {_words(latest, 500)}")


def wider_task_item(request: Request) -> Item:
    return _item("decision", request, f"The goal may be a step of an earlier request: {_words(request, 500)}")


def _reply_to(requests: list[Request]) -> int:
    """The line at which the work on the first of these ended, or 0. A go-ahead takes it up again."""
    last = requests[0]
    for request in requests[1:]:
        if request.message.intent == "assent" or not last.finished:
            last = request
    unread = last.via == "queued" and not last.calls  # the reply that followed was about the work before it
    return 0 if unread else last.finished


def _is_substantial(request: Request) -> bool:
    message = request.message
    acted_on = request.edits > 0 or message.intent == "task"
    steers = acted_on or message.rejects or request.via in ("queued", "refusal", "answer")
    return (
        steers
        and message.intent != "report"
        and message.own_words
        and not message.is_document
        and len(terms(message.text)) >= SUBSTANTIAL
    )


def _item(kind: Kind, request: Request, text: str) -> Item:
    return Item(kind, f"prompt {request.at.line}", text, (request.at.line,))


def _gives_direction(request: Request, since: list[Request]) -> bool:
    """Other than a task, a prompt matters only while it is open or the last, and a "yes" only with what it accepted."""
    intent = request.message.intent
    if intent == "assent":
        return bool(request.refers_to)
    if intent in ("task", "report") or request.via == "answer" or request.message.rejects:
        return True
    is_open = not any(later.finished for later in since)
    if len(since) == 1 and intent != "chore" and request.says_what_to_do and not request.message.confirms:
        return True
    return (request.says_what_to_do or bool(request.message.pasted)) and (
        is_open or (request.edits > 0 and intent != "chore")
    )


def _words(request: Request, width: int) -> str:
    message = request.message
    if not message.own_words:
        return f"The user pasted {code(message.failures[0].summary if message.failures else message.excerpt, 200)}"
    if request.via == "plan":
        return f"Carry out this plan: {plain(message.text, width)}"
    if message.intent == "assent" and request.refers_to:
        return f"The user agreed to {quote(request.refers_to, 300)}"
    words = quote(message.text, width)
    if message.failures and not _is_quoted(message.failures[0], message.text):
        words += f", with the error {code(message.failures[0].summary, 200)}"
    elif message.pasted and not message.failures:
        words += ", with pasted text"
    if request.refers_to:
        words += f", {'which means' if request.via == 'command' else 'in reply to'} {quote(request.refers_to, 260)}"
    return words


def _is_quoted(failure: Failure, text: str) -> bool:
    return any(part and part[:40] in text for part in (failure.name, failure.detail))
