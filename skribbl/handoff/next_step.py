"""The items on what to do first. Where the transcript shows no next step, the note gives none."""

from collections.abc import Iterator

from skribbl.handoff.items import Item
from skribbl.handoff.wording import code, command_in, is_safe_to_rerun, listed, quote
from skribbl.parse.prose.replies import ParsedReply
from skribbl.parse.prose.sentences import is_question
from skribbl.parse.prose.vocabulary import Phrase
from skribbl.state.ledger import Ledger
from skribbl.state.problem import Problem

JUST_SAID = 1  # calls
# Since the task list was last touched. After that, it no longer tells what is left.
STALE_PROMPTS, STALE_ACTIONS = 3, 40


def step_items(problems: list[Problem], ledger: Ledger) -> Iterator[Item]:
    """The best first."""
    request, remark = ledger.latest_request, ledger.remarks[-1] if ledger.remarks else None
    if request and not (request.answered or request.calls) and request.says_what_to_do:
        yield Item(
            "step", f"step {request.at.line}", "Nothing has been done yet about the latest prompt.", (request.at.line,)
        )
        return
    if stopped := ledger.stopped_call:
        text = f"The user stopped the agent's last call, {code(stopped.text, 120)}. Ask how to go on."
        yield Item("step", f"step {stopped.at.line}", text, (stopped.at.line,))
        return
    for call in ledger.pending_calls.values():
        if call.kind == "ask":
            text = "The agent has put a question to the user, and is waiting for the answer."
            yield Item("step", f"step {call.line}", text, (call.line,))
    if remark and remark.at.line > ledger.turn_start:
        lines, key = (remark.at.line,), f"step {remark.at.line}"
        if remark.closing and is_question(ledger.proposal):
            yield Item(
                "step", key, f"The agent is waiting for the user's answer to {quote(ledger.proposal, 260)}", lines
            )
        elif (
            not remark.closing
            and remark.calls_after <= JUST_SAID
            and (announced := ParsedReply(remark.text).announcement)
            and not (remark.calls_after and Phrase(announced).has("tries"))  # that call was the try
        ):
            yield Item("step", key, f"The agent had just said {quote(announced, 220)}", lines)
    for problem in problems:
        if problem.check and ledger.last_code_change > problem.last.line and is_safe_to_rerun(problem.command):
            text = f"Rerun {command_in(problem.command, problem.folder)}, to see whether the last edits fixed it."
            yield Item("step", f"step {problem.last.line}", text, (problem.last.line,))


def todos_item(ledger: Ledger, began: int) -> Iterator[Item]:
    todos = sorted((todo for todo in ledger.todos if todo.status != "done"), key=lambda todo: todo.status != "active")
    prompts_since = sum(request.at.line > ledger.todos_at for request in ledger.requests)
    actions_since = ledger.actions - ledger.actions_at_todos
    overtaken = max(ledger.last_commit, ledger.last_unseen) > ledger.todos_at  # by a commit, or by a subagent
    neglected = overtaken or prompts_since >= STALE_PROMPTS or actions_since > STALE_ACTIONS
    if todos and ledger.todos_at > began and not neglected:
        text = f"Not yet ticked off in the agent's task list: {listed((quote(todo.text, 110) for todo in todos), 450)}."
        yield Item("todos", "todos", text, (ledger.todos_at,))
