"""A session read with every signal, and boiled down to what lists and statistics need."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec import Struct

from skribbl.agents.base import Part, Transcript
from skribbl.config import Config
from skribbl.events import MAIN, Event, Inherited, Prompt
from skribbl.history.index.entries import Fold, Folded
from skribbl.history.stats.course import Call, Course, courses
from skribbl.redact import redact
from skribbl.session import sidecar
from skribbl.session.session import Saved, Session
from skribbl.session.snapshot import Level, Snapshot
from skribbl.session.stream import Stream
from skribbl.session.take_snapshot import IDLE_SECONDS, REPLY_SETTLES_SECONDS, take_snapshot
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


class Summary(Struct, frozen=True):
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
    text: str = ""  # prompts and changed files, one to a line, for searching


class Analysis(Struct, frozen=True):
    summary: Summary
    courses: dict[str, Course]
    statuses: tuple[Status, Status]  # at its last event, and after a short silence

    def status(self, now: float, modified: float) -> Status:
        silence = now - (self.summary.latest or modified)  # some agents record no times
        return "idle" if silence > IDLE_SECONDS else self.statuses[silence > REPLY_SETTLES_SECONDS]


class Collector(Struct):
    """Keeps what a session itself lets go of. Subagents are left out: their work is of another kind."""

    prompts: list[str] = []
    calls: list[Call] = []

    def see(self, part: Part, record: Record, event: Event, entries: Sequence[Entry], stream: Stream) -> None:
        if stream.name != MAIN:
            return
        if isinstance(event, Inherited):
            self.calls = []  # they are counted in the session that made them
        elif isinstance(event, Prompt):
            self.prompts.append(clip(redact(event.text[: 2 * PROMPT_WIDTH]), PROMPT_WIDTH))
            if len(self.prompts) > MAX_PROMPTS:
                del self.prompts[MAX_PROMPTS // 2]
        elif entries and stream.state.context.measured:
            ran = (entry for entry in entries if isinstance(entry, Action) and entry.ran and not entry.waits)
            self.calls += (Call.of(action, stream.state.context) for action in ran)

    def restart(self) -> None:
        self.prompts, self.calls = [], []


def analyse(transcript: Transcript, config: Config, state: bytes) -> Folded:
    saved, collector = msgspec.msgpack.decode(state, type=tuple[Saved, Collector]) if state else (None, Collector())
    session = Session(transcript, config, collector, saved)
    session.catch_up()
    later = snapshot = take_snapshot(session, now=0)
    if snapshot.status == "working" and snapshot.latest:
        later = take_snapshot(session, snapshot.latest + REPLY_SETTLES_SECONDS + 1)
    flagged = [found.raised.line for found in session.main.state.findings.values() if found.rank]
    analysis = Analysis(
        _summary(snapshot, collector.prompts), courses(collector.calls, flagged), (snapshot.status, later.status)
    )
    unread = MAIN in session.troubles and not snapshot.line
    return Folded(
        b"" if unread else msgspec.msgpack.encode(analysis),
        msgspec.msgpack.encode((session.saved(), collector)),
        list(session.troubles.values()),
        snapshot.skipped,
    )


def _summary(snapshot: Snapshot, prompts: list[str]) -> Summary:
    context, severities = snapshot.context, Counter(view.finding.severity for view in snapshot.findings)
    still_open = sum(view.active and view.finding.rank > 0 for view in snapshot.findings)
    files = redact("\n".join(dict.fromkeys([*snapshot.ledger.touched_files, *snapshot.subagent_files])))
    return Summary(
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
        text="\n".join([*prompts, files]),
    )


ANALYSIS = Fold("analysis", analyse, sidecar.paths)
