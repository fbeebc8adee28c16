"""One error, and how to tell that it is back, solved, or being attempted."""

from typing import Literal

from msgspec import Struct

from skribbl.parse.output.errors import Failure, same_failure
from skribbl.parse.shell.commands import Check
from skribbl.state.actions import Action
from skribbl.state.checks import Run, replaces
from skribbl.state.clock import Moment
from skribbl.state.files import Mutation

MAX_ATTEMPTS = 12
MUTATIONS_PER_ATTEMPT = 4
SAME_COMMAND = 0.6  # of its words

Origin = Literal["check", "command", "tool", "edit", "blocked"]


class Attempt(Struct):
    """One time that the error showed, and what had been changed since the time before."""

    at: Moment
    command: str
    mutations: list[Mutation]
    belief: str = ""  # what the agent said the cause was
    failures: tuple[str, ...] = ()  # their keys, which may vary within one problem


class Problem(Struct):
    id: int  # the line at which it first showed
    origin: Origin
    subject: str  # what must succeed for it to be solved: a program, a tool, or the file of a rejected edit
    failures: tuple[Failure, ...]
    failing: int  # how many things fail
    command: str
    folder: str
    check: Check | None
    last: Moment
    last_key: int
    last_batch: str
    transient: bool
    last_call: int  # how many calls had been made when it last showed
    count: int = 0  # attempts since the last progress
    attempts: list[Attempt] = []
    # "superseded": its check now fails in another way. "left": the work went on without it.
    state: Literal["open", "fixed", "superseded", "left"] = "open"
    closed: Moment | None = None
    fixes: list[Moment] = []  # earlier fixes that did not hold
    edited_to_fix: bool = False  # and not cured by a rerun or another command
    set_aside: bool = False  # someone called it unrelated or expected

    @classmethod
    def shown_by(cls, action: Action, runs: list[Run], call: int) -> "Problem":
        """A failed action, taken as if it were the first of its kind."""
        run = next((run for run in runs if run.status == "fail"), None)
        return cls(
            id=action.at.line,
            origin=_origin(action, run),
            subject=_subject(action),
            failures=action.failures,
            failing=max(len(action.failures), (run.failed or 0) + (run.errors or 0) if run else 0),
            command=action.rerun if action.command else action.label,
            folder=action.folder,
            check=run.check if run else None,
            last=action.at,
            last_key=action.key,
            last_batch=action.call.batch,
            transient=bool(action.outcome and action.outcome.transient),
            last_call=call,
        )

    @property
    def summary(self) -> str:
        return self.failures[0].summary

    def is_same(self, new: "Problem") -> bool:
        if "edit" in (new.origin, self.origin):
            return new.origin == self.origin and new.subject == self.subject and self.state == "open"
        if self.state == "left" and self.origin != "check":
            return False
        ours, theirs, same_call = self.failures[0], new.failures[0], new.last_key == self.last_key
        if theirs.is_conflict:  # a rebase stops at each commit, often in the same file
            return self.failures == new.failures
        if ours.weak or theirs.weak:
            return same_call and ours.key == theirs.key
        return (
            any(same_failure(ours, other) for other in new.failures)
            or any(same_failure(theirs, other) for other in self.failures[1:])
            or (new.origin == "check" and same_call and _same_cause(ours, theirs))
        )

    def continue_from(self, earlier: "Problem", action: Action, mutations: list[Mutation]) -> bool:
        """Take over the history of the same error, and say whether this time counts as an attempt."""
        self.id, self.edited_to_fix, self.fixes = earlier.id, earlier.edited_to_fix, earlier.fixes
        if earlier.state == "fixed" and earlier.closed:
            self.fixes = [*earlier.fixes[-4:], earlier.closed]
        if earlier.state in ("fixed", "left") or self._is_progress_on(earlier, action):
            return True
        if self.origin == "edit" and mutations and self.failures != earlier.failures:
            return True  # the file may have been edited by a command, and this is another edit
        self.count, self.attempts, self.set_aside = earlier.count, earlier.attempts, earlier.set_aside
        # A sibling in one batch, debug output, a poll and a rerun to see more try nothing new.
        if self.last_batch and self.last_batch == earlier.last_batch and not mutations:
            return False
        if any(not mutation.probe for mutation in mutations) or earlier.origin in ("edit", "blocked"):
            return True
        return earlier.origin != "check" and self.last_key != earlier.last_key and not action.waits

    def count_attempt(self, action: Action, mutations: list[Mutation], belief: str) -> None:
        edits = [mutation for mutation in mutations if mutation.path] or mutations
        keys = tuple(failure.key for failure in self.failures)
        attempt = Attempt(action.at, action.label, edits[-MUTATIONS_PER_ATTEMPT:], belief if mutations else "", keys)
        self.count, self.attempts = self.count + 1, [*self.attempts, attempt][-MAX_ATTEMPTS:]

    def verdicts(self, action: Action, runs: list[Run], *, untouched: bool) -> set[str]:
        """What an action that did not show this error says about it. `untouched`: nothing was changed since."""
        if self.check:
            # If a check would not even start, another way of running it settles the problem.
            miscalled = untouched and self.count == 1 and not self.failures[0].name
            return {run.status for run in runs if self._is_settled_by(run, self.check, miscalled=miscalled)}
        if not action.ran or _subject(action) != self.subject or "--no-verify" in action.call.target:
            return set()
        # Only a similar command counts, and not just any use of the same program.
        ours, theirs = set(self.command.split()), set(action.label.split())
        alike = action.key == self.last_key or len(ours & theirs) >= SAME_COMMAND * min(len(ours), len(theirs))
        return {action.verdict} if alike or self.origin != "command" or self.subject.startswith("git ") else set()

    def _is_progress_on(self, earlier: "Problem", action: Action) -> bool:
        """Less fails, and not only because less was run or shown."""
        as_wide = (
            not (self.check and earlier.check)
            or self.check.key == earlier.check.key
            or self.check.covers(earlier.check)
        )
        refiltered = (
            bool(action.command and action.command.filtered)
            and self.last_key == earlier.last_key
            and self.command != earlier.command
        )
        return self.failing < earlier.failing and as_wide and not refiltered

    def _is_settled_by(self, run: Run, check: Check, *, miscalled: bool) -> bool:
        """A run settles the problem if it is as wide as the one that failed, or passes and names each failing test."""
        if replaces(run, check, self.folder):
            return True
        whole = not run.check.targets and run.folder in (".", self.folder)
        named = all(_names(run, failure) for failure in self.failures)
        alike = check.kind in (run.check.kind, "any") and (named or whole)
        compiled = (check.kind, run.check.kind) == ("build", "test") and whole  # tests that pass have compiled
        return run.status == "pass" and (alike or compiled or (miscalled and check.kind == run.check.kind))


def _origin(action: Action, failed_run: Run | None) -> Origin:
    if action.status == "blocked":
        return "blocked"
    if failed_run:
        return "check"
    if action.command:
        return "command"
    return "edit" if action.kind == "edit" else "tool"


def _names(run: Run, failure: Failure) -> bool:
    test = failure.name.rpartition("::")[2].partition("[")[0]
    return bool(test) and (test in run.command or failure.name.partition("::")[0] in run.check.targets)


def _same_cause(one: Failure, other: Failure) -> bool:
    """Tools that chain their messages put the cause last, and the way to it may differ."""
    cause = one.detail.rpartition(": ")[2]
    return not (one.name or other.name) and cause.count(" ") >= 3 and other.detail.endswith(f": {cause}")


def _subject(action: Action) -> str:
    if not action.command:
        return action.path if action.kind == "edit" else action.call.name
    if action.command.git:
        return f"git {action.command.git[-1]}"
    programs = [step.argv[0] for step in action.command.steps if step.kind not in ("noise", "wait") and step.argv]
    return programs[-1] if programs else ""
