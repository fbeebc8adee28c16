"""Everything that a note could say about a session, before any of it is cut."""

from msgspec.structs import replace

from skribbl.handoff import constraints, dead_ends, failures, goal, next_step, progress
from skribbl.handoff.audited import with_audit
from skribbl.handoff.disk import Disk
from skribbl.handoff.items import Item
from skribbl.handoff.task import find_task
from skribbl.session.snapshot import Snapshot


def gather(snapshot: Snapshot, disk: Disk | None = None) -> list[Item]:
    """Of each kind, the most needed come first."""
    ledger = snapshot.ledger
    audit = snapshot.audits[-1] if snapshot.audits else None
    found = find_task(ledger, audit)
    task = found.requests
    began = task[0].at.line if task else 0
    # A goal from a finished task misleads, but its failures and findings do less harm than their loss would.
    work = [*found.in_doubt, *task]
    work_began = work[0].at.line if work else 0
    problems = failures.real_failures(ledger, work_began)
    items = [
        *goal.goal_items(task, ledger, failing=bool(problems)),
        *constraints.constraint_items(began, ledger),
        *failures.failure_items(problems, ledger),
        *dead_ends.dead_end_items(problems, work, ledger),
        *progress.commits_item(ledger, began),
        *progress.files_item(snapshot, work_began),
        *progress.checks_item(ledger, work_began),
        *progress.false_claim_items(snapshot),
        *progress.side_effect_items(ledger, work_began),
        *progress.account_items(work, ledger),
        *next_step.step_items(problems, ledger),
        *next_step.todos_item(ledger, began),
    ]
    if found.in_doubt and not found.has_shown_itself:
        items.append(goal.wider_task_item(found.in_doubt[0]))
    report = failures.open_report(ledger, began)
    if report and (report.at.line > began or report.message.failures):  # or it would only repeat the goal
        items.append(failures.report_item(report, ledger))
    if audit:
        items = with_audit(items, audit, began, ledger)
    if disk:
        items += progress.disk_item(snapshot, disk)
    return [replace(item, text=_from_project(item.text, snapshot.project)) for item in items]


def _from_project(text: str, project: str) -> str:
    if project.count("/") < 2:  # "/app" may well be part of another path
        return text
    prefix = f"{project.rstrip('/')}/"
    return text.replace(f"`{prefix}", "`").replace(f" {prefix}", " ")
