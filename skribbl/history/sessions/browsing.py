"""Narrowing and ordering a list of sessions, and noticing when a running one gets worse."""

from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from skribbl.agents.base import Transcript
from skribbl.history.sessions.search import search_rows
from skribbl.history.sessions.session_list import SessionRow
from skribbl.session.snapshot import LEVELS

ATTENTION = "attention"

# Each order but that of attention, by what is largest first.
MEASURES: dict[str, Callable[[SessionRow], tuple[float, ...]]] = {
    "newest": lambda row: (row.modified,),
    "spend": lambda row: (row.dollars or 0,),
    "peak fill": lambda row: (row.peak or 0,),
    "length": lambda row: (row.active_seconds or 0,),
    "findings": lambda row: (row.findings.alarms, row.findings.warnings, row.findings.notes) if row.findings else (),
}
ORDERS = (ATTENTION, *MEASURES)


def in_order(rows: Iterable[SessionRow], order: str) -> list[SessionRow]:
    return by_attention(rows) if order == ATTENTION else sorted(rows, key=MEASURES[order], reverse=True)


def by_attention(rows: Iterable[SessionRow]) -> list[SessionRow]:
    """Running sessions first: the worst verdict, then those that wait for the person. The rest follow, newest first."""

    def need(row: SessionRow) -> tuple[float, ...]:
        urgency = (1, LEVELS.index(row.verdict or "healthy"), row.status == "waiting") if row.running else (0, 0, 0)
        return *urgency, row.modified

    return sorted(rows, key=need, reverse=True)


class Selection(Struct, frozen=True):
    """What is left empty lets every session through."""

    project: str = ""
    agent: str = ""
    verdict: str = ""
    query: str = ""
    order: str = ATTENTION

    @property
    def is_by_match(self) -> bool:
        return bool(self.query.strip()) and self.order == ATTENTION

    def apply(self, rows: Iterable[SessionRow]) -> list[SessionRow]:
        """With a query, the best matches come first, unless an order was chosen."""
        kept = by_attention(
            row
            for row in rows
            if self.project in ("", row.project) and self.agent in ("", row.agent) and self.verdict in ("", row.verdict)
        )
        kept = search_rows(kept, self.query) if self.query.strip() else kept
        return kept if self.order == ATTENTION else in_order(kept, self.order)


class Vigil:
    """Remembers how each session stood. The first sight of one is never news."""

    def __init__(self) -> None:
        self._standings: dict[Transcript, tuple[int, int]] = {}

    def worsened(self, rows: Sequence[SessionRow]) -> list[SessionRow]:
        """The running sessions whose verdict fell, or that have more open findings, since the last call."""
        found = []
        for row in rows:
            if row.verdict and row.findings:
                now = LEVELS.index(row.verdict), row.findings.open
                if row.running and now > self._standings.get(row.transcript, now):
                    found.append(row)
                self._standings[row.transcript] = now
        return found
