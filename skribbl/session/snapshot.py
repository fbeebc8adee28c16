"""A session at one moment. Every front end draws from this, and computes nothing more."""

from typing import Literal

from msgspec import Struct

from skribbl.agents.base import Limit, Transcript, Wording
from skribbl.events import Quota
from skribbl.session.audits import Audit
from skribbl.session.status import Status
from skribbl.signals.base import Finding, Severity
from skribbl.state.clock import Moment
from skribbl.state.context import Point
from skribbl.state.feed import Activity
from skribbl.state.ledger import Ledger
from skribbl.text import folder_name, short_tokens

Level = Literal["healthy", "look", "handoff"]
LEVELS: tuple[Level, ...] = ("healthy", "look", "handoff")
LEVEL_WORDS: dict[Level, str] = {"healthy": "healthy", "look": "worth a look", "handoff": "hand off"}
LEVEL_MARKS: dict[Level, str] = {"healthy": "✓", "look": "●", "handoff": "▲"}
SEVERITY_LEVELS: dict[Severity, Level] = {"note": "healthy", "warning": "look", "alarm": "handoff"}
NEARLY_FULL = 0.9  # of the compaction point


class Verdict(Struct, frozen=True):
    level: Level
    reason: str
    cause: Literal["finding", "fill", "time"] | None = None
    key: str = ""  # what to store to dismiss it


class Saving(Struct, frozen=True):
    """What each reply would no longer send again after a reset."""

    tokens: int
    dollars: float | None


class ContextView(Struct, frozen=True):
    tokens: int | None  # the best figure to show; None before anything is known
    estimated: bool  # show it with ~
    reported: int | None  # None if the transcript cannot tell, or a compaction came last
    measured: bool  # whether this transcript reports fill at all
    limit: Limit | None
    warn_at: int
    peak: int
    seconds_left: float | None  # of work until compaction, at the present pace
    history: tuple[Point, ...]
    saving: Saving | None = None  # once the fill is past the warning line

    @property
    def is_past_line(self) -> bool:
        return (self.tokens or 0) >= self.warn_at

    @property
    def alarm_at(self) -> float | None:
        """A guess raises no alarm."""
        return NEARLY_FULL * self.limit.tokens if self.limit and not self.limit.guessed else None

    @property
    def is_nearly_full(self) -> bool:
        return bool(self.alarm_at and (self.tokens or 0) > self.alarm_at)

    @property
    def fill_text(self) -> str:
        """`231k`, `~231k` or `unknown`."""
        if self.tokens is None:
            return "unknown"
        return ("~" if self.estimated else "") + short_tokens(self.tokens)

    @property
    def limit_text(self) -> str:
        """`367k`, `~367k`, or nothing."""
        if not self.limit:
            return ""
        return ("~" if self.limit.guessed else "") + short_tokens(self.limit.tokens)


class TokenCounts(Struct, frozen=True):
    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0

    @property
    def total(self) -> int:
        return self.input + self.cache_read + self.cache_write + self.output


class SpendView(Struct, frozen=True):
    usage: TokenCounts | None  # None if the transcript records none
    dollars: float | None  # None if nothing could be priced
    is_floor: bool  # some replies are unpriced, or were not fully counted
    unpriced: tuple[str, ...]  # models
    per_hour: float | None
    in_loops: float
    replies: int
    quotas: tuple[Quota, ...]


class Cost(Struct, frozen=True):
    """What an episode took, from its first evidence to its last."""

    tokens: int
    dollars: float | None
    seconds: float


class FindingView(Struct, frozen=True):
    finding: Finding
    cost: Cost
    dismissed: bool
    key: str  # what to store to dismiss it, or to remove to bring it back

    @property
    def active(self) -> bool:
        return self.finding.open and not self.dismissed


class StateLine(Struct, frozen=True):
    """One line of "this is done, that is still broken"."""

    mark: Literal["done", "broken", "unsure"]
    text: str
    status: str  # "fixed", "still broken", "passed"
    at: Moment


class Snapshot(Struct, frozen=True):
    transcript: Transcript
    agent_title: str
    wording: Wording
    gaps: str
    session_id: str
    title: str
    project: str  # the folder, as the transcript gives it
    branch: str
    model: str
    status: Status
    started: float | None
    latest: float | None
    active_seconds: float
    line: int
    verdict: Verdict
    worst: Verdict  # that the session has reached, by findings that were not dismissed
    good_moment: str  # why now is a good time to hand off, if it is
    context: ContextView
    spend: SpendView
    prompts: int
    compactions: int
    subagents: tuple[str, ...]
    subagent_files: tuple[str, ...]  # changed by subagents
    findings: tuple[FindingView, ...]  # all of them: active ones first, then by severity, latest first
    state: tuple[StateLine, ...]  # broken first
    feed: tuple[Activity, ...]  # oldest first
    ledger: Ledger  # of the main stream; a copy that nothing else changes
    skipped: int  # lines
    skipped_lines: tuple[int, ...]  # the first few, of the main file
    troubles: tuple[str, ...]
    progress: float  # below 1 while the transcript is still being read, and totals are partial
    audits: tuple[Audit, ...] = ()  # oldest first
    is_past: bool = False  # of an earlier moment, so today's disk says nothing about it

    @property
    def fill_is_pending(self) -> bool:
        """Until the first reply: most of a fresh context is the system prompt, which no transcript holds."""
        return bool(self.spend.usage) and not (self.spend.replies or self.context.measured)

    @property
    def top_finding(self) -> FindingView | None:
        return next((view for view in self.findings if view.active), None)

    @property
    def project_name(self) -> str:
        return folder_name(self.project)
