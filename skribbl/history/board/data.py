"""The board as a table's rows and as JSON. Scripts depend on these fields: add, never rename."""

from skribbl.history.board.board import BoardView
from skribbl.history.report.data import context_data, finding_data, rounded, utc_time
from skribbl.history.usage.totals import tally_data
from skribbl.session.snapshot import LEVEL_WORDS, Snapshot
from skribbl.state.receipt import describe_receipt


def table_row(snapshot: Snapshot) -> list[str]:
    status, verdict = snapshot.status, LEVEL_WORDS[snapshot.verdict.level]
    state = "no result" if status.silent_since else status.state
    return [state, snapshot.project_name, snapshot.branch, snapshot.context.fill_text, verdict, status.detail]


def board_data(view: BoardView) -> dict[str, object]:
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


def _session_data(snapshot: Snapshot) -> dict[str, object]:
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
