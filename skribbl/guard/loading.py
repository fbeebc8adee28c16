"""Bringing a session up to date for a hook: from its transcript, then from what the client reported."""

import time
from collections.abc import Callable
from itertools import count
from typing import TypeVar

from msgspec import structs

from skribbl.agents.base import Transcript
from skribbl.agents.reader import clean_fields
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.events import MAIN, About, Event, Reply
from skribbl.guard.baseline import drop_baselines
from skribbl.guard.clients.base import FinishedCall, HookEvent
from skribbl.guard.failures import log_failure
from skribbl.guard.memory import Memory, UnrecordedCall
from skribbl.session import checkpoint, sidecar
from skribbl.session.session import Session
from skribbl.text import clean

MIN_RECORDS = 300  # are read however slow the machine is, so a hook that keeps up is never silenced
MAX_CPU_SECONDS = 1.0  # of CPU, so that a busy machine does not make a short session too long
MAX_WALL_SECONDS = 3.0
LONG_BYTES = 30 << 20  # more than one call can read
MAX_UNRECORDED = 40
EXPIRY_SECONDS = 30  # a call that is still missing this much later will never be recorded

AnyEvent = TypeVar("AnyEvent", bound=Event)


def load_session(transcript: Transcript, config: Config, command: str, *, first_call_is_brief: bool = False) -> Session:
    """The session, read for as long as a hook may take. The next call goes on from where this one stopped."""
    if transcript.path.exists() and not transcript.path.is_file():  # reading a pipe might never end
        raise SkribblError(f"{transcript}: is not a file")
    out_of_time = _time_limit(MAX_CPU_SECONDS)
    session = checkpoint.resume(transcript, config)
    if first_call_is_brief and not session.readers and _is_long(transcript):
        out_of_time = _time_limit(0)
    changed = session.catch_up(out_of_time)
    saved = not changed or checkpoint.save(session)
    if MAIN in session.troubles:
        raise SkribblError(session.troubles[MAIN])
    if not (session.caught_up or saved):
        log_failure(command, SkribblError(f"{transcript}: too much to read in time, and the cache cannot be written"))
    return session


def _is_long(transcript: Transcript) -> bool:
    return transcript.path.exists() and transcript.path.stat().st_size > LONG_BYTES


def _time_limit(cpu_seconds: float) -> Callable[[], bool]:
    """A question to ask after each record: is it time to stop reading?"""
    cpu_deadline, deadline = time.process_time() + cpu_seconds, time.monotonic() + MAX_WALL_SECONDS
    records = count(1)
    return lambda: next(records) > MIN_RECORDS and (time.process_time() >= cpu_deadline or time.monotonic() > deadline)


def merge_report(transcript: Transcript, new: sidecar.ClientReport) -> None:
    """Save the client's figures for the pane. Hooks and the status line each know only a part."""
    earlier = report = sidecar.client_report(transcript)
    if new.model not in ("", report.model):
        report = structs.replace(report, window=None, compact_window=None)
    reported = {name: value for name, value in structs.asdict(new).items() if value}
    report = structs.replace(report, **reported)
    sidecar.save_client_report(transcript, report)
    if (report.window, report.compact_window) != (earlier.window, earlier.compact_window):
        drop_baselines()


def _remember_calls(session: Session, event: HookEvent, memory: Memory, now: float) -> None:
    """A call may be reported twice. The first report knows more of its result, and the second knows its batch."""
    known = {entry.finished.call.id: entry.finished for entry in memory.unrecorded}
    for finished in event.finished_calls:
        if earlier := known.get(finished.call.id):
            earlier.call.batch = finished.call.batch
        elif event.stream:
            redacted = FinishedCall(_redacted(session, finished.call), _redacted(session, finished.result))
            memory.unrecorded.append(UnrecordedCall(event.stream, now, redacted))
    del memory.unrecorded[:-MAX_UNRECORDED]


def add_unrecorded(session: Session, event: HookEvent, memory: Memory, now: float) -> None:
    """Add what hooks reported and the transcript lacks so far. The session must not be saved afterwards."""
    _remember_calls(session, event, memory, now)
    memory.unrecorded = [entry for entry in memory.unrecorded if _is_missing(session, entry)]
    for entry in memory.unrecorded:
        name, finished = entry.stream, entry.finished
        if name not in session.streams:
            _append(session, name, About(folder=clean(event.folder)))
        if finished.call.id not in session.streams[name].state.ledger.pending_calls:
            _append(session, name, finished.call)
        _append(session, name, finished.result)
    memory.unrecorded = session.secrets.masked(memory.unrecorded)
    if event.final_message and event.stream:
        _append(session, event.stream, _redacted(session, Reply(event.final_message)))


def _is_missing(session: Session, entry: UnrecordedCall) -> bool:
    if (stream := session.streams.get(entry.stream)) is None:
        return True
    expired = (stream.state.clock.latest or 0) > entry.time + EXPIRY_SECONDS
    return not expired and not stream.state.ledger.has_result(entry.finished.call.id)


def _redacted(session: Session, event: AnyEvent) -> AnyEvent:
    clean_fields(event)
    session.readers[MAIN].redact_fields(event)
    return event


def _append(session: Session, name: str, event: Event) -> None:
    line = session.streams[name].state.clock.line if name in session.streams else 0
    session.apply(structs.replace(event, stream=name, line=line + 1))
