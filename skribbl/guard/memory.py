"""What the guard remembers of one session from one hook to the next."""

from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from msgspec import Struct

from skribbl.agents.base import Transcript
from skribbl.guard.clients.base import FinishedCall
from skribbl.session.cache_files import guard_folder
from skribbl.session.sidecar import storage_key
from skribbl.storage import locked, make_private_dir, write_atomic


class UnrecordedCall(Struct):
    """A call that a hook reported, and the transcript did not have yet."""

    stream: str
    time: float
    finished: FinishedCall


class Memory(Struct):
    unrecorded: list[UnrecordedCall] = []
    prompted_at: dict[str, int] = {}  # the line that each stream had reached when the user last spoke
    warned: dict[str, list[str]] = {}  # the loops that each stream was told of
    stopped: dict[str, dict[str, str]] = {}  # the loops that it was stopped in, and the outcome of writing the note
    handed_off: int | None = None  # the context, counted in compactions, in which the user was told to restart
    held: dict[str, str] = {}  # text that waits for an event whose reply can carry it, by channel


@contextmanager
def locked_memory(transcript: Transcript) -> Iterator[Memory]:
    """Hooks run in parallel, so they take turns. What was changed is kept even if the hook then gives up."""
    folder = guard_folder(storage_key(transcript))
    path = make_private_dir(folder) / "memory"
    with locked(folder, folder / "lock"):
        try:
            memory = msgspec.msgpack.decode(path.read_bytes(), type=Memory)
        except (OSError, ValueError, RecursionError):
            memory = Memory()
        before = msgspec.msgpack.encode(memory)
        try:
            yield memory
        finally:
            if (after := msgspec.msgpack.encode(memory)) != before:
                write_atomic(path, after, durable=False)
