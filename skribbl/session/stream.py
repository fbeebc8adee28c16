"""One agent's side of a session, the main one or a subagent's, folded by itself."""

from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import Struct, field, structs

from skribbl.config import Config, SignalConfig
from skribbl.events import About, Event, Fill, Inherited, Quota, Rewind, Usage
from skribbl.signals.base import Finding, Signal, Watch
from skribbl.signals.registry import SIGNALS
from skribbl.state.actions import Action
from skribbl.state.clock import Clock
from skribbl.state.context import Context
from skribbl.state.feed import Activity, describe_action, describe_event
from skribbl.state.ledger import Entry, Ledger

FEED_LENGTH = 60


class StreamState(Struct):
    about: About = field(default_factory=About)
    clock: Clock = field(default_factory=Clock)
    context: Context = field(default_factory=Context)
    ledger: Ledger = field(default_factory=Ledger)
    findings: dict[str, Finding] = {}
    feed: list[Activity] = []
    quotas: dict[int, Quota] = {}  # by the length of their window
    signals: dict[str, msgspec.Raw] = {}  # filled in only for saving


class Stream:
    def __init__(self, name: str, config: Config, state: StreamState | None = None) -> None:
        self.name = name
        self.state = state or StreamState()
        self._config = config
        self._start_signals(self.state.signals)

    def apply(self, event: Event) -> list[Entry]:
        state = self.state
        state.clock.tick(event)
        if isinstance(event, Usage):
            return []
        now = state.clock.now
        state.context.apply(event, now)
        if isinstance(event, Fill):  # with usage, half of all events
            return []
        self._take_note(event)
        entries = state.ledger.apply(event, now)
        for entry in entries:
            if isinstance(entry, Action):
                state.feed.append(describe_action(entry))
            for handle, watch in self._handlers.get(type(entry), ()):
                watch.now = now
                handle(entry, watch)
        del state.feed[:-FEED_LENGTH]
        return entries

    def saved(self) -> StreamState:
        signals = {signal.name: msgspec.Raw(msgspec.msgpack.encode(signal)) for signal in self._signals}
        return structs.replace(self.state, signals=signals)

    def _take_note(self, event: Event) -> None:
        state = self.state
        if isinstance(event, About):
            changed = {name: value for name, value in structs.asdict(event).items() if value}
            state.about = structs.replace(state.about, **changed)
        elif isinstance(event, Quota):
            state.quotas[event.window_minutes or 0] = event
        elif isinstance(event, Inherited):
            state.context.compactions = 0
        elif activity := describe_event(event):
            state.feed.append(activity)
        if isinstance(event, Rewind):
            # The signals forget what they were following, so nothing would ever clear what is open.
            state.findings.update({key: structs.replace(found, open=False) for key, found in state.findings.items()})
            self._start_signals({})

    def _start_signals(self, saved: dict[str, msgspec.Raw]) -> None:
        state = self.state
        self._signals: list[Signal] = []
        self._handlers: dict[type, list[tuple[Callable[[Any, Watch], None], Watch]]] = {}
        for kind in SIGNALS:
            settings = self._config.signals.get(kind.name, SignalConfig())
            if settings.enabled:
                signal = msgspec.msgpack.decode(saved[kind.name], type=kind) if kind.name in saved else kind()
                watch = Watch(signal, self.name, settings.threshold or kind.threshold, state.ledger, state.findings)
                self._signals.append(signal)
                for entry_kind, handle in signal.handlers().items():
                    self._handlers.setdefault(entry_kind, []).append((handle, watch))
