import time
from itertools import pairwise
from os.path import commonprefix
from typing import TYPE_CHECKING

import click
import msgspec

from skribbl.cli.options import agent_option, json_option
from skribbl.cli.output import Column, cost_cell, print_json, print_notices, print_table, progress_bar
from skribbl.session.settings import load_config
from skribbl.session.snapshot import LEVEL_MARKS, LEVEL_WORDS
from skribbl.storage import current_dir
from skribbl.text import short_duration, short_tokens

if TYPE_CHECKING:
    from skribbl.history.sessions.session_list import SessionRow

SHORTEST_ID = 8
COLUMNS = (
    Column("Id"),
    Column("Agent", drop_order=6),
    Column("Project", shrinks=True, drop_order=1),
    Column("Branch", shrinks=True, drop_order=7),
    Column("Title", shrinks=True),
    Column("Age", right=True),
    Column("Length", right=True, drop_order=5),
    Column("Peak", right=True, drop_order=3),
    Column("Spend", right=True, drop_order=2),
    Column("Findings", marked=True, drop_order=4),
    Column("Verdict", marked=True),
)
ORDERS = {  # the choices of --sort, and their names in the list that `skribbl review` shows
    "recent": "newest",
    "spend": "spend",
    "fill": "peak fill",
    "length": "length",
    "findings": "findings",
    "attention": "attention",
}


@click.command()
@click.option("--all", "-a", "everywhere", is_flag=True, help="Every folder's sessions, not only this one's.")
@click.option("--search", "-s", metavar="WORDS", help="Search titles, prompts and changed files, forgiving typos.")
@click.option("--project", metavar="TEXT", help="Only projects whose path has this text. Implies --all.")
@agent_option
@click.option(
    "--verdict",
    type=click.Choice(["healthy", "look", "handoff"]),
    multiple=True,
    help="Only sessions that have this verdict now. May be repeated.",
)
@click.option("--running", is_flag=True, help="Only sessions that are running.")
@click.option(
    "--sort",
    type=click.Choice(list(ORDERS)),
    help="By default the newest or best match comes first. `attention` starts with running sessions.",
)
@click.option("--limit", "-n", type=click.IntRange(min=1), metavar="N", help="At most this many.")
@json_option
def sessions(
    everywhere: bool,
    search: str | None,
    project: str | None,
    agent: str | None,
    verdict: tuple[str, ...],
    running: bool,
    sort: str | None,
    limit: int | None,
    as_json: bool,
) -> None:
    """List the sessions of this project, or of all.

    A project is this folder and its git worktrees. --search forgives one typo in a word of four letters, and two
    from eight. It sees the first 400 characters of each prompt, and in a long session the first and last 100
    prompts; `skribbl search` sees everything.

    \b
    Examples:
      skribbl sessions
      skribbl sessions --all --running --sort attention
      skribbl sessions --all --search "discount rounding"
      skribbl sessions --all --sort spend -n 10 --json
    """
    from skribbl.history.sessions.browsing import in_order, search_rows
    from skribbl.history.sessions.session_list import SessionList

    folder = None if everywhere or project else current_dir()
    session_list = SessionList(load_config(), agent)
    needs_all = search or project or verdict or running or sort not in (None, "recent")
    with progress_bar() as on_progress:
        session_list.refresh(on_progress, folder=folder, newest=None if needs_all else limit)
    print_notices(session_list.troubles(folder))
    listed = session_list.rows(folder)
    rows = [
        row
        for row in search_rows(listed, search or "")
        if (project or "").casefold() in row.project.casefold()
        and (not verdict or row.verdict in verdict)
        and (row.running or not running)
    ]
    if sort:
        rows = in_order(rows, ORDERS[sort])
    if as_json:
        print_json({"sessions": [_row_data(row) for row in rows[:limit]]})
    elif rows:
        ids = _short_ids([row.id for row in session_list.rows()])
        print_table(COLUMNS, ([_id_cell(row, ids), *_cells(row)] for row in rows[:limit]))
    elif listed:
        print_notices(["no session matches"])
    elif folder:
        print_notices([f"no sessions found for {folder}; --all lists every folder's"])
    else:
        print_notices(["no sessions found at all; `skribbl doctor` shows where skribbl looks"])


def _short_ids(ids: list[str]) -> dict[str, str]:
    """The start of each id that is enough to name it. Ids that begin with a time share a long prefix."""
    lengths = dict.fromkeys(ids, SHORTEST_ID)
    for pair in pairwise(sorted(lengths)):
        shared = len(commonprefix(pair))  # noqa: RUF071 - ids are not paths
        lengths |= {one: max(lengths[one], shared + 1) for one in pair}
    return {one: one[:length] for one, length in lengths.items()}


def _id_cell(row: "SessionRow", ids: dict[str, str]) -> str:
    return f"{ids[row.id]} → {ids[row.successor]}" if row.successor else ids[row.id]


def _cells(row: "SessionRow") -> list[str]:
    cost = cost_cell(row.dollars, row.dollars_floor) if row.dollars is not None or row.dollars_floor else ""
    counts = {"▲": row.findings.alarms, "●": row.findings.warnings} if row.findings else {}
    return [
        row.agent,
        row.project_name,
        row.branch,
        row.title,
        row.status if row.running else short_duration(time.time() - row.modified).partition(" ")[0],
        short_duration(row.active_seconds) if row.active_seconds else "",
        short_tokens(row.peak) if row.peak else "",
        cost,
        " ".join(f"{mark}{number}" for mark, number in counts.items() if number),
        _verdict_cell(row),
    ]


def _verdict_cell(row: "SessionRow") -> str:
    if not row.worst:
        return "unreadable"
    words = f"{LEVEL_MARKS[row.worst]} {LEVEL_WORDS[row.worst]}"
    return words if row.worst == row.verdict else f"{words}, cleared"


def _row_data(row: "SessionRow") -> dict[str, object]:
    from skribbl.history.report.data import utc_time

    return {
        "agent": row.agent,
        "session_id": row.id,
        "transcript": str(row.transcript),
        "predecessor_id": row.predecessor or None,
        "successor_id": row.successor or None,
        "title": row.title,
        "project": row.project,
        "branch": row.branch,
        "model": row.model,
        "started": utc_time(row.started),
        "modified": utc_time(row.modified),
        "active_seconds": None if row.active_seconds is None else round(row.active_seconds),
        "status": row.status,
        "running": row.running,
        "verdict": row.verdict,
        "reason": row.reason,
        "worst_verdict": row.worst,
        "context": {
            "tokens": None if row.fill_estimated else row.fill,
            "limit": row.limit,
            "estimated_tokens": row.fill if row.fill_estimated else None,
            "peak": row.peak,
        },
        "cost_usd": None if row.dollars is None else round(row.dollars, 6),
        "cost_is_floor": row.dollars_floor,
        "prompts": row.prompts,
        "compactions": row.compactions,
        "findings": msgspec.to_builtins(row.findings),
    }
