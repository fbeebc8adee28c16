"""A session read for its spend alone: the same events, with no ledger and no signals."""

from collections.abc import Iterator

import msgspec
from msgspec import Struct

from skribbl.agents.base import Transcript
from skribbl.agents.reading import Bookmark, Reader
from skribbl.agents.registry import agent_named
from skribbl.config import Config
from skribbl.errors import SkribblError, reason
from skribbl.events import MAIN, About, Usage
from skribbl.history.entries import Fold, Folded
from skribbl.sources.base import RewrittenError
from skribbl.state.prices import Prices
from skribbl.state.spend import Charge, Spend


class Bill(Struct, frozen=True):
    project: str
    charges: dict[int, Charge]  # by the digest of the reply's id


class _State(Struct):
    bookmarks: dict[str, Bookmark] = {}
    project: str = ""
    charges: dict[int, Charge] = {}


def read_charges(transcript: Transcript, config: Config, saved: bytes) -> Folded:
    state = msgspec.msgpack.decode(saved, type=_State) if saved else _State()
    prices, spend, troubles = Prices(config.prices), Spend(state.charges), []
    for part in agent_named(transcript.agent).parts(transcript):
        reader = Reader(part, state.bookmarks.get(part.name))
        try:
            for usage in _usages(reader, state):
                spend.add(usage, prices.cost(usage))
        except RewrittenError:
            return read_charges(transcript, config, b"")
        except (OSError, SkribblError) as error:
            troubles.append(str(error) if isinstance(error, SkribblError) else f"{part.source.path}: {reason(error)}")
        state.bookmarks[part.name] = reader.bookmark()
    skipped = sum(bookmark.skipped for bookmark in state.bookmarks.values())
    encode = msgspec.msgpack.encode
    return Folded(encode(Bill(state.project, state.charges)), encode(state), troubles, skipped)


def _usages(reader: Reader, state: _State) -> Iterator[Usage]:
    for _, events in reader.read(only=(About, Usage)):
        for event in events:
            if isinstance(event, Usage):
                yield event
            elif isinstance(event, About) and event.stream == MAIN:
                state.project = state.project or event.folder


CHARGES = Fold("charges", read_charges)
