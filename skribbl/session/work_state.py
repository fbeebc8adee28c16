"""The ledger in a few lines: what is broken, unchecked and done."""

from collections.abc import Iterator

from skribbl.parse.paths import file_name
from skribbl.session.snapshot import StateLine
from skribbl.state.conversation import Request
from skribbl.state.ledger import Ledger
from skribbl.state.problem import Problem

MAX_DONE = 8
FRESH_CALLS = 6  # for each attempt
REPORT_FADES_AFTER = 3  # prompts about other things


def state_lines(ledger: Ledger) -> tuple[StateLine, ...]:
    latest = {line.text: line for line in sorted(_done(ledger), key=lambda line: line.at.line)}
    done = sorted(latest.values(), key=lambda line: -line.at.line)
    return (*_broken(ledger), *_unsure(ledger), *done[:MAX_DONE])


def open_problems(ledger: Ledger) -> list[Problem]:
    """Those that matter, latest first: a failing check, or anything else that recurred or has only just failed."""
    return [
        problem
        for problem in reversed(ledger.problems.open)
        if problem.origin == "check"
        or problem.failures[0].is_conflict
        or ledger.problems.calls - problem.last_call
        < FRESH_CALLS * (problem.count - (problem.origin in ("edit", "tool")))
    ]


def open_report(ledger: Ledger) -> Request | None:
    """The person's latest report of something broken, unless they have since been content or moved on."""
    later = 0
    for request in reversed(ledger.conversation.requests):
        if request.message.intent == "report":
            shipped = later and any(commit.at.line > request.at.line for commit in ledger.repository.commits)
            return None if shipped else request
        later += request.message.intent == "task"
        if request.message.confirms or request.message.intent == "chore" or later >= REPORT_FADES_AFTER:
            break
    return None


def _broken(ledger: Ledger) -> Iterator[StateLine]:
    for problem in open_problems(ledger):
        status = "called unrelated" if problem.set_aside else "still broken" if problem.count > 1 else "failing"
        yield StateLine("broken", problem.summary, status, problem.last)
    if report := open_report(ledger):
        message = report.message
        text = message.complaint or (message.failures[0].summary if message.failures else message.text)
        yield StateLine("unsure" if report.edits else "broken", text, "you reported", report.at)


def _unsure(ledger: Ledger) -> Iterator[StateLine]:
    checked = max((run.at.line for run in ledger.checks.runs), default=0)
    if paths := ledger.files.code_changed_since(checked):
        names = file_name(paths[0]) + (f" and {len(paths) - 1} more" if paths[1:] else "")
        text = f"{names} edited since the last check" if checked else f"{names} edited, no check run yet"
        yield StateLine("unsure", text, "", ledger.files.touched[paths[0]].last)


def _done(ledger: Ledger) -> Iterator[StateLine]:
    for problem in ledger.problems.items:
        if problem.state == "fixed" and problem.origin == "check" and problem.closed:
            yield StateLine("done", problem.failures[0].name or problem.summary, "fixed", problem.closed)
    for run in ledger.checks.standing():
        if run.status == "pass" and run.at.line >= ledger.files.last_code_change:
            yield StateLine("done", run.command.partition(" 2>&1")[0], run.summary or "passed", run.at)
    for commit in ledger.repository.commits[-2:]:
        yield StateLine("done", f"{commit.sha} {commit.subject}".strip() or "a commit", "committed", commit.at)
