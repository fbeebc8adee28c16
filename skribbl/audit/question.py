"""The question to a model: the part of a session that is not yet audited, with the ledger's facts."""

import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from skribbl.agents.base import Part, Transcript
from skribbl.config import Config
from skribbl.events import MAIN, Event
from skribbl.redact import redact
from skribbl.session.audits import Audit, Passage
from skribbl.session.session import read_session
from skribbl.session.snapshot import Snapshot
from skribbl.session.story.reader import StoryObserver
from skribbl.session.story.render import compact_lines
from skribbl.session.stream import Stream
from skribbl.session.take_snapshot import take_snapshot
from skribbl.signals.base import Finding
from skribbl.sources.base import Record
from skribbl.state.clock import Moment
from skribbl.state.facts import ROUTINE, describe
from skribbl.state.ledger import Entry
from skribbl.state.steps import Step
from skribbl.text import one_line

INSTRUCTIONS = Path(__file__).with_name("instructions.md")
BYTES_PER_TOKEN = 3.3
OTHER_TOKENS = 4000  # room for the instructions, the facts and the earlier brief
MAX_FINDINGS = 25
UNJUDGED = ("slips", "sprawl", "dropped-rule")  # notes that are plain counts


class Question(Struct, frozen=True):
    prompt: str
    first_line: int
    last_line: int
    is_last: bool  # if not, more of the session is left for another question
    snapshot: Snapshot  # as of the last line
    findings: list[Finding]  # the ledger's, in the order in which the prompt numbers them
    steps: list[Step]  # from the session's start, since the earlier brief cites those too
    moments: dict[int, Moment]  # by line

    @property
    def tokens(self) -> int:
        """An estimate."""
        return _tokens(self.prompt)


class _Observer(StoryObserver):
    def restart(self) -> None:
        super().restart()
        self.moments: dict[int, Moment] = {}

    def see(self, part: Part, record: Record, event: Event, entries: Sequence[Entry], stream: Stream) -> None:
        super().see(part, record, event, entries, stream)
        if stream.name == MAIN:
            self.moments[event.line] = stream.state.clock.now


def next_question(transcript: Transcript, config: Config, at: int | None = None) -> Question | None:
    """About what follows the last audit, up to line `at` and within `audit.max_tokens`. None if nothing does."""
    observer = _Observer()
    session = read_session(transcript, config, at, observer)
    snapshot, steps = take_snapshot(session, time.time()), observer.stories(session.secrets)[MAIN].steps
    earlier = snapshot.audits[-1] if snapshot.audits else None
    first = earlier.last_line + 1 if earlier else 1
    new = [step for step in steps if step.last_line >= first]
    story, last = list(compact_lines(new)), session.readers[MAIN].cursor.line
    if not story or first > last:
        return None
    if too_much := _first_line_without_room(story, config.audit.max_tokens - OTHER_TOKENS):
        # An audit that ends in an abandoned branch counts for nothing.
        state = session.streams[MAIN].state
        ends = [step.last_line for step in new if not state.is_abandoned(step.last_line)]
        end = max((line for line in ends if line < too_much), default=min(ends, default=last))
        if end < last:
            shorter = next_question(transcript, config, end)
            return shorter and replace(shorter, is_last=False)
    findings = _findings_to_judge(snapshot, first)
    sections = (
        INSTRUCTIONS.read_text("utf-8").strip(),
        _section("Your brief of the lines before these. Keep what still holds, with its quotes", _earlier(earlier)),
        _section("The ledger's findings", _numbered(findings)),
        _section("The ledger's facts", _facts(snapshot, first)),
        _section(f"The story, lines {first} to {last}", story),
        f'That was the story. Answer now, with the JSON object alone and `"last_line": {last}`.',
    )
    return Question(
        "\n\n".join(filter(None, sections)) + "\n", first, last, True, snapshot, findings, steps, observer.moments
    )


def _tokens(text: str) -> int:
    return round(len(text.encode("utf-8", "replace")) / BYTES_PER_TOKEN)


def _first_line_without_room(story: list[str], room: int) -> int | None:
    """None if all of it fits."""
    for text in story:
        room -= _tokens(text)
        if room < 0:
            return int(text.partition(" ")[0].removeprefix("L"))
    return None


def _findings_to_judge(snapshot: Snapshot, first: int) -> list[Finding]:
    ours = [view.finding for view in snapshot.findings if view.finding.by == "ledger" and view.finding.source == MAIN]
    ours = [one for one in ours if one.signal not in UNJUDGED and one.latest.line >= first and (one.rank or one.open)]
    return sorted(ours[:MAX_FINDINGS], key=lambda finding: finding.raised.line)


def _section(heading: str, lines: Iterable[str]) -> str:
    body = "\n".join(lines)
    return f"# {heading}\n\n{body}" if body else ""


def _numbered(findings: list[Finding]) -> Iterator[str]:
    for number, finding in enumerate(findings, 1):
        lines = ", ".join(f"L{item.at.line}" for item in finding.evidence)
        yield redact(one_line(f"{number}. {finding.signal} ({lines}): {finding.message}"))


def _facts(snapshot: Snapshot, first: int) -> Iterator[str]:
    ledger = snapshot.ledger
    facts = [(fact.at.line, describe(fact)) for fact in ledger.side_effects if fact.kind not in ROUTINE]
    facts = [(line, text) for line, text in facts if line >= first]
    facts += [
        (run.at.line, f"the latest run of `{run.command}`: {run.summary or run.status}")
        for run in ledger.latest_results[:6]
    ]
    if ledger.last_code_change:
        facts.append((ledger.last_code_change, "the last edit to code"))
    yield from (redact(one_line(f"- L{line}: {text}")) for line, text in sorted(facts))


def _earlier(audit: Audit | None) -> Iterator[str]:
    if not audit:
        return
    brief = audit.brief
    if brief.task:
        yield f"- task: {brief.summary} {_cited(brief.task)}"
    for name, passages in (("rule", brief.rules), ("tried", brief.tried), ("known", brief.known)):
        yield from (f"- {name}: {passage.text} {_cited(passage)}" for passage in passages)


def _cited(passage: Passage) -> str:
    return " ".join(f"[L{line}: {words}]" for line, words in zip(passage.lines, passage.quotes, strict=True))
