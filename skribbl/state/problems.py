"""Errors, followed from one attempt to the next until they are fixed or left behind."""

from typing import Literal

from msgspec import Struct

from skribbl.evidence.commands import Check
from skribbl.evidence.errors import Failure, same_failure
from skribbl.state.actions import Action
from skribbl.state.checks import Run, replaces
from skribbl.state.clock import Moment
from skribbl.state.files import Files, Move

MAX_PROBLEMS = 40
MAX_ATTEMPTS = 12
MOVES_PER_ATTEMPT = 4
WAY_OUT_CALLS = 6  # a success that comes later is not the answer to the failure
ONE_LINER = 160  # anything longer is a script for the moment
LEFT_AFTER = {"check": 150, "command": 25, "tool": 8, "edit": 15, "blocked": 60}  # calls with no sign of it

Origin = Literal["check", "command", "tool", "edit", "blocked"]


class Attempt(Struct):
    """One time that the error showed, and what had been changed since the time before."""

    at: Moment
    command: str
    moves: list[Move]
    belief: str = ""  # what the agent said the cause was


class Problem(Struct):
    id: int  # the line at which it first showed
    origin: Origin
    subject: str  # what must succeed for it to be solved: a program, a tool, or the file of a rejected edit
    failures: tuple[Failure, ...]
    failing: int  # how many things fail
    command: str
    folder: str
    check: Check | None
    first: Moment
    last: Moment
    last_call: int = 0  # by count
    last_key: int = 0
    last_batch: str = ""
    count: int = 0  # attempts since the last progress
    attempts: list[Attempt] = []
    # "passed": its check now fails in another way. "left": the work went on without it.
    state: Literal["open", "fixed", "passed", "left"] = "open"
    closed: Moment | None = None
    way_out: tuple[str, str] | None = None  # the command that then succeeded, and its folder
    fixes: list[Moment] = []  # earlier fixes that did not hold
    edited_to_fix: bool = False  # and not cured by a rerun or another command
    transient: bool = False
    set_aside: bool = False  # the agent called it unrelated or expected

    @property
    def summary(self) -> str:
        return self.failures[0].summary


class Problems(Struct):
    items: list[Problem] = []
    calls: int = 0

    @property
    def open(self) -> list[Problem]:
        return [problem for problem in self.items if problem.state == "open"]

    def apply(self, action: Action, runs: list[Run], files: Files, belief: str) -> Problem | None:
        """The problem that this action showed, if any."""
        self.calls += 1
        shown = self._record(action, runs, files, belief) if action.failures else None
        for problem in self.items:
            if problem.state in ("open", "passed") and problem is not shown:
                self._settle(problem, action, runs, files)
        return shown

    def set_latest_aside(self) -> None:
        """The agent has called what it has just seen unrelated or expected."""
        for problem in self.open[-2:]:
            problem.set_aside |= problem.origin != "blocked" and self.calls - problem.last_call <= WAY_OUT_CALLS

    def set_named_aside(self, words: str) -> None:
        """The person has said that a test fails for reasons of its own."""
        for problem in self.open:
            problem.set_aside |= any(
                failure.name and failure.name.rpartition("::")[2] in words for failure in problem.failures
            )

    def rewind(self, line: int) -> None:
        self.items = [problem for problem in self.items if problem.id < line]
        for problem in self.items:
            kept = [attempt for attempt in problem.attempts if attempt.at.line < line]
            problem.count = max(problem.count - len(problem.attempts) + len(kept), 1)
            problem.attempts, problem.last = kept, kept[-1].at if kept else problem.first
            if problem.closed and problem.closed.line >= line:
                problem.state, problem.closed = "open", None

    def _record(self, action: Action, runs: list[Run], files: Files, belief: str) -> Problem:
        run = next((run for run in runs if run.status == "fail"), None)
        origin, subject, check = _origin(action, run), _subject(action), run.check if run else None
        failing = max(len(action.failures), (run.failed or 0) + (run.errors or 0) if run else 0)
        problem = next((known for known in reversed(self.items) if _is_same(known, action, origin, subject)), None)
        if problem:
            self.items.remove(problem)
            moves = [
                move for move in files.moves_since(problem.last.line) if move.at.line < action.at.line or move.path
            ]
            _carry_on(problem, action, check, failing)
            counts = _is_attempt(problem, action, moves) or not problem.count
        else:
            at, moves, counts = action.at, [], True
            problem = Problem(at.line, origin, subject, action.failures, failing, "", "", check, at, at)
        if counts:
            problem.count += 1
            edits = [move for move in moves if move.path] or moves
            attempt = Attempt(action.at, action.label, edits[-MOVES_PER_ATTEMPT:], belief if moves else "")
            problem.attempts = [*problem.attempts, attempt][-MAX_ATTEMPTS:]
        problem.command = action.rerun if action.command else action.label
        problem.origin, problem.subject, problem.folder, problem.check = origin, subject, action.folder, check
        problem.last, problem.last_call, problem.last_key = action.at, self.calls, action.key
        problem.last_batch, problem.transient = action.call.batch, bool(action.outcome and action.outcome.transient)
        self.items.append(problem)
        if len(self.items) > MAX_PROBLEMS:
            self.items.remove(
                min(self.items, key=lambda old: (old.state == "open", old.origin == "check", old.count > 1))
            )
        return problem

    def _settle(self, problem: Problem, action: Action, runs: list[Run], files: Files) -> None:
        if problem.check:
            # A check that would not even start is answered by another way of running it.
            miscalled = problem.count == 1 and not problem.failures[0].name and not files.moves_since(problem.last.line)
            others = [
                run for run in runs if miscalled and run.check.kind == problem.check.kind and run.status == "pass"
            ]
            verdicts = {run.status for run in runs if run in others or _answers(run, problem)}
        elif action.ran and _subject(action) == problem.subject and "--no-verify" not in action.call.target:
            same_way = problem.origin != "command" or action.key == problem.last_key or " " in problem.subject
            verdicts = {action.verdict} if same_way or _is_variant(problem, action) else set()
        else:
            verdicts = set()
        if "fail" in verdicts:
            problem.state, problem.closed = "passed", problem.closed or action.at
        elif "pass" in verdicts:
            problem.state, problem.closed = "fixed", action.at
            direct = self.calls - problem.last_call <= WAY_OUT_CALLS and _unfiltered(action.rerun) != _unfiltered(
                problem.command
            )
            untouched = all(move.at == action.at for move in files.moves_since(problem.last.line))
            if direct and untouched and not action.is_trivial and len(action.rerun) < ONE_LINER:
                problem.way_out = (action.rerun, action.folder)
            problem.edited_to_fix = files.last_code_change > problem.last.line
        elif self.calls - problem.last_call > LEFT_AFTER[problem.origin]:
            problem.state, problem.closed = "left", action.at


def _answers(run: Run, problem: Problem) -> bool:
    """Whether a run shows how the problem stands: it is as wide as the one that failed, or names the failing test."""
    if problem.check and replaces(run, problem.check, problem.folder):
        return True
    names = [failure.name.rpartition("::")[2].partition("[")[0] for failure in problem.failures]
    files = [failure.name.partition("::")[0] for failure in problem.failures]
    named = all(
        name and (name in run.command or file in run.check.targets) for name, file in zip(names, files, strict=True)
    )
    whole = not run.check.targets and run.folder in (".", problem.folder)
    alike = problem.check is not None and (run.check.kind == problem.check.kind or problem.check.kind == "any")
    # A test run that gets as far as passing has also compiled.
    compiled = problem.check is not None and problem.check.kind == "build" and run.check.kind == "test" and whole
    return run.status == "pass" and ((alike and (named or whole)) or compiled)


def _unfiltered(command: str) -> str:
    return command.partition("|")[0].replace("2>&1", "").strip()


def _is_variant(problem: Problem, action: Action) -> bool:
    """Whether a command is another way of doing what failed, and not another use of the same program."""
    ours, theirs = set(problem.command.split()), set(action.label.split())
    return len(ours & theirs) >= 0.6 * min(len(ours), len(theirs))


def _is_same(problem: Problem, action: Action, origin: Origin, subject: str) -> bool:
    if "edit" in (origin, problem.origin):
        return origin == problem.origin and subject == problem.subject and problem.state == "open"
    if problem.state == "left" and problem.origin != "check":
        return False
    ours, theirs = problem.failures, action.failures
    if theirs[0].is_conflict:  # a rebase stops at each commit, often in the same file
        return ours == theirs
    if ours[0].weak or theirs[0].weak:
        return action.key == problem.last_key and ours[0].key == theirs[0].key
    if origin == "check" and action.key == problem.last_key and _same_cause(ours[0], theirs[0]):
        return True
    return any(same_failure(ours[0], other) for other in theirs) or any(
        same_failure(theirs[0], one) for one in ours[1:]
    )


def _same_cause(one: Failure, other: Failure) -> bool:
    """Tools that chain their messages put the cause last, and the way to it may differ."""
    cause = one.detail.rpartition(": ")[2]
    return not (one.name or other.name) and cause.count(" ") >= 3 and other.detail.endswith(f": {cause}")


def _carry_on(problem: Problem, action: Action, check: Check | None, failing: int) -> None:
    """The error is back or still there. Counting starts again if it had been fixed, or if less fails now."""
    if problem.state == "fixed" and problem.closed:
        problem.fixes = [*problem.fixes[-4:], problem.closed]
    as_wide = not (check and problem.check) or check.key == problem.check.key or check.covers(problem.check)
    filtered = bool(action.command and action.command.filtered) and action.key == problem.last_key
    fewer = failing < problem.failing and as_wide and not (filtered and action.label != problem.attempts[-1].command)
    if fewer or problem.state in ("fixed", "left"):
        problem.count, problem.attempts, problem.set_aside = 0, [], False
    problem.failures, problem.failing, problem.state, problem.closed = action.failures, failing, "open", None


def _is_attempt(problem: Problem, action: Action, moves: list[Move]) -> bool:
    """A rerun to see more, debug output, a poll and a sibling in one batch try nothing new."""
    if action.call.batch and action.call.batch == problem.last_batch and not moves:
        return False
    if any(not move.probe for move in moves) or problem.origin in ("edit", "blocked"):
        return True
    return problem.origin != "check" and action.key != problem.last_key and not action.waits


def _origin(action: Action, run: Run | None) -> Origin:
    if action.status == "blocked":
        return "blocked"
    return "check" if run else "command" if action.command else "edit" if action.kind == "edit" else "tool"


def _subject(action: Action) -> str:
    if not action.command:
        return action.path if action.kind == "edit" else action.call.name
    steps = [step for step in action.command.steps if step.kind not in ("noise", "wait") and step.argv]
    if action.command.git:
        return f"git {action.command.git[-1]}"
    return steps[-1].argv[0] if steps else ""
