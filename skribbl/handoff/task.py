"""Which prompt opened the task in hand."""

from msgspec import Struct

from skribbl.handoff.task_start import start_chance
from skribbl.parse.prose.prompts import parse_prompt
from skribbl.session.audits import Audit
from skribbl.state.clock import Moment
from skribbl.state.ledger import Ledger
from skribbl.state.request import Request

# The share of starts that end the task before them; the others can be read as its next step. It is set on the low side,
# since a start that is too late loses the earlier prompts, and one that is too early only adds to them.
CLEAR_STARTS = 0.55
NEARLY = 0.5


class Task(Struct, frozen=True):
    requests: list[Request]  # the one that opened it, and all that followed
    in_doubt: list[Request] = []  # those before them, from one that is nearly as likely to have opened it

    @property
    def has_shown_itself(self) -> bool:
        """Whether the task is evidently work of its own, even if it began as a step of an earlier one."""
        return any(request.finished or request.edits for request in self.requests)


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
        chance = start_chance(requests[index], requests[:index], requests[index + 1 :])
        chances[index] = none_later * chance
        none_later *= 1 - CLEAR_STARTS * chance
    chances[0] = none_later
    best, *others = sorted(chances, key=lambda index: -chances[index])
    earlier = [index for index in others if index < best and chances[index] >= NEARLY * chances[best]]
    if not earlier or requests[best - 1].committed:
        return Task(requests[best:])
    return Task(requests[best:], requests[earlier[0] : best])
