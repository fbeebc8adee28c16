"""A session read for its spend alone: the same events, with no ledger and no signals."""

from collections.abc import Iterator

import msgspec
from msgspec import Struct

from skribbl.agents.base import Transcript
from skribbl.agents.reading import SPEND, Bookmark, Reader
from skribbl.agents.registry import agent_named
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.events import MAIN, About, Usage
from skribbl.history.entries import Fold, Folded, trouble_with
from skribbl.sources.base import RewrittenError
from skribbl.state.prices import Prices
from skribbl.state.spend import Charge, Spend, Tally

PERIOD_MINUTES = 15  # in every time zone, days begin on a quarter of an hour


class Bill(Struct):
    """Totalled ahead, so that single replies are unpacked only where another session has them too."""

    project: str
    tallies: dict[int, dict[str, Tally]]  # by period, then by model
    replies: list[int]  # digests of their ids
    packed: msgspec.Raw

    @classmethod
    def of(cls, project: str, charges: dict[int, Charge]) -> "Bill":
        bill = cls(project, {}, list(charges), msgspec.Raw(msgspec.msgpack.encode(charges)))
        for charge in charges.values():
            bill.count(charge, 1)
        return bill

    def charges(self) -> dict[int, Charge]:
        return msgspec.msgpack.decode(self.packed, type=dict[int, Charge])

    def count(self, charge: Charge, sign: int) -> None:
        models = self.tallies.setdefault(charge.minute // PERIOD_MINUTES, {})
        (models.get(charge.model) or models.setdefault(charge.model, Tally())).add(charge, sign)


class _State(Struct):
    bookmarks: dict[str, Bookmark] = {}
    project: str = ""
    charges: dict[int, Charge] = {}


def read_charges(transcript: Transcript, config: Config, saved: bytes) -> Folded:
    state = msgspec.msgpack.decode(saved, type=_State) if saved else _State()
    prices, spend = Prices(config.prices), Spend(state.charges)
    troubles: list[str] = []
    try:
        for usage in _usages(transcript, state, troubles):
            spend.add(usage, prices.cost(usage))
    except RewrittenError:
        return read_charges(transcript, config, b"")
    skipped = sum(bookmark.skipped for bookmark in state.bookmarks.values())
    encode = msgspec.msgpack.encode
    return Folded(encode(Bill.of(state.project, state.charges)), encode(state), troubles, skipped)


def _usages(transcript: Transcript, state: _State, troubles: list[str]) -> Iterator[Usage]:
    """Those that are new, in every part. The state moves on with them."""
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
