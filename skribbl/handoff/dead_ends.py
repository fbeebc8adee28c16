"""The items on what was tried in vain."""

from collections.abc import Iterator
from itertools import pairwise

from skribbl.handoff.items import Item
from skribbl.handoff.wording import code, file_code, listed, quote, short_name
from skribbl.parse.output.errors import same_failure
from skribbl.parse.paths import is_prose, is_scratch
from skribbl.state.files import Mutation
from skribbl.state.ledger import Ledger
from skribbl.state.problem import Problem
from skribbl.state.request import Request

RECENT_PROMPTS = 3


def dead_end_items(problems: list[Problem], task: list[Request], ledger: Ledger) -> list[Item]:
    """Latest first. Each has its proof: the same failure after the edit, a revert, or the same report again."""
    began = task[0].at.line if task else 0
    items = [*failed_again(problems, ledger), *_reported_again(task, ledger), *_reverted(ledger, began)]
    return sorted(items, key=lambda item: -item.lines[-1])


def failed_again(problems: list[Problem], ledger: Ledger) -> Iterator[Item]:
    for problem in filter(_shows_whether_a_fix_worked, problems):
        for before, attempt in pairwise(problem.attempts):
            if any(problem.failures[0].key not in one.failures for one in (before, attempt)):
                continue
            if tried := _unproven(attempt.mutations, ledger):
                text = f"Changed {_changes(tried)}, {_did_not_fix(tried, short_name(problem), ledger)}."
            elif attempt.mutations and not any(mutation.path for mutation in attempt.mutations):
                tried = attempt.mutations[-2:]
                commands = listed((code(mutation.gist, 110) for mutation in tried), 220)
                text = f"Ran {commands}, which did not fix {short_name(problem)}."
            else:
                continue
            if attempt.belief:
                text += f" The idea was {quote(attempt.belief, 170)}"
            yield Item("dead end", f"tried {tried[0].at.line}", text, (tried[0].at.line, attempt.at.line))


def _shows_whether_a_fix_worked(problem: Problem) -> bool:
    """A refusal does not, nor a commit, whose hooks run many checks and report them in any order."""
    if problem.set_aside or problem.transient or problem.failures[0].weak:
        return False
    return problem.origin != "blocked" and problem.subject != "git commit"


def _did_not_fix(edits: list[Mutation], fault: str, ledger: Ledger) -> str:
    """An edit that fell short is often half of the fix, so the note must not invite undoing it."""
    if all(_undoing(edit, ledger) or ledger.is_restored(edit.path) for edit in edits):
        return f"which did not fix {fault}, and later reverted that"
    return f"which may be needed but was not enough to fix {fault}"


def _reported_again(task: list[Request], ledger: Ledger) -> Iterator[Item]:
    for index, (before, after) in enumerate(pairwise(task)):
        message = after.message
        earlier = [failure for request in task[: index + 1] for failure in request.message.failures]
        same_error = any(same_failure(one, other) for one in message.failures for other in earlier if not one.weak)
        later = task[index + 2 :]
        moved_on = len(later) > RECENT_PROMPTS or any(request.message.confirms for request in later)
        if moved_on or before.message.intent == "task" or not (same_error or message.again):
            continue
        made = [mutation for mutation in ledger.mutations_since(before.at.line) if mutation.at.line < after.at.line]
        if edits := _unproven(made, ledger):
            said = code(message.failures[0].summary, 110) if same_error else quote(message.complaint, 110)
            text = f"Changed {_changes(edits)}, {_did_not_fix(edits, 'the fault', ledger)}. The user then said: {said}"
            yield Item("dead end", f"tried {edits[0].at.line}", text, (edits[0].at.line, after.at.line))


def _reverted(ledger: Ledger, began: int) -> Iterator[Item]:
    for edit in _unproven(ledger.mutations_since(began), ledger):
        undone = _undoing(edit, ledger)
        if not undone or edit.experiment or undone.experiment or not edit.gist.startswith("+"):
            continue
        beside = (one for one in ledger.mutations_since(edit.at.line) if one.at == undone.at and one is not undone)
        if any(one.path == edit.path and one.gist.startswith("+") for one in beside):
            continue  # the lines were moved or rewritten
        # Much later, and unasked, the lines more likely went because the code around them had moved.
        between = [one.message for one in ledger.requests if edit.at.line < one.at.line < undone.at.line]
        if sum(message.intent != "question" for message in between) <= 1 or between[-1].undoes:
            text = f"Changed {_changes([edit])}, and later reverted that."
            yield Item("dead end", f"tried {edit.at.line}", text, (edit.at.line, undone.at.line))


def _undoing(edit: Mutation, ledger: Ledger) -> Mutation | None:
    """The edit that undid this one, unless the same lines were also changed in the same way at another time."""
    undoing = next((later for later in ledger.mutations_since(edit.at.line) if later.undoes(edit)), None)
    if undoing and any(one.fingerprint == edit.fingerprint and one.at != edit.at for one in ledger.mutations_since(0)):
        return None
    return undoing


def _unproven(mutations: list[Mutation], ledger: Ledger) -> list[Mutation]:
    """Edits to code, apart from debug output and from what was committed after passing checks."""
    passed = [run.at.line for run in ledger.runs if run.status == "pass"]
    proven = max((line for line in passed if line <= ledger.last_commit), default=0)
    edits = [one for one in mutations if one.path and not (one.probe or is_prose(one.path) or is_scratch(one.path))]
    return [edit for edit in edits if edit.at.line > proven]


def _changes(edits: list[Mutation]) -> str:
    """Each file once, with its last edit."""
    changes = []
    for path, gist in {edit.path: edit.gist for edit in edits}.items():
        more = " and more" if sum(edit.path == path for edit in edits) > 1 else ""
        changes.append(f"{file_code(path)} ({code(gist, 72)}{more})" if gist else file_code(path))
    return listed(changes, 240)
