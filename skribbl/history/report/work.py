"""How much work a session did, and how much of it was done twice."""

from collections.abc import Sequence

from msgspec import Struct

from skribbl.events import Event, ToolCall
from skribbl.state.actions import Action
from skribbl.state.ledger import Entry, Ledger


class Work(Struct):
    """Over every stream, turns that were undone included: they were paid for too."""

    tool_calls: int = 0
    edits: int = 0
    checks: int = 0  # calls that ran tests, a build, a linter or a type checker
    failed_checks: int = 0
    slips: int = 0
    repeated_calls: int = 0
    revisited_errors: int = 0  # calls that showed an error that had shown before


class WorkCounter:
    def __init__(self) -> None:
        self.work = Work()

    def add(self, event: Event, entries: Sequence[Entry], ledger: Ledger) -> None:
        work = self.work
        actions = [entry for entry in entries if isinstance(entry, Action)]
        if isinstance(event, ToolCall):
            work.tool_calls += 1
        for action in actions:
            work.edits += len(action.changes)
            if action.slip:
                work.slips += 1
            if action.repeated:
                work.repeated_calls += 1
        if actions:  # the ledger has already taken in the last of them
            problem = ledger.problem_shown_by(actions[-1])
            if problem and problem.id != problem.last.line:
                work.revisited_errors += 1
            outcomes = {run.status for run in ledger.runs_in(actions[-1])} - {"pending"}
            if outcomes:
                work.checks += 1
            if "fail" in outcomes:
                work.failed_checks += 1
