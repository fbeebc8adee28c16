"""What the board draws: the overview, a row for each session, and the chosen one's heading."""

import math
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from textual.content import Content

from skribbl.agents.registry import agent_named
from skribbl.history.board.board import BoardView
from skribbl.session.snapshot import Snapshot
from skribbl.session.status import STATES, State
from skribbl.state.receipt import describe_receipt
from skribbl.text import count, money
from skribbl.tui.drawing import (
    BLANK,
    LEVEL_STYLES,
    SEVERITY_STYLES,
    dotted,
    flow,
    home_path,
    justify,
    muted,
    safe,
    shortened,
    wrap,
)
from skribbl.tui.panels.bars import GAP, Notice
from skribbl.tui.panels.base import Panel
from skribbl.tui.panels.context import SHADE, block, fill_color
from skribbl.tui.panels.spend import HIGH_QUOTA, quota_name, quota_used
from skribbl.tui.panels.status import STATE_STYLES, Timed, status_detail, status_label

ROW_HEIGHT = 4
ROWS_FOR_BOXES = 4
ROOM_FOR_FILL = 50
METER_WIDTH = 8
STATUS_WIDTH = 17
DETAIL_LINES = 4
HOURS = ("00", "06", "12", "18")


class SummaryPanel(Panel[BoardView]):
    """How many sessions are in each state."""

    def draw(self, shown: BoardView, width: int, height: int | None) -> list[Content]:
        counts = Counter(snapshot.status.state for snapshot in shown.sessions)
        if (height or 0) < ROWS_FOR_BOXES:
            labels = (_tally(state, counts[state]) for state in STATES if counts[state])
            return flow(labels, width, GAP) or [muted("Nothing is running")]
        lines = []
        for state in STATES:
            mark, color = STATE_STYLES[state]
            label = Content.styled(f"{mark} {state:8}{counts[state]:3}  ", color if counts[state] else "$muted")
            lines.append(label + meter(counts[state] / max(len(shown.sessions), 1), width - label.cell_length, color))
        return lines


class TodayPanel(Panel[BoardView]):
    """Today's spend and the present burn rate. Given the height, also a chart of the day."""

    def draw(self, shown: BoardView, width: int, height: int | None) -> list[Content]:
        if not shown.today:
            return [muted("Adding up today's spend…")]
        total = shown.today.total
        rate = sum(_burn_rate(snapshot) for snapshot in shown.sessions)
        if total.dollars is None:
            spent = muted("unknown" if total.is_unknown else "unpriced")
        else:
            spent = Content.assemble(muted("at least " if total.is_floor else ""), (money(total.dollars), "bold"))
        burning = Content.assemble(money(rate), muted("/h now")) if rate else BLANK
        figures = dotted(spent + muted(" today"), burning)
        if height is None or height < ROWS_FOR_BOXES or width < len(HOURS):
            return [figures]
        periods, rows = shown.today.by_period, height - 2
        columns = [0] * width
        for index, cost in enumerate(periods):
            first, end = index * width // len(periods), (index + 1) * width // len(periods)
            for column in range(first, max(end, first + 1)):
                columns[column] = max(columns[column], cost)
        top = max(columns)
        chart = ("".join(block(cost, top, rows, row) for cost in columns) for row in reversed(range(rows)))
        axis = "".join(f"{hour}h".ljust(width // len(HOURS), "┈") for hour in HOURS)
        return [figures, *(Content.styled(line, f"$accent {SHADE}") for line in chart), muted(axis)]


class QuotaPanel(Panel[BoardView]):
    def draw(self, shown: BoardView, width: int, height: int | None) -> list[Content]:
        quotas = [(agent_named(agent).title, quota) for agent, quotas in shown.quotas.items() for quota in quotas]
        if not quotas:
            return [muted("No agent reports one")] if (height or 0) >= ROWS_FOR_BOXES else []
        column = max(len(f"{title} {quota_name(quota)}") for title, quota in quotas) + 1
        lines = []
        for title, quota in quotas:
            used = quota_used(quota)
            resets = f" resets {datetime.fromtimestamp(quota.resets_at):%a %H:%M}" if quota.resets_at else ""
            figures = Content.assemble(used.pad_left(max(5 - used.cell_length, 1)), muted(resets))
            color = "$warning" if quota.used_percent >= HIGH_QUOTA else "$good"
            bar = meter(quota.used_percent / 100, width - column - figures.cell_length, color)
            lines.append(Content.assemble(muted(f"{title} {quota_name(quota)}".ljust(column)), bar, figures))
        return lines


class AboutPanel(Panel[Timed]):
    """The chosen session's title, and its status in full."""

    def draw(self, shown: Timed, width: int, height: int | None) -> list[Content]:
        snapshot = shown.snapshot
        names = (snapshot.branch, snapshot.model.removeprefix("claude-"), snapshot.agent_title, snapshot.session_id[:8])
        return [
            justify(safe(snapshot.title, "bold"), status_label(snapshot.status, shown.now), width),
            dotted(*(safe(name, "$muted") for name in names)),
            BLANK,
            *wrap(status_detail(snapshot.status), width, DETAIL_LINES),
        ]


def session_row(snapshot: Snapshot, now: float, width: int) -> list[Content]:
    place = dotted(safe(snapshot.project_name or snapshot.session_id[:8], "bold"), safe(snapshot.branch, "$muted"))
    if snapshot.progress < 1:  # the status and the verdict of half a transcript would mislead
        return [justify(place, muted(f"reading {snapshot.progress:.0%}"), width)]
    status = status_label(snapshot.status, now)
    if width >= ROOM_FOR_FILL:
        status = _fill(snapshot) + status.pad_left(max(STATUS_WIDTH - status.cell_length, 1))
    return [
        justify(place, status, width),
        status_detail(snapshot.status),
        justify(_news(snapshot, width), _spend(snapshot), width),
    ]


def notices(view: BoardView) -> Iterator[Notice]:
    for shared in view.shared:
        text = f"{count(len(shared.session_ids), 'agent')} are changing {home_path(Path(shared.folder))}"
        yield Notice("!", f"{text}: {', '.join(shared.files)}" if shared.files else text, "$warning")
    for trouble in view.troubles:
        yield Notice("✗", trouble, "$alarm")
    if not view.sessions:
        yield Notice("i", "Start a coding agent in any folder, and it will appear here.", "$muted")


def meter(share: float, width: int, color: str) -> Content:
    filled = min(math.ceil(share * width), width)
    return Content.assemble(("━" * filled, color), ("━" * (width - filled), "$faint"))


def _tally(state: State, number: int) -> Content:
    mark, color = STATE_STYLES[state]
    return Content.styled(f"{mark} {number} {state}", f"bold {color}")


def _news(snapshot: Snapshot, width: int) -> Content:
    """What is wrong or, if nothing is, what the last turn did, or else what the session is about."""
    verdict, finding, receipt = snapshot.verdict, snapshot.top_finding, snapshot.ledger.receipt
    if verdict.level != "healthy":
        mark, color = LEVEL_STYLES[verdict.level]
        return shortened(f"{mark} {verdict.reason}", width // 2, color)
    if finding:
        return shortened(f"{SEVERITY_STYLES['note'][0]} {finding.finding.message}", width // 2, "$muted")
    if not (receipt and receipt.shows_work):
        return safe(snapshot.title, "italic $muted")
    is_green = receipt.checks and receipt.is_uneventful
    return Content.assemble(
        ("✓ ", "$good") if is_green else ("? ", "$warning"), safe(describe_receipt(receipt), "$muted")
    )


def _fill(snapshot: Snapshot) -> Content:
    """The meter is full at the warning line."""
    context = snapshot.context
    if context.tokens is None or snapshot.fill_is_pending:
        return BLANK
    color = fill_color(context.tokens, context)
    return meter(context.tokens / context.warn_at, METER_WIDTH, color) + muted(f"{context.fill_text:>6}")


def _spend(snapshot: Snapshot) -> Content:
    spend, rate = snapshot.spend, _burn_rate(snapshot)
    if spend.dollars is None:
        return BLANK
    plus = "+" if spend.is_floor else ""
    return dotted(muted(f" {money(rate)}/h" if rate else ""), Content(money(spend.dollars) + plus))


def _burn_rate(snapshot: Snapshot) -> float:
    """A session that has stopped spends nothing."""
    return (snapshot.spend.per_hour or 0) if snapshot.status.state == "working" else 0
