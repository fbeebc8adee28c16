"""A lesson and its evidence, which are also the JSON. Scripts depend on these fields: add, never rename."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from skribbl.events import MAIN
from skribbl.state.clock import Moment
from skribbl.state.prices import NANO

FEWEST_SESSIONS = 2

Kind = Literal["pinned", "rule", "command"]


class Occurrence(Struct, frozen=True):
    """One time that a rule was given, or that a command failed."""

    text: str
    session_id: str = ""
    source: str = MAIN  # or a subagent's id
    line: int | None = None  # a rule that was typed into a note has none
    time: datetime | None = None
    tokens: int = 0
    cost_usd: float | None = None

    @classmethod
    def at(cls, moment: Moment, text: str, source: str = MAIN) -> "Occurrence":
        time = datetime.fromtimestamp(moment.time, UTC) if moment.time else None
        return cls(text, source=source, line=moment.line, time=time)

    def costing(self, start: Moment, end: Moment) -> "Occurrence":
        return replace(self, tokens=end.tokens - start.tokens, cost_usd=(end.cost - start.cost) / NANO or None)


class Lesson(Struct, frozen=True):
    kind: Kind
    text: str  # one line of Markdown
    sessions: int
    tokens: int
    cost_usd: float | None
    evidence: list[Occurrence]

    @classmethod
    def of(cls, kind: Kind, text: str, evidence: list[Occurrence]) -> "Lesson":
        tokens = sum(one.tokens for one in evidence)
        dollars = round(sum(one.cost_usd or 0 for one in evidence), 6)
        return cls(kind, text, count_sessions(evidence), tokens, dollars or None, evidence)


def count_sessions(evidence: Iterable[Occurrence]) -> int:
    return len({one.session_id for one in evidence})
