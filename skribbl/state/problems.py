"""Errors, followed from one attempt to the next until they are fixed or left behind."""

from msgspec import Struct

from skribbl.state.actions import Action
from skribbl.state.checks import Run
from skribbl.state.files import Files
from skribbl.state.problem import Problem

MAX_PROBLEMS = 40
JUST_NOW = 6  # calls
LEFT_AFTER = {"check": 150, "command": 25, "tool": 8, "edit": 15, "blocked": 60}  # calls with no sign of it


class Problems(Struct):
    items: list[Problem] = []  # by when each last showed
    calls: int = 0

    @property
    def open(self) -> list[Problem]:
        return [problem for problem in self.items if problem.state == "open"]

    @property
    def pressing(self) -> list[Problem]:
        """Open ones, latest first: a failing check, a conflict, or anything that recurred or has only just failed."""
        return [problem for problem in reversed(self.open) if self._is_pressing(problem)]

    def _is_pressing(self, problem: Problem) -> bool:
        if problem.origin == "check" or problem.failures[0].is_conflict:
            return True
        # One failed edit or tool call is routine.
        attempts = problem.count - 1 if problem.origin in ("edit", "tool") else problem.count
        return self.calls - problem.last_call < JUST_NOW * attempts

    def add_action(self, action: Action, runs: list[Run], files: Files, belief: str) -> None:
        self.calls += 1
        shown = self._record(action, runs, files, belief) if action.failures else None
        for problem in self.items:
            if problem.state in ("open", "superseded") and problem is not shown:
                self._update(problem, action, runs, files)

    def set_latest_aside(self) -> None:
        """The agent has called what it has just seen unrelated or expected."""
        for problem in self.open[-2:]:
            problem.set_aside |= problem.origin != "blocked" and self.calls - problem.last_call <= JUST_NOW

    def set_named_aside(self, words: str) -> None:
        """The person has said that a test fails for reasons of its own."""
        for problem in self.open:
            tests = (failure.name.rpartition("::")[2] for failure in problem.failures)
            problem.set_aside |= any(test and test in words for test in tests)

    def _record(self, action: Action, runs: list[Run], files: Files, belief: str) -> Problem:
        problem = Problem.shown_by(action, runs, self.calls)
        if earlier := next((known for known in reversed(self.items) if known.is_same(problem)), None):
            self.items.remove(earlier)
            # That the failing command may itself have changed something is no attempt at a fix.
            mutations = [
                mutation
                for mutation in files.mutations_since(earlier.last.line)
                if mutation.at != action.at or mutation.path
            ]
            if problem.continue_from(earlier, action, mutations):
                problem.count_attempt(action, mutations, belief)
        else:
            problem.count_attempt(action, [], belief)
        if len(self.items) >= MAX_PROBLEMS:
            self.items.remove(min(self.items, key=_importance))
        self.items.append(problem)
        return problem

    def _update(self, problem: Problem, action: Action, runs: list[Run], files: Files) -> None:
        age = self.calls - problem.last_call
        latest = next((mutation.at.line for mutation in reversed(files.mutations) if mutation.at != action.at), 0)
        untouched = latest <= problem.last.line
        verdicts = problem.verdicts(action, runs, untouched=untouched)
        if "fail" in verdicts:
            problem.state, problem.closed = "superseded", problem.closed or action.at
        elif "pass" in verdicts:
            problem.state, problem.closed = "fixed", action.at
            problem.edited_to_fix = files.last_code_change > problem.last.line
        elif age > LEFT_AFTER[problem.origin]:
            problem.state, problem.closed = "left", action.at


def _importance(problem: Problem) -> tuple[bool, ...]:
    return problem.state == "open", problem.origin == "check", problem.count > 1
