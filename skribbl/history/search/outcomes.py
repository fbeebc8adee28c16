"""The outcome of each error, recorded as the ledger sees it. The ledger itself keeps only the latest problems."""

import re

from msgspec import Struct

from skribbl.handoff.dead_ends import failed_again
from skribbl.handoff.wording import code, file_code
from skribbl.history.search.records import Cited, Outcome
from skribbl.parse.output.failed_tests import NO_REASON
from skribbl.parse.paths import is_prose, is_scratch
from skribbl.redact import redact
from skribbl.state.actions import Action
from skribbl.state.feed import LEADING_CD
from skribbl.state.ledger import Ledger
from skribbl.state.problem import Problem

MIN_WORDS = 4
_WORD = re.compile(r"[^\W\d]{2,}")
_COUNT = re.compile(r"\b\d+ (?:failed|passed|errors?|issues?|problems?)\b")
_FILTERS = re.compile(r" (?:2>&1|\|(?!\|)).*")


class OutcomeLog(Struct):
    outcomes: list[Outcome] = []  # only ever added to, since passages refer to them by place

    def add_action(self, action: Action, stream: str, ledger: Ledger) -> int | None:
        """Returns the place of the outcome of the error that the action shows, if any."""
        for problem in ledger.known_problems:
            if problem.closed is action.at:
                for outcome in self._unfixed(problem, stream):
                    _close(outcome, problem, action, ledger)
        shown = ledger.problem_shown_by(action)
        if not shown or action.slip:
            return None
        return self._add_showing(shown, stream, ledger)

    def rewind(self, stream: str, line: int) -> None:
        """A fix that was abandoned is no fix."""
        for outcome in self.outcomes:
            if outcome.stream == stream and outcome.passed and outcome.passed.line >= line:
                outcome.passed, outcome.edits, outcome.commands = None, [], []

    def _of(self, problem: Problem, stream: str) -> list[Outcome]:
        return [each for each in self.outcomes if each.problem == problem.id and each.stream == stream]

    def _unfixed(self, problem: Problem, stream: str) -> list[Outcome]:
        """A problem may go through several errors. Two problems that began on one line have the same id."""
        unfixed = [each for each in self._of(problem, stream) if not each.passed]
        return [each for each in unfixed if each.key == problem.failures[0].key or each.last_line < problem.last.line]

    def _add_showing(self, problem: Problem, stream: str, ledger: Ledger) -> int:
        failure, line = problem.failures[0], problem.last.line
        same = [each for each in self._of(problem, stream) if each.key == failure.key]
        if same and not same[-1].passed:
            outcome = same[-1]
        else:
            if same:
                same[-1].returned_at = line
            outcome = Outcome(stream, problem.id, failure.key, redact(failure.summary), line, False)
            self.outcomes.append(outcome)
        outcome.last_line, outcome.superseded_at, outcome.is_specific = line, 0, is_specific(problem)
        for item in failed_again([problem], ledger):
            if item.lines[-1] == line:
                outcome.dead_ends.append(Cited(item.text, item.lines[0]))
        return self.outcomes.index(outcome)


def is_specific(problem: Problem) -> bool:
    """Whether the same error in another session likely has the same cause. A bare status or a count does not."""
    failure = problem.failures[0]
    if failure.weak or problem.origin not in ("check", "command") or _COUNT.search(failure.detail):
        return False
    return failure.detail != NO_REASON and (bool(failure.name) or len(_WORD.findall(failure.detail)) >= MIN_WORDS)


def _close(outcome: Outcome, problem: Problem, action: Action, ledger: Ledger) -> None:
    if problem.state == "superseded":
        outcome.superseded_at = action.at.line
    elif problem.state == "fixed":
        outcome.passed = Cited(code(action.label, 100), action.at.line)
        outcome.is_workaround = _is_workaround(action, problem)
        edits: dict[str, Cited] = {}
        for each in ledger.mutations_since(outcome.last_line):
            if not each.path and each.at is not action.at:
                outcome.commands.append(Cited(code(each.gist, 100), each.at.line))
            elif each.path and not (each.probe or is_prose(each.path) or is_scratch(each.path)):
                edits.setdefault(each.path, Cited(file_code(each.path), each.at.line))
        outcome.edits = list(edits.values())


def _is_workaround(action: Action, problem: Problem) -> bool:
    """A test that fails by name and then passes is flaky, however it was run. Any two commits differ."""
    of_test = problem.check and problem.check.kind in ("test", "any") and problem.failures[0].name
    if of_test or action.waits or problem.subject in ("git add", "git commit"):
        return False
    failed, passed = (_FILTERS.sub("", LEADING_CD.sub("", command)) for command in (problem.command, action.rerun))
    return failed != passed or action.folder != problem.folder
