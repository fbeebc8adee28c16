"""A query, and the passages that match it."""

import re
import shlex
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from datetime import date
from functools import cache
from itertools import islice
from math import inf
from typing import NamedTuple

from msgspec import Struct

from skribbl.agents.base import Listing
from skribbl.agents.registry import agent_named
from skribbl.events import MAIN
from skribbl.history.search.records import Kind, Outcome
from skribbl.history.search.store import Store
from skribbl.text import clean, one_line

BEFORE_MATCH, AFTER_MATCH = 40, 110  # characters of a snippet
MAX_MATCH = 200


class Query(Struct, frozen=True):
    text: str
    kinds: tuple[str, ...] = ()  # empty for all
    project: str = ""  # a part of its path
    since: date | None = None  # local days, both included
    until: date | None = None
    limit: int = 50
    per_session: float = inf

    def admits(self, kind: str, time: float, project: str) -> bool:
        if self.kinds and kind not in self.kinds:
            return False
        in_dates = (self.since or date.min) <= date.fromtimestamp(time) <= (self.until or date.max)
        return in_dates and self.project.casefold() in project.casefold()


class Hit(Struct, frozen=True):
    listing: Listing
    project: str
    stream: str
    line: int
    time: float
    kind: Kind
    snippet: str
    match: tuple[int, int]  # where in the snippet
    outcome: Outcome | None

    @property
    def review_command(self) -> str:
        subagent = [] if self.stream == MAIN else ["--subagent", self.stream]
        return one_line(shlex.join(["skribbl", "review", self.listing.id, *subagent, "--at", str(self.line)]))

    @property
    def resume_command(self) -> str:
        return resume_command(self.listing.transcript.agent, self.listing.id, self.project)


class Found(NamedTuple):
    hits: list[Hit]  # newest first
    has_more: bool = False
    is_exact: bool = True  # or else the text stands nowhere, and each hit has all its words


def resume_command(agent: str, session_id: str, project: str) -> str:
    """Empty if the agent has none. Most agents look for a session in the current folder."""
    resume = agent_named(agent).wording.resume.format(id=shlex.quote(session_id))
    return one_line(f"cd {shlex.quote(project)} && {resume}" if resume and project else resume)


def find(store: Store, sessions: dict[int, Listing], query: Query) -> Found:
    words = clean(query.text).casefold().split()
    if not words:
        return Found([])
    hits = list(islice(_hits(store, sessions, query, [" ".join(words)]), query.limit + 1))
    is_exact = bool(hits) or len(words) == 1
    if not is_exact:
        hits = list(islice(_hits(store, sessions, query, sorted(words, key=len, reverse=True)), query.limit + 1))
    return Found(hits[: query.limit], len(hits) > query.limit, is_exact)


def _hits(store: Store, sessions: dict[int, Listing], query: Query, words: list[str]) -> Iterator[Hit]:
    facts_of, counts = cache(store.facts), Counter[int]()
    for number, session, time, kind in store.candidates(words):
        if session not in sessions or counts[session] >= query.per_session:
            continue
        facts = facts_of(session)
        if not query.admits(kind, time, facts.project):
            continue
        passage = store.passage(number, session)
        folded = passage.text.casefold() if passage else ""
        if passage and all(word in folded for word in words):
            counts[session] += 1
            outcome = None if passage.outcome is None else dict(enumerate(facts.outcomes)).get(passage.outcome)
            snippet, match = _snippet(passage.text, words[0])
            place = sessions[session], facts.project, passage.stream, passage.line
            yield Hit(*place, time, passage.kind, snippet, match, outcome)


def _snippet(text: str, word: str) -> tuple[str, tuple[int, int]]:
    folded_start = text.casefold().index(word)
    start, end = _unfolded(text, folded_start), _unfolded(text, folded_start + min(len(word), MAX_MATCH))
    before, after = text[:start], text[end:]
    if len(before) > BEFORE_MATCH:
        before = "…" + re.sub(r"^\S{0,15} ", "", before[-BEFORE_MATCH:])
    if len(after) > AFTER_MATCH:
        after = re.sub(r" \S{0,15}$", "", after[:AFTER_MATCH]) + "…"
    return before + text[start:end] + after, (len(before), len(before) + end - start)


def _unfolded(text: str, position: int) -> int:
    """Case folding can make a text longer, as "ß" becomes "ss"."""
    return bisect_left(range(len(text)), position, key=lambda length: len(text[:length].casefold()))
