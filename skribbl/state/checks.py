"""Runs of tests, builds, linters and type checkers, and how each ended."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from skribbl.parse.shell.commands import Check, CheckKind
from skribbl.state.actions import Action
from skribbl.state.clock import Moment
from skribbl.text import clip

MAX_RUNS = 60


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
    shown: CheckKind | None = None  # what its output is of, which a task such as `make ci` does not say


class Checks(Struct):
    runs: list[Run] = []

    def add_action(self, action: Action) -> list[Run]:
        runs = list(_runs(action)) if action.ran else []
        self.runs = [*self.runs, *runs][-MAX_RUNS:]
        return runs

    def latest_results(self) -> list[Run]:
        """The latest result of each check, latest first. A later run replaces every run that it covers."""
        kept: list[Run] = []
        for run in reversed(self.runs):
            if run.status in ("pass", "fail") and not any(replaces(later, run.check, run.folder) for later in kept):
                kept.append(run)
        return kept


def replaces(run: Run, check: Check, folder: str) -> bool:
    """Whether this run covers all that an earlier check in this folder did."""
    around = run.folder in (".", folder) or folder.startswith(f"{run.folder}/")
    return around and (run.check.key == check.key or run.check.covers(check))


def _runs(action: Action) -> Iterator[Run]:
    command, outcome = action.command, action.outcome
    if not command:
        return
    text, checks = action.rerun, command.checks
    if not outcome:
        status: Literal["pending", "unknown"] = "pending" if action.status == "running" else "unknown"
        yield from (Run(action.at, check, text, action.folder, status) for check in checks)
        return
    if not checks and outcome.kind and not command.looks_only and not command.git:  # a home-made runner
        checks = (Check(outcome.kind, clip(command.key, 120), "", (command.key[:120],)),)
    summarised = next((check for check in checks if check.kind == outcome.kind), checks[-1] if checks else None)
    for check in checks:
        if check is summarised:
            counts = outcome.passed, outcome.failed, outcome.errors, outcome.total
            yield Run(action.at, check, text, action.folder, outcome.status, outcome.summary, *counts, outcome.kind)
        else:
            yield Run(action.at, check, text, action.folder, "pass" if outcome.status == "pass" else "unknown")
