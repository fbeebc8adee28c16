"""The sections that hold the person's own words: the goal, the constraints and earlier requests."""

from collections.abc import Iterator

from skribbl.evidence.rules import DECIDED, FIRM
from skribbl.handoff.budget import Line
from skribbl.handoff.goal import Thread
from skribbl.handoff.wording import plain, quote
from skribbl.state.conversation import Request
from skribbl.state.ledger import Ledger

RULE_NEED = {FIRM: 90, DECIDED: 66}
WISH_NEED = 44


def goal_lines(thread: Thread, ledger: Ledger) -> Iterator[Line]:
    if thread.task:
        yield Line(request_words(thread.task, 480), 100)
    if ledger.plan and thread.task and ledger.plan.at.line > thread.task.at.line:
        yield Line(f"Approved plan: {plain(ledger.plan.text, 320)}", 80)
    for age, request in reversed(list(enumerate(reversed(thread.follow_ups)))):
        label = "Then" if age else "Latest"
        yield Line(f"{label}: {request_words(request, 200 if age else 320)}", 60 - age if age else 95)


def request_words(request: Request, width: int) -> str:
    message = request.message
    if request.via == "plan":
        return f"Carry out this plan: {plain(message.text, width)}"
    if message.failures and not message.own_words:
        return f"the user pasted an error, {quote(message.failures[0].summary, min(width, 160))}"
    words = quote(message.text, width)
    if not request.refers_to:
        return words
    joint = ", which means" if request.via == "command" else ", in reply to"
    return f"{words}{joint} {quote(request.refers_to, min(width, 260))}"


def rule_lines(ledger: Ledger, said_already: str) -> Iterator[Line]:
    """One line for each prompt's rules, oldest first, so that a later word is seen to override an earlier one."""
    groups: dict[tuple[int, int], list[str]] = {}
    seen: set[str] = set()
    for standing in ledger.conversation.in_force:
        rule, text = standing.rule, quote(standing.rule.text, 360)
        # A fresh agent reads the project's instruction files by itself.
        if not standing.source and text not in seen and (rule.weight == FIRM or text[1:-1] not in said_already):
            groups.setdefault((standing.at.line, rule.weight), []).append(text)
            seen.add(text)
    lines = [
        (weight, " ".join(texts[at : at + 3]))
        for (_, weight), texts in groups.items()
        for at in range(0, len(texts), 3)
    ]
    newer = dict.fromkeys((weight for weight, _ in lines), 0)
    ranked = []
    for weight, text in reversed(lines):
        ranked.append(Line(text, RULE_NEED.get(weight, WISH_NEED) - newer[weight] * (0.01 if weight == FIRM else 2)))
        newer[weight] += 1
    return reversed(ranked)


def earlier_lines(thread: Thread, said_already: str) -> Iterator[Line]:
    fresh = [request for request in thread.earlier if plain(request.message.text, 150).rstrip("…") not in said_already]
    for age, request in reversed(list(enumerate(fresh))):
        opening = request is thread.earlier[-1]
        yield Line(
            request_words(request, 260 if opening or age < 2 else 170),
            52 if opening else (56 if request.edits else 42) - 4 * age,
        )
