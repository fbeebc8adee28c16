"""What one session adds to the lessons, as the index keeps it."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from skribbl.agents.base import Part, Transcript
from skribbl.config import Config
from skribbl.events import MAIN, Event, Inherited, Interrupt, Rewind
from skribbl.history.index.entries import Fold, Folded
from skribbl.history.lessons.commands import Workaround, WorkaroundFinder
from skribbl.history.lessons.lesson import Occurrence
from skribbl.history.lessons.rules import GivenRule, may_last
from skribbl.parse.prose.sentences import terms
from skribbl.session.session import Session
from skribbl.session.stream import Stream
from skribbl.sources.base import Record
from skribbl.state.actions import Action
from skribbl.state.clock import Moment
from skribbl.state.ledger import Entry, Ledger
from skribbl.state.request import Request


class Collected(Struct):
    session_id: str
    rules: list[GivenRule]
    workarounds: list[Workaround]
    prompts: dict[int, Moment]  # by line, for the cost of a pinned correction


class _Observer:
    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self.rules: list[GivenRule] = []
        self.finders: dict[str, WorkaroundFinder] = {}
        self.prompts: list[Moment] = []
        self._interrupted = False

    def see(self, part: Part, record: Record, event: Event, entries: Sequence[Entry], stream: Stream) -> None:
        for entry in entries:
            if isinstance(entry, Action):
                self.finders.setdefault(stream.name, WorkaroundFinder(stream.name)).add(entry)
            elif isinstance(entry, Request) and stream.name == MAIN:
                self._add_request(entry, stream.state.ledger)
        if stream.name != MAIN:
            return
        if isinstance(event, Interrupt):
            self._interrupted = True
        elif isinstance(event, Inherited):  # all so far belongs to the session that was copied
            self.restart()
        elif isinstance(event, Rewind):
            self.rules = [rule for rule in self.rules if (rule.at.line or 0) < event.to_line]

    def _add_request(self, request: Request, ledger: Ledger) -> None:
        """A rule that came as a correction cost the turn that it corrected."""
        message = request.message
        corrects = self._interrupted or request.via == "refusal" or message.rejects or message.told_before
        start = self.prompts[-1] if self.prompts and corrects else request.at
        self.prompts.append(request.at)
        self._interrupted = False
        if request.via not in ("typed", "queued", "refusal") or message.is_document:
            return
        for standing in ledger.rules:
            if standing.at == request.at and may_last(standing.rule):
                at = Occurrence.at(request.at, standing.rule.text).costing(start, request.at)
                self.rules.append(GivenRule(at, terms(message.text)))


def collect(transcript: Transcript, config: Config, state: bytes) -> Folded:
    """Lessons are seldom asked for, so no state is kept: a session that has changed is read from its start."""
    observer = _Observer()
    session = Session(transcript, config, observer)
    session.catch_up()
    workarounds = [workaround for finder in observer.finders.values() for workaround in finder.found]
    prompts = {moment.line: moment for moment in observer.prompts}
    collected = Collected(session.main.state.about.session_id, observer.rules, workarounds, prompts)
    return Folded(msgspec.msgpack.encode(session.secrets.masked(collected)), b"", list(session.troubles.values()), 0)


COLLECT = Fold("lessons", collect)
