"""Reading a session into passages and outcomes, going on from where the last reading ended."""

import zlib
from collections.abc import Sequence

import msgspec
from msgspec import Struct, field

from skribbl.agents.base import Part, Transcript
from skribbl.agents.reader import Reader
from skribbl.config import Config, SignalConfig
from skribbl.events import Event, Rewind, ToolCall
from skribbl.history.index.entries import Fold, Folded
from skribbl.history.search.outcomes import OutcomeLog
from skribbl.history.search.records import Kind, Passage, SessionFacts, Update
from skribbl.parse.paths import holds_secrets
from skribbl.redact import redact
from skribbl.secrets.known import KnownSecrets
from skribbl.session.session import Saved, Session
from skribbl.session.stream import Stream
from skribbl.signals.registry import SIGNAL_NAMES
from skribbl.sources.base import Record
from skribbl.state.actions import Action
from skribbl.state.ledger import Entry
from skribbl.state.spend import Spend
from skribbl.state.steps import StepKind, event_step

MESSAGE_KINDS: dict[StepKind, Kind] = {
    "prompt": "prompt",
    "brief": "prompt",
    "reply": "reply",
    "summary": "reply",
    "api_error": "error",
}
WITHOUT_SIGNALS = Config(signals=dict.fromkeys(SIGNAL_NAMES, SignalConfig(enabled=False)))


class Collector(Struct):
    from_start: bool = True
    passages: list[Passage] = []
    log: OutcomeLog = field(default_factory=OutcomeLog)

    def see(self, part: Part, record: Record, event: Event, entries: Sequence[Entry], stream: Stream) -> None:
        def add(kind: Kind, text: str, outcome: int | None = None) -> None:
            if text.strip():
                self.passages.append(Passage(stream.name, event.line, stream.state.clock.now.time, kind, text, outcome))

        step = event_step(event)
        if step and step.kind in MESSAGE_KINDS:
            add(MESSAGE_KINDS[step.kind], step.text)
        elif isinstance(event, ToolCall) and not _is_own_search(event):
            add("edit" if event.kind == "edit" else "command", _call_text(event))
        elif isinstance(event, Rewind):
            self.log.rewind(stream.name, event.to_line)
        for action in entries:
            if not isinstance(action, Action) or _is_own_search(action.call):
                continue
            outcome = self.log.add_action(action, stream.name, stream.state.ledger)
            if action.failures or action.verdict == "fail":
                add("error", action.output, outcome)
            elif action.kind not in ("read", "edit"):
                add("output", action.output)

    def restart(self) -> None:
        self.from_start, self.passages, self.log = True, [], OutcomeLog()


def read_update(transcript: Transcript, config: Config, state: bytes) -> Folded:
    saved, collector, secrets_before = None, Collector(), 0
    if state:
        saved, log, secrets_before = msgspec.msgpack.decode(zlib.decompress(state), type=tuple[Saved, OutcomeLog, int])
        collector = Collector(from_start=False, log=log)
    session = Session(transcript, config, collector, saved)
    session.catch_up()
    secrets = session.secrets
    # A value may stand in the text before a later line shows it to be a secret.
    if (state and len(secrets.fingerprints) > secrets_before) or secrets.stand_in(collector):
        collector.restart()
        session = Session(transcript, config, collector, _start_knowing(secrets, session))
        session.catch_up()
    for passage in collector.passages:
        passage.text = " ".join(redact(passage.text).split())
    session.mask_all()
    for stream in session.streams.values():
        stream.state.saved_turns = []  # they are large, and a rewind can do without them
    facts = SessionFacts(redact(session.main.state.ledger.project), collector.log.outcomes)
    return Folded(
        msgspec.msgpack.encode(Update(collector.from_start, collector.passages, facts)),
        zlib.compress(msgspec.msgpack.encode((session.saved(), collector.log, len(secrets.fingerprints)))),
        list(session.troubles.values()),
        sum(reader.skipped for reader in session.readers.values()),
    )


def _start_knowing(secrets: KnownSecrets, session: Session) -> Saved:
    """The start of the session, with these secrets masked from its first line on."""
    bookmarks = {name: Reader(reader.part).bookmark() for name, reader in session.readers.items()}
    for bookmark in bookmarks.values():
        bookmark.secrets = secrets.fingerprints
    return Saved(bookmarks, {}, Spend())


def _call_text(call: ToolCall) -> str:
    if call.kind == "shell":
        return call.target
    if call.changes:
        return " ".join(each.path if holds_secrets(each.path) else f"{each.path} {each.new}" for each in call.changes)
    return f"{call.name} {call.target} {call.arguments}"


def _is_own_search(call: ToolCall) -> bool:
    """An agent that searches would otherwise find its own question, and copies of earlier answers."""
    return "skribbl" in call.name or (call.kind == "shell" and call.target.startswith("skribbl search"))


READING = Fold("search", read_update)
