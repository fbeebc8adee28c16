"""Taking a stream back to an earlier line.

No part of the state knows how to undo anything. The stream is restored from the last turn that was saved before the
line, or else from its start, and whatever lies between there and the line is read and folded again.
"""

from collections.abc import Iterator
from contextlib import closing

import msgspec
from msgspec import structs

from skribbl.agents.base import Part
from skribbl.agents.reader import Reader
from skribbl.events import About, Event, Rewind, Usage
from skribbl.session.stream import Stream, StreamState
from skribbl.state.prices import Prices


def rewind(stream: Stream, event: Rewind, part: Part, prices: Prices) -> None:
    current = stream.state
    earlier = _state_before(event.to_line, stream, part, prices)
    earlier.context.keep_measurements_of(current.context)
    # An agent names its folder and branch only when they change, and a rewind changes neither.
    earlier.ledger.apply(About(folder=current.about.folder, branch=current.ledger.branch), current.clock.now)
    stream.load(
        structs.replace(
            current,
            context=earlier.context,
            ledger=earlier.ledger,
            findings=earlier.findings,
            signals=earlier.signals,
            saved_turns=[turn for turn in current.saved_turns if turn.prompt_line < event.to_line],
            abandoned=[*current.abandoned, (event.to_line, event.line)],
        )
    )


def _state_before(line: int, stream: Stream, part: Part, prices: Prices) -> StreamState:
    usable = [turn for turn in stream.state.saved_turns if turn.last_line < line]
    if usable:
        state, start = msgspec.msgpack.decode(usable[-1].state, type=StreamState), usable[-1].prompt_line
    else:
        state, start = StreamState(), 0
    if start >= line:
        return state
    replay = Stream(stream.name, stream.config, state)
    for event in _read_again(part, stream.name, start, line):
        if isinstance(event, Usage):
            state.clock.meter(event, prices.cost(event))
        if isinstance(event, About) or not stream.state.is_abandoned(event.line):
            replay.apply(event)
        else:
            state.clock.tick(event)
    return replay.saved()


def _read_again(part: Part, stream: str, start: int, end: int) -> Iterator[Event]:
    with closing(Reader(part).read()) as records:
        for record, events in records:
            if record.line >= end:
                return
            if record.line >= start:
                yield from (event for event in events if event.stream == stream)
