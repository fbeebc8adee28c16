"""A whole session as positions and one-line descriptions, for stepping through it."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import accumulate

from skribbl.agents.base import Part, Transcript
from skribbl.agents.reader import Reader
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.events import MAIN, Event, JobEnded, Prompt, ToolCall, ToolResult, Usage
from skribbl.history.timeline.audited import with_audit_findings
from skribbl.history.timeline.receipts import receipt_activity, receipt_detail
from skribbl.history.timeline.replay import Position, Replay, rereading
from skribbl.history.timeline.track import EventAddress, Mark, TimelineStep, Track
from skribbl.redact import redact
from skribbl.session.audits import Audit, read_audits
from skribbl.session.session import Session
from skribbl.session.snapshot import Snapshot
from skribbl.session.story.details import BLANK, Detail, DetailLine, detail_lines, step_detail
from skribbl.session.story.reader import missing_notices
from skribbl.session.story.subagents import SubagentMatcher
from skribbl.session.stream import Stream
from skribbl.session.take_snapshot import take_snapshot
from skribbl.signals.base import Finding
from skribbl.sources.base import Record
from skribbl.state.actions import Action
from skribbl.state.context import context_text
from skribbl.state.feed import Activity, activity_of
from skribbl.state.ledger import Entry
from skribbl.state.receipt import Receipt
from skribbl.state.steps import Step, action_step, event_step, redacted

STEPS_BEFORE_SAVE = 80  # a state is saved this far before the cursor, so that going back is as quick as going on


class Timeline:
    """A session observer. `load` fills it on one thread; others may look at its tracks and ask for states meanwhile."""

    def __init__(self, transcript: Transcript, config: Config) -> None:
        self.transcript = transcript
        self._session = Session(transcript, config, self)
        self.restart()

    def restart(self) -> None:
        self.tracks = {MAIN: Track(MAIN)}
        self.final: Snapshot | None = None  # once all is read
        self._early_receipt: Receipt | None = None  # shown before the transcript marked the end of its turn
        self._stored_audits: list[Audit] = []
        self._matcher = SubagentMatcher()
        self._delegations: list[tuple[str, TimelineStep]] = []  # each with its call id
        self._replay = Replay(self.transcript, self._session.config)
        self._address = EventAddress("", 0, 0)
        self._findings: dict[str, dict[str, Finding]] = {}  # by stream, as last seen
        self._reached: dict[str, list[tuple[float, int]]] = {}  # by part: each time, and its last line
        self._subagent_charges: dict[str, tuple[float, int]] = {}  # time and cost of subagents' replies
        self._subagent_spend: list[tuple[float, int]] = []

    @property
    def progress(self) -> float:
        return self._session.progress

    @property
    def notices(self) -> list[str]:
        """What a reader should know is missing from the story."""
        notices = missing_notices(self._session)
        if not self.tracks[MAIN].steps:
            notices.append("Nothing has happened yet.")
        return notices

    def load(self, stop: Callable[[], bool] = lambda: False) -> None:
        """Read the transcript. `stop` is asked after each record."""
        self._read(stop)
        self._end_last_turn()
        self._finish()

    def read_on(self, stop: Callable[[], bool] = lambda: False) -> bool:
        """Read what was added since `load`, audits included, and say whether there was any."""
        changed = self._read(stop) or read_audits(self.transcript) != self._stored_audits
        if changed:
            self._finish()
        return changed

    def _read(self, stop: Callable[[], bool]) -> bool:
        def pause() -> bool:
            return stop() or (self._address.part == MAIN and self._address.line >= self._replay.next_line)

        session = self._session
        changed = session.catch_up(pause)
        while not (session.caught_up or stop()):
            self._replay.save(session)  # only a paused session can be saved
            session.catch_up(pause, rescan=False)
        if MAIN in session.troubles and not self.tracks[MAIN].steps:
            raise SkribblError(session.troubles[MAIN])
        return changed

    def _finish(self) -> None:
        session = self._session
        subagents = self._matcher.streams_by_call()
        for call_id, step in self._delegations:
            step.subagent = subagents.get(call_id, "")
        for name, track in self.tracks.items():
            if track.steps:  # some agents report a reply's usage after it
                track.steps[-1].cost = session.streams[name].state.clock.cost
        charges = sorted(self._subagent_charges.values())
        self._subagent_spend = list(accumulate(charges, lambda total, charge: (charge[0], total[1] + charge[1])))
        if session.caught_up:
            self._stored_audits = read_audits(self.transcript)
            final, main = _snapshot(session), self.tracks[MAIN]
            if final.audits != (self.final.audits if self.final else ()):
                main.replace_steps(with_audit_findings(main.steps, [view.finding for view in final.findings]))
            self.final = final

    def see(self, part: Part, record: Record, event: Event, entries: Sequence[Entry], stream: Stream) -> None:
        same_record = (self._address.part, self._address.line) == (part.name, record.line)
        self._address = EventAddress(part.name, record.line, self._address.event + 1 if same_record else 0)
        self._note_time(self._address, event.time or 0)
        self._matcher.add(event, entries)
        if isinstance(event, Usage) and stream.name != MAIN:
            self._subagent_charges[event.id] = (event.time or 0, stream.state.clock.last_reply[2])
        step = event_step(event)
        if isinstance(event, Prompt):  # the turn that it ends comes before it
            self._add_receipts(stream, entries)
        if step and step.kind not in ("instructions", "injected"):
            self._add_step(stream, activity_of(step, event.time), _mark(step))
        if not isinstance(event, Prompt):
            self._add_receipts(stream, entries)
        for number, entry in enumerate(entries):
            if isinstance(entry, Action):
                step = action_step(entry)
                added = self._add_step(stream, activity_of(step, entry.at.time), _mark(step))
                added.action, added.call_line = number, entry.call.line
                if step.kind == "delegate":
                    self._delegations.append((entry.call.id, added))
        if entries:
            self._add_new_findings(stream)

    def cost_at(self, track: Track, step: TimelineStep) -> int:
        """Nanodollars spent by this step. The main stream also pays for its subagents."""
        if track.stream != MAIN:
            return step.cost
        return step.cost + _value_at(self._subagent_spend, step.activity.time)

    def snapshot_at(self, track: Track, index: int) -> Snapshot:
        """The state just after a step. In a subagent's track, it is the subagent's own."""
        if self.final and track.stream == MAIN and index >= len(track.steps) - 1:
            return self.final
        session, _ = self._replay_to(track, index)
        session.last_line = track.steps[index].address.line
        if track.stream != MAIN:
            session.streams = {MAIN: session.streams[track.stream]}
        return _snapshot(session)

    def detail(self, track: Track, index: int) -> Detail:
        """A step in full, read back from the file."""
        step = track.steps[index]
        if step.finding:
            return _finding_detail(step.finding)
        if step.receipt:
            return receipt_detail(step.receipt)
        event, entries = self._replay_to(track, index)[1][step.address.event]
        entry = None if step.action is None else entries[step.action]
        whole = action_step(entry) if isinstance(entry, Action) else event_step(event)
        return step_detail(redacted(whole, self._session.secrets)) if whole else []

    def search(self, track: Track, query: str, stop: Callable[[], bool] = lambda: False) -> list[int]:
        """The steps whose description, or whose full text, output or diff, holds these words in any case."""
        query, hits = query.casefold(), set[EventAddress]()
        names = {step.address.part for step in track.steps}
        with rereading(self.transcript):
            for part in self._session.agent.parts(self.transcript):
                if part.name in names:
                    hits.update(_matches(part, query, stop))
        return [
            index
            for index, step in enumerate(track.steps)
            if (step.address in hits and not (step.finding or step.receipt))
            or query in f"{step.activity.text} {step.activity.result}".casefold()
        ]

    def _add_step(
        self, stream: Stream, activity: Activity, mark: Mark | None, finding: Finding | None = None
    ) -> TimelineStep:
        state = stream.state
        added = TimelineStep(
            self._address, activity, state.clock.active, state.context.tokens, state.clock.cost, mark, finding
        )
        if stream.name not in self.tracks:
            self.tracks[stream.name] = Track(stream.name)
        self.tracks[stream.name].add(added)
        return added

    def _add_receipts(self, stream: Stream, entries: Sequence[Entry]) -> None:
        """A receipt shares the address of its turn's last step, whichever later line showed that the turn was over."""
        for receipt in entries:
            if isinstance(receipt, Receipt) and stream.name in self.tracks and receipt != self._early_receipt:
                track = self.tracks[stream.name]
                last = track.steps[-1]
                activity = receipt_activity(receipt, last.activity)
                track.add(TimelineStep(last.address, activity, last.active, last.fill, last.cost, receipt=receipt))

    def _end_last_turn(self) -> None:
        """Not every client marks the end of a turn."""
        if self._session.caught_up and self._session.main.state.clock.spoke_last:
            stream = self._session.main.copy()
            self._add_receipts(stream, stream.end_turn())
            self._add_new_findings(stream)
            self._early_receipt = stream.state.ledger.receipt

    def _add_new_findings(self, stream: Stream) -> None:
        """A finding gets a step when it is raised, and again when it becomes more severe."""
        known, findings = self._findings.get(stream.name, {}), stream.state.findings
        if findings == known:
            return
        self._findings[stream.name] = dict(findings)
        for key, finding in findings.items():
            if key not in known or finding.rank > known[key].rank:
                time = stream.state.clock.latest
                activity = Activity(self._address.line, time, "finding", "", finding.message, finding.signal)
                self._add_step(stream, activity, finding.severity, finding)

    def _note_time(self, address: EventAddress, time: float) -> None:
        reached = self._reached.setdefault(address.part, [])
        if reached and time <= reached[-1][0]:
            reached[-1] = (reached[-1][0], address.line)
        else:
            reached.append((time, address.line))

    def _replay_to(self, track: Track, index: int) -> tuple[Session, list[tuple[Event, list[Entry]]]]:
        save_at = self._position(track, max(index - STEPS_BEFORE_SAVE, 0))
        return self._replay.to(self._position(track, index), track.steps[index].address.part, save_at)

    def _position(self, track: Track, index: int) -> Position:
        """Other parts have lines of their own, so they are read up to the step's time."""
        step, position = track.steps[index], {}
        if track.stream == MAIN:
            position = {part: _value_at(lines, step.activity.time) for part, lines in list(self._reached.items())}
        return position | {step.address.part: step.address.line}


def _snapshot(session: Session) -> Snapshot:
    return take_snapshot(session, session.main.state.clock.latest or 0)


def _finding_detail(finding: Finding) -> Detail:
    evidence = "\n".join(f"line {item.at.line}: {item.text}" for item in finding.evidence)
    return [
        *detail_lines("command", redact(finding.message)),
        *detail_lines("text", redact(f"Raised by the {finding.by}. {finding.opinion}".strip())),
        BLANK,
        DetailLine("heading", "Evidence"),
        *detail_lines("text", redact(evidence)),
        BLANK,
        DetailLine("heading", "What to do"),
        *detail_lines("text", redact(finding.advice)),
    ]


def _value_at(timed_values: list[tuple[float, int]], time: float | None) -> int:
    """The last value up to this time, or 0 before the first."""
    passed = bisect_right(timed_values, time or 0, key=lambda pair: pair[0])
    return timed_values[passed - 1][1] if passed else 0


def _mark(step: Step) -> Mark | None:
    if step.kind in ("prompt", "brief"):
        return "prompt"
    if step.kind == "compaction":
        return "compaction"
    if step.result and step.result.is_check and step.result.verdict in ("pass", "fail"):
        return step.result.verdict
    return None


def _matches(part: Part, query: str, stop: Callable[[], bool]) -> Iterator[EventAddress]:
    """A call is shown where its result came, so a match in the call counts there."""
    calls = set()
    with closing(Reader(part).read()) as records:
        for record, events in records:
            for number, event in enumerate(events):
                found = query in (event.output if isinstance(event, JobEnded) else context_text(event)).casefold()
                if found and isinstance(event, ToolCall):
                    calls.add(event.id)
                elif found or (isinstance(event, ToolResult) and event.id in calls):
                    yield EventAddress(part.name, record.line, number)
            if stop():
                return
