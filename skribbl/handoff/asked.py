"""The sections that hold the person's own words: the goal, the constraints and earlier requests."""

from collections.abc import Iterator

from skribbl.handoff.budget import Line
from skribbl.handoff.goal import Thread
from skribbl.handoff.wording import code, plain, quote
from skribbl.parse.prose.rules import FIRM, STEERED, WISHED
from skribbl.state.ledger import Ledger
from skribbl.state.request import Request

RULE_WIDTH = 360
RULES_PER_LINE = 3


def goal_lines(thread: Thread, ledger: Ledger) -> Iterator[Line]:
    if thread.task:
        yield Line(_words(thread.task, 1000, ledger), 100)
    if ledger.plan and thread.task and ledger.plan.at.line > thread.task.at.line:
        yield Line(f"Approved plan: {plain(ledger.plan.text, 320)}", 80)
    for age, request in reversed(list(enumerate(reversed(thread.follow_ups)))):
        if age:
            yield Line(f"Then: {_words(request, 200, ledger)}", 64 - 4 * age)
        else:
            yield Line(f"Latest: {_words(request, 320, ledger)}", 95)
    if thread.whole:
        yield Line(f"Part of: {_words(thread.whole, 600, ledger)}", 70)


def rule_lines(thread: Thread, ledger: Ledger, said_already: str) -> Iterator[Line]:
    """Rules and decisions, oldest first, so that a later word is seen to override an earlier one."""
    by_prompt: dict[tuple[int, bool], list[str]] = {}
    seen: set[str] = set()
    for standing in ledger.rules:
        text, firm = quote(standing.rule.text, RULE_WIDTH), standing.rule.weight == FIRM
        binding = standing.rule.weight > (WISHED if standing.at.line > thread.since else STEERED)
        # A fresh agent reads the project's instruction files by itself.
        if binding and not standing.source and text not in seen:
            if standing.rule.weight > STEERED or text[1:-1] not in said_already:
                by_prompt.setdefault((standing.at.line, firm), []).append(text)
            seen.add(text)
    lines = [
        (" ".join(texts[start : start + RULES_PER_LINE]), firm)
        for (_, firm), texts in by_prompt.items()
        for start in range(0, len(texts), RULES_PER_LINE)
    ]
    for index, (text, firm) in enumerate(lines):
        age = len(lines) - index
        yield Line(text, 90 - age / 100 if firm else max(75 - 2 * age, 45 - age / 100))


def earlier_lines(thread: Thread, ledger: Ledger, said_already: str) -> Iterator[Line]:
    fresh = [request for request in thread.earlier if plain(request.message.text, 150).rstrip("…") not in said_already]
    for age, request in reversed(list(enumerate(fresh))):
        if request is thread.earlier[-1]:  # how the session began
            yield Line(_words(request, 680, ledger), 55)
        else:
            need = (56 if request.edits else 42) - 3 * age
            # However old, it still shapes the work if it holds a wish or its edits are not committed.
            lasting = _wishes(request, ledger) or (request.edits and request.at.line > thread.since)
            yield Line(_words(request, 400 if age < 3 else 240, ledger), max(need, 40 - age / 100) if lasting else need)


def _words(request: Request, width: int, ledger: Ledger) -> str:
    """A request as it was put. Where it has to be cut, any wishes in the rest are kept."""
    message = request.message
    if not message.own_words:
        return f"the user pasted {code(message.failures[0].summary if message.failures else message.excerpt, 160)}"
    words = (
        f"Carry out this plan: {plain(message.text, width)}" if request.via == "plan" else quote(message.text, width)
    )
    wishes = [wish for wish in _wishes(request, ledger) if wish[1:-1].rstrip("…") not in words]
    words = " ".join([words, *wishes[:RULES_PER_LINE]])
    if request.refers_to:
        words += f"{', which means' if request.via == 'command' else ', in reply to'} {quote(request.refers_to, 260)}"
    return words


def _wishes(request: Request, ledger: Ledger) -> list[str]:
    rules = (standing.rule for standing in ledger.rules if standing.at == request.at)
    return [quote(rule.text, RULE_WIDTH // 2) for rule in rules if rule.weight <= STEERED]
