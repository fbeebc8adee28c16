"""The section "Files": what was changed and committed, and where the disk disagrees."""

from collections.abc import Iterator
from posixpath import commonpath

from skribbl.handoff.budget import Line
from skribbl.handoff.disk import Disk
from skribbl.handoff.wording import code, file_code, listed, quote
from skribbl.parse.paths import is_prose, is_scratch
from skribbl.session.snapshot import Snapshot
from skribbl.text import count


def file_lines(snapshot: Snapshot, disk: Disk | None) -> Iterator[Line]:
    ledger = snapshot.ledger
    touched = {path: record.state for path, record in reversed(ledger.touched_files.items()) if not is_scratch(path)}
    current = {mutation.path for mutation in ledger.mutations_since(ledger.turn_start)}
    known = dict.fromkeys([*touched, *(path for path in snapshot.subagent_files if not is_scratch(path))])
    paths = sorted(known, key=lambda path: is_prose(path) and path not in current)
    if paths:
        root = _shared_root(paths)
        shown = (code(path.removeprefix(root)) + " (deleted)" * (touched.get(path) == "deleted") for path in paths)
        yield Line(f"Changed{f' under {code(root)}' if root else ''}, latest first: {listed(shown, 720)}.", 85)
    if not disk and (unseen := [path for path in ledger.modified_files if path not in touched]):
        yield Line(f"Also modified, by the last `git status`: {listed(map(code, unseen), 240)}.", 60)
    if git := _git(snapshot):
        yield Line(git, 68)
    green = next(
        (run for run in reversed(ledger.runs) if run.status == "pass" and run.check.kind in ("test", "any")),
        None,
    )
    if (
        green
        and any(problem.check for problem in ledger.pressing_problems)
        and (since := ledger.code_changed_since(green.at.line))
    ):
        commit = next((commit.sha for commit in reversed(ledger.commits) if commit.at.line <= green.at.line), "")
        where = f"transcript line {green.at.line}" + (f", after commit {commit}" if commit else "")
        yield Line(
            f"Last green: {code(green.command, 90)} at {where}; changed since: {listed(map(file_code, since), 120)}.",
            62,
        )
    if jobs := [code(job.target, 80) for job in reversed(ledger.running_jobs)]:
        yield Line(f"Started in the background and not seen to end: {listed(jobs, 200)}.", 48)
    if disk and (findings := list(_disk_findings(snapshot, disk))):
        yield Line(f"On disk now: {'; '.join(findings)}.", 82)


def _shared_root(paths: list[str]) -> str:
    """Work in another checkout would repeat its long path for each file."""
    elsewhere = len(paths) > 2 and all(path.startswith("/") for path in paths)
    return commonpath(paths).rstrip("/") + "/" if elsewhere else ""


def _git(snapshot: Snapshot) -> str:
    ledger = snapshot.ledger
    parts = [f"Branch {code(snapshot.branch)}"] if snapshot.branch not in ("", "HEAD") else []
    if ledger.commits:
        last = ledger.commits[-1]
        named = f", the last {last.sha} {quote(last.subject, 80)}" if last.sha else ""
        parts.append(
            f"{count(len(ledger.commits), 'commit')} in this session{named}"
            + ", not pushed" * bool(ledger.unpushed_commits)
        )
        if since := snapshot.ledger.code_changed_since(last.at.line):
            parts.append(f"{count(len(since), 'file')} edited since")
    if ledger.pull_request:
        parts.append(code(ledger.pull_request))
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
