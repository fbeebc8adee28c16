"""The sections that hold the evidence: what is broken, done and known."""

from collections.abc import Iterator

from skribbl.handoff.budget import Line
from skribbl.handoff.wording import code, command_in, file_code, listed, plain, quote, short_name
from skribbl.state.ledger import Ledger
from skribbl.state.problem import Problem
from skribbl.state.request import Request


def broken_lines(ledger: Ledger) -> Iterator[Line]:
    latest = {problem.failures[0].name or problem.summary: problem for problem in reversed(ledger.pressing_problems)}
    for age, problem in enumerate(sorted(latest.values(), key=lambda problem: -problem.last.line)):
        if not (age and problem.failures[0].weak):
            yield Line(_broken(problem, ledger), 92 - 14 * age - 20 * problem.set_aside)
    if report := ledger.open_report:
        yield Line(_reported(report, ledger), 91)
    belief = ledger.belief
    began = [problem.last.line for problem in ledger.pressing_problems[:1]] + ([report.at.line] if report else [])
    if belief and began and belief.at.line > max(began):
        yield Line(f"The agent's latest belief, unverified: {quote(belief.text, 240)}", 64)


def _reported(report: Request, ledger: Ledger) -> str:
    message = report.message
    output = [failure.summary for failure in message.failures[:2]] or [message.excerpt]
    parts = [quote(message.complaint or message.text, 260)] * message.own_words
    parts += [code(text, 300) for text in output if text and text[:40] not in message.complaint]
    text = f"The user reports: {'; '.join(parts)}"
    if message.command:
        text += f", from running {code(message.command)}"
    if report.logged:
        text += f" (the log shows {code(report.logged, 240)})"
    if since := ledger.code_changed_since(report.at.line):
        text += f". Edited since: {listed(map(file_code, since), 80)}; the user has not confirmed a fix."
    return text


def _broken(problem: Problem, ledger: Ledger) -> str:
    others = [failure.name.rpartition("::")[2] or failure.detail for failure in problem.failures[1:]]
    others = [name for name in dict.fromkeys(others) if name not in problem.summary]
    how = "is blocked" if problem.origin == "blocked" else "fails"
    text = f"{command_in(problem.command, problem.folder)} {how}: {code(problem.summary, 330)}"
    if others:
        text += f"; also {listed((code(name, 100) for name in others), 160)}"
    if problem.failing > 1:
        text += f" ({problem.failing} failed)"
    if problem.set_aside:
        return f"{text}. The agent called this unrelated or expected."
    return f"{text}. Not rerun since the last edit." if ledger.last_code_change > problem.last.line else text


def done_lines(ledger: Ledger) -> Iterator[Line]:
    edited = ledger.last_code_change
    passed = [run for run in ledger.latest_results if run.status == "pass"]
    commands = {run.command: run for run in reversed(passed)}
    for age, run in enumerate(reversed(commands.values())):
        result = f" ({plain(run.summary, 40)})" if run.passed else ""
        stale = ", but code was edited after it" if run.at.line < edited else ""
        yield Line(
            f"Verified: {command_in(run.command, run.folder, 150)} passed{result}{stale}.",
            72 - (20 if stale else 9) * age,
            "verified",
        )
    fixed = [
        problem
        for problem in ledger.known_problems
        if problem.state == "fixed" and problem.edited_to_fix and problem.check and problem.check.kind == "test"
        if not problem.failures[0].weak  # a bare "FAIL" names nothing
    ]
    if fixed:
        names = dict.fromkeys(short_name(problem) for problem in reversed(fixed))
        yield Line(f"Verified fixed, by rerunning the check: {listed(names, 170)}.", 36, "verified")
    recent = ledger.requests[-2:]
    trial = ledger.manual_run
    if trial and recent and trial.at.line > max(recent[0].at.line, *(run.at.line for run in ledger.runs[-1:]), 0):
        output = f"printed {code(trial.output, 160)}" if trial.output else "printed nothing"
        yield Line(f"Last tried by hand: {command_in(trial.command, trial.folder)} {output}.", 57)
    doubtful = [
        judged
        for judged in ledger.claims
        if judged.support != "supported" and judged.why and recent and judged.at.line > recent[0].at.line
    ]
    for judged in {judged.claim.kind: judged for judged in doubtful}.values():
        label = "Claimed, and false" if judged.support == "contradicted" else "Claimed only"
        yield Line(
            f"{label}: {quote(judged.claim.text, 140)}; {plain(judged.why, 100)}.",
            76 if judged.support == "contradicted" else 50,
            "claimed",
        )
    if ledger.subagent_report and ledger.subagent_report.at.line > ledger.turn_start:
        yield Line(f"Claimed only, by a subagent: {quote(ledger.subagent_report.text, 400)}", 53, "claimed")
    if ticked := [plain(todo.text, 70) for todo in reversed(ledger.todos) if todo.status == "done"]:
        yield Line(f"Claimed only, in the agent's task list: {listed(ticked, 220)}.", 46, "claimed")


def known_lines(ledger: Ledger) -> Iterator[Line]:
    """Ways that work, where the obvious one did not."""
    solved = [
        problem
        for problem in reversed(ledger.known_problems)
        if problem.state == "fixed"
        and problem.origin in ("check", "command")
        and not (problem.edited_to_fix or problem.transient)
        if problem.working_command
        and not problem.failures[0].weak
        and problem.working_command != (problem.command, problem.folder)
        and not problem.subject.startswith("git ")
    ]
    for age, problem in enumerate({problem.working_command: problem for problem in solved}.values()):
        assert problem.working_command
        failed = f"{command_in(problem.command, problem.folder, 110)} gave {code(problem.summary, 110)}"
        yield Line(f"{command_in(*problem.working_command, 150)} works; {failed}.", 54 - 8 * age)
