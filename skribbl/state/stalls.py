"""How long each error has gone without any progress, and which fixes failed in that time.

This is what the guard stops an agent on, so it is stricter than `Problem.count`: any doubt counts as progress.
"""

import re

from msgspec import Struct

from skribbl.parse.output.errors import mask
from skribbl.parse.output.filters import is_cut_by
from skribbl.parse.output.log import head_and_tail
from skribbl.parse.output.outcome import read_log
from skribbl.parse.output.summaries import read_summaries
from skribbl.parse.shell.programs import CUTTING_FILTERS
from skribbl.state.actions import Action
from skribbl.state.checks import Run, is_same_check
from skribbl.state.files import Files, Mutation
from skribbl.state.problem import MAX_ATTEMPTS, Problem
from skribbl.text import digest

MAX_STALLS = 10
MAX_PLACES = 20
SPARE_LINES = 2  # that an edit may move an error by, beyond the lines that it adds or removes
CHANGES_VERSION = {"bisect", "checkout", "switch", "stash", "restore", "reset", "revert", "rebase", "worktree"}
_PLACE = re.compile(r"(?:[a-z][:(]|[Ll]ine )(\d{1,7})")
_DURATION = re.compile(r"[\d.]{1,12} ?(?:m?s|sec|seconds)\b")
_QUOTED_SOURCE = re.compile(r"^(?:(?: {4}|\t)(?!\s*+\S+:\d+: )|> | *+\d*+ *+[|│]).*\n?", re.MULTILINE)
_TRIM_FOOTER = re.compile(r"^\[(?:full log:|skribbl kept out) .*", re.MULTILINE)


class Result(Struct, frozen=True, array_like=True):
    """What one failing call showed."""

    line: int
    command: str
    summary: str
    text: int  # a digest, without times, ids and line numbers
    places: tuple[int, ...]  # the line numbers

    def repeats(self, earlier: "Result", files: Files) -> bool:
        """An error that has moved further than the edits explain is the next one of its kind."""
        if (self.summary, self.text) != (earlier.summary, earlier.text):
            return False
        allowed = sum(mutation.shift + SPARE_LINES for mutation in files.mutations_since(earlier.line))
        return all(abs(now - then) <= allowed for now, then in zip(self.places, earlier.places, strict=False))


class FailedFix(Struct, frozen=True, array_like=True):
    line: int  # of the failure that followed
    aimed: bool  # it changed lines that had been changed before, or the command singles out the failing test


class Stall(Struct):
    since: int  # the line at which its counts last changed
    results: list[Result]
    fixes: list[FailedFix]  # since anything at all changed; the first is the failure that the others tried to fix
    inherited: bool  # it failed before the agent had changed any code


class Stalls(Struct):
    by_problem: dict[int, Stall] = {}

    def add_action(self, action: Action, problem: Problem | None, runs: list[Run], files: Files) -> None:
        """`runs` are the latest runs of checks, which end with the action's own."""
        git = action.command.git if action.command and action.ran and not action.command.looks_only else ()
        if CHANGES_VERSION.intersection(git):
            self.by_problem.clear()
        elif self.by_problem and (_has_moved_a_check(action, runs) or ("commit" in git and action.verdict == "pass")):
            self.add_progress()
        if problem and problem.origin in ("check", "command", "tool"):
            self._add_failure(action, problem, files)

    def add_progress(self) -> None:
        """Some other part of the work has moved on."""
        for stall in self.by_problem.values():
            stall.fixes = []

    def _add_failure(self, action: Action, problem: Problem, files: Files) -> None:
        result = _result(action)
        first = FailedFix(result.line, aimed=True)
        stall = self.by_problem.pop(problem.id, None)
        if stall is None or problem.count == 1:
            inherited = stall.inherited if stall else not files.last_code_change
            stall = Stall(result.line, [], [first], inherited)
        elif any(result.repeats(earlier, files) for earlier in stall.results):
            _count_fix(stall, action, files)
        elif summaries := [earlier.summary for earlier in stall.results if earlier.command == result.command]:
            # The same command shows something new. Another command would do so without any progress.
            stall.fixes = [first]
            if result.summary not in summaries:
                stall.since = result.line
        stall.results = [*stall.results, result][-MAX_ATTEMPTS:]
        self.by_problem[problem.id] = stall
        if len(self.by_problem) > MAX_STALLS:
            del self.by_problem[next(iter(self.by_problem))]


def _has_moved_a_check(action: Action, runs: list[Run]) -> bool:
    """Whether tests passed, or a check that had failed now ends otherwise."""
    for run in (run for run in runs if run.at is action.at):
        earlier = [old for old in runs if old.at is not action.at and is_same_check(old, run)]
        if run.status == "pass" and run.check.kind == "test":
            return True
        if run.summary and earlier and earlier[-1].status == "fail" and earlier[-1].summary != run.summary:
            return True
    return False


def _result(action: Action) -> Result:
    output = _TRIM_FOOTER.sub("", head_and_tail(action.output))
    places = tuple(map(int, _PLACE.findall(output)[:MAX_PLACES]))
    if places:  # the source that is quoted with them changes with each edit
        output = _QUOTED_SOURCE.sub("", output)
    lines = sorted(mask(output).split("\n"))  # parallel tests report in any order
    lines += _DURATION.findall(action.failures[0].detail)  # it may be what the test measures
    summary = action.outcome.summary if action.outcome else ""
    return Result(action.at.line, action.label, summary, digest("\n".join(lines)), places)


def _count_fix(stall: Stall, action: Action, files: Files) -> None:
    changes = files.mutations_since(stall.results[-1].line)
    earlier = files.mutations[: len(files.mutations) - len(changes)]
    fixes = [change for change in changes if change.may_fix]
    undone = [change for change in fixes if any(change.undoes(other) for other in earlier)]
    if 0 < len(undone) < len(fixes):  # one change was taken back and another made, as when testing the tests
        stall.fixes = []
    if fixes and not _may_hide_progress(action):
        test = action.failures[0].name.rpartition("::")[2]
        aimed = any(_reworks(fix, earlier) for fix in fixes) or (bool(test) and test in action.call.target)
        stall.fixes.append(FailedFix(action.at.line, aimed))


def _reworks(fix: Mutation, earlier: list[Mutation]) -> bool:
    """Of a file that is written whole or by a command, the lines are not known, and any earlier such change counts."""
    removed = fix.fingerprint[0]
    if fix.gist.startswith("+") and removed == digest(""):
        return False
    return any(other.path == fix.path and removed in other.fingerprint for other in earlier)


def _may_hide_progress(action: Action) -> bool:
    """Whether only a part of the output is shown, without a count of all the failures."""
    if not (action.command and action.command.filtered):
        return False
    log = read_log(action.output)
    if any(summary.counts for summary in read_summaries(log)):
        return False
    filters = [step.argv for step in action.command.steps if step.argv and step.argv[0] in CUTTING_FILTERS]
    return not filters or any(argv[0] not in ("head", "tail") or is_cut_by(argv[0], [argv], log) for argv in filters)
