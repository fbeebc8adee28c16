"""The sections that hold the evidence: what is broken, tried, done and known, and where the files stand."""

from collections.abc import Iterator

from skribbl.evidence.paths import file_name, is_prose, is_scratch
from skribbl.handoff.budget import Line
from skribbl.handoff.disk import Disk
from skribbl.handoff.wording import code, command_in, listed, plain, quote
from skribbl.session.snapshot import Snapshot
from skribbl.session.standing import open_problems, open_report
from skribbl.state.files import Move
from skribbl.state.ledger import Ledger
from skribbl.state.problems import Problem
from skribbl.text import count

DEAD_END_PROMPTS = 6


def broken_lines(ledger: Ledger) -> Iterator[Line]:
    for age, problem in enumerate(open_problems(ledger)):
        yield Line(_broken(problem, ledger), 92 - 14 * age - 20 * problem.set_aside)
    if report := open_report(ledger):
        message = report.message
        parts = [quote(message.complaint or message.text, 260)] if message.own_words else []
        parts += [code(failure.summary, 220) for failure in message.failures[:2]] or [
            code(message.excerpt, 220)
        ] * bool(message.excerpt)
        since = ledger.files.code_changed_since(report.at.line)
        status = f" Edited since ({listed(map(_name, since), 80)}); the user has not confirmed a fix." if since else ""
        yield Line(
            f"The user reports: {' with '.join(parts[:2])}{''.join(f' and {part}' for part in parts[2:])}.{status}", 91
        )
    belief = ledger.belief
    began = [problem.last.line for problem in open_problems(ledger)[:1]] + ([report.at.line] if report else [])
    if belief and began and belief.at.line > max(began):
        yield Line(f"The agent's latest belief, unverified: {quote(belief.text, 240)}", 64)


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
    return f"{text}. Not rerun since the last edit." if ledger.files.last_code_change > problem.last.line else text


def tried_lines(ledger: Ledger) -> Iterator[Line]:
    ends = sorted([*_failed_attempts(ledger), *_rejected_fixes(ledger)], key=lambda end: end[0])
    for age, (_, text, open_now) in reversed(list(enumerate(reversed(ends)))):
        yield Line(text, (78 if open_now else 40) - 5 * age)


def _failed_attempts(ledger: Ledger) -> Iterator[tuple[int, str, bool]]:
    for problem in ledger.problems.items:
        if problem.state not in ("open", "passed") or problem.set_aside or problem.origin == "edit":
            continue
        error = code(problem.failures[0].name.rpartition("::")[2] or problem.summary, 90)
        for attempt in problem.attempts[1:]:
            what = _changes(attempt.moves) if attempt.moves else f"Ran {code(attempt.command, 120)} instead"
            yield attempt.at.line, f"{what}: {error} stayed.{_belief(attempt.belief)}", problem.state == "open"


def _rejected_fixes(ledger: Ledger) -> Iterator[tuple[int, str, bool]]:
    """Work after which the person came back with a fault."""
    requests, report = ledger.conversation.requests[-DEAD_END_PROMPTS:], open_report(ledger)
    for before, after in zip(requests, requests[1:], strict=False):
        moves = [
            move for move in ledger.files.moves_since(before.at.line) if move.path and move.at.line < after.at.line
        ]
        if moves and after.message.intent == "report" and (after.message.again or before.message.intent == "report"):
            said = after.message.complaint or after.message.excerpt or after.message.text
            yield (
                after.at.line,
                f"{_changes(moves)}: the user then reported {quote(said, 90)}.{_belief(before.belief)}",
                bool(report),
            )


def _changes(moves: list[Move]) -> str:
    if not any(move.path for move in moves):
        return f"Ran {listed((code(move.gist, 110) for move in moves[-2:]), 220)}"
    latest = {move.path: move.gist for move in moves if move.path}
    parts = (f"{_name(path)} ({code(gist, 72)})" if gist else _name(path) for path, gist in reversed(latest.items()))
    return f"Changed {listed(parts, 200)}"


def _belief(text: str) -> str:
    return f" The agent believed: {quote(text, 170)}" if text else ""


def done_lines(ledger: Ledger) -> Iterator[Line]:
    edited = ledger.files.last_code_change
    passed = [run for run in ledger.checks.standing() if run.status == "pass"]
    commands = {run.command: run for run in reversed(passed)}
    for age, run in enumerate(reversed(commands.values())):
        result = f" ({plain(run.summary, 40)})" if run.passed else ""
        stale = ", but code was edited after it" if run.at.line < edited else ""
        yield Line(f"Verified: {command_in(run.command, run.folder, 150)} passed{result}{stale}.", 72 - 9 * age)
    fixed = [
        problem
        for problem in ledger.problems.items
        if problem.state == "fixed" and problem.edited_to_fix and problem.check
    ]
    if fixed:
        names = dict.fromkeys(
            code(problem.failures[0].name.rpartition("::")[2] or problem.summary, 70) for problem in reversed(fixed)
        )
        yield Line(f"Verified fixed, by rerunning the check: {listed(names, 170)}.", 36)
    recent = ledger.conversation.requests[-2:]
    doubtful = [
        judged
        for judged in ledger.claims
        if judged.standing != "supported" and judged.why and recent and judged.at.line > recent[0].at.line
    ]
    for judged in {judged.claim.kind: judged for judged in doubtful}.values():
        label = "Claimed, and false" if judged.standing == "contradicted" else "Claimed only"
        yield Line(
            f"{label}: {quote(judged.claim.text, 140)}; {plain(judged.why, 100)}.",
            76 if judged.standing == "contradicted" else 50,
        )
    if ticked := [plain(todo.text, 70) for todo in reversed(ledger.todos) if todo.status == "done"]:
        yield Line(f"Claimed only, in the agent's task list: {listed(ticked, 220)}.", 46)


def known_lines(ledger: Ledger) -> Iterator[Line]:
    """Ways that work, where the obvious one did not."""
    solved = [
        problem
        for problem in reversed(ledger.problems.items)
        if problem.state == "fixed"
        and problem.origin in ("check", "command")
        and not (problem.edited_to_fix or problem.transient)
        if problem.way_out and problem.way_out != (problem.command, problem.folder)
    ]
    for age, problem in enumerate({problem.way_out: problem for problem in solved}.values()):
        assert problem.way_out
        failed = f"{command_in(problem.command, problem.folder, 110)} gave {code(problem.summary, 110)}"
        yield Line(f"{command_in(*problem.way_out, 150)} works; {failed}.", 54 - 8 * age)


def file_lines(snapshot: Snapshot, disk: Disk | None) -> Iterator[Line]:
    ledger = snapshot.ledger
    touched = {path: record.state for path, record in reversed(ledger.files.touched.items()) if not is_scratch(path)}
    paths = sorted(
        dict.fromkeys([*touched, *(path for path in snapshot.subagent_files if not is_scratch(path))]), key=is_prose
    )
    if paths:
        shown = (code(path) + " (deleted)" * (touched.get(path) == "deleted") for path in paths)
        yield Line(f"Changed, latest first: {listed(shown, 620)}.", 85)
    if git := _git(snapshot):
        yield Line(git, 68)
    green = next(
        (run for run in reversed(ledger.checks.runs) if run.status == "pass" and run.check.kind in ("test", "any")),
        None,
    )
    if (
        green
        and any(problem.check for problem in open_problems(ledger))
        and (since := ledger.files.code_changed_since(green.at.line))
    ):
        commit = next(
            (commit.sha for commit in reversed(ledger.repository.commits) if commit.at.line <= green.at.line), ""
        )
        where = f"transcript line {green.at.line}" + (f", after commit {commit}" if commit else "")
        yield Line(
            f"Last green: {code(green.check.key, 80)} at {where}; changed since: {listed(map(_name, since), 120)}.", 62
        )
    if jobs := [code(job.call.target, 80) for job in reversed(ledger.calls.jobs.values())]:
        yield Line(f"Started in the background and not seen to end: {listed(jobs, 200)}.", 48)
    if disk and (findings := list(_disk_findings(snapshot, disk))):
        yield Line(f"On disk now: {'; '.join(findings)}.", 82)


def _git(snapshot: Snapshot) -> str:
    repository = snapshot.ledger.repository
    parts = [f"Branch {code(snapshot.branch)}"] if snapshot.branch not in ("", "HEAD") else []
    if repository.commits:
        last = repository.commits[-1]
        named = f", the last {last.sha} {quote(last.subject, 80)}" if last.sha else ""
        parts.append(
            f"{count(len(repository.commits), 'commit')} in this session{named}"
            + ", not pushed" * bool(repository.unpushed)
        )
        if since := snapshot.ledger.files.code_changed_since(last.at.line):
            parts.append(f"{count(len(since), 'file')} edited since")
    if repository.pull_request:
        parts.append(code(repository.pull_request))
    return "; ".join(parts) + "." if parts else ""


def _disk_findings(snapshot: Snapshot, disk: Disk) -> Iterator[str]:
    if disk.branch and snapshot.branch not in ("", "HEAD", disk.branch):
        yield f"the branch is {code(disk.branch)}, not {code(snapshot.branch)}"
    if disk.gone:
        yield f"gone: {listed(map(code, disk.gone), 120)}"
    if disk.changed_since:
        yield f"changed after the session: {listed(map(code, disk.changed_since), 120)}"
    if disk.uncommitted is not None:
        yield (
            f"uncommitted: {listed(map(code, disk.uncommitted), 160)}" if disk.uncommitted else "nothing is uncommitted"
        )


def _name(path: str) -> str:
    return code(file_name(path), 60)
