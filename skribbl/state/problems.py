"""Errors, followed from one attempt to the next until they are fixed or left behind."""

from msgspec import Struct

from skribbl.state.actions import Action
from skribbl.state.checks import Run
from skribbl.state.files import Files
from skribbl.state.problem import Problem

MAX_PROBLEMS = 40
JUST_NOW = 6  # calls
ONE_LINER = 160  # anything longer is a script for the moment, and no way to remember
LEFT_AFTER = {"check": 150, "command": 25, "tool": 8, "edit": 15, "blocked": 60}  # calls with no sign of it


class Problems(Struct):
    items: list[Problem] = []  # by when each last showed
    calls: int = 0

    @property
    def open(self) -> list[Problem]:
        return [problem for problem in self.items if problem.state == "open"]

    def apply(self, action: Action, runs: list[Run], files: Files, belief: str) -> None:
        self.calls += 1
        shown = self._record(action, runs, files, belief) if action.failures else None
        for problem in self.items:
            if problem.state in ("open", "passed") and problem is not shown:
                self._settle(problem, action, runs, files)

    def set_latest_aside(self) -> None:
        """The agent has called what it has just seen unrelated or expected."""
        for problem in self.open[-2:]:
            problem.set_aside |= problem.origin != "blocked" and self.calls - problem.last_call <= JUST_NOW

    def set_named_aside(self, words: str) -> None:
        """The person has said that a test fails for reasons of its own."""
        for problem in self.open:
            tests = (failure.name.rpartition("::")[2] for failure in problem.failures)
            problem.set_aside |= any(test and test in words for test in tests)

    def rewind(self, line: int) -> None:
        for problem in self.items:
            kept = [attempt for attempt in problem.attempts if attempt.at.line < line]
            problem.count, problem.attempts = problem.count - len(problem.attempts) + len(kept), kept
            problem.last = kept[-1].at if kept else problem.last
            if problem.closed and problem.closed.line >= line:
                problem.state, problem.closed = "open", None
        self.items = [problem for problem in self.items if problem.attempts]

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
            if problem.go_on_from(earlier, action, mutations):
                problem.count_attempt(action, mutations, belief)
        else:
            problem.count_attempt(action, [], belief)
        if len(self.items) >= MAX_PROBLEMS:
            self.items.remove(min(self.items, key=_worth))
        self.items.append(problem)
        return problem

    def _settle(self, problem: Problem, action: Action, runs: list[Run], files: Files) -> None:
        age = self.calls - problem.last_call
        latest = next((mutation.at.line for mutation in reversed(files.mutations) if mutation.at != action.at), 0)
        untouched = latest <= problem.last.line
        verdicts = problem.verdicts(action, runs, untouched=untouched)
        if "fail" in verdicts:
            problem.state, problem.closed = "passed", problem.closed or action.at
        elif "pass" in verdicts:
            problem.state, problem.closed = "fixed", action.at
            problem.edited_to_fix = files.last_code_change > problem.last.line
            differs = _unfiltered(action.rerun) != _unfiltered(problem.command)
            if differs and untouched and age <= JUST_NOW and not action.is_trivial and len(action.rerun) < ONE_LINER:
                problem.way_out = (action.rerun, action.folder)
        elif age > LEFT_AFTER[problem.origin]:
            problem.state, problem.closed = "left", action.at


def _worth(problem: Problem) -> tuple[bool, ...]:
    return problem.state == "open", problem.origin == "check", problem.count > 1


def _unfiltered(command: str) -> str:
    return command.partition("|")[0].replace("2>&1", "").strip()
