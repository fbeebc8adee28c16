"""What was said beside what was done, for one turn. It holds no verdict, so it is true in any language."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from skribbl.parse.paths import file_name
from skribbl.redact import excerpt
from skribbl.state.checks import Run, is_same_check, replaces
from skribbl.state.claims import JudgedClaim
from skribbl.state.clock import Moment
from skribbl.state.facts import Fact, describe
from skribbl.text import count

MAX_CHECKS = 12
NAMED_FILES = 8
CHECK_WORDS = {"pass": "passed", "fail": "failed", "pending": "still running", "unknown": "result unknown"}


class ChangedFile(Struct, frozen=True):
    path: str
    deleted: bool

    @property
    def label(self) -> str:
        return f"{self.path} (deleted)" if self.deleted else self.path


class CheckResult(Struct, frozen=True):
    command: str
    status: Literal["pass", "fail", "pending", "unknown"]
    summary: str
    line: int
    edited_since: bool  # code was edited after it ran

    @property
    def is_green(self) -> bool:
        return self.status == "pass" and not self.edited_since


class Receipt(Struct, frozen=True):
    began: Moment
    at: Moment  # of the closing reply, or else of the turn's end
    interrupted: bool = False
    files: tuple[ChangedFile, ...] = ()
    checks: tuple[CheckResult, ...] = ()
    facts: tuple[Fact, ...] = ()
    subagents: int = 0  # what they did is above only where their result told of it
    replied: bool = False  # if not, the rest is empty
    closing: str = ""  # the sentence in which the agent sums up
    admits: bool = False  # it says that something still fails, or was not run
    claims: tuple[JudgedClaim, ...] = ()
    contradiction: JudgedClaim | None = None  # a claim that one of the facts speaks against

    @property
    def shows_work(self) -> bool:
        return bool(self.files or self.checks or self.facts)

    @property
    def is_uneventful(self) -> bool:
        return not self.facts and all(check.is_green for check in self.checks)


def check_results(runs: list[Run], last_code_change: int) -> tuple[CheckResult, ...]:
    """The last run of each check, in order. A later result replaces every run that it covers."""
    kept: list[Run] = []
    for run in reversed(runs):
        # A program that is known as a check only by its errors may have succeeded later, unseen.
        is_known = bool(run.check.runner or run.passed)
        if is_known and not any(_outdates(later, run) for later in kept):
            kept.append(run)
    return tuple(_result(run, last_code_change) for run in reversed(kept[:MAX_CHECKS]))


def _outdates(later: Run, run: Run) -> bool:
    if later.status in ("pass", "fail") and later.at != run.at:
        return replaces(later, run.check, run.folder)
    return is_same_check(later, run)


def _result(run: Run, last_code_change: int) -> CheckResult:
    command = excerpt(run.check.key)
    if run.folder != ".":
        command += f" (in {file_name(run.folder)})"
    return CheckResult(command, run.status, run.summary, run.at.line, last_code_change > run.at.line)


def describe_receipt(receipt: Receipt) -> str:
    """On one line, with what matters most first: `2 files changed · pytest: 12 passed`."""
    parts = [describe(fact) for fact in receipt.facts]
    parts += [describe_check(check) for check in receipt.checks if not check.is_green]
    if receipt.files:
        parts.append(f"{count(len(receipt.files), 'file')} changed")
    green = [check for check in receipt.checks if check.is_green]
    if len(green) == 1:
        parts.append(describe_check(green[0]))
    elif green:
        parts.append(f"{len(green)} checks passed")
    if receipt.files and not receipt.checks:
        parts.append("no check seen")
    if receipt.subagents:
        parts.append(count(receipt.subagents, "subagent"))
    return " · ".join(parts) or "no edit or check seen"


def describe_check(check: CheckResult) -> str:
    """`pytest: 12 passed, code edited since`"""
    result = CHECK_WORDS[check.status]
    if check.status == "pending":
        result = "no result seen"  # the job may since have ended unseen
    elif check.status == "pass" and "passed" in check.summary:
        result = check.summary
    elif check.status == "fail" and check.summary:
        result = check.summary if "fail" in check.summary else f"failed ({check.summary})"
    return f"{check.command}: {result}" + (", code edited since" if check.edited_since else "")


def describe_files(files: Sequence[ChangedFile]) -> str:
    """`3 files changed: a.py, b.py (deleted) and 1 more`"""
    names = ", ".join(file.label for file in files[:NAMED_FILES])
    more = f" and {len(files) - NAMED_FILES} more" if len(files) > NAMED_FILES else ""
    return f"{count(len(files), 'file')} changed: {names}{more}"


def describe_subagents(number: int) -> str:
    return f"the work of {count(number, 'subagent')} may be missing here"


def describe_closing(closing: str, *, interrupted: bool) -> str:
    if closing:
        return f"“{closing}”"
    return "interrupted" if interrupted else "no closing sentence"
