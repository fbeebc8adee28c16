"""The items on the state of the work: what was changed, checked and committed, and what the agent makes of it."""

from collections.abc import Iterator
from posixpath import commonpath

from skribbl.events import MAIN
from skribbl.handoff.disk import Disk
from skribbl.handoff.items import Item
from skribbl.handoff.wording import code, command_in, file_code, listed, plain, quote, sentence
from skribbl.parse.paths import file_name, is_prose, is_scratch
from skribbl.parse.prose.replies import ParsedReply
from skribbl.session.snapshot import Snapshot
from skribbl.state.checks import Run
from skribbl.state.facts import ROUTINE, WEAKENING, describe
from skribbl.state.files import TouchedFile
from skribbl.state.ledger import Ledger
from skribbl.state.request import Request

CHECKS_SHOWN = 3
SHORTEST_FINDING = 60  # characters
LASTING_EFFECTS = WEAKENING | ROUTINE | {"discarded", "force-pushed", "write-blocked", "add-refused"}


def commits_item(ledger: Ledger) -> Iterator[Item]:
    parts = [f"On branch {code(ledger.branch)}"] if ledger.branch not in ("", "HEAD") else []
    if named := [commit for commit in reversed(ledger.commits) if commit.sha]:
        parts.append(
            f"committed, latest first: {listed((f'{one.sha} {quote(one.subject, 80)}' for one in named), 300)}"
        )
    if ledger.pull_request:
        parts.append(f"pull request {code(ledger.pull_request)}")
    if parts:
        yield Item("commits", "commits", sentence("; ".join(parts)), tuple(one.at.line for one in named[:1]))


def files_item(snapshot: Snapshot) -> Iterator[Item]:
    ledger = snapshot.ledger
    touched = {path: file for path, file in reversed(ledger.touched_files.items()) if not is_scratch(path)}
    paths = [path for path, file in touched.items() if not _is_tidied_away(path, file)]
    paths += [path for path in snapshot.subagent_files if path not in touched and not is_scratch(path)]
    if not paths:
        return
    paths.sort(key=lambda path: is_prose(path) and (path not in touched or touched[path].last.line < ledger.turn_start))
    root = ""
    if len(paths) > 2 and all(path.startswith("/") for path in paths):  # work in another checkout
        root = commonpath(paths).rstrip("/") + "/"
    deleted = {path for path, file in touched.items() if file.state == "deleted"}
    shown = (code(path.removeprefix(root)) + (" (deleted)" if path in deleted else "") for path in paths)
    text = f"Changed{f' under {code(root)}' if root else ''}, latest first: {listed(shown, 700)}."
    yield Item("files", "files", text, tuple(file.last.line for file in touched.values())[:1])


def _is_tidied_away(path: str, file: TouchedFile) -> bool:
    """A deleted folder such as `dist`, or a file that this session both made and deleted."""
    return file.state == "deleted" and (file.created or "." not in file_name(path)[1:])


def check_items(ledger: Ledger) -> Iterator[Item]:
    """One line for the checks that pass on the code as it stands, and one for those that passed before."""
    failed = {run.command for run in ledger.latest_results if run.status == "fail"}
    passed = {run.command: run for run in reversed(ledger.latest_results) if run.command not in failed}
    runs = sorted(passed.values(), key=lambda run: -run.at.line)
    current = [run for run in runs if run.at.line >= ledger.last_code_change]
    kinds = {run.check.kind for run in current}
    if kinds & {"test", "any"}:
        kinds |= {"test", "build"}
    earlier = [run for run in runs if run not in current and run.check.kind not in kinds]
    if current:
        label = "Passed after the last edit" if ledger.last_code_change else "Passed"
        yield Item("check", "passed", f"{label}: {_runs(current)}.", (current[0].at.line,))
    if earlier:
        since = listed(map(file_code, ledger.code_changed_since(earlier[0].at.line)), 80)
        text = f"Passed earlier, and not rerun since the edits to {since}: {_runs(earlier)}."
        yield Item("check", "passed earlier", text, (earlier[0].at.line,))


def _runs(runs: list[Run]) -> str:
    shown = []
    for run in runs[:CHECKS_SHOWN]:
        count = f" ({plain(run.summary, 40)})" if run.passed else ""
        shown.append(command_in(run.command, run.folder, run.check) + count)
    return ", ".join(dict.fromkeys(shown))


def false_claim_items(snapshot: Snapshot) -> Iterator[Item]:
    for view in snapshot.findings:
        finding = view.finding
        if view.active and finding.rank and finding.signal == "false-claim" and finding.source == MAIN:
            yield Item("false claim", finding.id, f"Not true: {plain(finding.message, 300)}.", (finding.latest.line,))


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
    facts = [fact for fact in reversed(ledger.side_effects) if fact.kind in LASTING_EFFECTS and fact.at.line >= began]
    for fact in sorted(facts, key=lambda fact: fact.kind in ROUTINE):
        yield Item("side effect", f"{fact.kind} {fact.subject}", sentence(plain(describe(fact), 220)), (fact.at.line,))
    if jobs := [
        job for job in reversed(ledger.running_jobs) if job.kind == "shell" and job.target and job.line >= began
    ][:3]:
        text = f"Started in the background, and not seen to end: {listed((code(job.target, 80) for job in jobs), 200)}."
        yield Item("side effect", "jobs", text, tuple(sorted(job.line for job in jobs)))


def account_items(task: list[Request], ledger: Ledger) -> Iterator[Item]:
    """Latest first: what it has found in this turn, and how it closed the one before if that still holds."""
    began = task[0].at.line if task else 0
    for remark in reversed(ledger.remarks):
        if remark.at.line < began:
            return
        if remark.closing and len(remark.text) >= SHORTEST_FINDING:
            later = [request for request in task if request.at.line > remark.at.line]
            if not any(request.message.intent == "report" or request.edits for request in later):
                yield Item("account", f"said {remark.at.line}", quote(remark.text, 1200), (remark.at.line,))
            return
        findings = ParsedReply(remark.text).findings
        if remark.at.line > ledger.turn_start and len(findings) >= SHORTEST_FINDING:
            yield Item("account", f"said {remark.at.line}", quote(findings, 600), (remark.at.line,))
