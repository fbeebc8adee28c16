"""`skribbl top`: the board of running sessions, on screen, as a table or as JSON."""

import sys
import time
from typing import TYPE_CHECKING

import click
import msgspec

from skribbl.cli.options import agent_option, json_option, theme_option
from skribbl.cli.output import Column, has_terminal, print_json, print_notices, print_table
from skribbl.session.settings import load_config

if TYPE_CHECKING:
    from skribbl.history.board.board import BoardView
    from skribbl.session.snapshot import Snapshot

COLUMNS = tuple(map(Column, ("Status", "Project", "Branch", "Fill", "Verdict", "Detail")))


@click.command()
@agent_option
@json_option
@theme_option
def top(agent: str | None, as_json: bool, theme: str | None) -> None:
    """Show every running session, with those that need you first.

    Without a terminal, it prints them once.

    \b
    Examples:
      skribbl top
      skribbl top --json | jq '.sessions[] | select(.status == "blocked")'
    """
    from skribbl.history.board.board import Board
    from skribbl.history.report.data import redacted_data

    board = Board(load_config(), agent)
    if has_terminal() and not as_json:
        from skribbl.tui.app import run_app
        from skribbl.tui.board.screen import BoardScreen

        sys.exit(run_app(BoardScreen(board), board.config, theme))
    board.poll(time.time())
    board.close()
    print_notices(board.view.troubles)
    if as_json:
        board.add_up_spend(time.time())
        print_json(redacted_data(msgspec.to_builtins(_board_data(board.view))))
    elif board.view.sessions:
        print_table(COLUMNS, (redacted_data(_cells(snapshot)) for snapshot in board.view.sessions))
    else:
        print_notices(["no session is running"])


def _cells(snapshot: "Snapshot") -> list[str]:
    from skribbl.session.snapshot import LEVEL_WORDS

    status, verdict = snapshot.status, LEVEL_WORDS[snapshot.verdict.level]
    state = "no result" if status.silent_since else status.state
    return [state, snapshot.project_name, snapshot.branch, snapshot.context.fill_text, verdict, status.detail]


def _board_data(view: "BoardView") -> dict[str, object]:
    from skribbl.history.report.data import utc_time
    from skribbl.history.usage.totals import tally_data

    return {
        "sessions": [_session_data(snapshot) for snapshot in view.sessions],
        "today": tally_data(view.today.total) if view.today else None,
        "quotas": [
            {"agent": agent, "used_percent": one.used_percent, "window_minutes": one.window_minutes}
            | {"resets_at": utc_time(one.resets_at)}
            for agent, quotas in view.quotas.items()
            for one in quotas
        ],
        "shared_checkouts": view.shared,
    }


def _session_data(snapshot: "Snapshot") -> dict[str, object]:
    from skribbl.history.report.data import context_data, finding_data, rounded, utc_time
    from skribbl.state.receipt import describe_receipt

    status, finding, receipt = snapshot.status, snapshot.top_finding, snapshot.ledger.receipt
    return {
        "agent": snapshot.transcript.agent,
        "session_id": snapshot.session_id,
        "transcript": str(snapshot.transcript),
        "title": snapshot.title,
        "project": snapshot.project,
        "branch": snapshot.branch,
        "model": snapshot.model,
        "status": status.state,
        "since": utc_time(status.since),
        "needs": status.needs,
        "detail": status.detail,
        "resets_at": utc_time(status.resets_at),
        "silent_since": utc_time(status.silent_since),
        "tmux_pane": status.tmux_pane,
        "verdict": snapshot.verdict.level,
        "reason": snapshot.verdict.reason,
        "context": context_data(snapshot),
        "cost_usd": rounded(snapshot.spend.dollars),
        "cost_is_floor": snapshot.spend.is_floor,
        "cost_per_hour_usd": rounded(snapshot.spend.per_hour),
        "top_finding": finding_data(finding) if finding else None,
        "last_turn": describe_receipt(receipt) if receipt else None,
    }
