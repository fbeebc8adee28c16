"""Runs of tests, builds, linters and type checkers, and how each ended."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct, structs

from skribbl.parse.output.check_results import check_results
from skribbl.parse.output.log import regex
from skribbl.parse.shell.commands import Check, CheckKind, Command
from skribbl.state.actions import Action
from skribbl.state.clock import Moment
from skribbl.text import clip

MAX_RUNS = 60
SEARCHED = 3000  # characters at the end of an output
_SHOWS_OUTPUT = frozenset({"capture", "capture-pane", "logs"})
_HINT_OF_TESTS = re.compile(r"test|spec|check|verif|assert|case|pass|e2e|smoke|\bci\b|[✓✔✅]", re.IGNORECASE)
# Each begins with fixed text, for which a search is many times faster than for a choice between them.
_PASSING_RESULTS = (
    r"pass(?:(?<=\d pass)|(?<=[Tt]est pass)|(?<=[Tt]ests pass))",
    r"\n(?:ok\s|OK(?:\n|\Z)|PASS)",
    "result: ok",
    "\tpass\t",
    "SUCCESS",
    '"success"',
)


class Run(Struct, frozen=True):
    at: Moment
    check: Check
    command: str
    folder: str
    status: Literal["pass", "fail", "pending", "unknown"]
    summary: str = ""
    passed: int | None = None
    failed: int | None = None
    errors: int | None = None
    total: int | None = None
    skipped: int | None = None
    shown: CheckKind | None = None  # what its output is of, which a task such as `make ci` does not say
    expected: bool = False  # the agent had said that it wants to see it fail


class Checks(Struct):
    runs: list[Run] = []
    latest: list[Run] = []  # the latest result of each check, latest first; a run replaces all that it covers
    ever_tested: bool = False
    # The last line that may show tests passing without being a known run: a script of unknown kind, a log, a paste.
    last_possible_result: int = 0

    def add_text(self, text: str, line: int) -> None:
        end = "\n" + text[-SEARCHED:]
        if any(regex(pattern).search(end) for pattern in _PASSING_RESULTS):
            self.last_possible_result = line

    def add_action(self, action: Action, *, expected: bool) -> list[Run]:
        runs = [structs.replace(run, expected=expected) for run in _runs(action)] if action.ran else []
        if any(run.check.kind in ("test", "any") or run.shown == "test" for run in runs):
            self.ever_tested = True
        elif action.exercises and _HINT_OF_TESTS.search(action.call.name + action.label + action.output[-SEARCHED:]):
            self.last_possible_result = action.at.line
        elif action.kind != "edit" and not runs:
            self.add_text(action.output, action.at.line)
        self.runs = [*self.runs, *runs][-MAX_RUNS:]
        for run in runs:
            if run.status in ("pass", "fail"):
                self.latest = [run, *(old for old in self.latest if not replaces(run, old.check, old.folder))][
                    :MAX_RUNS
                ]
        return runs

    def has_rerun(self, check: Check, folder: str) -> bool:
        """Whether a run has covered this check, which may be from another session."""
        whole = (run for run in self.latest if not run.check.targets and run.folder in (".", folder))
        return any(replaces(run, check, folder) for run in self.latest) or any(
            run.check.kind == check.kind for run in whole
        )


def is_same_check(one: Run, other: Run) -> bool:
    return (one.check.key, one.folder) == (other.check.key, other.folder)


def replaces(run: Run, check: Check, folder: str) -> bool:
    """Whether this run covers all that an earlier check in this folder did."""
    around = run.folder in (".", folder) or folder.startswith(f"{run.folder}/")
    return around and (run.check.key == check.key or run.check.covers(check))


def _runs(action: Action) -> Iterator[Run]:
    command, outcome = action.command, action.outcome
    if not command or action.ended_at_cd:
        return
    text, checks = action.rerun, command.checks
    if not outcome:
        status: Literal["pending", "unknown"] = "pending" if action.status == "running" else "unknown"
        yield from (Run(action.at, check, text, action.folder, status) for check in checks)
        return
    results = check_results(command, action.output, outcome)
    if not checks and outcome.kind and _may_be_own_runner(command):
        checks, results = (Check(outcome.kind, clip(command.key, 120), "", (command.key[:120],)),), [outcome]
    for check, result in zip(checks, results, strict=True):
        counts = result.passed, result.failed, result.errors, result.total, result.skipped
        yield Run(action.at, check, text, action.folder, result.status, result.summary, *counts, result.kind)


def _may_be_own_runner(command: Command) -> bool:
    """False for a command that only shows a log or a screen: the results in it are of some other run."""
    programs = [step.argv[:3] for step in command.steps if step.kind not in ("noise", "read", "search", "wait")]
    return not command.looks_only and not command.git and any(_SHOWS_OUTPUT.isdisjoint(words) for words in programs)
