"""Spend over the whole history, with each reply counted once however many files repeat it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date
from functools import cache
from typing import Any, NamedTuple

from skribbl.agents.base import Transcript
from skribbl.agents.finding import Finder
from skribbl.config import Config
from skribbl.history.charges import CHARGES, Bill
from skribbl.history.index import Index, Progress
from skribbl.redact import redact
from skribbl.state.prices import NANO
from skribbl.state.spend import Charge, Tally


class Group(NamedTuple):
    """What replies can be totalled by. Each is empty if it is not known."""

    day: str
    project: str
    model: str
    agent: str


class Totals(NamedTuple):
    rows: dict[str, Tally]  # days in their order; anything else, the dearest first
    overall: Tally
    unpriced_models: list[str]
    troubles: list[str]


def total_usage(
    config: Config, by: str, since: date | None = None, agent: str | None = None, on_progress: Progress | None = None
) -> Totals:
    """`by` is a field of Group."""
    finder, index = Finder(config, agent), Index(CHARGES, Bill, config)
    listings = finder.everywhere()
    index.update(listings, on_progress)
    oldest_first = (listing.transcript for listing in reversed(listings))
    groups = _grouped((one, index.summaries[one]) for one in oldest_first if one in index.summaries)
    groups = {group: tally for group, tally in groups.items() if not since or group.day >= since.isoformat()}
    shown: Callable[[str], str] = str if by in ("day", "agent") else cache(redact)
    rows: dict[str, list[Tally]] = defaultdict(list)
    for group, tally in groups.items():
        rows[shown(getattr(group, by))].append(tally)
    totalled = sorted(((name, _sum(tallies)) for name, tallies in rows.items()), key=lambda row: row[0])
    return Totals(
        dict(totalled if by == "day" else sorted(totalled, key=lambda row: -row[1].cost)),
        _sum(list(groups.values())),
        sorted(map(redact, {group.model or "unknown model" for group, tally in groups.items() if tally.unpriced})),
        [*(f"{root}: {why}" for root, why in finder.troubles.items()), *index.troubles(listings)],
    )


def dollars(tally: Tally) -> float | None:
    """None if nothing could be priced: that is not the same as free."""
    return round(tally.cost / NANO, 6) if tally.cost or not tally.unpriced else None


def is_floor(tally: Tally) -> bool:
    return bool(tally.unpriced or tally.partial)


def tally_data(tally: Tally) -> dict[str, Any]:
    return {
        "usage": {name: getattr(tally, name) for name in ("input", "cache_read", "cache_write", "output")},
        "cost_usd": dollars(tally),
        "cost_is_floor": is_floor(tally),
        "replies": tally.replies,
        "unpriced_replies": tally.unpriced,
    }


def _grouped(bills: Iterable[tuple[Transcript, Bill]]) -> dict[Group, Tally]:
    """Of a reply's copies the largest stands, and of equal ones the first."""
    standing: dict[int, Charge] = {}
    owned = []
    for transcript, bill in bills:
        repeated = standing.keys() & bill.charges.keys()
        standing |= bill.charges | {
            key: standing[key] for key in repeated if standing[key].rank >= bill.charges[key].rank
        }
        owned.append((transcript.agent, bill))
    local_day = cache(_local_day)
    groups: dict[Group, Tally] = defaultdict(Tally)
    for agent, bill in owned:
        tallies: dict[tuple[str, str], list[Charge]] = defaultdict(list)
        for key, charge in bill.charges.items():
            if standing[key] is charge:
                tallies[local_day(charge.minute), charge.model].append(charge)
        for (day, model), charges in tallies.items():
            tally = groups[Group(day, bill.project, model, agent)]
            for charge in charges:
                tally.add(charge, 1)
    return groups


def _local_day(minute: int) -> str:
    return date.fromtimestamp(minute * 60).isoformat() if minute else ""


def _sum(tallies: list[Tally]) -> Tally:
    return Tally(*(sum(getattr(tally, name) for tally in tallies) for name in Tally.__struct_fields__))
