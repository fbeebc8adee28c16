"""The items on what is still broken."""

from collections.abc import Iterator

from skribbl.handoff.items import Item
from skribbl.handoff.wording import code, command_in, file_code, listed, quote, sentence
from skribbl.parse.paths import is_scratch
from skribbl.parse.shell.commands import parse_command
from skribbl.state.ledger import Ledger
from skribbl.state.problem import Problem
from skribbl.state.request import Request


def real_failures(ledger: Ledger, began: int) -> list[Problem]:
    """Latest first. `began` is the line at which the task began."""
    problems: list[Problem] = []
    for problem in ledger.pressing_problems:
        name = problem.failures[0].name or problem.summary
        known = any(name == (other.failures[0].name or other.summary) for other in problems)
        outdated = not problem.set_aside and ledger.last_code_change > problem.last.line
        overtaken = bool(problems) and (outdated or problem.failures[0].weak)
        if not (known or overtaken or _is_probe(problem, ledger)) and _still_stands(problem, ledger, began):
            problems.append(problem)
    return problems


def _is_probe(problem: Problem, ledger: Ledger) -> bool:
    """A look, a one-off script, a scratch file, an editor's complaint, or a run that was meant to fail."""
    if problem.origin in ("edit", "tool") or (problem.transient and problem.last.line < ledger.turn_start):
        return True
    if problem.origin == "blocked":
        return problem.count < 2
    files = ledger.touched_files.items()
    deleted = [path for path, file in files if file.state == "deleted" and file.last.line > problem.last.line]
    if any(path in problem.command or path in problem.summary for path in deleted):
        return True
    command = parse_command(problem.command)
    if "stash" in command.git or "no matches found" in problem.summary:  # other code, or the shell's own complaint
        return True
    if problem.check:
        scratch = any(is_scratch(word) for step in command.steps if step.kind == "check" for word in step.argv)
        fed_by_hand = "|" in problem.command and problem.command.startswith(("echo ", "printf "))
        return scratch or fed_by_hand or any(run.expected for run in ledger.runs if run.at == problem.last)
    inline = "<<" in problem.command or any(step.argv[1:2] in (("-c",), ("-e",)) for step in command.steps)
    scratch = any(is_scratch(word) for step in command.steps for word in step.argv[:2])
    return command.looks_only or inline or scratch or problem.failures[0].weak


def _still_stands(problem: Problem, ledger: Ledger, began: int) -> bool:
    line = problem.last.line
    moved_on = line < began or ledger.last_commit > line
    if problem.set_aside and moved_on:
        return False
    if not (problem.check and problem.check.runner):
        # Another command may well have got round it.
        worked_on = any(not mutation.path for mutation in ledger.mutations_since(line))
        return not (moved_on or worked_on) and line > ledger.turn_start
    # A later pass of the same kind of check is most likely of the same tests, run in another way.
    passed = any(
        run.status == "pass" and run.at.line > line and run.check.kind in (problem.check.kind, "any")
        for run in ledger.runs
    )
    if ledger.last_code_change > line:
        return not (moved_on or passed)
    return not passed or bool(problem.failures[0].name)


def failure_items(problems: list[Problem], ledger: Ledger) -> Iterator[Item]:
    for problem in problems:
        first = problem.failures[0]
        text = (
            f"{command_in(problem.command, problem.folder, problem.check)} last failed with {code(first.summary, 300)}"
        )
        names = dict.fromkeys(other.name.rpartition("::")[2] or other.detail for other in problem.failures[1:])
        if others := [name for name in names if name not in first.summary]:
            text += f"; also {listed((code(name, 100) for name in others), 160)}"
        if problem.set_aside and problem.last.line > ledger.turn_start:
            text += ". It was called unrelated or expected"
        elif since := ledger.code_changed_since(problem.last.line):
            text += f". Not rerun since the edits to {listed(map(file_code, since), 80)}"
        key, lines = f"failure {first.key}", (problem.last.line,)
        yield Item("failure", key, sentence(text), lines, check=problem.check, folder=problem.folder)


def open_report(ledger: Ledger, began: int) -> Request | None:
    """The user's report of a fault, until the agent has finished a turn on it and tried its fix."""
    report = ledger.open_report
    if not report or report.at.line < began:
        return None
    passed = max((run.at.line for run in ledger.runs if run.status == "pass"), default=0)
    if report.at.line < ledger.last_code_change < min(passed, ledger.last_commit):  # fixed, checked and committed
        return None
    since = [request for request in ledger.requests if request.at.line >= report.at.line]
    if not any(request.finished for request in since):
        return report
    untried = max(ledger.last_exercise, *(run.at.line for run in ledger.runs), 0) < ledger.last_code_change
    return report if len(since) == 1 and report.edits and untried else None


def report_item(report: Request, ledger: Ledger) -> Item:
    message = report.message
    parts = [quote(message.complaint, 260)] if message.complaint else []
    parts += [
        code(failure.summary, 260) for failure in message.failures[:1] if failure.detail[:40] not in message.complaint
    ]
    text = f"The user reported {'; '.join(parts) or quote(message.text, 260)}"
    if message.command:
        text += f", from running {code(message.command)}"
    if since := ledger.code_changed_since(report.at.line):
        text += f". Edited since: {listed(map(file_code, since), 80)}; the user has not confirmed a fix"
    return Item("report", f"report {report.at.line}", f"{text}.", (report.at.line,))
