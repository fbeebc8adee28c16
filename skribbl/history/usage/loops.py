"""The part of a session's spend that went on loops. Unlike the rest of `usage`, this runs the signals."""

import msgspec

from skribbl.agents.base import Transcript
from skribbl.agents.reader import Reader
from skribbl.config import Config
from skribbl.events import Usage
from skribbl.history.index.entries import Fold, Folded
from skribbl.history.usage.charges import Bill, keep_largest
from skribbl.session import checkpoint
from skribbl.signals.registry import LOOP_SIGNALS
from skribbl.state.spend import Charge


def read_loops(transcript: Transcript, config: Config, saved: bytes) -> Folded:
    """A bill of only the replies that lie within a loop. It goes on from the session's checkpoint, not from `saved`."""
    session = checkpoint.update(transcript, config)
    loops = [
        (name, finding.began.line, finding.latest.line)
        for name, stream in session.streams.items()
        for finding in stream.state.findings.values()
        if finding.signal in LOOP_SIGNALS and finding.rank
    ]
    replies: dict[int, Charge] = {}
    for name, reader in session.readers.items():
        if loops and name not in session.troubles:
            for _, events in Reader(reader.part).read(only=(Usage,)):
                for event in events:
                    in_loop = any(
                        event.stream == stream and first < event.line <= last for stream, first, last in loops
                    )
                    if in_loop and isinstance(event, Usage):
                        keep_largest(replies, event, session.prices)
    return Folded(
        msgspec.msgpack.encode(Bill.of(session.main.state.ledger.project, replies)),
        b"",
        list(session.troubles.values()),
        0,
    )


LOOPS = Fold("loops", read_loops)
