"""What the handlers of one hook get: the event, the session and the guard's memory."""

from contextlib import chdir, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skribbl.config import GuardConfig
from skribbl.errors import SkribblError
from skribbl.events import MAIN
from skribbl.guard.clients.base import Channel, HookEvent
from skribbl.guard.memory import Memory
from skribbl.session.session import Session
from skribbl.session.snapshot import Snapshot
from skribbl.session.stream import Stream
from skribbl.session.take_snapshot import take_snapshot


@dataclass
class HookRequest:
    event: HookEvent
    channels: tuple[Channel, ...]
    session: Session
    memory: Memory
    now: float

    @property
    def settings(self) -> GuardConfig:
        return self.session.config.guard

    @cached_property
    def snapshot(self) -> Snapshot:
        return take_snapshot(self.session, self.now)

    @cached_property
    def stream(self) -> Stream | None:
        """The stream of the acting agent. If the client does not say, it is known only if one alone is busy."""
        streams = self.session.streams
        if self.event.stream is not None:
            return streams.get(self.event.stream)
        busy = [stream for name, stream in streams.items() if name != MAIN and stream.state.clock.working]
        if any(call.kind == "delegate" for call in streams[MAIN].state.ledger.pending_calls.values()):
            return busy[0] if len(busy) == 1 else None
        return None if busy else streams[MAIN]

    @property
    def is_main(self) -> bool:
        return self.stream is self.session.main and not self.event.of_subagent

    def write_note(self) -> str:
        """Write NOTES.md, and say in a sentence where it is or why it is not."""
        from skribbl.handoff.saving import hand_off

        folder = Path(self.event.folder)
        try:
            with chdir(folder) if folder.is_dir() else nullcontext():  # the agent may be in another folder
                written = hand_off(self.snapshot, self.session.config)
        except SkribblError as error:
            return f"The handoff note could not be written: {error}."
        return " ".join([f"The state of the work is in {written.path}.", *written.notices])
