"""The items in the person's own words: the goal and the constraints."""

from collections.abc import Iterator
from itertools import groupby

from skribbl.handoff.items import Item, Kind
from skribbl.handoff.wording import code, listed, plain, quote
from skribbl.parse.output.errors import Failure
from skribbl.parse.prose.sentences import terms
from skribbl.state.conversation import StandingRule
from skribbl.state.ledger import Ledger
from skribbl.state.request import Request

RULES_PER_LINE = 4
DIRECTIONS_SHOWN = 6
DECISIONS_SHOWN = 6
SUBSTANTIAL = 3  # terms


def goal_items(task: list[Request], ledger: Ledger, *, failing: bool) -> Iterator[Item]:
    """While a failure is open, the last request is not called answered, which would read as done."""
    if not task:
        return
    first, *later = task
    directions = [request for index, request in enumerate(later) if _gives_direction(request, later[index:])]
    if first.message.text or first.message.failures:
        answered = "" if failing and not directions else _answered(task[:1] if directions else task)
        yield _item("task", first, f"Asked{answered}: {_words(first, 900)}")
    brief = [one.rule for one in ledger.rules if one.at == first.at and one.in_document]
    if unseen := [quote(rule.text, 160) for rule in brief if rule.text not in first.message.text]:
        yield Item("brief", f"brief {first.at.line}", f"It also says: {listed(unseen, 900)}", (first.at.line,))
    if ledger.plan and ledger.plan.at.line > first.at.line:
        line = ledger.plan.at.line
        yield Item("plan", f"plan {line}", f"Approved plan: {plain(ledger.plan.text, 320)}", (line,))
    if directions:
        latest = directions.pop()
        answered = "" if failing else _answered(task[task.index(latest) :])
        is_last = all(one.message.intent in ("assent", "chore") for one in task[task.index(latest) + 1 :])
        label = "Latest direction" if is_last else "Then asked"
        yield _item("latest", latest, f"{label}{answered}: {_words(latest, 500)}")
    decided = {standing.at for standing in ledger.rules if standing.rule.kind == "choice" and not standing.in_document}
    steering = [request for request in directions if request.at in decided or _is_substantial(request)]
    steering = sorted(steering, key=lambda request: (request.at in decided, request.at.line))[-DIRECTIONS_SHOWN:]
    if steering := sorted(steering, key=lambda request: request.at.line):
        said = "; ".join(_words(request, 260) for request in steering)
        text = f"Said in between: {said}"
        yield Item("direction", f"directions {first.at.line}", text, tuple(request.at.line for request in steering))


def wider_task_item(request: Request) -> Item:
    return _item("decision", request, f"The goal may be a step of an earlier request: {_words(request, 500)}")


def _answered(requests: list[Request]) -> str:
    """Where the work on the first of these ended. A go-ahead takes it up again."""
    last = requests[0]
    for request in requests[1:]:
        if request.message.intent == "assent" or not last.finished:
            last = request
    unread = last.via == "queued" and not last.calls  # the reply that followed was about the work before it
    return f", answered at L{last.finished}" if last.finished and not unread else ""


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


def constraint_items(began: int, ledger: Ledger) -> Iterator[Item]:
    """Latest first. What a plan or a brief demands, and the choices made within the task, are given with the goal."""
    rules = [standing for standing in ledger.rules if not standing.in_document]
    binding = {standing.at for standing in rules if _binds(standing, began)}
    # An order is often half of a thought, so the choices in the same prompt go with it.
    yield from _by_prompt([standing for standing in rules if standing.at in binding])
    if earlier := [one for one in rules if one.at.line < began and one.at not in binding][-DECISIONS_SHOWN:]:
        lines = tuple(dict.fromkeys(one.at.line for one in earlier))
        yield Item("decision", "decisions", " ".join(quote(one.rule.text, 220) for one in earlier), lines)


def _binds(standing: StandingRule, began: int) -> bool:
    rule = standing.rule
    return rule.for_good or rule.kind == "habit" or (rule.kind == "order" and standing.at.line >= began)


def _by_prompt(rules: list[StandingRule]) -> Iterator[Item]:
    groups = [(line, list(group)) for line, group in groupby(rules, key=lambda one: one.at.line)]
    for line, group in reversed(groups):
        for start in range(0, len(group), RULES_PER_LINE):
            text = " ".join(quote(one.rule.text, 300) for one in group[start : start + RULES_PER_LINE])
            if group[0].from_summary:
                text = f"Only from a compaction summary: {text}"
            yield Item("rule", f"rule {line} {start}", text, (line,))
