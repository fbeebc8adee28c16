"""A session read with every signal, and reduced to what lists and statistics need."""

from collections import Counter
from typing import Literal

import msgspec
from msgspec import Struct

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.events import MAIN
from skribbl.handoff.carrying import predecessor
from skribbl.history.index.entries import Fold, Folded
from skribbl.history.stats.series import CallSeries, series_by_model
from skribbl.redact import redact
from skribbl.session import checkpoint, sidecar
from skribbl.session.session import Session
from skribbl.session.snapshot import Level, Snapshot
from skribbl.session.status import IDLE_SECONDS, REPLY_SETTLES_SECONDS, transcript_status
from skribbl.session.take_snapshot import take_snapshot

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


def analyse(transcript: Transcript, config: Config, state: bytes) -> Folded:
    """It goes on from the session's checkpoint, so the index keeps no state for it."""
    session = checkpoint.update(transcript, config)
    snapshot = take_snapshot(session, now=0)
    flagged = [found.raised.line for found in session.main.state.findings.values() if found.rank]
    analysis = Analysis(
        _summarise(snapshot, session.collector.prompts),
        series_by_model(session.collector.calls, flagged),
        _status_at(session, 0),
        _status_at(session, (snapshot.latest or 0) + REPLY_SETTLES_SECONDS + 1),
    )
    unread = MAIN in session.troubles and not snapshot.line
    return Folded(
        b"" if unread else msgspec.msgpack.encode(analysis),
        b"",
        list(session.troubles.values()),
        snapshot.skipped,
    )


def _status_at(session: Session, now: float) -> Status:
    return "working" if transcript_status(session, sidecar.ClientReport(), now).state == "working" else "waiting"


def _summarise(snapshot: Snapshot, prompts: list[str]) -> SessionSummary:
    context, severities = snapshot.context, Counter(view.finding.severity for view in snapshot.findings)
    still_open = sum(1 for view in snapshot.findings if view.active and view.finding.rank > 0)
    files = dict.fromkeys([*snapshot.ledger.touched_files, *snapshot.subagent_files])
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
        text=redact("\n".join([*prompts, *files])),
        started_from=predecessor(snapshot),
    )


ANALYSIS = Fold("analysis", analyse, sidecar.paths)
