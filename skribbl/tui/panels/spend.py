"""What the session has cost, in money, time and quota."""

from collections.abc import Iterator
from datetime import datetime

from textual.content import Content

from skribbl.events import Quota
from skribbl.session.snapshot import Snapshot, SpendView
from skribbl.text import money, short_duration, short_tokens
from skribbl.tui.drawing import BLANK, flow, heading, muted, safe
from skribbl.tui.panels.base import Panel

ROWS_FOR_TABLE = 6
HIGH_QUOTA = 80  # percent


class SpendPanel(Panel[Snapshot]):
    """A line or two of figures or, given the height, a table of them."""

    def draw(self, shown: Snapshot, width: int, height: int | None) -> list[Content]:
        title = heading("Spend", width, _total(shown.spend))
        if height is None or height < ROWS_FOR_TABLE:
            return [title, *flow(_short_figures(shown), width)]
        return [title, *(_row(label, value, width) for label, value in _table_rows(shown))]


def _row(label: str, value: Content, width: int) -> Content:
    leader = "·" * (width - len(label) - value.cell_length - 2)
    return Content.assemble(muted(label), " ", (leader, "$faint"), " ", value) if label else BLANK


def _total(spend: SpendView) -> Content:
    if spend.dollars is None:
        return muted("unpriced" if spend.usage else "unknown")
    return Content.assemble(muted("at least " if spend.is_floor else ""), (money(spend.dollars), "bold"))


def _short_figures(snapshot: Snapshot) -> Iterator[Content]:
    spend = snapshot.spend
    if spend.per_hour:
        yield Content.assemble(money(spend.per_hour), muted("/h"))
    if spend.in_loops:
        yield Content.styled(f"{money(spend.in_loops)} in loops", "$warning")
    if snapshot.started and snapshot.latest:
        active, elapsed = short_duration(snapshot.active_seconds), short_duration(snapshot.latest - snapshot.started)
        yield Content.assemble(active, muted(" active" if active == elapsed else f" active of {elapsed}"))
    for quota in spend.quotas:
        yield Content.assemble(quota_used(quota), muted(f" of {quota_name(quota)}"))


def _table_rows(snapshot: Snapshot) -> Iterator[tuple[str, Content]]:
    spend = snapshot.spend
    if spend.per_hour:
        yield "Burn rate", Content.assemble(money(spend.per_hour), muted("/h"))
    if spend.in_loops:
        yield "Spent in loops", Content.styled(money(spend.in_loops), "$warning")
    if spend.unpriced:
        yield "No price for", safe(", ".join(spend.unpriced))
    for quota in spend.quotas:
        resets = f"resets {datetime.fromtimestamp(quota.resets_at):%a %H:%M}  " if quota.resets_at else ""
        yield quota_name(quota).capitalize(), muted(resets) + quota_used(quota)
    if snapshot.started and snapshot.latest:
        yield "Active", Content(short_duration(snapshot.active_seconds))
        yield "Elapsed", Content(short_duration(snapshot.latest - snapshot.started))
    if spend.usage:
        yield "", BLANK
        yield "Input", Content(short_tokens(spend.usage.input))
        yield "Cache read", Content(short_tokens(spend.usage.cache_read))
        yield "Cache write", Content(short_tokens(spend.usage.cache_write))
        yield "Output", Content(short_tokens(spend.usage.output))
    yield "", BLANK
    counts = {"Prompts": snapshot.prompts, "Compactions": snapshot.compactions, "Subagents": len(snapshot.subagents)}
    yield from ((label, Content(f"{number:,}")) for label, number in counts.items())


def quota_used(quota: Quota) -> Content:
    return Content.styled(f"{quota.used_percent:.0f}%", "bold $warning" if quota.used_percent >= HIGH_QUOTA else "")


def quota_name(quota: Quota) -> str:
    if not quota.window_minutes:
        return "quota"
    return short_duration(quota.window_minutes * 60).removesuffix(" 00m").removesuffix(" 0h") + " quota"
