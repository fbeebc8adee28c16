"""Searching a list of sessions, forgiving typos."""

import re
from collections.abc import Iterable
from itertools import takewhile

from skribbl.history.sessions.session_list import SessionRow

LETTERS_PER_TYPO = 4
MOST_TYPOS = 2
_WORD = re.compile(r"[^\W_]{3,}")


def search_rows(rows: Iterable[SessionRow], query: str) -> list[SessionRow]:
    """The rows that have every word of the query, or nearly, best first. Rows that match equally keep their order."""
    words = query.casefold().split()
    scored = []
    for row in rows:
        matches = list(takewhile(bool, (_match(word, row) for word in words)))
        if len(matches) == len(words):
            scored.append((sum(matches), row))
    return [row for _, row in sorted(scored, key=lambda pair: -pair[0])]


def _match(word: str, row: SessionRow) -> int:
    """An exact word beats a mistyped one, and the heading beats the rest. 0 if the word is in neither."""
    heading = f"{row.title}\n{row.project_name}\n{row.branch}".casefold()
    if word in heading or (len(word) >= LETTERS_PER_TYPO and row.id.startswith(word)):
        return 4
    if word in (text := row.text.casefold()):
        return 3
    return 2 if _has_like(word, heading) else int(_has_like(word, text))


def _has_like(word: str, text: str) -> bool:
    from rapidfuzz.distance import OSA  # to which two swapped letters are one typo
    from rapidfuzz.process import extractOne

    typos = min(len(word) // LETTERS_PER_TYPO, MOST_TYPOS)
    return bool(typos and extractOne(word, _WORD.findall(text), scorer=OSA.distance, score_cutoff=typos))
