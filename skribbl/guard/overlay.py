"""Laying what hooks reported over a session whose transcript is behind. The result is never saved."""

from msgspec import structs

from skribbl.agents.reader import clean_fields
from skribbl.events import About, Event, Reply
from skribbl.guard.clients.base import HookEvent
from skribbl.guard.memory import Memory, Unseen
from skribbl.session.session import Session

MAX_UNSEEN = 40
OVERTAKEN_SECONDS = 30  # a transcript that has gone on this far without a step will never have it


def take_note(event: HookEvent, memory: Memory, now: float) -> None:
    """A step may be reported twice. The first report knows more of its result, and the second knows its batch."""
    known = {unseen.step.call.id: unseen.step for unseen in memory.unseen}
    for step in event.steps:
        if earlier := known.get(step.call.id):
            earlier.call.batch = step.call.batch
        elif event.stream:
            memory.unseen.append(Unseen(event.stream, now, step))
    del memory.unseen[:-MAX_UNSEEN]


def lay_over(session: Session, event: HookEvent, memory: Memory) -> None:
    memory.unseen = [unseen for unseen in memory.unseen if _is_missing(session, unseen)]
    for unseen in memory.unseen:
        name, step = unseen.stream, unseen.step
        if name not in session.streams:
            _append(session, name, About(folder=event.folder))
        if step.call.id not in session.streams[name].state.ledger.pending_calls:
            _append(session, name, step.call)
        _append(session, name, step.result)
    if event.said and event.stream:
        _append(session, event.stream, Reply(event.said))


def _is_missing(session: Session, unseen: Unseen) -> bool:
    if (stream := session.streams.get(unseen.stream)) is None:
        return True
    overtaken = (stream.state.clock.latest or 0) > unseen.time + OVERTAKEN_SECONDS
    return not overtaken and not stream.state.ledger.has_result(unseen.step.call.id)


def _append(session: Session, name: str, event: Event) -> None:
    line = session.streams[name].state.clock.line if name in session.streams else 0
    clean_fields(event)
    session.apply(structs.replace(event, stream=name, line=line + 1))
