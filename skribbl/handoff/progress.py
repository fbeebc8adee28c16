"""The items on the state of the work: what was changed, checked and committed, and what the agent makes of it."""

from collections.abc import Iterator
from itertools import takewhile
from posixpath import commonpath

from skribbl.events import MAIN
from skribbl.handoff.disk import Disk
from skribbl.handoff.items import Item
from skribbl.handoff.wording import code, command_in, file_code, listed, names_its_command, plain, quote, sentence
from skribbl.parse.paths import file_name, is_prose, is_scratch
from skribbl.parse.prose.replies import ParsedReply
from skribbl.parse.shell.commands import parse_command
from skribbl.session.snapshot import Snapshot
from skribbl.state.checks import Run
from skribbl.state.facts import ROUTINE, WEAKENING, describe
from skribbl.state.files import TouchedFile
from skribbl.state.ledger import Ledger
from skribbl.state.request import Request

CHECKS_SHOWN = 3
FINDINGS_SHOWN = 3
SHORTEST_FINDING, FINDINGS_CHARS = 60, 1400
USUAL_BRANCHES = ("", "HEAD", "main", "master")
# A count of assertions also falls when several become one loop.
LASTING_EFFECTS = (WEAKENING - {"assertions-removed"}) | {
    "installed",
    "remote-changed",
    "stashed",
    "write-blocked",
    "add-refused",
}
PASSING_EFFECTS = ("discarded", "force-pushed")  # worth a line only in the turn in which they happened


def commits_item(ledger: Ledger, began: int) -> Iterator[Item]:
    """The task's commits on one branch, by subject: a rebase changes their hashes."""
    commits = list(takewhile(lambda commit: commit.subject and commit.at.line >= began, reversed(ledger.commits)))
    commits = [commit for commit in commits if commit.branch == commits[0].branch]
    parts = []
    if commits:
        subjects = listed((quote(commit.subject, 80) for commit in commits), 300)
        where = f" on {code(commits[0].branch)}" if commits[0].branch else ""
        parts.append(f"committed{where}, latest first: {subjects}")
        if ledger.last_unseen > ledger.last_commit:
            parts.append("there may be later commits, from work that the transcript does not show")
    left = bool(commits) and commits[0].in_session_folder and ledger.branch not in ("", "HEAD", commits[0].branch)
    if not left and (pull_request := ledger.pull_request_since(began)):
        parts.append(f"pull request {code(pull_request)}")
    # The client names the branch of its own folder, which says little if the work is in another checkout.
    elsewhere = any(path.startswith(("/", "~", "../")) for path in ledger.code_changed_since(began))
    if not elsewhere and (left or not (commits or ledger.branch in USUAL_BRANCHES)):
        parts.append(f"{'now ' if parts else ''}on branch {code(ledger.branch)}")
    if parts:
        yield Item("commits", "commits", sentence("; ".join(parts)), tuple(commit.at.line for commit in commits[:1]))


def files_item(snapshot: Snapshot, began: int) -> Iterator[Item]:
    """This task's, and any that are not committed. Until it has any, those of the last turn with edits."""
    ledger = snapshot.ledger
    committed = ledger.last_commit
    earlier = [request for request in ledger.requests if request.edits and request.at.line < began]
    if earlier and not any(file.last.line > began for file in ledger.touched_files.values()):
        began = earlier[-1].at.line
    touched = {
        path: file
        for path, file in reversed(ledger.touched_files.items())
        if file.last.line > min(began, committed) and not (file.scratch or file.restored or _is_tidied_away(path, file))
    }
    paths = [*touched, *(path for path in snapshot.subagent_files if path not in touched and not is_scratch(path))]
    if not paths:
        return
    paths.sort(key=lambda path: is_prose(path) and (path not in touched or touched[path].last.line < ledger.turn_start))
    root = ""
    if len(paths) > 2 and all(path.startswith("/") for path in paths):  # work in another checkout
        root = commonpath(paths).rstrip("/") + "/"
    undated: list[str] = []
    since: list[str] = []
    before: list[str] = []
    for path in paths:
        file = touched.get(path)
        # A subagent may have made it again, or committed it, since.
        is_deleted = file and file.state == "deleted" and file.last.line > ledger.last_unseen
        name = code(path.removeprefix(root)) + (" (deleted)" if is_deleted else "")
        if not (file and committed) or committed < file.last.line <= ledger.last_unseen:
            undated.append(name)
        elif file.last.line > committed:
            since.append(name)
        else:
            before.append(name)
    groups = {"Edited": undated, "Edited since the last commit": since, "Edited before the last commit": before}
    parts = [f"In {code(root)}."] if root else []
    parts += [f"{label}: {listed(names, 700)}." for label, names in groups.items() if names]
    yield Item("files", "files", " ".join(parts), tuple(file.last.line for file in touched.values())[:1])


def _is_tidied_away(path: str, file: TouchedFile) -> bool:
    """A deleted folder such as `dist`, or a file that this session both made and deleted."""
    return file.state == "deleted" and (file.created or "." not in file_name(path)[1:])


def checks_item(ledger: Ledger, began: int) -> Iterator[Item]:
    """The checks that pass on the code as it stands. Older ones are added only to show how the work is tested."""
    failed = [run for run in ledger.latest_results if run.status == "fail"]
    runs = [run for run in ledger.latest_results if not any(_casts_doubt(failure, run) for failure in failed)]
    runs = [run for run in runs if (run.passed and run.check.runner) or names_its_command(run.command, run.check)]
    current = [run for run in runs if run.at.line >= ledger.last_code_change]
    older = [run for run in runs if began <= run.at.line < ledger.last_code_change]
    if current:
        tested = any(run.check.kind == "test" for run in current)
        older = [] if tested else [run for run in older if run.check.kind == "test"][:1]
    # The edits that are named must be just those since each run.
    edited = ledger.code_changed_since(older[0].at.line) if older else []
    older = [run for run in older if ledger.code_changed_since(run.at.line) == edited]
    older = [run for run in older if run.at.line > ledger.last_unseen]  # or a subagent may have run it again
    parts = []
    if current:
        parts.append(f"Passed{_when(current[0], ledger)}: {_runs(current)}.")
    if older:
        parts.append(f"Passed earlier, before the edits to {listed(map(file_code, edited), 80)}: {_runs(older)}.")
    if parts:
        yield Item("check", "passed", " ".join(parts), tuple(runs[0].at.line for runs in (current, older) if runs))


def _when(run: Run, ledger: Ledger) -> str:
    if ledger.last_unseen > run.at.line:
        return ", before work that the transcript does not show"
    return " after the last edit to code" if ledger.last_code_change else ""


def _casts_doubt(failure: Run, run: Run) -> bool:
    """The same command failed, or a check of the same kind failed later."""
    return failure.command == run.command or (failure.check.kind == run.check.kind and failure.at.line > run.at.line)


def _runs(runs: list[Run]) -> str:
    return "; ".join(list(dict.fromkeys(map(_run, runs)))[:CHECKS_SHOWN])


def _run(run: Run) -> str:
    return command_in(run.command, run.folder, run.check) + (f" ({plain(run.summary, 40)})" if run.passed else "")


def false_claim_items(snapshot: Snapshot) -> Iterator[Item]:
    for view in snapshot.findings:
        finding = view.finding
        if view.active and finding.rank and finding.signal == "false-claim" and finding.source == MAIN:
            yield Item("false claim", finding.id, f"Not true: {plain(finding.message, 300)}", (finding.latest.line,))


def disk_item(snapshot: Snapshot, disk: Disk) -> Iterator[Item]:
    parts = []
    if disk.branch and snapshot.branch not in ("", "HEAD", disk.branch):
        parts.append(f"the branch is {code(disk.branch)}, not {code(snapshot.branch)}")
    if disk.gone:
        parts.append(f"gone: {listed(map(code, disk.gone), 120)}")
    if disk.changed_since:
        parts.append(f"changed after the session: {listed(map(code, disk.changed_since), 120)}")
    if disk.uncommitted:
        parts.append(f"uncommitted: {listed(map(code, disk.uncommitted), 160)}")
    elif disk.uncommitted is not None:
        parts.append("nothing is uncommitted")
    if parts:
        yield Item("disk", "disk", f"On disk now: {'; '.join(parts)}.")


def side_effect_items(ledger: Ledger, began: int) -> Iterator[Item]:
    """What the next session would not guess, with changes to the tests first."""
    facts = [
        fact
        for fact in reversed(ledger.side_effects)
        if (fact.kind in LASTING_EFFECTS and fact.at.line >= began)
        or (fact.kind in PASSING_EFFECTS and fact.at.line >= ledger.turn_start)
    ]
    # That git would not add a file matters only if the session wrote one that is still there.
    written = [path for path, file in ledger.touched_files.items() if file.state != "deleted"]
    facts = [fact for fact in facts if fact.kind != "add-refused" or fact.subject in written]
    for fact in sorted(facts, key=lambda fact: fact.kind in ROUTINE):
        yield Item("side effect", f"{fact.kind} {fact.subject}", sentence(plain(describe(fact), 220)), (fact.at.line,))
    jobs = [job for job in reversed(ledger.running_jobs) if job.kind == "shell" and job.target and job.line >= began]
    # A check ends by itself, and its result often comes in a form that is not recognised.
    last_run = max((run.at.line for run in ledger.runs if run.status != "pending"), default=0)
    fresh = max(ledger.turn_start, last_run, ledger.last_code_change)
    if jobs := [job for job in jobs if job.line > fresh or not parse_command(job.target).checks][:3]:
        text = f"Started in the background, and not seen to end: {listed((code(job.target, 80) for job in jobs), 200)}."
        yield Item("side effect", "jobs", text, tuple(sorted(job.line for job in jobs)))


def account_items(task: list[Request], ledger: Ledger) -> Iterator[Item]:
    """Latest first: what it has found in this turn, and how it closed earlier ones, while only talk has followed."""
    findings = []
    for remark in reversed(ledger.remarks):
        later = [request for request in task if request.at.line > remark.at.line]
        if not task or remark.at.line < task[0].at.line or any(map(_outdates_account, later)):
            break
        if remark.closing and len(remark.text) >= SHORTEST_FINDING:
            text = quote(remark.text, 1200)
            if later:
                text = f"Before later prompts, so maybe out of date: {text}"
            yield Item("account", f"said {remark.at.line}", text, (remark.at.line,))
            if task[-1 - len(later)].message.intent != "question":
                break  # but an answer to a side question does not say how the work stands
        elif not later and not ledger.remarks[-1].closing:
            findings.append(remark)
    found = [(remark, ParsedReply(remark.text).findings) for remark in findings]
    found = [(remark, text) for remark, text in found if len(text) >= SHORTEST_FINDING][:FINDINGS_SHOWN]
    while len(found) > 1 and sum(len(text) for _, text in found) > FINDINGS_CHARS:  # whole, or not at all
        found.pop()
    if found := found[::-1]:
        failed_since = any(run.status == "fail" and run.at.line > found[-1][0].at.line for run in ledger.latest_results)
        when = "Before the latest failing check, which may disprove it" if failed_since else "In this turn so far"
        text = f"{when}: {' '.join(quote(text, FINDINGS_CHARS) for _, text in found)}"
        yield Item("account", f"said {found[0][0].at.line}", text, tuple(remark.at.line for remark, _ in found))


def _outdates_account(request: Request) -> bool:
    acted = request.finished and request.message.intent in ("task", "chore")
    return acted or request.edits > 0 or request.committed or request.message.intent == "report"
