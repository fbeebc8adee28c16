"""A session read with every signal, and reduced to what lists and statistics need."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec import Struct

from skribbl.agents.base import Part, Transcript
from skribbl.config import Config
from skribbl.events import MAIN, Event, Inherited, Prompt
from skribbl.handoff.carrying import predecessor
from skribbl.history.index.entries import Fold, Folded
from skribbl.history.stats.series import CallSample, CallSeries, series_by_model
from skribbl.redact import redact
from skribbl.session import sidecar
from skribbl.session.session import Saved, Session
from skribbl.session.snapshot import Level, Snapshot
from skribbl.session.status import IDLE_SECONDS, REPLY_SETTLES_SECONDS, transcript_status
from skribbl.session.stream import Stream
from skribbl.session.take_snapshot import take_snapshot
from skribbl.sources.base import Record
from skribbl.state.actions import Action
from skribbl.state.ledger import Entry
from skribbl.text import clip

MAX_PROMPTS = 200
PROMPT_WIDTH = 400

Status = Literal["working", "waiting", "idle"]


class FindingCounts(Struct, frozen=True):
    """Findings since cleared included, each at the highest severity that it reached."""

    notes: int = 0
    warnings: int = 0
    alarms: int = 0
    open: int = 0  # warnings and alarms that are neither cleared nor dismissed


class SessionSummary(Struct, frozen=True):
    """Its text is redacted. The defaults stand for a session that was not read yet."""

    project: str = ""  # the folder
    branch: str = ""
    title: str = ""
    model: str = ""
    started: float | None = None
    latest: float | None = None
    active_seconds: float | None = None
    prompts: int | None = None
    compactions: int | None = None
    peak: int | None = None  # the highest fill
    fill: int | None = None
    fill_estimated: bool = False
    limit: int | None = None
    dollars: float | None = None
    dollars_floor: bool = False  # the true figure may be higher
    findings: FindingCounts | None = None
    verdict: Level | None = None
    reason: str | None = None
    worst: Level | None = None  # the worst verdict that it reached
    worst_reason: str | None = None
    text: str = ""  # prompts and changed files, one to a line, for searching
    started_from: str = ""  # the label of the session whose note it carries on


class Analysis(Struct, frozen=True):
    summary: SessionSummary
    series: dict[str, CallSeries]
    last_status: Status
    status_after_silence: Status

    def status(self, now: float, modified: float) -> Status:
        silence = now - (self.summary.latest or modified)  # some agents record no times
        if silence > IDLE_SECONDS:
            return "idle"
        return self.status_after_silence if silence > REPLY_SETTLES_SECONDS else self.last_status


class Collector(Struct):
    """Collects the main agent's prompts and calls, which a session does not keep. Subagents' work is different."""

    prompts: list[str] = []
    calls: list[CallSample] = []

    def see(self, part: Part, record: Record, event: Event, entries: Sequence[Entry], stream: Stream) -> None:
        if stream.name != MAIN:
            return
        if isinstance(event, Inherited):
            self.calls = []  # they are counted in the session that made them
        elif isinstance(event, Prompt):
            self.prompts.append(clip(redact(event.text), PROMPT_WIDTH))
            if len(self.prompts) > MAX_PROMPTS:
                del self.prompts[MAX_PROMPTS // 2]
        elif entries and stream.state.context.measured:
            ran = (entry for entry in entries if isinstance(entry, Action) and entry.ran and not entry.waits)
            self.calls += (CallSample.of(action, stream.state.context) for action in ran)

    def restart(self) -> None:
        self.prompts, self.calls = [], []


def analyse(transcript: Transcript, config: Config, state: bytes) -> Folded:
    saved, collector = msgspec.msgpack.decode(state, type=tuple[Saved, Collector]) if state else (None, Collector())
    session = Session(transcript, config, collector, saved)
    session.catch_up()
    collector.prompts = session.secrets.masked(collector.prompts)
    snapshot = take_snapshot(session, now=0)
    flagged = [found.raised.line for found in session.main.state.findings.values() if found.rank]
    analysis = Analysis(
        _summarise(snapshot, collector.prompts),
        series_by_model(collector.calls, flagged),
        _status_at(session, 0),
        _status_at(session, (snapshot.latest or 0) + REPLY_SETTLES_SECONDS + 1),
    )
    unread = MAIN in session.troubles and not snapshot.line
    return Folded(
        b"" if unread else msgspec.msgpack.encode(analysis),
        msgspec.msgpack.encode((session.saved(), collector)),
        list(session.troubles.values()),
        snapshot.skipped,
    )


def _status_at(session: Session, now: float) -> Status:
    return "working" if transcript_status(session, sidecar.ClientReport(), now).state == "working" else "waiting"


def _summarise(snapshot: Snapshot, prompts: list[str]) -> SessionSummary:
    context, severities = snapshot.context, Counter(view.finding.severity for view in snapshot.findings)
    still_open = sum(1 for view in snapshot.findings if view.active and view.finding.rank > 0)
    files = redact("\n".join(dict.fromkeys([*snapshot.ledger.touched_files, *snapshot.subagent_files])))
    return SessionSummary(
        project=redact(snapshot.project),
        branch=redact(snapshot.branch),
        title=redact(snapshot.title),
        model=redact(snapshot.model),
        started=snapshot.started,
        latest=snapshot.latest,
        active_seconds=snapshot.active_seconds,
        prompts=snapshot.prompts,
        compactions=snapshot.compactions,
        peak=context.peak or None,
        fill=context.tokens,
        fill_estimated=context.estimated and context.tokens is not None,
        limit=context.limit.tokens if context.limit else None,
        dollars=snapshot.spend.dollars,
        dollars_floor=snapshot.spend.is_floor,
        findings=FindingCounts(severities["note"], severities["warning"], severities["alarm"], still_open),
        verdict=snapshot.verdict.level,
        reason=redact(snapshot.verdict.reason),
        worst=snapshot.worst.level,
        worst_reason=redact(snapshot.worst.reason),
        text="\n".join([*prompts, files]),
        started_from=predecessor(snapshot),
    )


ANALYSIS = Fold("analysis", analyse, sidecar.paths)
