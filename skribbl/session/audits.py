"""Stored audits, and how they change a snapshot's findings. They cost money, so they are the user's data."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from skribbl.agents.base import Transcript
from skribbl.errors import SkribblError, naming_errors
from skribbl.events import MAIN
from skribbl.session.sidecar import audits_path
from skribbl.session.stream import StreamState
from skribbl.signals.base import Evidence, Finding
from skribbl.signals.registry import SIGNALS
from skribbl.state.clock import Moment
from skribbl.storage import locked, make_private_dir, write_atomic

PROMPTS_TO_FADE = 2


class Passage(Struct, frozen=True):
    text: str
    lines: tuple[int, ...]
    quotes: tuple[str, ...]  # one for each line


class Brief(Struct, frozen=True):
    """For the note. The task and the rules are the user's words; the rest is the model's."""

    task: Passage | None = None
    summary: str = ""
    rules: tuple[Passage, ...] = ()
    tried: tuple[Passage, ...] = ()
    known: tuple[Passage, ...] = ()
    next_step: Passage | None = None


class Episode(Struct, frozen=True):
    signal: str
    sure: bool  # if not, it is only a note
    message: str
    evident: Moment
    evidence: tuple[Evidence, ...]
    over: bool


class Opinion(Struct, frozen=True):
    """On one of the ledger's findings."""

    finding: str  # its id
    healthy: bool
    why: str


class Audit(Struct, frozen=True):
    """One checked answer. Fields may be added, but not renamed."""

    first_line: int
    last_line: int
    time: float
    model: str  # who was asked
    episodes: tuple[Episode, ...] = ()
    opinions: tuple[Opinion, ...] = ()
    brief: Brief = Brief()
    dropped: tuple[str, ...] = ()  # why each item that failed the check did
    tokens: int = 0
    dollars: float | None = None


def read_audits(transcript: Transcript) -> list[Audit]:
    """A damaged file counts as empty here. `save_audit` refuses to overwrite it."""
    with suppress(OSError, msgspec.DecodeError):
        return _read(audits_path(transcript))
    return []


def save_audit(transcript: Transcript, audit: Audit) -> None:
    path = audits_path(transcript)
    with naming_errors(path), locked(make_private_dir(path.parent)):
        try:
            earlier = _read(path) if path.exists() else []
        except msgspec.DecodeError as error:
            raise SkribblError(f"{path}: is damaged ({error}); move it away to audit this session again") from None
        write_atomic(path, msgspec.json.encode([*earlier, audit]))


def _read(path: Path) -> list[Audit]:
    return msgspec.json.decode(path.read_bytes(), type=list[Audit])


def audits_until(line: int, transcript: Transcript, state: StreamState) -> tuple[Audit, ...]:
    """Those that read nothing after this line, and did not end in a branch that was since abandoned."""
    audits = [audit for audit in read_audits(transcript) if audit.last_line <= line]
    live = [audit for audit in audits if not state.is_abandoned(audit.last_line)]
    return tuple(sorted(live, key=lambda audit: audit.last_line))


def with_audits(findings: list[Finding], audits: tuple[Audit, ...], state: StreamState) -> list[Finding]:
    """The ledger's findings with the audits' opinions, and the audits' own findings that the ledger does not have."""
    opinions = {opinion.finding: (opinion, audit) for audit in audits for opinion in audit.opinions}
    merged = [_with_opinion(one, *opinions[one.id]) if one.id in opinions else one for one in findings]
    for audit in audits:
        prompts_since = sum(request.at.line > audit.last_line for request in state.ledger.requests)
        is_current = audit is audits[-1] and prompts_since < PROMPTS_TO_FADE
        for episode in audit.episodes:
            if not any(_is_same(known, episode) for known in merged):
                merged.append(_as_finding(episode, is_open=is_current and not episode.over))
    return merged


def _with_opinion(finding: Finding, opinion: Opinion, audit: Audit) -> Finding:
    if not opinion.healthy:
        return replace(finding, opinion="The audit confirms it.")
    if finding.latest.line > audit.last_line:  # it has gone on since
        return finding
    return replace(finding, severity="note", opinion=f"The audit sees healthy work: {opinion.why}")


def _is_same(finding: Finding, episode: Episode) -> bool:
    same_kind = finding.signal == episode.signal or {finding.signal, episode.signal} == {"repeat", "error-loop"}
    lines = [episode.evident.line, *(item.at.line for item in episode.evidence)]
    overlaps = finding.began.line <= max(lines) and min(lines) <= finding.latest.line
    return finding.source == MAIN and same_kind and overlaps and (finding.rank > 0 or not episode.sure)


def _as_finding(episode: Episode, *, is_open: bool) -> Finding:
    return Finding(
        signal=episode.signal,
        source=MAIN,
        key=f"audit {episode.evident.line}",
        severity="warning" if episode.sure else "note",
        message=episode.message,
        advice=next((signal.advice for signal in SIGNALS if signal.name == episode.signal), ""),
        evidence=episode.evidence,
        raised=episode.evident,
        latest=max(episode.evident, *(item.at for item in episode.evidence), key=lambda moment: moment.line),
        open=is_open,
        by="audit",
    )
