"""The ledger in a few lines: what is broken, unchecked and done."""

from collections.abc import Iterator

from skribbl.parse.paths import file_name
from skribbl.session.snapshot import StateLine
from skribbl.state.ledger import Ledger

MAX_DONE = 8


def state_lines(ledger: Ledger) -> tuple[StateLine, ...]:
    latest = {line.text: line for line in sorted(_done(ledger), key=lambda line: line.at.line)}
    done = sorted(latest.values(), key=lambda line: -line.at.line)
    return (*_broken(ledger), *_unsure(ledger), *done[:MAX_DONE])


def _broken(ledger: Ledger) -> Iterator[StateLine]:
    for problem in ledger.pressing_problems:
        status = "still broken" if problem.count > 1 else "failing"
        yield StateLine("broken", problem.summary, "called unrelated" if problem.set_aside else status, problem.last)
    if report := ledger.open_report:
        message = report.message
        text = message.complaint or (message.failures[0].summary if message.failures else message.text)
        yield StateLine("unsure" if report.edits else "broken", text, "you reported", report.at)


def _unsure(ledger: Ledger) -> Iterator[StateLine]:
    if paths := ledger.unchecked_files:
        names = file_name(paths[0]) + (f" and {len(paths) - 1} more" if paths[1:] else "")
        text = f"{names} edited since the last check" if ledger.runs else f"{names} edited, no check run yet"
        yield StateLine("unsure", text, "", ledger.touched_files[paths[0]].last)


def _done(ledger: Ledger) -> Iterator[StateLine]:
    for problem in ledger.known_problems:
        name = problem.failures[0].name  # without one, it would read "exit code 1: fixed"
        if name and problem.state == "fixed" and problem.origin == "check" and problem.closed:
            yield StateLine("done", name, "fixed", problem.closed)
    for run in ledger.latest_results:
        if run.status == "pass" and run.at.line >= ledger.last_code_change:
            yield StateLine("done", run.command.partition(" 2>&1")[0], run.summary or "passed", run.at)
    for commit in ledger.commits[-2:]:
        yield StateLine("done", f"{commit.sha} {commit.subject}".strip() or "a commit", "committed", commit.at)
