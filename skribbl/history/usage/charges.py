"""A session read for its spend alone: the same events, with no ledger and no signals."""

from collections import defaultdict
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from skribbl.agents.base import Transcript
from skribbl.agents.reader import SPEND, Bookmark, Reader
from skribbl.agents.registry import agent_named
from skribbl.config import Config
from skribbl.errors import SkribblError, trouble_with
from skribbl.events import MAIN, About, Usage
from skribbl.history.index.entries import Fold, Folded
from skribbl.sources.base import RewrittenError
from skribbl.state.prices import Prices
from skribbl.state.spend import Charge, Tally
from skribbl.text import digest

PERIOD_MINUTES = 15  # in every time zone, days begin on a quarter of an hour


class Bill(Struct, frozen=True):
    """One session's spend, already totalled. Its replies are unpacked only if another session has copies of them."""

    project: str
    tallies: list[tuple[int, str, Tally]]  # with their period and model
    ids: list[int]  # digests
    packed: msgspec.Raw

    @classmethod
    def of(cls, project: str, replies: dict[int, Charge]) -> "Bill":
        figures = defaultdict(list)
        for reply in replies.values():
            figures[reply.minute // PERIOD_MINUTES, reply.model].append(reply.figures)
        tallies = [(period, model, Tally.of(rows)) for (period, model), rows in figures.items()]
        return cls(project, tallies, list(replies), msgspec.Raw(msgspec.msgpack.encode(replies)))

    def replies(self) -> dict[int, Charge]:
        return msgspec.msgpack.decode(self.packed, type=dict[int, Charge])


def keep_largest(replies: dict[int, Charge], usage: Usage, prices: Prices) -> None:
    key, reply = digest(usage.id), Charge.of(usage, prices)
    if key not in replies or reply.rank > replies[key].rank:
        replies[key] = reply


class _ReadSoFar(Struct):
    bookmarks: dict[str, Bookmark] = {}
    project: str = ""
    replies: dict[int, Charge] = {}


def read_charges(transcript: Transcript, config: Config, saved: bytes) -> Folded:
    state = msgspec.msgpack.decode(saved, type=_ReadSoFar) if saved else _ReadSoFar()
    prices = Prices(config.prices)
    troubles: list[str] = []
    try:
        for usage in _usages(transcript, state, troubles):
            keep_largest(state.replies, usage, prices)
    except RewrittenError:
        return read_charges(transcript, config, b"")
    skipped = sum(bookmark.skipped for bookmark in state.bookmarks.values())
    encode = msgspec.msgpack.encode
    return Folded(encode(Bill.of(state.project, state.replies)), encode(state), troubles, skipped)


def _usages(transcript: Transcript, state: _ReadSoFar, troubles: list[str]) -> Iterator[Usage]:
    """The usage that is new in every part. Updates the state's bookmarks and project."""
    for part in agent_named(transcript.agent).parts(transcript):
        reader = Reader(part, state.bookmarks.get(part.name))
        try:
            for _, events in reader.read(only=SPEND):
                for event in events:
                    if isinstance(event, Usage):
                        yield event
                    elif isinstance(event, About) and event.stream == MAIN:
                        state.project = state.project or event.folder
        except (OSError, SkribblError) as error:
            troubles.append(trouble_with(part.source.path, error))
        state.bookmarks[part.name] = reader.bookmark()


CHARGES = Fold("charges", read_charges)
