"""One agent's side of a session, the main one or a subagent's, folded by itself."""

from collections import deque
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import Struct, field, structs

from skribbl.config import Config, SignalConfig
from skribbl.events import About, Event, Fill, Inherited, Prompt, Quota, TurnEnd, Usage
from skribbl.secrets.known import KnownSecrets
from skribbl.signals.base import Finding, Signal, Watch
from skribbl.signals.registry import SIGNALS
from skribbl.state.actions import Action
from skribbl.state.clock import Clock, Moment
from skribbl.state.context import Context
from skribbl.state.feed import Activity, activity_of
from skribbl.state.ledger import Entry, Ledger
from skribbl.state.receipt import Receipt
from skribbl.state.steps import Step, action_step, event_step

FEED_LENGTH = 60
SAVED_TURNS = 3  # nearly every rewind goes back one or two prompts


class SavedTurn(Struct):
    """A stream's state just before a prompt."""

    last_line: int  # of the last event that it holds, other than an About
    prompt_line: int
    state: bytes


class StreamState(Struct):
    # What a rewind takes back.
    context: Context = field(default_factory=Context)
    ledger: Ledger = field(default_factory=Ledger)
    findings: dict[str, Finding] = {}
    signals: dict[str, msgspec.Raw] = {}  # filled in only for saving
    # What was used or happened, and stays so after a rewind.
    about: About = field(default_factory=About)
    clock: Clock = field(default_factory=Clock)
    prompts: int = 0
    feed: list[Activity] = []
    quotas: dict[int, Quota] = {}  # by the length of their window
    # For session/rewind.py.
    last_line: int = 0
    saved_turns: list[SavedTurn] = []
    abandoned: list[tuple[int, int]] = []  # from a line up to, and not including, another

    def is_abandoned(self, line: int) -> bool:
        return any(first <= line < end for first, end in self.abandoned)


class Stream:
    def __init__(self, name: str, config: Config, state: StreamState | None = None) -> None:
        self.name = name
        self.config = config
        self._unlisted: deque[tuple[Action | Step, float | None]] = deque(maxlen=FEED_LENGTH)
        self.load(state or StreamState())

    def load(self, state: StreamState) -> None:
        self.state = state
        self._secrets_checked = 0  # how many were known when the state was last found to hold none
        self.signals: list[Signal] = []
        self._handlers: dict[type, list[tuple[Callable[[Any, Watch], None], Watch]]] = {}
        for kind in SIGNALS:
            settings = self.config.signals.get(kind.name, SignalConfig())
            if not settings.enabled:
                continue
            saved = state.signals.get(kind.name)
            signal = msgspec.msgpack.decode(saved, type=kind) if saved else kind()
            watch = Watch(signal, self.name, settings.threshold or kind.threshold, state.ledger, state.findings)
            self.signals.append(signal)
            for entry_kind, handle in signal.handlers().items():
                self._handlers.setdefault(entry_kind, []).append((handle, watch))

    def saved(self) -> StreamState:
        self.update_feed()
        return self._with_signals()

    def update_feed(self) -> None:
        """Rows are made only now, since in a long reading most steps leave the feed before anyone sees it."""
        for item, time in self._unlisted:
            self.state.feed.append(activity_of(action_step(item) if isinstance(item, Action) else item, time))
        self._unlisted.clear()
        del self.state.feed[:-FEED_LENGTH]

    def apply(self, event: Event) -> list[Entry]:
        state, self._secrets_checked = self.state, 0
        ended: list[Entry] = []
        if isinstance(event, Prompt):
            if event.line > state.last_line:  # or a rewind would fold the start of this line in twice
                self._save_turn(event.line)
            if event.via not in ("queued", "refusal", "answer"):
                ended = self.end_turn()  # not every client marks the end of a turn
        if not isinstance(event, About):
            state.last_line = event.line
        state.clock.tick(event)
        if isinstance(event, Usage):
            return []
        now = state.clock.now
        state.context.apply(event, now)
        if isinstance(event, Fill):  # with usage, half of all events, and of no use to the ledger
            return []
        self._record(event)
        entries = state.ledger.apply(event, now)
        for entry in entries:
            if isinstance(entry, Action):
                self._unlisted.append((entry, now.time))
        self._run_signals(entries, now)
        return ended + entries

    def end_turn(self) -> list[Entry]:
        now = self.state.clock.now
        entries = self.state.ledger.apply(TurnEnd(), now)
        self._run_signals(entries, now)
        return entries

    def holds_any(self, secrets: KnownSecrets) -> bool:
        """Each snapshot asks this of every subagent, and most of them have long ended."""
        if len(secrets.fingerprints) != self._secrets_checked and secrets.stand_in(self.saved()):
            return True
        self._secrets_checked = len(secrets.fingerprints)
        return False

    def mask(self, secrets: KnownSecrets) -> None:
        """Mask what was folded in before it was known to be a secret."""
        if not self.holds_any(secrets):
            return
        self.signals = secrets.masked(self.signals)
        self.state.saved_turns = []  # they are encoded, and a rewind can do without them
        self.load(secrets.masked(self.saved()))

    def copy(self) -> "Stream":
        state = msgspec.msgpack.decode(msgspec.msgpack.encode(self.saved()), type=StreamState)
        return Stream(self.name, self.config, state)

    def _with_signals(self) -> StreamState:
        signals = {signal.name: msgspec.Raw(msgspec.msgpack.encode(signal)) for signal in self.signals}
        return structs.replace(self.state, signals=signals)

    def _run_signals(self, entries: list[Entry], now: Moment) -> None:
        for entry in entries:
            # A receipt's findings belong to the closing reply, whichever later line shows that it was the last.
            at = entry.at if isinstance(entry, Receipt) else now
            for handle, watch in self._handlers.get(type(entry), ()):
                watch.now = at
                handle(entry, watch)

    def _save_turn(self, line: int) -> None:
        encoded = msgspec.msgpack.encode(structs.replace(self._with_signals(), feed=[], saved_turns=[]))
        turn = SavedTurn(self.state.last_line, line, encoded)
        self.state.saved_turns = [*self.state.saved_turns, turn][-SAVED_TURNS:]

    def _record(self, event: Event) -> None:
        state = self.state
        if isinstance(event, About):
            changed = {name: value for name, value in structs.asdict(event).items() if value}
            state.about = structs.replace(state.about, **changed)
        elif isinstance(event, Quota):
            state.quotas[event.window_minutes or 0] = event
        elif isinstance(event, Inherited):
            state.prompts = state.context.compactions = 0
        step = event_step(event)
        if step and step.kind not in ("thinking", "summary", "instructions", "injected"):
            self._unlisted.append((step, event.time))
        if isinstance(event, Prompt) and event.via not in ("refusal", "answer"):
            state.prompts += 1
