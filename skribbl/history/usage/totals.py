"""Spend over the whole history, with each reply counted once however many files repeat it."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import Any, NamedTuple

from skribbl.agents.base import Listing, Transcript
from skribbl.agents.locator import SessionLocator
from skribbl.config import Config
from skribbl.history.index.index import Index, Progress, Stop
from skribbl.history.usage.charges import CHARGES, PERIOD_MINUTES, Bill
from skribbl.redact import redact
from skribbl.state.spend import Charge, Tally


class Group(NamedTuple):
    """What replies can be totalled by. Each is empty if it is not known."""

    day: str
    project: str
    model: str
    agent: str


class Totals(NamedTuple):
    rows: dict[str, Tally]  # days in their order; anything else, the most expensive first
    overall: Tally
    unpriced_models: list[str]
    troubles: list[str]


def total_usage(
    config: Config, by: str, since: date | None = None, agent: str | None = None, on_progress: Progress | None = None
) -> Totals:
    """`by` is a field of Group."""
    locator, index = SessionLocator(config, agent), Index(CHARGES, Bill, config)
    listings = locator.everywhere()
    index.update(listings, on_progress)
    bills = _bills(index, listings)
    groups = {group: tally for group, tally in _grouped(bills).items() if not since or group.day >= since.isoformat()}
    redact_once = cache(redact)
    rows: dict[str, list[Tally]] = defaultdict(list)
    for group, tally in groups.items():
        rows[redact_once(getattr(group, by))].append(tally)
    totalled = sorted(((name, Tally.total(tallies)) for name, tallies in rows.items()), key=lambda row: row[0])
    return Totals(
        dict(totalled if by == "day" else sorted(totalled, key=lambda row: -row[1].cost)),
        Tally.total(groups.values()),
        sorted(map(redact, {group.model or "unknown model" for group, tally in groups.items() if tally.unpriced})),
        [*locator.trouble_lines(), *index.troubles(listings)],
    )


class DaySpend(NamedTuple):
    total: Tally
    by_period: list[int]  # nanodollars in each quarter of an hour since midnight


class DayTotals:
    """One day's spend, again and again. Only the sessions that changed on that day are read."""

    def __init__(self, config: Config) -> None:
        self._index = Index(CHARGES, Bill, config)

    def of(self, day: date, listings: Sequence[Listing], stop: Stop) -> DaySpend:
        start, end = (datetime.combine(one, time()).timestamp() for one in (day, day + timedelta(days=1)))
        changed = [listing for listing in listings if listing.modified >= start]
        self._index.update(changed, stop=stop)
        periods = range(int(start) // 60 // PERIOD_MINUTES, int(end) // 60 // PERIOD_MINUTES)
        costs, tallies = dict.fromkeys(periods, 0), []
        for bill in _bills(self._index, changed).values():
            for period, _, tally in bill.tallies:
                if period in costs:
                    costs[period] += tally.cost
                    tallies.append(tally)
        return DaySpend(Tally.total(tallies), list(costs.values()))


def tally_data(tally: Tally) -> dict[str, Any]:
    return {
        "usage": {name: getattr(tally, name) for name in ("input", "cache_read", "cache_write", "output")},
        "cost_usd": None if tally.dollars is None else round(tally.dollars, 6),
        "cost_is_floor": tally.is_floor,
        "replies": tally.replies,
        "unpriced_replies": tally.unpriced,
        "uncounted_replies": tally.uncounted,
    }


def _bills(index: Index[Bill], listings: Sequence[Listing]) -> dict[Transcript, Bill]:
    oldest_first = (listing.transcript for listing in reversed(listings))
    return _without_copies({one: index.summaries[one] for one in oldest_first if one in index.summaries})


def _without_copies(bills: dict[Transcript, Bill]) -> dict[Transcript, Bill]:
    """Of a reply's copies the largest is kept, and of equal ones the first."""
    seen: set[int] = set()
    repeated: set[int] = set()
    for bill in bills.values():
        repeated |= seen.intersection(bill.ids)
        seen.update(bill.ids)
    unpacked = {transcript: bill.replies() for transcript, bill in bills.items() if not repeated.isdisjoint(bill.ids)}
    holders: dict[int, dict[int, Charge]] = {}  # the replies of the session whose copy is kept so far
    for replies in unpacked.values():
        for key in repeated.intersection(replies):
            if key not in holders:
                holders[key] = replies
            elif replies[key].rank > holders[key][key].rank:
                del holders[key][key]
                holders[key] = replies
            else:
                del replies[key]
    return bills | {transcript: Bill.of(bills[transcript].project, kept) for transcript, kept in unpacked.items()}


def _grouped(bills: dict[Transcript, Bill]) -> dict[Group, Tally]:
    groups: dict[Group, list[Tally]] = defaultdict(list)
    for transcript, bill in bills.items():
        for period, model, tally in bill.tallies:
            day = date.fromtimestamp(period * PERIOD_MINUTES * 60).isoformat() if period else ""
            groups[Group(day, bill.project, model, transcript.agent)].append(tally)
    return {group: Tally.total(tallies) for group, tallies in groups.items()}
