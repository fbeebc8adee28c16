"""Filtering, searching and sorting a list of sessions."""

import re
from collections.abc import Callable, Iterable
from itertools import takewhile

from msgspec import Struct

from skribbl.history.sessions.session_list import SessionRow
from skribbl.session.snapshot import LEVELS

ATTENTION = "attention"
LETTERS_PER_TYPO = 4
MOST_TYPOS = 2
_WORD = re.compile(r"[^\W_]{3,}")


def _urgency(row: SessionRow) -> tuple[float, ...]:
    """Running sessions first: the worst verdict, then those that wait for the person. The rest follow, newest first."""
    if row.running:
        return True, LEVELS.index(row.verdict or "healthy"), row.status == "waiting", row.modified
    return False, 0, False, row.modified


# The largest comes first.
SORT_KEYS: dict[str, Callable[[SessionRow], tuple[float, ...]]] = {
    ATTENTION: _urgency,
    "newest": lambda row: (row.modified,),
    "spend": lambda row: (row.dollars or 0,),
    "peak fill": lambda row: (row.peak or 0,),
    "length": lambda row: (row.active_seconds or 0,),
    "findings": lambda row: (row.findings.alarms, row.findings.warnings, row.findings.notes) if row.findings else (),
}


def in_order(rows: Iterable[SessionRow], order: str) -> list[SessionRow]:
    return sorted(rows, key=SORT_KEYS[order], reverse=True)


class Selection(Struct, frozen=True):
    """An empty filter matches every session."""

    project: str = ""
    agent: str = ""
    verdict: str = ""  # the worst that it reached
    query: str = ""
    order: str = ATTENTION

    @property
    def is_by_match(self) -> bool:
        return bool(self.query.strip()) and self.order == ATTENTION

    def filter(self, rows: Iterable[SessionRow]) -> list[SessionRow]:
        """By all but the query."""
        return [
            row
            for row in rows
            if self.project in ("", row.project) and self.agent in ("", row.agent) and self.verdict in ("", row.worst)
        ]

    def apply(self, rows: Iterable[SessionRow]) -> list[SessionRow]:
        """With a query, the best matches come first, unless an order was chosen."""
        kept = search_rows(self.filter(in_order(rows, ATTENTION)), self.query)
        return kept if self.order == ATTENTION else in_order(kept, self.order)


def search_rows(rows: Iterable[SessionRow], query: str) -> list[SessionRow]:
    """The rows that have every word of the query, or nearly, best first. Rows that match equally keep their order."""
    words = query.casefold().split()
    scored = []
    for row in rows:
        scores = list(takewhile(bool, (_score(word, row) for word in words)))
        if len(scores) == len(words):
            scored.append((sum(scores), row))
    return [row for _, row in sorted(scored, key=lambda pair: -pair[0])]


def _score(word: str, row: SessionRow) -> int:
    """An exact word beats a mistyped one, and the heading beats the rest. 0 if the word is in neither."""
    heading = f"{row.title}\n{row.project_name}\n{row.branch}".casefold()
    if word in heading or (len(word) >= LETTERS_PER_TYPO and row.id.startswith(word)):
        return 4
    text = row.text.casefold()
    if word in text:
        return 3
    if _has_similar(word, heading):
        return 2
    return 1 if _has_similar(word, text) else 0


def _has_similar(word: str, text: str) -> bool:
    from rapidfuzz.distance import OSA  # counts two swapped letters as one typo
    from rapidfuzz.process import extractOne

    typos = min(len(word) // LETTERS_PER_TYPO, MOST_TYPOS)
    return bool(typos and extractOne(word, _WORD.findall(text), scorer=OSA.distance, score_cutoff=typos))
